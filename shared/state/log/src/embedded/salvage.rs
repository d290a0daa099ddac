//! Makes the logs of a salvaged store agree with one another again.

use std::collections::HashMap;
use std::ops::Range;

use vitrine_domain::{Result, Time, format};

use super::{
    EmbeddedLog, FOLDED_KEY, Shared, StoredRecord, head_key, latest_key, offset_at, offset_from, start_key,
};
use crate::{Store, Topic, store_error};

impl EmbeddedLog {
    /// Opens a store that has lost some writes. It also returns the offsets of the events that are kept and
    /// count as folded.
    pub fn open_salvaged(store: Store) -> Result<(Self, Range<u64>)> {
        let Self(log) = Self::open(store.clone())?;
        // Profiles and counts may know offsets that the logs have lost, and would skip records that took
        // those again. No log gains a record each microsecond, so the clock is past them all.
        let unused = Time::now().0.unsigned_abs() * 1_000;
        for topic in Topic::ALL {
            let head = unused.max(offset_at(&log.offsets, head_key(topic))?.unwrap_or(0));
            log.offsets.insert(head_key(topic), head.to_be_bytes()).map_err(store_error)?;
            if topic.is_compacted() {
                log.index_latest(topic)?;
            }
        }
        let start = offset_at(&log.offsets, start_key(Topic::Events))?.unwrap_or(0);
        let folded = start.max(*log.folded.borrow());
        log.offsets.insert(FOLDED_KEY, folded.to_be_bytes()).map_err(store_error)?;
        store.sync()?;
        Ok((Self::open(store)?, start..folded))
    }
}

impl Shared {
    /// Rebuilds the index of each key's latest record. Otherwise a record whose replacement was lost would
    /// outlive every later deletion of its key.
    fn index_latest(&self, topic: Topic) -> Result<()> {
        let records = &self.topics[topic as usize].records;
        let mut latest = HashMap::new();
        for pair in records.all().map_err(store_error)? {
            let (offset, value) = pair.map_err(store_error)?;
            let (_, key, _): StoredRecord = format::decode(&value)?;
            if let Some(replaced) = latest.insert(latest_key(topic, key), offset_from(&offset)) {
                records.remove(replaced.to_be_bytes()).map_err(store_error)?;
            }
        }
        for (key, offset) in latest {
            if offset_at(&self.latest, &key)? != Some(offset) {
                self.latest.insert(key, offset.to_be_bytes()).map_err(store_error)?;
            }
        }
        Ok(())
    }
}
