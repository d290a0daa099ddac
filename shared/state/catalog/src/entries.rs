//! Every product's entry by number: batches on disk, and the changes since the last was written.

use std::num::NonZeroU64;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::{ProductNo, Result, prefetch};

use crate::Entry;
use crate::batch::Batch;
use crate::compression::Compression;
use crate::flush::{Flushable, Slack, Written};
use crate::paged::Paged;
use crate::segment::{Folder, Segment};

/// A flush takes in no more batches than this, so that installing it holds the catalogue's lock briefly.
const MERGED_AT_ONCE: usize = 4;

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Entries {
    locations: Paged<Location>,
    changes: Arc<HashMap<ProductNo, Arc<[u8]>>>,
    changed_bytes: usize,
    /// A merge leaves empty slots, which later batches take.
    batches: Vec<Option<Batch>>,
    /// An entry names the one that it was compressed with, so none is ever removed.
    pub compressions: Vec<Compression>,
}

/// A batch's slot, and an offset in it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(crate) struct Location(NonZeroU64);

impl Location {
    const CHANGED: Self = Self(NonZeroU64::MAX);
    const OFFSET_BITS: u32 = 40;

    fn new(slot: usize, offset: usize) -> Self {
        Self(NonZeroU64::MIN.saturating_add((slot as u64) << Self::OFFSET_BITS | offset as u64))
    }

    #[inline]
    fn slot(self) -> usize {
        ((self.0.get() - 1) >> Self::OFFSET_BITS) as usize
    }

    #[inline]
    fn offset(self) -> usize {
        ((self.0.get() - 1) & ((1 << Self::OFFSET_BITS) - 1)) as usize
    }
}

/// An entry that a flush has copied to a new batch.
pub(crate) struct Move {
    no: ProductNo,
    from: Location,
    /// The bytes, if they were among the changes. They tell whether the product has changed again since.
    changed: Option<Arc<[u8]>>,
    offset: usize,
}

impl Entries {
    /// Returns one more than the highest number.
    pub fn span(&self) -> usize {
        self.locations.span()
    }

    pub fn is_damaged(&self) -> bool {
        self.batches.iter().flatten().any(Batch::is_damaged)
    }

    pub fn next_number(&mut self) -> ProductNo {
        ProductNo(self.locations.push(None) as u32)
    }

    #[inline(always)]
    pub fn get(&self, no: ProductNo) -> Option<Entry<'_>> {
        let location = *self.locations.get(no.index())?;
        let (head, body) = match self.batches.get(location.slot()) {
            Some(batch) => batch.as_ref()?.at(location.offset()).map(|(head, body)| (head, Some(body)))?,
            None => (&**self.changes.get(&no)?, None),
        };
        Some(Entry::read(head, body, &self.compressions))
    }

    #[inline]
    pub fn prefetch_location(&self, no: ProductNo) {
        self.locations.prefetch(no.index());
    }

    #[inline]
    pub fn prefetch_head(&self, no: ProductNo) {
        let Some(location) = self.locations.get(no.index()) else { return };
        match self.batches.get(location.slot()) {
            Some(batch) => batch.iter().for_each(|batch| batch.prefetch(location.offset())),
            None => self.changes.get(&no).into_iter().for_each(|bytes| prefetch(&**bytes)),
        }
    }

    pub fn put(&mut self, no: ProductNo, bytes: Vec<u8>) {
        // A product that comes out as it was, as most do when their facets are chosen again, stays where it is.
        if self.get(no).is_some_and(|old| bytes.strip_prefix(old.head()) == Some(old.body())) {
            return;
        }
        let former = self.locations.slot_mut(no.index()).replace(Location::CHANGED);
        if let Some(Some(batch)) = former.and_then(|former| self.batches.get_mut(former.slot())) {
            batch.live -= 1;
        }
        self.changed_bytes += bytes.len();
        let replaced = Arc::make_mut(&mut self.changes).insert(no, bytes.into());
        self.changed_bytes -= replaced.map_or(0, |bytes| bytes.len());
    }

    /// Returns the products whose title and brand may have all these words, which are in lower case. It misses
    /// none.
    pub fn may_have_words(&self, words: &[String]) -> FixedBitSet {
        let stored = self.batches.iter().flatten().flat_map(|batch| batch.with_words(words));
        let mut found = FixedBitSet::with_capacity(self.span());
        found.extend(stored.chain(self.changes.keys().copied()).map(ProductNo::index));
        found
    }

    /// Returns the slots of the batches that are mostly replaced.
    fn to_merge(&self) -> impl Iterator<Item = (usize, &Batch)> {
        let batches =
            self.batches.iter().enumerate().filter_map(|(slot, batch)| Some((slot, batch.as_ref()?)));
        batches.filter(|(_, batch)| batch.live * 2 < batch.entries).take(MERGED_AT_ONCE)
    }
}

