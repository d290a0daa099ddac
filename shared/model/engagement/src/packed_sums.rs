//! Sums by subject, packed into a third of a hash map's memory.

use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use vitrine_domain::{CardId, ProductKey, Subject};
use vitrine_records::{Convert, Result, damaged, pb, unknown_kind};

use crate::runs::Run;

/// The version of the packed layout, which includes every column and sum. A new version must still read the
/// older ones.
const VERSION: u32 = 1;
const OWN_BYTES: &str = "these bytes were encoded by this type";
/// Packing rewrites every line, so it waits until one line in this many is pending.
const PENDING_SHARE: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Packing {
    IfDue,
    Full,
}

pub trait Sum: Copy + Default + Serialize + DeserializeOwned {
    fn plus(self, other: Self) -> Self;
}

/// Tells a subject's lines apart.
pub trait Column: Copy + Ord + Serialize + DeserializeOwned {}

impl<C: Copy + Ord + Serialize + DeserializeOwned> Column for C {}

/// The key of a sum. It inlines the fields of [`Subject`], which saves 8 bytes of padding.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Key<C> {
    #[serde(with = "postcard::fixint::le")]
    id: u64,
    is_card: bool,
    column: C,
}

impl<C> Key<C> {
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

impl<C: Column> Key<C> {
    fn write(self, sum: impl Sum, ids: &mut Vec<u8>, values: &mut Vec<u8>) {
        ids.extend_from_slice(&self.id.to_be_bytes());
        postcard::to_io(&(self.is_card, self.column, sum), values).expect(OWN_BYTES);
    }
}

pub struct PackedSums<C, S> {
    /// The lines added since the last packing, in order of arrival. A map would miss the cache for each.
    pending: Vec<(Key<C>, S)>,
    /// The ids of the first `indexed` pending lines. Only [`Self::contains`] fills it, which few tables need.
    pending_ids: HashSet<u64>,
    indexed: usize,
    /// The ids of the packed lines, big-endian and sorted.
    ids: Vec<u8>,
    /// The rest of each packed line, encoded.
    values: Vec<u8>,
}

impl<C: Column, S: Sum> Convert<Option<pb::PackedSums>> for PackedSums<C, S> {
    fn to_proto(&self) -> Option<pb::PackedSums> {
        let pending = postcard::to_stdvec(&self.pending).expect(OWN_BYTES);
        let is_empty = self.pending.is_empty() && self.ids.is_empty();
        (!is_empty).then(|| pb::PackedSums {
            version: VERSION,
            pending,
            ids: self.ids.clone(),
            values: self.values.clone(),
        })
    }

    fn from_proto(proto: Option<pb::PackedSums>) -> Result<Self> {
        match proto {
            None => Ok(Self::default()),
            Some(pb::PackedSums { version: VERSION, pending, ids, values }) => {
                let pending = postcard::from_bytes(&pending).map_err(damaged)?;
                Ok(Self { pending, ids, values, ..Self::default() })
            }
            Some(_) => Err(unknown_kind("packed sums")),
        }
    }
}

impl<C, S> Default for PackedSums<C, S> {
    fn default() -> Self {
        Self {
            pending: Vec::new(),
            pending_ids: HashSet::default(),
            indexed: 0,
            ids: Vec::new(),
            values: Vec::new(),
        }
    }
}

impl<C: Column, S: Sum> PackedSums<C, S> {
    pub fn add(&mut self, subject: Subject, column: C, part: S) {
        self.pending.push((Key::new(subject, column), part));
    }

    /// A line may come several times, with a part of its sum each time.
    pub fn parts(&self) -> impl Iterator<Item = (Subject, C, S)> {
        let pending = self.pending.iter().copied();
        self.packed().chain(pending).map(|(line, sum)| (line.subject(), line.column, sum))
    }

    /// Returns the same parts as [`Self::parts`], as two sorted runs.
    pub fn runs<'a, T: 'a>(&'a self, read: impl Fn(C, S) -> T + Copy + 'a) -> [Run<'a, T>; 2] {
        let mut pending = self.pending.clone();
        pending.sort_unstable_by_key(|(line, _)| line.id);
        let part = move |(line, sum): (Key<C>, S)| (line.subject(), read(line.column, sum));
        [Box::new(self.packed().map(part)), Box::new(pending.into_iter().map(part))]
    }

