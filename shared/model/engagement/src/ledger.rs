//! Sums by subject, packed into a third of a hash map's memory.

use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vitrine_domain::{CardId, ProductKey, Subject};
use vitrine_records::{Convert, Result, damaged, pb, unknown_kind};

/// The version of the packed layout, which includes every column and sum. A new version must still read the
/// older ones.
const VERSION: u32 = 1;
const OWN_BYTES: &str = "these bytes were encoded by this type";
/// Packing rewrites every line, so it waits until one line in this many is pending.
const OPEN_SHARE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    IfDue,
    Whole,
}

/// Values in the order of their subjects' ids.
pub type Run<'a, T> = Box<dyn Iterator<Item = (Subject, T)> + 'a>;

pub trait Sum: Copy + Default + Serialize + DeserializeOwned {
    fn plus(self, other: Self) -> Self;
}

/// Tells a subject's lines apart.
pub trait Column: Copy + Ord + Serialize + DeserializeOwned {}

impl<C: Copy + Ord + Serialize + DeserializeOwned> Column for C {}

/// The key of a sum. It inlines the fields of [`Subject`], which saves 8 bytes of padding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Line<C> {
    #[serde(with = "postcard::fixint::le")]
    id: u64,
    is_card: bool,
    column: C,
}

impl<C> Line<C> {
    fn new(subject: Subject, column: C) -> Self {
        match subject {
            Subject::Product(product) => Self { id: product.0, is_card: false, column },
            Subject::Card(card) => Self { id: card.0, is_card: true, column },
        }
    }

    fn subject(&self) -> Subject {
        if self.is_card { Subject::Card(CardId(self.id)) } else { Subject::Product(ProductKey(self.id)) }
    }
}

pub struct Ledger<C, S> {
    /// The lines added since the last packing, in order of arrival. A map would miss the cache for each.
    open: Vec<(Line<C>, S)>,
    /// The ids of the first `indexed` pending lines. Only [`Self::holds`] fills it, which few tables need.
    open_ids: HashSet<u64>,
    indexed: usize,
    /// The ids of the packed lines, big-endian and sorted.
    ids: Vec<u8>,
    /// The rest of each packed line, encoded.
    rests: Vec<u8>,
}

impl<C: Column, S: Sum> Convert<Option<pb::Ledger>> for Ledger<C, S> {
    fn to_proto(&self) -> Option<pb::Ledger> {
        let open = postcard::to_stdvec(&self.open).expect(OWN_BYTES);
        let is_empty = self.open.is_empty() && self.ids.is_empty();
        (!is_empty).then(|| pb::Ledger {
            version: VERSION,
            open,
            ids: self.ids.clone(),
            rests: self.rests.clone(),
        })
    }

    fn from_proto(proto: Option<pb::Ledger>) -> Result<Self> {
        match proto {
            None => Ok(Self::default()),
            Some(pb::Ledger { version: VERSION, open, ids, rests }) => {
                let open = postcard::from_bytes(&open).map_err(damaged)?;
                Ok(Self { open, ids, rests, ..Self::default() })
            }
            Some(_) => Err(unknown_kind("ledger")),
        }
    }
}

impl<C, S> Default for Ledger<C, S> {
    fn default() -> Self {
        Self {
            open: Vec::new(),
            open_ids: HashSet::default(),
            indexed: 0,
            ids: Vec::new(),
            rests: Vec::new(),
        }
    }
}

impl<C: Column, S: Sum> Ledger<C, S> {
    pub fn add(&mut self, subject: Subject, column: C, part: S) {
        self.open.push((Line::new(subject, column), part));
    }

    /// A line may come several times, with a part of its sum each time.
    pub fn parts(&self) -> impl Iterator<Item = (Subject, C, S)> {
        let open = self.open.iter().copied();
        self.packed().chain(open).map(|(line, sum)| (line.subject(), line.column, sum))
    }

