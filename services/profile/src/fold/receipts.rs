//! Remembering which events have been counted.

use std::collections::BTreeMap;

use foldhash::HashSet;
use vitrine_domain::shopper::profile::{Receipt, Receipts};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// A profile holds at most this many hashes. The older ones go to its archive.
pub const MAX_RECEIPTS: usize = 20_000;
pub const RECEIPTS_PER_PAGE: usize = MAX_RECEIPTS / 2;
/// For an action with more lines, building a set is quicker than searching for each.
const MANY_LINES: usize = 32;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Event,
    /// An order line from a trusted caller.
    Order,
    /// An order line from an untrusted caller.
    ReportedOrder,
    Transfer,
}

pub fn receipt(kind: Kind, id: u64, detail: u64) -> Receipt {
    let both = u128::from(id) << 64 | u128::from(detail);
    Receipt(xxh3_64_with_seed(&both.to_le_bytes(), kind as u64))
}

/// The receipts that have outgrown one shopper's profile. They are stored beside it in numbered pages.
#[derive(Debug, Default)]
pub struct Archive {
    /// Only an import looks here, so stored pages are only loaded for one.
    pub receipts: HashSet<Receipt>,
    /// The pages to store, by number. An empty one is to be deleted.
    pub changed_pages: BTreeMap<u32, Vec<Receipt>>,
}

impl Archive {
    pub fn clear(&mut self, of: &Receipts) {
        self.receipts.clear();
        self.changed_pages.extend((0..of.archived_pages).map(|page| (page, Vec::new())));
    }
}

/// Adds hashes to a profile. Without an `archive`, those that no longer fit are forgotten.
pub fn keep(
    receipts: &mut Receipts,
    new: impl IntoIterator<Item = Receipt>,
    mut archive: Option<&mut Archive>,
) {
    receipts.hashes.extend(new);
    while receipts.hashes.len() > MAX_RECEIPTS {
        let page: Vec<Receipt> = receipts.hashes.drain(..RECEIPTS_PER_PAGE).collect();
        receipts.handed_over = receipts.handed_over.saturating_sub(RECEIPTS_PER_PAGE);
        if let Some(archive) = &mut archive {
            archive.receipts.extend(&page);
            archive.changed_pages.insert(receipts.archived_pages, page);
            receipts.archived_pages += 1;
        }
    }
}

/// Tells whether an action's receipts have been seen.
pub struct Seen<'a> {
    recent: &'a [Receipt],
    recent_set: Option<HashSet<Receipt>>,
    archived: Option<&'a HashSet<Receipt>>,
}

impl<'a> Seen<'a> {
    pub fn new(receipts: &'a Receipts, archive: Option<&'a Archive>, lines: usize) -> Self {
        let recent = receipts.hashes.as_slice();
        let recent_set = (lines > MANY_LINES).then(|| recent.iter().copied().collect());
        Self { recent, recent_set, archived: archive.map(|archive| &archive.receipts) }
    }

    pub fn holds(&self, receipt: Receipt) -> bool {
        self.recent_set.as_ref().map_or_else(|| self.recent.contains(&receipt), |set| set.contains(&receipt))
            || self.archived.is_some_and(|archived| archived.contains(&receipt))
    }
}
