//! The embedded store in the data folder, which holds one process's logs and profiles.

use std::path::Path;
use std::sync::Arc;

use fjall::config::{CompressionPolicy, RestartIntervalPolicy};
use fjall::{CompressionType, Database, Keyspace, KeyspaceCreateOptions, PersistMode};
use parking_lot::Mutex;
use vitrine_domain::{Error, Result};

use crate::disk::{DiskSpace, Priority};
use crate::folder::{IN_USE, STORE, cannot_open, create, is_new, raise_marker};
use crate::integrity::{Inspection, JOURNAL_BYTES, WatermarkTracker};

/// The operating system caches the files too, so this need hold little more than their indexes.
const CACHE_BYTES: u64 = 16 << 20;
/// Random keys are compacted again and again, so they are flushed less often than a log's.
const MEMTABLE_BYTES: u64 = 4 << 20;
const LOOKUP_MEMTABLE_BYTES: u64 = 16 << 20;

pub fn store_error(error: fjall::Error) -> Error {
    Error::unavailable(match error {
        fjall::Error::Poisoned => "a write to the data folder has failed, and it takes no more: \
            make room on its disk, or mend the disk, and then restart Vitrine"
            .into(),
        fjall::Error::Io(error) => format!("the data folder cannot be read or written: {error}"),
        error => format!("the data folder cannot be read or written: {error}"),
    })
}

#[derive(Clone)]
pub struct Store {
    pub database: Database,
    pub room: Arc<DiskSpace>,
    tracker: Arc<Mutex<WatermarkTracker>>,
}

impl Store {
    /// Keeps none of the disk free.
    pub fn open(folder: &Path) -> Result<Self> {
        Self::with_reserve(folder, 0)
    }

    /// Creates the folder if need be. One that is damaged, in use or of a newer format is refused and left as it is.
    /// New data is refused while the disk has fewer than `reserve` bytes free.
    pub fn with_reserve(folder: &Path, reserve: u64) -> Result<Self> {
        if is_new(folder)? {
            let make =
                |draft: &Path| Database::builder(draft).open().map(drop).map_err(std::io::Error::other);
            create(folder, make).map_err(|error| cannot_open(folder, error))?;
        }
        let inspection = Inspection::of(folder)?.refuse_damage()?;
        let tracker = inspection.into_tracker().map_err(|error| cannot_open(folder, error))?;
        let opened = Database::builder(folder.join(STORE))
            // Of several, the first spins while the others compact.
            .worker_threads(1)
            .cache_size(CACHE_BYTES)
            .journal_compression(CompressionType::None)
            .max_journaling_size(128 << 20)
            .open();
        let database = opened.map_err(|error| match error {
            fjall::Error::Locked => cannot_open(folder, IN_USE),
            error => cannot_open(folder, error),
        })?;
        raise_marker(folder).map_err(|error| cannot_open(folder, error))?;
        let room = DiskSpace::new(folder.into(), reserve).into();
        let store = Self { database, room, tracker: Mutex::new(tracker).into() };
        store.sync().map(|()| store)
    }

    pub fn keyspace(&self, name: &str) -> Result<Keyspace> {
        self.database.keyspace(name, usual_options).map_err(store_error)
    }

    /// For small values that are read one at a time, at random, and that hardly compress.
    pub fn lookup_keyspace(&self, name: &str) -> Result<Keyspace> {
        let options = || {
            usual_options()
                .max_memtable_size(LOOKUP_MEMTABLE_BYTES)
                .data_block_compression_policy(CompressionPolicy::disabled())
                .data_block_restart_interval_policy(RestartIntervalPolicy::all(1))
        };
        self.database.keyspace(name, options).map_err(store_error)
    }

    /// Makes all writes so far durable. From then on, a journal that lacks them counts as damaged.
    pub fn sync(&self) -> Result<()> {
        self.tracker.lock().record_sync(|| self.database.persist(PersistMode::SyncData)).map_err(store_error)
    }

