//! Reads and writes keys in whichever generation of the store is current.

use std::ops::RangeBounds;
use std::sync::Arc;

use fjall::{KvPair, Readable, Slice};

use super::generation::Generation;
use super::shared::{Shared, WriteMode};

/// A named, sorted map in the store. Unlike fjall's own handle, it stays valid across a scrub.
#[derive(Clone)]
pub struct Keyspace {
    pub(super) shared: Arc<Shared>,
    pub(super) name: Arc<str>,
}

impl Keyspace {
    pub fn get(&self, key: impl AsRef<[u8]>) -> fjall::Result<Option<Slice>> {
        self.shared.current.load().keyspace(&self.name)?.get(key)
    }

    pub fn range<K: AsRef<[u8]>>(&self, range: impl RangeBounds<K>) -> fjall::Result<Pairs> {
        let generation = self.shared.current.load_full();
        let pairs = generation.keyspace(&self.name)?.range(range);
        Ok(Pairs { pairs, _generation: generation })
    }

    pub fn all(&self) -> fjall::Result<Pairs> {
        self.range::<&[u8]>(..)
    }

    pub fn insert(&self, key: impl Into<Slice>, value: impl Into<Slice>) -> fjall::Result<()> {
        let mut batch = WriteBatch::new(&self.shared);
        batch.insert(self, key, value);
        batch.commit()
    }

    pub fn remove(&self, key: impl Into<Slice>) -> fjall::Result<()> {
        let mut batch = WriteBatch::new(&self.shared);
        batch.remove(self, key);
        batch.commit()
    }
}

/// Iterates over keys and their values, in order. A scrub does not end while one from before its switch is held.
pub struct Pairs {
    pairs: fjall::Iter,
    /// This keeps the generation's files from being removed. It comes last, so that it is dropped last.
    _generation: Arc<Generation>,
}

impl Iterator for Pairs {
    type Item = fjall::Result<KvPair>;

    fn next(&mut self) -> Option<Self::Item> {
        self.pairs.next().map(fjall::Guard::into_inner)
    }
}

/// A view of the store at one moment.
pub struct Snapshot {
    snapshot: fjall::Snapshot,
    generation: Arc<Generation>,
}

impl Snapshot {
    pub(super) fn new(generation: Arc<Generation>) -> Self {
        Self { snapshot: generation.database.snapshot(), generation }
    }

    pub fn range<K: AsRef<[u8]>>(
        &self,
        keyspace: &Keyspace,
        range: impl RangeBounds<K>,
    ) -> fjall::Result<Pairs> {
        let pairs = self.snapshot.range(&self.generation.keyspace(&keyspace.name)?, range);
        Ok(Pairs { pairs, _generation: self.generation.clone() })
    }
}

/// Writes that are applied together or not at all.
pub struct WriteBatch<'a> {
    shared: &'a Shared,
    writes: Vec<Write<'a>>,
}

struct Write<'a> {
    keyspace: &'a Keyspace,
    key: Slice,
    /// `None` removes the key.
    value: Option<Slice>,
}

impl<'a> WriteBatch<'a> {
    pub(super) fn new(shared: &'a Shared) -> Self {
        Self { shared, writes: Vec::new() }
    }

    pub fn insert(&mut self, keyspace: &'a Keyspace, key: impl Into<Slice>, value: impl Into<Slice>) {
        self.writes.push(Write { keyspace, key: key.into(), value: Some(value.into()) });
    }

    pub fn remove(&mut self, keyspace: &'a Keyspace, key: impl Into<Slice>) {
        self.writes.push(Write { keyspace, key: key.into(), value: None });
    }

    /// Applies the writes. They are durable after the store's next sync.
    pub fn commit(self) -> fjall::Result<()> {
        let mode = self.shared.writes.read();
        mode.check()?;
        let generation = self.shared.current.load();
        let is_tracked = matches!(*mode, WriteMode::Tracked(_));
        let mut keys = Vec::new();
        let mut batch = generation.database.batch();
        for Write { keyspace, key, value } in self.writes {
            if is_tracked {
                keys.push((keyspace.name.clone(), key.clone()));
            }
            let keyspace = generation.keyspace(&keyspace.name)?;
            match value {
                Some(value) => batch.insert(&keyspace, key, value),
                None => batch.remove(&keyspace, key),
            }
        }
        let committed = batch.commit();
        // The keys are noted after the write, or the scrub could take one and then copy its earlier value.
        if let WriteMode::Tracked(changed) = &*mode {
            changed.lock().extend(keys);
        }
        committed
    }
}
