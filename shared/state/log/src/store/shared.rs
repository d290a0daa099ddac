//! The state that a store shares with its keyspaces, through which a scrub redirects them to a new generation.

use std::collections::BTreeSet;
use std::sync::Arc;

use arc_swap::ArcSwap;
use fjall::Slice;
use parking_lot::{Mutex, RwLock};

use super::generation::Generation;

/// Each key is paired with the name of its keyspace.
pub type ChangedKeys = BTreeSet<(Arc<str>, Slice)>;

pub struct Shared {
    /// Readers load this without a lock, so they never wait for a scrub.
    pub current: ArcSwap<Generation>,
    /// Each write holds this lock shared, and a scrub holds it exclusively to pause them.
    pub writes: RwLock<WriteMode>,
}

pub enum WriteMode {
    Normal,
    /// A scrub is copying the store, and needs to know the keys that are written meanwhile.
    Tracked(Mutex<ChangedKeys>),
    /// A switch of generations has failed. Either one may be current after a restart, so neither may change.
    Refused,
}

impl WriteMode {
    pub fn check(&self) -> fjall::Result<()> {
        if matches!(self, Self::Refused) { Err(fjall::Error::Poisoned) } else { Ok(()) }
    }

    /// Returns the keys that have been written since the last call.
    pub fn take_changed(&self) -> ChangedKeys {
        match self {
            Self::Tracked(changed) => std::mem::take(&mut changed.lock()),
            Self::Normal | Self::Refused => ChangedKeys::new(),
        }
    }
}
