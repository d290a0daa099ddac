//! A message's position in the events log.

use vitrine_domain::{ShopperKey, Time};

use super::dedup::hash_words;

#[derive(Debug, Clone, Copy)]
pub struct LogPosition {
    pub partition: u32,
    pub offset: u64,
    /// The message's place in its record.
    pub index: usize,
    pub arrived: Time,
    /// The key of the profile that the message is for.
    pub shopper: ShopperKey,
}

impl LogPosition {
    /// Returns an id that is the same when the message is folded again, and that says nothing of its shopper.
    pub fn id(self, detail: u64) -> u64 {
        hash_words([self.partition.into(), self.offset, self.index as u64, self.arrived.0 as u64, detail])
    }
}
