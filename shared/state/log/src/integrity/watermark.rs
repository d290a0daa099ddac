//! The watermark records how much of each journal has been acknowledged. Without it, a journal that has lost
//! its end looks like one whose last write was torn.
//!
//! It is written after each fsync, and gets none of its own: a watermark that is out of date only asks for
//! less.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use vitrine_domain::format;
use xxhash_rust::xxh3::xxh3_64;

use super::journal::{self, Batch, Cursor, JOURNAL_BYTES};
use super::keyspace;
use crate::files::{if_found, read_array, sync_folder};

const FILE: &str = "acknowledged";
/// The file has two slots, written in turn, so that a torn write leaves the other.
const SLOT_BYTES: usize = 4096;
/// This many journals fit in a slot. A store usually has three or four.
const MAX_JOURNALS: usize = 24;
/// The keyspaces' versions are read again each time the journal has grown by this much.
const REFRESH_BYTES: u64 = 1 << 20;

#[derive(Default, Serialize, Deserialize)]
pub struct Watermark {
    pub serial: u64,
    /// The ids of the keyspaces that have been written to.
    pub keyspaces: BTreeSet<u64>,
    pub journals: BTreeMap<u64, JournalWatermark>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct JournalWatermark {
    pub length: u64,
    /// Only the first sequence number is kept, since every other is checked against the one before it.
    pub first_seqno: Option<u64>,
    /// For each keyspace in the journal, this holds a version of the manifest that lacked the keyspace's last
    /// write in the journal.
    pub unflushed: BTreeMap<u64, u64>,
}

impl JournalWatermark {
    /// Whether fjall may have deleted the journal, which it does only once tables hold all of it.
    pub fn may_be_deleted(&self, versions: &BTreeMap<u64, u64>) -> bool {
        self.unflushed.iter().all(|(keyspace, lacking)| versions.get(keyspace) > Some(lacking))
    }
}

impl Watermark {
    /// Returns `None` for a store of an earlier release, which kept no watermark.
    pub fn read(store: &Path) -> io::Result<Option<Self>> {
        let Some(bytes) = if_found(fs::read(store.join(FILE)))? else { return Ok(None) };
        let watermark =
            bytes.chunks(SLOT_BYTES).filter_map(Self::decode).max_by_key(|watermark| watermark.serial);
        if watermark.is_none() {
            tracing::warn!(
                "the store's file `{FILE}` is damaged, so the end of its journal cannot be checked"
            );
        }
        Ok(watermark)
    }

    /// Adds a batch that was written after the keyspaces had these `versions`.
    pub fn add(&mut self, journal: u64, batch: Batch, versions: &BTreeMap<u64, u64>) {
        let journal = self.journals.entry(journal).or_default();
        journal.length += batch.bytes;
        journal.first_seqno.get_or_insert(batch.seqno);
        for keyspace in batch.keyspaces {
            journal.unflushed.insert(keyspace, versions.get(&keyspace).copied().unwrap_or(0));
            self.keyspaces.insert(keyspace);
        }
    }

    fn decode(mut slot: &[u8]) -> Option<Self> {
        let length = u32::from_le_bytes(read_array(&mut slot).ok()?);
        let checksum = u64::from_le_bytes(read_array(&mut slot).ok()?);
        let body = slot.get(..length as usize).filter(|body| xxh3_64(body) == checksum)?;
        format::decode(body).ok()
    }

    fn encode(&self) -> Vec<u8> {
        let body = format::encode(self);
        [&(body.len() as u32).to_le_bytes()[..], &xxh3_64(&body).to_le_bytes(), &body].concat()
    }
}

/// Keeps the watermark of an open store. fjall does not say how far it has written, so this follows its
/// journal.
pub struct WatermarkTracker {
    store: PathBuf,
    watermark: Watermark,
    journal: u64,
    cursor: Cursor,
    versions: BTreeMap<u64, u64>,
    /// The cursor's position when the versions were last read.
    refreshed_at: u64,
    file: Option<File>,
    is_failing: bool,
}

impl WatermarkTracker {
    /// `cursor` must be at the end of the watermark's last journal, and nothing may have been written since
    /// `versions` were read.
    pub fn new(store: PathBuf, watermark: Watermark, cursor: Cursor, versions: BTreeMap<u64, u64>) -> Self {
        let journal = watermark.journals.keys().copied().max().unwrap_or(0);
        let refreshed_at = cursor.length;
        Self { store, watermark, journal, cursor, versions, refreshed_at, file: None, is_failing: false }
    }

    /// Runs `sync`, and if it succeeds, raises the watermark over what was written before it. A failure to
    /// keep the watermark is logged, and fails no write.
    pub fn record_sync<E>(&mut self, sync: impl FnOnce() -> Result<(), E>) -> Result<(), E> {
        let followed = self.follow();
        sync()?;
        let marked = followed.and_then(|()| self.write());
        if let Err(error) = &marked
            && !self.is_failing
        {
            tracing::warn!(%error, "cannot record how far the journal is acknowledged");
        }
        self.is_failing = marked.is_err();
        Ok(())
    }

    /// Makes the watermark durable. A new store needs this once, since without a watermark a torn write is damage.
    pub fn sync_file(&self) -> io::Result<()> {
        self.file.as_ref().ok_or_else(|| io::Error::other("the watermark cannot be written"))?.sync_all()?;
        sync_folder(&self.store)
    }

    fn follow(&mut self) -> io::Result<()> {
        self.advance()?;
        while self.cursor.length > JOURNAL_BYTES
            && let Some(&next) = journal::list(&self.store)?.range(self.journal + 1..).next()
        {
            // The journal may have grown between the last reading and its rotation.
            self.advance()?;
            self.cursor = Cursor::open(&journal::path(&self.store, next), self.cursor.last_seqno)?;
            self.journal = next;
            self.refreshed_at = 0;
            self.watermark.journals.entry(next).or_default();
            self.advance()?;
        }
        if self.cursor.length - self.refreshed_at >= REFRESH_BYTES {
            self.refresh()?;
        }
        Ok(())
    }

    fn advance(&mut self) -> io::Result<()> {
        self.cursor.advance(|batch| self.watermark.add(self.journal, batch, &self.versions))
    }

    fn refresh(&mut self) -> io::Result<()> {
        let versions = keyspace::versions(&self.store)?;
        // The new versions may hold batches that the cursor has yet to pass, here or in a later journal.
        self.advance()?;
        let present = journal::list(&self.store)?;
        if present.last() == Some(&self.journal) {
            self.versions = versions;
        }
        self.refreshed_at = self.cursor.length;
        self.watermark
            .journals
            .retain(|id, journal| present.contains(id) || !journal.may_be_deleted(&self.versions));
        Ok(())
    }

    fn write(&mut self) -> io::Result<()> {
        while self.watermark.journals.len() > MAX_JOURNALS {
            self.watermark.journals.pop_first();
        }
        let file = match &mut self.file {
            Some(file) => file,
            none => none.insert(
                File::options().write(true).create(true).truncate(false).open(self.store.join(FILE))?,
            ),
        };
        self.watermark.serial += 1;
        file.seek(SeekFrom::Start(self.watermark.serial % 2 * SLOT_BYTES as u64))?;
        file.write_all(&self.watermark.encode())
    }
}
