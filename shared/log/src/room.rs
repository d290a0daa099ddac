//! Refusing writes before the disk is full, since after one failed write fjall takes no more.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use vitrine_domain::{Error, Result};

pub struct Room {
    folder: PathBuf,
    reserve: u64,
    is_full: AtomicBool,
}

impl Room {
    pub fn new(folder: PathBuf, reserve: u64) -> Self {
        Self { folder, reserve, is_full: AtomicBool::new(false) }
    }

    /// For data that is not in the store yet.
    pub fn for_new_data(&self) -> Result<()> {
        let room = self.holds(self.reserve);
        match (self.is_full.swap(room.is_err(), Ordering::Relaxed), &room) {
            (false, Err(error)) => tracing::error!(%error, "writes are refused"),
            (true, Ok(())) => tracing::info!("writes are taken again"),
            _ => {}
        }
        room
    }

    /// What follows from data already taken may use half of the reserve. The rest is for compaction.
    pub fn for_derived_data(&self) -> Result<()> {
        self.holds(self.reserve / 2)
    }

    pub fn for_rewriting(&self, bytes: u64) -> Result<()> {
        self.holds((self.reserve / 2).saturating_add(bytes))
    }

    fn holds(&self, bytes: u64) -> Result<()> {
        if bytes > 0 && fs4::available_space(&self.folder).is_ok_and(|free| free < bytes) {
            return Err(Error::unavailable(format!(
                "the data folder's disk is full: writing goes on once {} MiB are free",
                bytes.div_ceil(1 << 20)
            )));
        }
        Ok(())
    }
}
