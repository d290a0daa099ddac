//! Refuses writes before the disk is full, since after one failed write fjall takes no more.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use vitrine_domain::{Error, Result};

/// Urgent writes leave this much for flushes and compaction, or half of a smaller reserve.
const URGENT_RESERVE_BYTES: u64 = 128 << 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Priority {
    /// New data must leave the whole reserve free.
    Normal,
    /// Stock, erasures, revocations and whatever follows from data already accepted may use the reserve.
    Urgent,
}

pub struct DiskSpace {
    folder: PathBuf,
    reserve: u64,
    is_full: AtomicBool,
}

impl DiskSpace {
    pub fn new(folder: PathBuf, reserve: u64) -> Self {
        Self { folder, reserve, is_full: AtomicBool::new(false) }
    }

    pub fn check(&self, priority: Priority) -> Result<()> {
        if priority == Priority::Urgent {
            return self.require_free(URGENT_RESERVE_BYTES.min(self.reserve / 2));
        }
        let checked = self.require_free(self.reserve);
        match (self.is_full.swap(checked.is_err(), Ordering::Relaxed), &checked) {
            (false, Err(error)) => tracing::error!(%error, "writes are refused"),
            (true, Ok(())) => tracing::info!("writes are taken again"),
            _ => {}
        }
        checked
    }

    /// Fails unless a rewrite of `bytes` would leave half of the reserve free.
    pub fn check_for_rewrite(&self, bytes: u64) -> Result<()> {
        self.require_free((self.reserve / 2).saturating_add(bytes))
    }

    fn require_free(&self, bytes: u64) -> Result<()> {
        if bytes > 0 && fs4::available_space(&self.folder).is_ok_and(|free| free < bytes) {
            return Err(Error::unavailable(format!(
                "the data folder's disk is full: writes are refused until {} MiB are free",
                bytes.div_ceil(1 << 20)
            )));
        }
        Ok(())
    }
}