impl Flushable for Entries {
    fn is_full(&self, buffer_bytes: usize, _: Slack) -> bool {
        self.changed_bytes >= buffer_bytes || self.to_merge().count() == MERGED_AT_ONCE
    }

    fn write(&self, folder: &Folder) -> Result<Written> {
        let change = |(no, bytes): (&ProductNo, &Arc<[u8]>)| Move {
            no: *no,
            from: Location::CHANGED,
            changed: Some(bytes.clone()),
            offset: 0,
        };
        let mut moves: Vec<Move> = self.changes.iter().map(change).collect();
        for (slot, batch) in self.to_merge() {
            for (no, offset) in batch.contents()? {
                let from = Location::new(slot, offset);
                let is_live = self.locations.get(no.index()) == Some(&from);
                moves.extend(is_live.then_some(Move { no, from, changed: None, offset: 0 }));
            }
        }
        // A pass over the products by number then reads the file in order.
        moves.sort_unstable_by_key(|it| it.no);
        let entries = moves.iter().filter_map(|it| Some((it.no, self.get(it.no)?)));
        let (batch, offsets) = Batch::write(folder, entries)?;
        moves.iter_mut().zip(offsets).for_each(|(it, offset)| it.offset = offset);
        Ok(Written::Batch { batch, moves })
    }

    fn install(&mut self, written: Written) {
        let Written::Batch { mut batch, moves } = written else { return };
        let slot = self.batches.iter().position(Option::is_none).unwrap_or(self.batches.len());
        let changes = Arc::make_mut(&mut self.changes);
        for Move { no, from, changed, offset } in moves {
            if self.locations.get(no.index()) != Some(&from) {
                continue;
            }
            if let Some(bytes) = changed {
                if !changes.get(&no).is_some_and(|latest| Arc::ptr_eq(latest, &bytes)) {
                    continue;
                }
                changes.remove(&no);
                self.changed_bytes -= bytes.len();
            } else if let Some(former) = &mut self.batches[from.slot()] {
                former.live -= 1;
            }
            *self.locations.slot_mut(no.index()) = Some(Location::new(slot, offset));
            batch.live += 1;
        }
        changes.shrink_to_fit();
        self.batches.resize(self.batches.len().max(slot + 1), None);
        self.batches[slot] = Some(batch);
        self.batches.iter_mut().for_each(|batch| drop(batch.take_if(|batch| batch.live == 0)));
    }

    fn segments(&mut self) -> Vec<&mut Segment> {
        self.batches.iter_mut().flatten().flat_map(Batch::segments).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::FileExt;

    use vitrine_domain::catalog::product::Product;

    use super::*;
    use crate::entry::{Fields, encode};

    #[test]
    fn a_change_to_any_byte_of_an_entry_is_noticed_and_never_read() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder(scratch.path().into());
        let product = Product { id: "mug".into(), title: "Mug".into(), ..Product::default() };
        let stored = || {
            let mut entries = Entries::default();
            let no = entries.next_number();
            entries.put(no, encode(&product, Fields::default(), &[4], [None; 2], &[]));
            entries.install(entries.write(&folder).unwrap());
            entries
        };
        let read =
            |entries: &Entries| entries.get(ProductNo(0)).map(|entry| entry.product()).unwrap_or_default();
        let mut intact = stored();
        assert_eq!((read(&intact), intact.is_damaged()), (product.clone(), false));
        for segment in intact.segments().into_iter().take(2) {
            for (at, byte) in segment.bytes.iter().enumerate() {
                let entries = stored();
                let file = std::fs::File::options().write(true).open(folder.path(&segment.name)).unwrap();
                file.write_all_at(&[!byte], at as u64).unwrap();
                assert_eq!((read(&entries), entries.is_damaged()), (Product::default(), true), "byte {at}");
            }
        }
    }
}
