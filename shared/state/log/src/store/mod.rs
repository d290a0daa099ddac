//! The embedded store in the data folder, which holds one process's logs and profiles.

mod error;
mod generation;
mod keyspace;
mod options;
mod scrub;
mod shared;
#[cfg(test)]
mod tests;

use std::path::Path;
use std::sync::Arc;

use arc_swap::ArcSwap;
use fjall::{Database, PersistMode};
use parking_lot::{Mutex, RwLock};
use vitrine_domain::Result;

pub use self::error::store_error;
use self::generation::Generation;
pub(crate) use self::keyspace::Snapshot;
pub use self::keyspace::{Keyspace, Pairs, WriteBatch};
use self::scrub::Scrub;
use self::shared::{Shared, WriteMode};
use crate::disk::{DiskSpace, Priority};
use crate::folder::{cannot_open, create, is_new, raise_marker};
use crate::generations;
use crate::integrity::Inspection;

#[derive(Clone)]
pub struct Store {
    folder: Arc<Path>,
    shared: Arc<Shared>,
    disk: Arc<DiskSpace>,
    scrubbing: Arc<Mutex<()>>,
}

impl Store {
    /// Opens the store with no reserve of disk space.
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
        // What an interrupted scrub has left goes first, since it may be what fills the disk.
        generations::remove_stale(folder).map_err(|error| cannot_open(folder, error))?;
        let current = ArcSwap::from_pointee(Generation::open(folder, inspection)?);
        raise_marker(folder).map_err(|error| cannot_open(folder, error))?;
        let store = Self {
            folder: folder.into(),
            shared: Arc::new(Shared { current, writes: RwLock::new(WriteMode::Normal) }),
            disk: Arc::new(DiskSpace::new(folder.into(), reserve)),
            scrubbing: Arc::default(),
        };
        store.sync().map(|()| store)
    }

    /// Creates the keyspace if it does not exist.
    pub fn keyspace(&self, name: &str) -> Result<Keyspace> {
        // The lock keeps a scrub from switching to a generation that lacks the new keyspace.
        let _writing = self.shared.writes.read();
        self.shared.current.load().keyspace(name).map_err(store_error)?;
        Ok(Keyspace { shared: self.shared.clone(), name: name.into() })
    }

    pub fn batch(&self) -> WriteBatch<'_> {
        WriteBatch::new(&self.shared)
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        Snapshot::new(self.shared.current.load_full())
    }

    /// Makes all writes so far durable. From then on, a journal that lacks them counts as damaged.
    pub fn sync(&self) -> Result<()> {
        self.shared.current.load().sync().map_err(store_error)
    }

    /// Fails if the disk has too little free space for a write of this priority.
    pub fn check_space(&self, priority: Priority) -> Result<()> {
        self.disk.check(priority)
    }

    /// Fails if a write of this priority would be refused.
    pub fn check_writable(&self, priority: Priority) -> Result<()> {
        self.check_space(priority)?;
        self.shared.writes.read().check().map_err(store_error)?;
        self.shared.current.load().database.persist(PersistMode::Buffer).map_err(store_error)
    }

    /// Rewrites the files, so that they hold no trace of what was deleted or replaced before the call. It needs
    /// room for a copy of the store. Reads go on throughout, and writes are paused for a moment near the end.
    pub fn scrub(&self) -> Result<()> {
        let _scrubbing = self.scrubbing.lock();
        Scrub { data: &self.folder, shared: &self.shared, disk: &self.disk }.run()
    }
}
