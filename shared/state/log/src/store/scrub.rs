//! Rewrites the store without what has been deleted or replaced, while it is in use.
//!
//! fjall has no documented call that compacts a keyspace fully or ends a journal. So the live values are copied to a
//! new generation, then the keys that were written meanwhile are copied again, and the old generation is removed.
//! Until the switch, the old generation takes every write, so an interrupted scrub leaves only a copy to remove.

use std::ops::Bound;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use fjall::{Keyspace, Slice};
use parking_lot::Mutex;
use vitrine_domain::{Error, Result};

use super::error::{io_error, store_error};
use super::generation::Generation;
use super::options;
use super::shared::{ChangedKeys, Shared, WriteMode};
use crate::disk::DiskSpace;
use crate::files::sync_tree;
use crate::generations;
use crate::integrity::{Inspection, JOURNAL_BYTES};

/// The disk's free space is checked again after this many bytes have been copied.
const CHUNK_BYTES: usize = 1 << 20;
/// Writers are paused once a round of catching up has had no more keys than this to copy.
const FEW_KEYS: usize = 1_000;
/// After this many rounds the scrub gives up, since the pause would be long.
const MAX_ROUNDS: usize = 50;
const READERS_POLL_PERIOD: Duration = Duration::from_millis(10);
/// Earlier releases filled this keyspace with zeros to make fjall end a journal.
const OBSOLETE_KEYSPACE: &str = "padding";

pub struct Scrub<'a> {
    pub data: &'a Path,
    pub shared: &'a Shared,
    pub disk: &'a DiskSpace,
}

/// A generation that is open, but not yet current.
pub struct Draft {
    path: PathBuf,
    generation: Generation,
}

