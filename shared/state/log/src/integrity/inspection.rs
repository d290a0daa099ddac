//! Checks every file of a store against its checksums and the watermark.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use vitrine_domain::Result;

use super::journal::{self, Cursor, JOURNAL_BYTES, MAGIC};
use super::keyspace::{self, Keyspace, META};
use super::watermark::{Watermark, WatermarkTracker};
use crate::damage::{Damage, Remedy, fail_if_damaged};
use crate::files::if_found;
use crate::folder::{IN_USE, cannot_open, damaged_marker, is_data_folder};
use crate::generations::store_folder;

/// A process that has just been killed may hold its lock a moment longer.
const LOCK_PAUSES: [Duration; 2] = [Duration::from_millis(100); 2];

/// What was found in a data folder's store. No process can open the store while this is held.
pub struct Inspection {
    pub(super) folder: PathBuf,
    pub(super) store: PathBuf,
    pub(super) lock: Option<File>,
    pub damage: Vec<Damage>,
    /// What the store held when it was last open.
    pub(super) expected: Option<Watermark>,
    /// What the store holds now.
    pub(super) found: Watermark,
    versions: BTreeMap<u64, u64>,
    /// The position after the last intact batch of the last journal.
    end: Option<Cursor>,
    is_torn: bool,
}

impl Inspection {
    /// Checks the folder without changing it. A folder that is in use, or of a newer format, is an error.
    pub fn of(folder: &Path) -> Result<Self> {
        let marker = damaged_marker(folder);
        if marker.is_none() && !is_data_folder(folder)? {
            return Err(cannot_open(folder, "it is not a data folder"));
        }
        let current_store = || store_folder(folder).map_err(|error| cannot_open(folder, error));
        let store = current_store()?;
        let inspection = Self::of_generation(folder, &store);
        // A running server may have scrubbed the store meanwhile, and released the lock of its old generation.
        if current_store()? != store {
            return Err(cannot_open(folder, IN_USE));
        }
        let mut inspection = inspection?;
        inspection.damage.splice(..0, marker);
        Ok(inspection)
    }

    /// Checks the generation in `store`, which need not be the current one.
    pub(crate) fn of_generation(folder: &Path, store: &Path) -> Result<Self> {
        let mut inspection = Self {
            lock: lock(store).map_err(|error| cannot_open(folder, error))?,
            folder: folder.into(),
            store: store.into(),
            damage: Vec::new(),
            expected: None,
            found: Watermark::default(),
            versions: BTreeMap::new(),
            end: None,
            is_torn: false,
        };
        inspection.check().map_err(|error| cannot_open(folder, error))?;
        Ok(inspection)
    }

    pub(crate) fn store_folder(&self) -> &Path {
        &self.store
    }

    pub fn refuse_damage(self) -> Result<Self> {
        fail_if_damaged(&self.folder, &self.damage).map(|()| self)
    }

    /// Cuts off a torn last write, and releases the lock so that fjall can open the store.
    pub(crate) fn into_tracker(self) -> io::Result<WatermarkTracker> {
        let last = self.end.zip(self.found.journals.keys().copied().max());
        let (end, journal) = last.ok_or_else(|| io::Error::other("the store has no journal"))?;
        if self.is_torn {
            tracing::warn!("dropping a last write that was cut short before it was acknowledged");
            File::options().write(true).open(journal::path(&self.store, journal))?.set_len(end.length)?;
        }
        match self.lock {
            Some(lock) => lock.unlock()?,
            None => drop(File::create(self.store.join("lock"))?),
        }
        Ok(WatermarkTracker::new(self.store, self.found, end, self.versions))
    }

    fn check(&mut self) -> io::Result<()> {
        if !self.store.exists() {
            self.damage.push(Damage::of_file(self.store.clone(), Remedy::Restore));
            return Ok(());
        }
        let version = self.store.join("version");
        if if_found(fs::read(&version))?.is_none_or(|bytes| bytes != MAGIC) {
            self.damage.push(Damage::of_file(version, Remedy::Rewrite));
        }
        self.expected = Watermark::read(&self.store)?;
        self.found.serial = self.expected.as_ref().map_or(0, |watermark| watermark.serial);
        self.versions = keyspace::versions(&self.store)?;
        self.check_journals()?;
        self.check_for_lost_journals();
        self.check_keyspaces()
    }

