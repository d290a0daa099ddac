//! Tracks which shops have changed, so that nobody has to look at those that have not.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, RandomState};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use tokio::sync::watch;
use vitrine_domain::ShopId;

/// How far a reader has got in one [`ChangeLog`]. The default belongs to none.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cursor {
    pub log: u64,
    pub sequence: u64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Changes {
    pub cursor: Cursor,
    /// It is false if the reader's cursor was not of this log, which is then read from its start.
    pub is_continuous: bool,
    /// Each shop that has changed, with its latest version, or 0 in a log that has none.
    pub versions: Vec<(ShopId, u64)>,
}

/// The latest change to each shop, in memory.
pub struct ChangeLog {
    id: u64,
    entries: watch::Sender<Entries>,
}

#[derive(Default)]
struct Entries {
    sequences: HashMap<ShopId, u64>,
    by_sequence: BTreeMap<u64, (ShopId, u64)>,
    last: u64,
}

impl Default for ChangeLog {
    fn default() -> Self {
        Self { id: RandomState::new().hash_one(()) | 1, entries: watch::Sender::default() }
    }
}

impl ChangeLog {
    /// Records a change. Call it only once readers can see the change.
    pub fn note(&self, shop: &ShopId, version: u64) {
        self.entries.send_modify(|entries| {
            entries.last += 1;
            if let Some(earlier) = entries.sequences.insert(shop.clone(), entries.last) {
                entries.by_sequence.remove(&earlier);
            }
            entries.by_sequence.insert(entries.last, (shop.clone(), version));
        });
    }

    pub fn since(&self, cursor: Cursor) -> Changes {
        let entries = self.entries.borrow();
        let later = entries.by_sequence.range(self.read_up_to(cursor) + 1..);
        Changes {
            cursor: Cursor { log: self.id, sequence: entries.last },
            is_continuous: cursor.log == self.id,
            versions: later.map(|(_, change)| change.clone()).collect(),
        }
    }

    /// Returns once there is a change after `cursor`.
    pub async fn wait_for_change(&self, cursor: Cursor) {
        let _ = self.entries.subscribe().wait_for(|entries| entries.last > self.read_up_to(cursor)).await;
    }

    fn read_up_to(&self, cursor: Cursor) -> u64 {
        if cursor.log == self.id { cursor.sequence } else { 0 }
    }
}
