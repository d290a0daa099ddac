//! One shop's catalogue, shared between its follower and its readers.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use parking_lot::{RwLock, RwLockReadGuard, RwLockWriteGuard};
use vitrine_api::stock::Stock;
use vitrine_domain::Result;
use vitrine_runtime::blocking;

use crate::Catalog;
use crate::Table;

/// A catalogue behind a fair lock. Hold the lock only briefly and never twice: a writer waits behind a
/// reader, and later readers behind the writer. For a long pass, clone the [`Table`].
#[derive(Clone)]
pub struct ShopCatalog {
    catalog: Arc<RwLock<Catalog>>,
    stock: Arc<Stock>,
    /// The table that pages read. It is `None` until one has asked for it.
    published: Arc<ArcSwapOption<Table>>,
}

impl Default for ShopCatalog {
    fn default() -> Self {
        Self::new(Catalog::default())
    }
}

impl ShopCatalog {
    pub(crate) fn new(catalog: Catalog) -> Self {
        Self {
            stock: catalog.stock.clone(),
            catalog: Arc::new(RwLock::new(catalog)),
            published: Arc::default(),
        }
    }

    /// Returns the catalogue's stock without taking its lock.
    pub fn stock(&self) -> &Arc<Stock> {
        &self.stock
    }

    /// Shows pages the stock of the shop and of its markets.
    pub(crate) fn publish_stock(&self) {
        self.stock.publish();
        self.read().table.markets.iter().for_each(|market| market.stock.publish());
    }

    /// Returns the products as of a moment ago. Only the first call takes a lock.
    pub fn table(&self) -> Arc<Table> {
        self.published.load_full().unwrap_or_else(|| self.copy_table(&self.read().table))
    }

    /// Shows pages the changes so far. The next change copies what it touches, so this is not done for each.
    pub fn publish_table(&self) {
        let table = &self.read().table;
        if self.published.load().as_ref().is_some_and(|it| it.version() != table.version()) {
            self.copy_table(table);
        }
    }

    fn copy_table(&self, table: &Table) -> Arc<Table> {
        let copy = Arc::new(table.clone());
        self.published.store(Some(copy.clone()));
        copy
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