    fn check_journals(&mut self) -> io::Result<()> {
        let ids = journal::list(&self.store)?;
        for &id in &ids {
            let path = journal::path(&self.store, id);
            let mut cursor = Cursor::open(&path, self.end.as_ref().and_then(|end| end.last_seqno))?;
            let lacking = self.versions_lacking(id);
            self.found.journals.entry(id).or_default();
            cursor.advance(|batch| self.found.add(id, batch, &lacking))?;
            let rest = cursor.rest()?;
            self.is_torn = !rest.is_empty();
            let is_sealed = ids.last() != Some(&id);
            let is_short = is_sealed && cursor.length <= JOURNAL_BYTES;
            let ends_well = if is_sealed { rest.is_empty() } else { self.is_only_torn(&rest, &cursor) };
            if is_short || !ends_well || self.lacks_acknowledged(id) {
                let state = if self.is_torn { "is damaged" } else { "has lost its end" };
                let problem = format!("{state} after byte {}", cursor.length);
                self.damage.push(Damage { path, problem, remedy: Remedy::DropBatches });
            }
            self.end = Some(cursor);
        }
        Ok(())
    }

    /// Returns the manifest version of each keyspace that is known to lack this journal's last writes.
    fn versions_lacking(&self, journal: u64) -> BTreeMap<u64, u64> {
        let expected = self.expected.as_ref().and_then(|watermark| watermark.journals.get(&journal));
        let mut lacking = expected.map(|journal| journal.unflushed.clone()).unwrap_or_default();
        // A power cut may have undone the last flush.
        lacking.retain(|keyspace, version| self.versions.get(keyspace) >= Some(version));
        lacking
    }

    fn lacks_acknowledged(&self, journal: u64) -> bool {
        let found = &self.found.journals[&journal];
        let expected = self.expected.as_ref().and_then(|watermark| watermark.journals.get(&journal));
        expected.is_some_and(|expected| {
            found.length < expected.length || expected.length > 0 && found.first_seqno != expected.first_seqno
        })
    }

    /// Whether the bytes after the cursor are only a torn last write, which no later batch can follow.
    /// Without a watermark, any part of a batch may have been acknowledged, so none may be left.
    fn is_only_torn(&self, rest: &[u8], cursor: &Cursor) -> bool {
        match self.expected {
            Some(_) => journal::find_batches(rest).all(|(_, seqno)| Some(seqno) <= cursor.last_seqno),
            None => rest.is_empty(),
        }
    }

    /// Reports missing journals. fjall numbers journals without gaps, and deletes the oldest first.
    fn check_for_lost_journals(&mut self) {
        let present = &self.found.journals;
        let oldest = present.keys().copied().min();
        let is_deleted = |id: u64| oldest.is_some_and(|oldest| id < oldest);
        let expected = self.expected.iter().flat_map(|watermark| &watermark.journals);
        let mut needed: Vec<u64> = expected
            .filter(|(id, journal)| !(is_deleted(**id) && journal.may_be_deleted(&self.versions)))
            .map(|(id, _)| *id)
            .collect();
        needed.extend(present.keys().skip(1).map(|id| id - 1));
        if needed.is_empty() {
            needed.push(oldest.unwrap_or(0));
        }
        needed.sort_unstable();
        needed.dedup();
        for id in needed.into_iter().filter(|id| !present.contains_key(id)) {
            self.damage.push(Damage::of_file(journal::path(&self.store, id), Remedy::DropBatches));
        }
    }

    fn check_keyspaces(&mut self) -> io::Result<()> {
        let keyspace = |id| Keyspace::new(&self.store, id);
        let written = &mut self.found.keyspaces;
        written.insert(META);
        written.extend(self.expected.iter().flat_map(|watermark| &watermark.keyspaces));
        written.extend(keyspace::list(&self.store)?.into_iter().filter(|id| keyspace(*id).has_tables()));
        for id in self.keyspaces()? {
            self.damage.extend(Keyspace::new(&self.store, id).check()?);
        }
        Ok(())
    }

    /// Lists the keyspaces that have been written to, and the others whose creation has finished.
    pub(super) fn keyspaces(&self) -> io::Result<Vec<u64>> {
        let mut ids = keyspace::list(&self.store)?;
        ids.retain(|id| Keyspace::new(&self.store, *id).is_created());
        Ok(ids.union(&self.found.keyspaces).copied().collect())
    }
}

/// Takes a shared lock on fjall's lock file, which an open store holds exclusively.
fn lock(store: &Path) -> io::Result<Option<File>> {
    let Some(file) = if_found(File::open(store.join("lock")))? else { return Ok(None) };
    let mut pauses = LOCK_PAUSES.into_iter();
    loop {
        match file.try_lock_shared() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error),
            Err(TryLockError::WouldBlock) => {
                std::thread::sleep(pauses.next().ok_or(io::Error::other(IN_USE))?)
            }
        }
    }
}