    /// Fails if a write of this priority would be refused.
    pub fn check_writable(&self, priority: Priority) -> Result<()> {
        self.room.check(priority)?;
        self.database.persist(PersistMode::Buffer).map_err(store_error)
    }

    /// Rewrites the files, so that they hold no trace of what has been deleted or replaced.
    pub fn scrub(&self) -> Result<()> {
        let padding = self.keyspace("padding")?;
        let names = self.database.list_keyspace_names();
        let keyspaces = names.iter().map(|name| self.keyspace(name)).collect::<Result<Vec<_>>>()?;
        let largest = keyspaces.iter().map(Keyspace::disk_space).max().unwrap_or(0);
        self.room.check_for_rewrite(largest + JOURNAL_BYTES)?;
        // fjall keeps a journal until tables hold each keyspace's last unflushed write in it. Compaction
        // drops deletions, so those are flushed before the journal ends, and the padding makes none.
        let flush = || {
            padding.insert("padding", "")?;
            keyspaces.iter().try_for_each(Keyspace::rotate_memtable_and_wait)
        };
        flush().map_err(store_error)?;
        // Nothing else makes fjall let go of a quiet store's journal.
        for _ in 0..=JOURNAL_BYTES >> 20 {
            padding.insert("padding", vec![0; 1 << 20]).map_err(store_error)?;
        }
        // The last flush lets go of the files that compaction has replaced.
        flush()
            .and_then(|()| keyspaces.iter().try_for_each(Keyspace::major_compact))
            .and_then(|()| flush())
            .map_err(store_error)?;
        // The tracker, too, lets go of the old journal.
        self.sync()
    }
}

fn usual_options() -> KeyspaceCreateOptions {
    KeyspaceCreateOptions::default().max_memtable_size(MEMTABLE_BYTES)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn holds(folder: &Path, needle: &[u8]) -> bool {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match fs::read(&path) {
            Ok(bytes) => {
                bytes.split(|byte| *byte == 0).any(|run| run.windows(needle.len()).any(|w| w == needle))
            }
            Err(_) => path.is_dir() && holds(&path, needle),
        })
    }

    #[test]
    fn scrubbing_leaves_no_trace_of_replaced_or_deleted_values() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let profiles = store.keyspace("profiles").unwrap();
        profiles.insert("flushed", "q7Zk1-first-secret").unwrap();
        profiles.rotate_memtable_and_wait().unwrap();
        profiles.insert("journalled", "Wm3x9-other-SECRET").unwrap();
        profiles.insert("kept", "Jd82p-still-wanted").unwrap();
        assert!(holds(folder.path(), b"Wm3x9"));
        profiles.insert("flushed", "erased").unwrap();
        profiles.remove("journalled").unwrap();

        store.scrub().unwrap();

        assert_eq!(
            [b"q7Zk1", b"Wm3x9", b"Jd82p"].map(|text| holds(folder.path(), text)),
            [false, false, true]
        );
    }

    #[test]
    fn refuses_a_folder_in_use_or_of_a_newer_format() {
        let folder = tempfile::tempdir().unwrap();
        let first = Store::open(folder.path()).unwrap();
        assert!(Store::open(folder.path()).err().unwrap().message.contains("another process"));
        drop(first);
        fs::write(folder.path().join("FORMAT"), "99").unwrap();
        assert!(Store::open(folder.path()).err().unwrap().message.contains("format is 99"));
    }

    #[test]
    fn a_creation_that_was_cut_short_starts_over() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("store.new")).unwrap();
        for half_made in ["FORMAT", "store.new/0.jnl", "store.new/version"] {
            fs::write(folder.path().join(half_made), "").unwrap();
        }
        Store::open(folder.path()).unwrap().keyspace("profiles").unwrap().insert("a", "b").unwrap();
        assert_eq!(crate::is_data_folder(folder.path()), Ok(true));
    }
}
