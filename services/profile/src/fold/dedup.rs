//! Remembering which events have been counted.

use std::collections::BTreeMap;

use foldhash::HashSet;
use vitrine_domain::shopper::message::{IdKind, Line};
use vitrine_domain::shopper::profile::{EventHash, SeenEvents};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A profile holds at most this many hashes. The older ones go to its archive.
pub const MAX_HASHES: usize = 20_000;
pub const HASHES_PER_PAGE: usize = MAX_HASHES / 2;
/// For an action with more lines, building a set is quicker than searching for each.
const MANY_LINES: usize = 32;

#[derive(Debug, Clone, Copy)]
pub enum Kind {
    Event,
    /// In format 1, an order line from a trusted caller.
    Order,
    /// In format 1, an order line from an untrusted caller.
    UntrustedOrder,
    Transfer,
    /// One report of an order, with all its figures.
    OrderReport,
}

pub fn event_hash(kind: Kind, id: u64, detail: u64) -> EventHash {
    let both = u128::from(id) << 64 | u128::from(detail);
    EventHash(xxh3_64_with_seed(&both.to_le_bytes(), kind as u64))
}

pub fn hash_words<const N: usize>(words: [u64; N]) -> u64 {
    xxh3_64(words.map(u64::to_le_bytes).as_flattened())
}

/// Returns a hash for each of the line's ids, since a repeat may come before or after the catalogue learns
/// that they are one product.
pub fn line_hashes(kind: Kind, id: Option<u64>, line: &Line) -> impl Iterator<Item = EventHash> {
    let alias = if let IdKind::Alias(alias) = line.id_kind { Some(alias) } else { None };
    [Some(line.product), alias].into_iter().filter_map(move |name| Some(event_hash(kind, id?, name?.0)))
}

/// The event hashes that have outgrown one shopper's profile. They are stored beside it in numbered pages.
#[derive(Debug, Default)]
pub struct Archive {
    /// Only an import looks here, so stored pages are only loaded for one.
    pub hashes: HashSet<EventHash>,
    /// The pages to store, by number. An empty one is to be deleted.
    pub changed_pages: BTreeMap<u32, Vec<EventHash>>,
}

impl Archive {
    pub fn clear(&mut self, of: &SeenEvents) {
        self.hashes.clear();
        self.changed_pages.extend((0..of.archived_pages).map(|page| (page, Vec::new())));
    }
}

/// Adds hashes to a profile. Without an `archive`, those that no longer fit are forgotten.
pub fn keep(
    seen_events: &mut SeenEvents,
    new: impl IntoIterator<Item = EventHash>,
    mut archive: Option<&mut Archive>,
) {
    seen_events.hashes.extend(new);
    while seen_events.hashes.len() > MAX_HASHES {
        let page: Vec<EventHash> = seen_events.hashes.drain(..HASHES_PER_PAGE).collect();
        seen_events.transferred = seen_events.transferred.saturating_sub(HASHES_PER_PAGE);
        if let Some(archive) = &mut archive {
            archive.hashes.extend(&page);
            archive.changed_pages.insert(seen_events.archived_pages, page);
            seen_events.archived_pages += 1;
        }
    }
}

/// Tells whether an action's event hashes have been seen.
pub struct Seen<'a> {
    recent: &'a [EventHash],
    recent_set: Option<HashSet<EventHash>>,
    archived: Option<&'a HashSet<EventHash>>,
}

impl<'a> Seen<'a> {
    pub fn new(seen_events: &'a SeenEvents, archive: Option<&'a Archive>, lines: usize) -> Self {
        let recent = seen_events.hashes.as_slice();
        let recent_set = (lines > MANY_LINES).then(|| recent.iter().copied().collect());
        Self { recent, recent_set, archived: archive.map(|archive| &archive.hashes) }
    }

    pub fn contains(&self, hash: EventHash) -> bool {
        self.recent_set.as_ref().map_or_else(|| self.recent.contains(&hash), |set| set.contains(&hash))
            || self.archived.is_some_and(|archived| archived.contains(&hash))
    }
}
