//! One shop's catalogue, shared between its follower and its readers.

use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::Catalog;

/// A catalogue behind a fair lock. Hold the lock only briefly and never twice: a writer waits behind a
/// reader, and later readers behind the writer. For a long pass, clone the [`Table`](crate::Table).
#[derive(Clone, Default)]
pub struct ShopCatalog(Arc<RwLock<Catalog>>);

impl ShopCatalog {
    pub fn read(&self) -> RwLockReadGuard<'_, Catalog> {
        self.0.read()
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Catalog> {
        self.0.write()
    }
}
