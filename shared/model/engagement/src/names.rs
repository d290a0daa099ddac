//! Which counted ids are not simply one product's own. Few are, so a report looks up only the rows that it lists.

use foldhash::HashMap;
use vitrine_domain::{ProductKey, ProductNo, Subject};

/// With more new ids than this, all are looked up again.
const MAX_UNCHECKED: usize = 1_000_000;

/// What reports need of a catalogue.
pub trait Products {
    /// It changes whenever an id may have come to mean something else.
    fn revision(&self) -> u64;

    /// Returns the number and the own key of the product that goes by `key`.
    fn resolve(&self, key: ProductKey) -> Option<(ProductNo, ProductKey)>;
}

#[derive(Clone, Copy)]
pub enum Name {
    /// No other counted id is the same product's.
    Only,
    /// The product has been counted under another id than its own.
    OneOfSeveral,
    Unknown,
}

#[derive(Default)]
pub struct Names {
    /// The revision of the catalogue that the names hold for, if any.
    pub revision: Option<u64>,
    unusual: HashMap<ProductKey, Name>,
    /// What has been counted since the last check.
    unchecked: Vec<Subject>,
}

impl Names {
    pub fn at(revision: u64) -> Self {
        Self { revision: Some(revision), ..Self::default() }
    }

    pub fn get(&self, key: ProductKey) -> Name {
        self.unusual.get(&key).copied().unwrap_or(Name::Only)
    }

    pub fn check(&mut self, subject: Subject, products: &impl Products) {
        let Subject::Product(key) = subject else { return };
        match products.resolve(key) {
            None => self.unusual.extend([(key, Name::Unknown)]),
            Some((_, own)) if own == key => {}
            Some((_, own)) => self.unusual.extend([key, own].map(|key| (key, Name::OneOfSeveral))),
        }
    }

    /// Notes a subject for [`Self::check_new`].
    pub fn note(&mut self, subject: Subject) {
        if self.unchecked.len() >= MAX_UNCHECKED {
            *self = Self::default();
        }
        self.unchecked.extend(self.revision.map(|_| subject));
    }

    pub fn check_new(&mut self, products: &impl Products) {
        std::mem::take(&mut self.unchecked).into_iter().for_each(|subject| self.check(subject, products));
    }
}
