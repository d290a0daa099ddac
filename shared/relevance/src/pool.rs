//! The products that may go on the page, each once.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::shelf::Listing;
use vitrine_domain::signals::{ProductSignals, Signals};
use vitrine_domain::{InterestId, ProductKey, ProductNo, prefetch};

use crate::Interaction;

const EXPECTED: usize = 440;

/// A shop's products, as a page or as training sees them.
pub trait CatalogView<'a> {
    fn signals(&self) -> &'a Signals;

    fn listing(&self, product: ProductNo) -> Option<&'a Listing>;

    /// Prefetches what `admits` and `listing` would read.
    fn expect(&self, _: ProductNo) {}

    fn find(&self, key: ProductKey) -> Option<&'a Listing>;

    /// An interest's most popular products.
    fn leaders(&self, interest: InterestId) -> &'a [ProductNo];

    /// The gate. Nothing enters the pool, and so nothing reaches a page, without passing it.
    fn admits(&self, product: ProductNo) -> bool;
}

/// A product, and what led to it.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub listing: &'a Listing,
    /// If it has any activity.
    pub signals: Option<&'a ProductSignals>,
    /// If the shopper has met it before.
    pub trace: Option<&'a Interaction>,
    /// How often it was viewed after the shopper's latest product, and after the one before.
    pub after: [f32; 2],
    /// The same over all the latest products, by attention.
    pub viewed_next: f32,
    /// The same for the products viewed after those.
    pub two_steps: f32,
    pub bought_with: f32,
    /// Whether it is bought with the first of [`crate::UserFeatures::chosen`].
    pub bought_with_first: bool,
    pub alike: f32,
    pub alike_latest: f32,
    /// The chance that it is what the shopper wants next.
    pub score: f32,
}

impl<'a> Candidate<'a> {
    #[inline]
    fn new(listing: &'a Listing, signals: Option<&'a ProductSignals>) -> Self {
        Self {
            listing,
            signals,
            trace: None,
            after: [0.0; 2],
            viewed_next: 0.0,
            two_steps: 0.0,
            bought_with: 0.0,
            bought_with_first: false,
            alike: 0.0,
            alike_latest: 0.0,
            score: 0.0,
        }
    }
}

pub struct Pool<'a, G> {
    pub(crate) goods: &'a G,
    places: HashMap<ProductNo, u32>,
    pub(crate) candidates: Vec<Candidate<'a>>,
}

impl<'a, G: CatalogView<'a>> Pool<'a, G> {
    pub(crate) fn new(goods: &'a G) -> Self {
        Self { goods, places: HashMap::with_capacity(EXPECTED), candidates: Vec::with_capacity(EXPECTED) }
    }

    pub fn listings(&self) -> impl Iterator<Item = &'a Listing> {
        self.candidates.iter().map(|candidate| candidate.listing)
    }

    /// Admits products until `count` have passed, and says how many did.
    pub fn admit_first(&mut self, count: usize, products: impl Iterator<Item = ProductNo> + Clone) -> usize {
        self.expect(products.clone().take(count));
        products.filter(|product| self.admit(*product).is_some()).take(count).count()
    }

    /// Prefetches what admitting these products will read.
    #[inline]
    pub(crate) fn expect(&self, products: impl Iterator<Item = ProductNo>) {
        let slots = &self.goods.signals().slots;
        for product in products {
            self.goods.expect(product);
            slots.get(product.index()).inspect(|slot| prefetch(*slot));
        }
    }

    pub(crate) fn admit(&mut self, product: ProductNo) -> Option<&mut Candidate<'a>> {
        let goods = self.goods;
        self.admit_with(product, || goods.listing(product))
    }

    /// Admits a new product only while the pool holds fewer than `room`.
    pub(crate) fn admit_within(&mut self, room: usize, product: ProductNo) -> Option<&mut Candidate<'a>> {
        if self.candidates.len() < room {
            return self.admit(product);
        }
        self.candidates.get_mut(*self.places.get(&product)? as usize)
    }

    pub(crate) fn admit_with(
        &mut self,
        product: ProductNo,
        listing: impl FnOnce() -> Option<&'a Listing>,
    ) -> Option<&mut Candidate<'a>> {
        let place = match self.places.entry(product) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                let listing = self.goods.admits(product).then(listing)??;
                prefetch(listing);
                let signals = self.goods.signals().of(product).inspect(|signals| prefetch(*signals));
                self.candidates.push(Candidate::new(listing, signals));
                *new.insert(self.candidates.len() as u32 - 1)
            }
        };
        self.candidates.get_mut(place as usize)
    }
}