    pub fn pack(&mut self, packing: Packing) {
        let fewest = if packing == Packing::Full { 0 } else { self.ids().len() / PENDING_SHARE };
        if self.pending.len() <= fewest {
            return;
        }
        let mut pending = std::mem::take(&mut self.pending);
        self.pending_ids = HashSet::default();
        self.indexed = 0;
        pending.sort_unstable_by_key(|(line, _)| *line);
        pending.dedup_by(|later, kept| {
            kept.1 = if later.0 == kept.0 { kept.1.plus(later.1) } else { kept.1 };
            later.0 == kept.0
        });
        let mut ids = Vec::with_capacity(self.ids.len() + pending.len() * size_of::<u64>());
        let mut values = Vec::with_capacity(self.values.len() + 4 * pending.len());
        let mut push = |(line, sum): (Key<C>, S)| line.write(sum, &mut ids, &mut values);
        let mut pending = pending.into_iter().peekable();
        for (line, mut sum) in self.packed() {
            while let Some(next) = pending.next_if(|(next, _)| *next <= line) {
                if next.0 == line { sum = sum.plus(next.1) } else { push(next) }
            }
            push((line, sum));
        }
        pending.for_each(push);
        ids.shrink_to_fit();
        values.shrink_to_fit();
        self.ids = ids;
        self.values = values;
    }

    pub fn remove(&mut self, subjects: &HashSet<Subject>) {
        let mut rest = Self::default();
        for (subject, column, part) in self.parts().filter(|(subject, ..)| !subjects.contains(subject)) {
            rest.add(subject, column, part);
        }
        rest.pack(Packing::Full);
        *self = rest;
    }

    pub fn lines(&self) -> usize {
        self.ids().len() + self.pending.len()
    }

    fn ids(&self) -> &[[u8; 8]] {
        self.ids.as_chunks().0
    }

    fn packed(&self) -> impl Iterator<Item = (Key<C>, S)> {
        let mut values = postcard::Deserializer::from_bytes(&self.values);
        self.ids().iter().map(move |id| {
            let (is_card, column, sum) = Deserialize::deserialize(&mut values).expect(OWN_BYTES);
            (Key { id: u64::from_be_bytes(*id), is_card, column }, sum)
        })
    }
}

impl<S: Sum> PackedSums<(), S> {
    /// Packs batches that have each subject once, and each of which has higher ids than the one before.
    pub fn of_batches(batches: impl Iterator<Item = Vec<(Subject, S)>>) -> Self {
        let mut packed = Self::default();
        for mut batch in batches {
            batch.sort_by_cached_key(|(subject, _)| Key::new(*subject, ()));
            for (subject, sum) in batch {
                Key::new(subject, ()).write(sum, &mut packed.ids, &mut packed.values);
            }
        }
        packed.ids.shrink_to_fit();
        packed.values.shrink_to_fit();
        packed
    }

    /// Visits each subject once, with its whole sum.
    pub fn for_each(&self, mut visit: impl FnMut(Subject, &S)) {
        let mut pending: Vec<_> = self.pending.iter().map(|(line, part)| (*line, part)).collect();
        pending.sort_unstable_by_key(|(line, _)| *line);
        let sum_of = |parts: &[(Key<()>, &S)]| parts.iter().fold(S::default(), |sum, (_, it)| sum.plus(**it));
        let mut pending = pending.chunk_by(|a, b| a.0 == b.0).peekable();
        let mut values = postcard::Deserializer::from_bytes(&self.values);
        for id in self.ids() {
            let is_card = bool::deserialize(&mut values).expect(OWN_BYTES);
            let line = Key { id: u64::from_be_bytes(*id), is_card, column: () };
            // A sum may be large, so it is read where it was decoded. `packed` would copy it twice.
            let mut decoded = S::deserialize(&mut values);
            let sum = decoded.as_mut().expect(OWN_BYTES);
            while let Some(&parts) = pending.peek().filter(|parts| parts[0].0 <= line) {
                match parts[0].0 {
                    same if same == line => *sum = sum.plus(sum_of(parts)),
                    earlier => visit(earlier.subject(), &sum_of(parts)),
                }
                pending.next();
            }
            visit(line.subject(), sum);
        }
        pending.for_each(|parts| visit(parts[0].0.subject(), &sum_of(parts)));
    }

    pub fn contains(&mut self, subject: Subject) -> bool {
        let id = Key::new(subject, ()).id;
        self.pending_ids.extend(self.pending[self.indexed..].iter().map(|(line, _)| line.id));
        self.indexed = self.pending.len();
        self.pending_ids.contains(&id) || self.ids().binary_search(&id.to_be_bytes()).is_ok()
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
        let mut table = PackedSums::<u8, i64>::default();
        let mut plain = BTreeMap::new();
        for n in 0..5_000u64 {
            let id = (n * n % 331).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let subject =
                if n % 5 == 0 { Subject::Card(CardId(id)) } else { Subject::Product(ProductKey(id)) };
            let column = (n % 3) as u8;
            let amount = n as i64 - 2_000;
            table.add(subject, column, amount);
            *plain.entry((subject, column)).or_insert(0) += amount;
            if n % 70 == 0 {
                table.pack(Packing::IfDue);
            }
        }
        let mut sums = BTreeMap::new();
        table.parts().for_each(|(subject, column, part)| *sums.entry((subject, column)).or_insert(0) += part);
        assert_eq!(sums, plain);
        assert!(table.parts().count() < plain.len() * 5 / 4 && table.pending.len() < plain.len() / 4);
    }
}
