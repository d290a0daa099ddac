//! Every shop's catalogue, following the log.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use vitrine_domain::{Result, ShopId};
use vitrine_log::{Batch, Decoded, Log, Positions, Progress, Topic, follow};
use vitrine_tasks::Tasks;

use crate::{Catalog, CatalogRecord, Change};

/// Hold its lock only briefly: stock updates wait behind it, and events behind them.
pub type ShopCatalog = Arc<RwLock<Catalog>>;

#[derive(Default)]
struct Shops(RwLock<HashMap<ShopId, ShopCatalog>>);

#[derive(Clone)]
pub struct Catalogs {
    shops: Arc<Shops>,
    progress: Progress,
}

impl Catalogs {
    pub fn follow(tasks: &Tasks, log: Arc<dyn Log>) -> Self {
        let shops = Arc::new(Shops::default());
        let followed = shops.clone();
        let start = (Topic::Catalog, Positions::default());
        Self {
            shops,
            progress: follow(tasks, log, start, move |records, batch| followed.apply(records, batch)),
        }
    }

    /// Empty for a shop that has no products yet. Check first that the shop exists.
    pub fn of(&self, shop: &ShopId) -> ShopCatalog {
        self.shops.of(shop)
    }

    /// Returns once everything acknowledged so far is applied.
    pub async fn catch_up(&self) -> Result<()> {
        self.progress.catch_up().await
    }

    /// Returns once the changes are durable, and applied in this process.
    pub async fn write(&self, shop: &ShopId, changes: Vec<Change>) -> Result<()> {
        self.progress.write(changes.into_iter().map(|change| change.into_record(shop)).collect()).await
    }
}

impl Shops {
    fn of(&self, shop: &ShopId) -> ShopCatalog {
        let known = self.0.read().get(shop).cloned();
        known.unwrap_or_else(|| {
            let mut shops = self.0.write();
            // All shops share one log, so a new one is as current as any other.
            let confirmed_at = shops.values().map(|catalog| catalog.read().stock.confirmed_at()).max();
            let catalog = shops.entry(shop.clone()).or_default();
            catalog.read().stock.confirm(confirmed_at.unwrap_or_default());
            catalog.clone()
        })
    }

    fn apply(&self, records: Vec<Decoded<CatalogRecord>>, batch: &Batch) {
        for CatalogRecord { shop, change } in records.into_iter().map(|record| record.value) {
            self.of(&shop).write().apply(change);
        }
        if let Some(moment) = batch.complete_until {
            self.of(&ShopId::default());
            self.0.read().values().for_each(|catalog| catalog.read().stock.confirm(moment));
        }
    }
}
