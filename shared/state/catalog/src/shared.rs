//! One shop's catalogue, shared between its follower and its readers.

use std::sync::Arc;

use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use vitrine_api::stock::Stock;
use vitrine_domain::Result;
use vitrine_runtime::blocking;

use crate::Catalog;

/// A catalogue behind a fair lock. Hold the lock only briefly and never twice: a writer waits behind a
/// reader, and later readers behind the writer. For a long pass, clone the [`Table`](crate::Table).
#[derive(Clone)]
pub struct ShopCatalog {
    catalog: Arc<RwLock<Catalog>>,
    stock: Arc<Stock>,
}

impl Default for ShopCatalog {
    fn default() -> Self {
        Self::new(Catalog::default())
    }
}

impl ShopCatalog {
    pub(crate) fn new(catalog: Catalog) -> Self {
        Self { stock: catalog.stock.clone(), catalog: Arc::new(RwLock::new(catalog)) }
    }

    /// Returns the catalogue's stock without taking its lock.
    pub fn stock(&self) -> &Arc<Stock> {
        &self.stock
    }

    pub fn read(&self) -> RwLockReadGuard<'_, Catalog> {
        self.catalog.read()
    }

    /// Reads on a thread that answers pages, which must not wait for a writer.
    pub async fn read_async<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Catalog) -> T + Send + 'static,
    ) -> Result<T> {
        if let Some(catalog) = self.catalog.try_read() {
            return Ok(read(&catalog));
        }
        let catalog = self.clone();
        blocking(move || Ok(read(&catalog.read()))).await
    }

    pub fn write(&self) -> RwLockWriteGuard<'_, Catalog> {
        self.catalog.write()
    }
}
