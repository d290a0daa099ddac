//! A map from hashes to small values: a table on disk, and the changes since it was written.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::Result;

use crate::flush::{Flushable, Slack, Written};
use crate::packed::Packed;
use crate::segment::{Folder, Segment};

/// This key marks an empty place, and so cannot be stored. A hash is almost never 0.
const EMPTY: u64 = 0;
/// `None` removes the table's value.
type Changes<V> = Arc<HashMap<u64, Option<V>>>;

/// The table's records are sorted, and each lies at or soon after the place that its key's size gives. A lookup
/// therefore reads one cache line or two, and a merge is one pass.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct KeyMap<V> {
    changes: Changes<V>,
    /// The earlier changes, while they are being merged into a new table.
    frozen: Changes<V>,
    table: Option<Segment>,
    records: usize,
    places: usize,
}

impl<V> Default for KeyMap<V> {
    fn default() -> Self {
        Self { changes: Arc::default(), frozen: Arc::default(), table: None, records: 0, places: 0 }
    }
}

fn home(key: u64, places: usize) -> usize {
    ((u128::from(key) * places as u128) >> 64) as usize
}

impl<V: Packed> KeyMap<V> {
    const RECORD_BYTES: usize = u64::BYTES + V::BYTES;

    #[inline]
    pub fn get(&self, key: u64) -> Option<V> {
        match self.changes.get(&key).or_else(|| self.frozen.get(&key)) {
            Some(changed) => *changed,
            None => {
                let mut records = self.records_from(home(key, self.places));
                let (found, value) = records.find(|(other, _)| *other == EMPTY || *other >= key)?;
                (found == key && key != EMPTY).then_some(value)
            }
        }
    }

    /// Sets or removes a value, and returns the former one. It writes only what differs, since a change copies
    /// what a snapshot shares.
    pub fn set(&mut self, key: u64, value: Option<V>) -> Option<V> {
        let former = self.get(key);
        if former != value {
            Arc::make_mut(&mut self.changes).insert(key, value);
        }
        former
    }

    #[inline]
    fn records_from(&self, place: usize) -> impl Iterator<Item = (u64, V)> {
        let bytes = self.table.as_ref().and_then(|table| table.bytes.get(place * Self::RECORD_BYTES..));
        bytes
            .unwrap_or_default()
            .chunks_exact(Self::RECORD_BYTES)
            .map(|mut record| Packed::unpack(&mut record))
    }

    fn merged(&self) -> impl Iterator<Item = (u64, V)> {
        let mut changes: Vec<_> = self.frozen.iter().map(|(key, value)| (*key, *value)).collect();
        changes.sort_unstable_by_key(|(key, _)| *key);
        let mut changes = changes.into_iter().peekable();
        let mut stored = self.records_from(0).filter(|(key, _)| *key != EMPTY).peekable();
        let both = std::iter::from_fn(move || {
            let next_change = changes.peek().map(|(key, _)| *key);
            if let Some((key, value)) = stored.next_if(|(key, _)| next_change.is_none_or(|next| *key < next))
            {
                return Some((key, Some(value)));
            }
            stored.next_if(|(key, _)| Some(*key) == next_change);
            changes.next()
        });
        both.filter_map(|(key, value)| Some((key, value?))).filter(|(key, _)| *key != EMPTY)
    }
}

impl<V: Packed + Send + 'static> Flushable for KeyMap<V> {
    fn is_full(&self, buffer_bytes: usize, slack: Slack) -> bool {
        let changes = self.changes.len() + self.frozen.len();
        changes * Self::RECORD_BYTES * slack as usize >= buffer_bytes.max(self.records * Self::RECORD_BYTES)
    }

    fn freeze(&mut self) {
        // After a failed flush, the next one tries the same changes again.
        if self.frozen.is_empty() {
            self.frozen = std::mem::take(&mut self.changes);
        }
    }

    fn write(&self, folder: &Folder) -> Result<Written> {
        self.table.iter().try_for_each(Segment::check)?;
        let places = (self.records + self.frozen.len()) / 4 * 5;
        let mut writer = folder.create()?;
        let mut bytes = Vec::new();
        let mut records = 0;
        for record in self.merged() {
            bytes.clear();
            bytes.resize((home(record.0, places) * Self::RECORD_BYTES).saturating_sub(writer.length), 0);
            record.pack(&mut bytes);
            writer.put(&bytes)?;
            records += 1;
        }
        Ok(Written::Table { segment: writer.finish()?, records, places })
    }

    fn install(&mut self, written: Written) {
        if let Written::Table { segment, records, places } = written {
            *self = Self {
                changes: self.changes.clone(),
                table: Some(segment),
                records,
                places,
                ..Self::default()
            };
        }
    }

    fn segments(&mut self) -> Vec<&mut Segment> {
        self.table.iter_mut().collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_holds_what_a_hash_map_does_through_any_flushes() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = Folder(scratch.path().into());
        let mut rng = StdRng::seed_from_u64(1);
        // The keys at both ends, and those that crowd one place, are the likeliest to be misplaced.
        let mut keys: Vec<u64> = (0..300).map(|_| rng.random()).collect();
        keys.extend((1..20).flat_map(|n| [n, u64::MAX - n + 1, u64::MAX / 2 + n]));
        let mut map = KeyMap::<u32>::default();
        let mut expected = HashMap::default();
        let mut pending = None;
        for round in 0..60 {
            for _ in 0..rng.random_range(0..80) {
                let key = keys[rng.random_range(0..keys.len())];
                let value = rng.random_bool(0.7).then(|| rng.random());
                assert_eq!(map.set(key, value), expected.insert(key, value).flatten());
            }
            match pending.take() {
                Some(written) if round % 5 > 0 => map.install(written),
                Some(_failed) => {}
                None => {
                    map.freeze();
                    pending = Some(map.write(&folder).unwrap());
                }
            }
            keys.iter().for_each(|key| assert_eq!(map.get(*key), expected.get(key).copied().flatten()));
            assert_eq!(map.get(EMPTY), None);
        }
        assert!(map.records > 150, "{}", map.records);
    }
}