impl Scrub<'_> {
    /// Only one scrub may run at a time.
    pub fn run(&self) -> Result<()> {
        self.shared.writes.read().check().map_err(store_error)?;
        generations::remove_stale(self.data).map_err(io_error)?;
        let switched = self.copy().and_then(|draft| {
            self.catch_up(&draft)?;
            self.switch(draft)
        });
        let cleaned = self.clean_up();
        switched.and(cleaned)
    }

    /// Starts to track writes, and copies every keyspace. A key that is written meanwhile may be out of date.
    pub fn copy(&self) -> Result<Draft> {
        let source = self.shared.current.load_full();
        let keyspaces = keyspaces_of(&source).map_err(store_error)?;
        let table_bytes: u64 = keyspaces.iter().map(Keyspace::disk_space).sum();
        // The size of one journal allows for what has yet to be flushed to tables.
        self.disk.check_for_rewrite(table_bytes + JOURNAL_BYTES)?;

        let path = generations::begin(self.data).map_err(io_error)?;
        *self.shared.writes.write() = WriteMode::Tracked(Mutex::default());
        let database = options::open_database(&path).map_err(store_error)?;
        // They are listed again, since one may have been created and written to before tracking began.
        for keyspace in keyspaces_of(&source).map_err(store_error)? {
            let name = keyspace.name();
            let copy =
                database.keyspace(name, || options::for_ingested_keyspace(name)).map_err(store_error)?;
            self.copy_keyspace(&keyspace, &copy)?;
        }
        drop(database);
        sync_tree(&path).map_err(io_error)?;

        // Reopening verifies the copy's checksums, and starts a watermark that knows which keyspaces have tables.
        let inspection = Inspection::of_generation(self.data, &path)?;
        if let Some(damage) = inspection.damage.first() {
            return Err(Error::unavailable(format!("the store's new copy cannot be used: {damage}")));
        }
        let generation = Generation::open(self.data, inspection)?;
        generation.sync().map_err(store_error)?;
        generation.sync_watermark().map_err(io_error)?;
        Ok(Draft { path, generation })
    }

    fn copy_keyspace(&self, source: &Keyspace, copy: &Keyspace) -> Result<()> {
        let mut ingestion = copy.start_ingestion().map_err(store_error)?;
        let mut start: Bound<Slice> = Bound::Unbounded;
        loop {
            // A disk that filled up would fail the current generation's writes too.
            self.disk.check_for_rewrite(CHUNK_BYTES as u64)?;
            let mut bytes = 0;
            // Each chunk has a new iterator, since an open one keeps flushed memtables in memory.
            for pair in source.range((start.clone(), Bound::Unbounded)) {
                let (key, value) = pair.into_inner().map_err(store_error)?;
                bytes += key.len() + value.len();
                start = Bound::Excluded(key.clone());
                ingestion.write(key, value).map_err(store_error)?;
                if bytes >= CHUNK_BYTES {
                    break;
                }
            }
            if bytes < CHUNK_BYTES {
                return ingestion.finish().map_err(store_error);
            }
        }
    }

    /// Copies the changed keys in rounds, while writers go on, until few are left.
    pub fn catch_up(&self, draft: &Draft) -> Result<()> {
        for _ in 0..MAX_ROUNDS {
            let changed = self.shared.writes.read().take_changed();
            let is_last = changed.len() <= FEW_KEYS;
            self.copy_changed(changed, &draft.generation)?;
            if is_last {
                return Ok(());
            }
        }
        Err(Error::unavailable("the data folder is being written to faster than it can be rewritten"))
    }

    /// Gives `copy` the current state of these keys, and every keyspace that it lacks, durably.
    fn copy_changed(&self, changed: ChangedKeys, copy: &Generation) -> Result<()> {
        let source = self.shared.current.load_full();
        for keyspace in keyspaces_of(&source).map_err(store_error)? {
            copy.keyspace(keyspace.name()).map_err(store_error)?;
        }
        let mut changed = changed.into_iter().peekable();
        while changed.peek().is_some() {
            self.disk.check_for_rewrite(CHUNK_BYTES as u64)?;
            copy_chunk(&mut changed, &source, copy).map_err(store_error)?;
        }
        copy.sync().map_err(store_error)
    }

    /// Pauses writers, copies their last changes, and makes the draft current. It then closes the old generation.
    pub fn switch(&self, draft: Draft) -> Result<()> {
        let mut mode = self.shared.writes.write();
        self.copy_changed(mode.take_changed(), &draft.generation)?;
        if let Err(error) = generations::finish(self.data, &draft.path) {
            *mode = WriteMode::Refused;
            return Err(io_error(error));
        }
        let mut old = self.shared.current.swap(Arc::new(draft.generation));
        *mode = WriteMode::Normal;
        drop(mode);

        // Reads that began before the switch still use the old files. Closing takes time, so no reader may do it.
        while let Err(in_use) = Arc::try_unwrap(old) {
            old = in_use;
            std::thread::sleep(READERS_POLL_PERIOD);
        }
        Ok(())
    }

    /// Stops tracking writes, and removes the old generation, or the draft if the scrub has failed.
    fn clean_up(&self) -> Result<()> {
        let mut mode = self.shared.writes.write();
        mode.check().map_err(store_error)?;
        let _tracked = std::mem::replace(&mut *mode, WriteMode::Normal);
        drop(mode);
        generations::remove_stale(self.data).map_err(io_error)
    }
}

fn keyspaces_of(generation: &Generation) -> fjall::Result<Vec<Keyspace>> {
    let names = generation.database.list_keyspace_names();
    names.iter().filter(|name| ***name != *OBSOLETE_KEYSPACE).map(|name| generation.keyspace(name)).collect()
}

/// Copies keys in one batch, until it holds [`CHUNK_BYTES`] or none is left.
fn copy_chunk(
    keys: &mut impl Iterator<Item = (Arc<str>, Slice)>,
    source: &Generation,
    copy: &Generation,
) -> fjall::Result<()> {
    let mut batch = copy.database.batch();
    let mut bytes = 0;
    while bytes < CHUNK_BYTES
        && let Some((name, key)) = keys.next()
    {
        let value = source.keyspace(&name)?.get(&key)?;
        bytes += key.len() + value.as_ref().map_or(0, |value| value.len());
        match value {
            Some(value) => batch.insert(&copy.keyspace(&name)?, key, value),
            None => batch.remove(&copy.keyspace(&name)?, key),
        }
    }
    batch.commit()
}
