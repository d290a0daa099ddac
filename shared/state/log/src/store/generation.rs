//! One open generation of the store: a fjall database and its watermark.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use fjall::{Database, Keyspace, PersistMode};
use parking_lot::{Mutex, RwLock};
use vitrine_domain::Result;

use super::options;
use crate::folder::{IN_USE, cannot_open};
use crate::integrity::{Inspection, WatermarkTracker};

pub struct Generation {
    pub database: Database,
    /// The handles are cached because fjall takes an exclusive lock to look one up.
    keyspaces: RwLock<HashMap<String, Keyspace>>,
    tracker: Mutex<WatermarkTracker>,
}

impl Generation {
    /// Opens the store that was inspected, in the data folder `data`. The inspection must have found no damage.
    pub fn open(data: &Path, inspection: Inspection) -> Result<Self> {
        let path = inspection.store_folder().to_owned();
        let tracker = inspection.into_tracker().map_err(|error| cannot_open(data, error))?;
        let database = options::open_database(&path).map_err(|error| match error {
            fjall::Error::Locked => cannot_open(data, IN_USE),
            error => cannot_open(data, error),
        })?;
        Ok(Self { database, keyspaces: RwLock::default(), tracker: Mutex::new(tracker) })
    }

    /// Creates the keyspace if it does not exist.
    pub fn keyspace(&self, name: &str) -> fjall::Result<Keyspace> {
        if let Some(keyspace) = self.keyspaces.read().get(name) {
            return Ok(keyspace.clone());
        }
        let keyspace = self.database.keyspace(name, || options::for_keyspace(name))?;
        self.keyspaces.write().insert(name.into(), keyspace.clone());
        Ok(keyspace)
    }

    pub fn sync(&self) -> fjall::Result<()> {
        self.tracker.lock().record_sync(|| self.database.persist(PersistMode::SyncData))
    }

    pub fn sync_watermark(&self) -> io::Result<()> {
        self.tracker.lock().sync_file()
    }
}
