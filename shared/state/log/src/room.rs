//! Refusing writes before the disk is full, since after one failed write fjall takes no more.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use vitrine_domain::{Error, Result};

/// Urgent writes leave this much for flushes and compaction, or half of a smaller reserve.
const LAST_BYTES: u64 = 128 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// New data, which leaves the whole reserve free.
    Normal,
    /// Stock, erasures, revocations and whatever follows from data already taken, which may use the reserve.
    Urgent,
}

pub struct Room {
    folder: PathBuf,
    reserve: u64,
    is_full: AtomicBool,
}

impl Room {
    pub fn new(folder: PathBuf, reserve: u64) -> Self {
        Self { folder, reserve, is_full: AtomicBool::new(false) }
    }

    pub fn check(&self, priority: Priority) -> Result<()> {
        if priority == Priority::Urgent {
            return self.holds(LAST_BYTES.min(self.reserve / 2));
        }
        let room = self.holds(self.reserve);
        match (self.is_full.swap(room.is_err(), Ordering::Relaxed), &room) {
            (false, Err(error)) => tracing::error!(%error, "writes are refused"),
            (true, Ok(())) => tracing::info!("writes are taken again"),
            _ => {}
        }
        room
    }

    pub fn for_rewriting(&self, bytes: u64) -> Result<()> {
        self.holds((self.reserve / 2).saturating_add(bytes))
    }

    fn holds(&self, bytes: u64) -> Result<()> {
        if bytes > 0 && fs4::available_space(&self.folder).is_ok_and(|free| free < bytes) {
            return Err(Error::unavailable(format!(
                "the data folder's disk is full: writes are refused until {} MiB are free",
                bytes.div_ceil(1 << 20)
            )));
        }
        Ok(())
    }
}