    /// Returns the same parts as [`Self::parts`], as two sorted runs.
    pub fn runs<'a, T: 'a>(&'a self, read: fn(S) -> T) -> [Run<'a, T>; 2] {
        let mut open = self.open.clone();
        open.sort_unstable_by_key(|(line, _)| line.id);
        let part = move |(line, sum): (Line<C>, S)| (line.subject(), read(sum));
        [Box::new(self.packed().map(part)), Box::new(open.into_iter().map(part))]
    }

    pub fn pack(&mut self, packing: Packing) {
        let fewest = if packing == Packing::Whole { 0 } else { self.ids().len() / OPEN_SHARE };
        if self.open.len() <= fewest {
            return;
        }
        let mut open = std::mem::take(&mut self.open);
        self.open_ids = HashSet::default();
        self.indexed = 0;
        open.sort_unstable_by_key(|(line, _)| *line);
        open.dedup_by(|later, kept| {
            kept.1 = if later.0 == kept.0 { kept.1.plus(later.1) } else { kept.1 };
            later.0 == kept.0
        });
        let mut ids = Vec::with_capacity(self.ids.len() + open.len() * size_of::<u64>());
        let mut rests = Vec::with_capacity(self.rests.len() + 4 * open.len());
        let mut push = |(line, sum): (Line<C>, S)| {
            ids.extend_from_slice(&line.id.to_be_bytes());
            postcard::to_io(&(line.is_card, line.column, sum), &mut rests).expect(OWN_BYTES);
        };
        let mut open = open.into_iter().peekable();
        for (line, mut sum) in self.packed() {
            while let Some(next) = open.next_if(|(next, _)| *next <= line) {
                if next.0 == line { sum = sum.plus(next.1) } else { push(next) }
            }
            push((line, sum));
        }
        open.for_each(push);
        ids.shrink_to_fit();
        rests.shrink_to_fit();
        self.ids = ids;
        self.rests = rests;
    }

    pub fn remove(&mut self, subjects: &HashSet<Subject>) {
        let mut rest = Self::default();
        for (subject, column, part) in self.parts().filter(|(subject, ..)| !subjects.contains(subject)) {
            rest.add(subject, column, part);
        }
        rest.pack(Packing::Whole);
        *self = rest;
    }

    fn ids(&self) -> &[[u8; 8]] {
        self.ids.as_chunks().0
    }

    fn packed(&self) -> impl Iterator<Item = (Line<C>, S)> {
        let mut rests = postcard::Deserializer::from_bytes(&self.rests);
        self.ids().iter().map(move |id| {
            let (is_card, column, sum) = Deserialize::deserialize(&mut rests).expect(OWN_BYTES);
            (Line { id: u64::from_be_bytes(*id), is_card, column }, sum)
        })
    }
}

impl<S: Sum> Ledger<(), S> {
    pub fn holds(&mut self, subject: Subject) -> bool {
        let id = Line::new(subject, ()).id;
        self.open_ids.extend(self.open[self.indexed..].iter().map(|(line, _)| line.id));
        self.indexed = self.open.len();
        self.open_ids.contains(&id) || self.ids().binary_search(&id.to_be_bytes()).is_ok()
    }
}

impl Sum for i64 {
    fn plus(self, other: Self) -> Self {
        self.saturating_add(other)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use super::*;

    #[test]
    fn packing_changes_no_sum() {
        let mut ledger = Ledger::<u8, i64>::default();
        let mut plain = BTreeMap::new();
        for n in 0..5_000u64 {
            let id = (n * n % 331).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let subject =
                if n % 5 == 0 { Subject::Card(CardId(id)) } else { Subject::Product(ProductKey(id)) };
            let column = (n % 3) as u8;
            let amount = n as i64 - 2_000;
            ledger.add(subject, column, amount);
            *plain.entry((subject, column)).or_insert(0) += amount;
            if n % 70 == 0 {
                ledger.pack(Packing::IfDue);
            }
        }
        let mut sums = BTreeMap::new();
        ledger
            .parts()
            .for_each(|(subject, column, part)| *sums.entry((subject, column)).or_insert(0) += part);
        assert_eq!(sums, plain);
        assert!(ledger.parts().count() < plain.len() * 5 / 4 && ledger.open.len() < plain.len() / 4);
    }
}
