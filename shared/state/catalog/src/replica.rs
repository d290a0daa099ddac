//! Every shop's catalogue, following the log.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;
use vitrine_api::stock::{Confirmation, Stock};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_log::{Batch, Decoded, Log, Positions, Progress, Topic, follow};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{Tasks, WorkQueue, blocking};

use crate::{Catalog, CatalogRecord, Change, ShopCatalog};

const SALES_TICK: Duration = Duration::from_secs(1);

struct Shops {
    catalogs: RwLock<HashMap<ShopId, ShopCatalog>>,
    configured: BTreeMap<ShopId, ShopSettings>,
    confirmation: Confirmation,
    changes: Arc<ChangeLog>,
    /// When each shop that has a dated sale next changes a price.
    sales: WorkQueue,
}

#[derive(Clone)]
pub struct Catalogs {
    shops: Arc<Shops>,
    progress: Progress,
}

impl Catalogs {
    pub fn follow(tasks: &Tasks, log: Arc<dyn Log>, configured: &BTreeMap<ShopId, ShopSettings>) -> Self {
        let changes = Arc::new(ChangeLog::default());
        let shops = Arc::new(Shops {
            catalogs: RwLock::default(),
            configured: configured.clone(),
            confirmation: Confirmation::default(),
            sales: WorkQueue::following([changes.clone()]),
            changes,
        });
        let followed = shops.clone();
        let timed = shops.clone();
        tasks.every("starting and ending sales", SALES_TICK, move || timed.clone().advance());
        let start = Positions::default();
        Self {
            shops,
            progress: follow(tasks, log, Topic::Catalog, start, move |records, batch| {
                followed.apply(records, batch)
            }),
        }
    }

    /// Returns a shop's catalogue, which is empty if it has no products yet. Check first that the shop
    /// exists.
    pub fn of(&self, shop: &ShopId) -> ShopCatalog {
        self.shops.of(shop)
    }

    /// Returns once everything acknowledged so far is applied.
    pub async fn catch_up(&self) -> Result<()> {
        let asked = Time::now();
        self.progress.catch_up().await.map(|()| self.shops.confirmation.confirm(asked))
    }

    /// Returns once the log is applied up to `position`.
    pub async fn reach(&self, position: u64) -> Result<()> {
        self.progress.reach(&Positions(vec![position])).await
    }

    /// Returns a moment before which every acknowledged change has been applied.
    pub fn confirmed_at(&self) -> Time {
        self.shops.confirmation.moment()
    }

    /// Returns the change log that notes each applied record, and each sale that starts or ends.
    pub fn changes(&self) -> Arc<ChangeLog> {
        self.shops.changes.clone()
    }

    /// Returns once the changes are durable, and applied in this process.
    pub async fn write(&self, shop: &ShopId, changes: Vec<Change>) -> Result<()> {
        let shop = shop.clone();
        let is_urgent = changes.iter().all(Change::is_urgent);
        let encode = move || Ok(changes.into_iter().map(|change| change.into_record(&shop)).collect());
        let records = blocking(encode).await?;
        if is_urgent { self.progress.write_urgent(records).await } else { self.progress.write(records).await }
    }
}

impl Shops {
    fn of(&self, shop: &ShopId) -> ShopCatalog {
        let known = self.catalogs.read().get(shop).cloned();
        known.unwrap_or_else(|| {
            self.catalogs.write().entry(shop.clone()).or_insert_with(|| self.empty(shop)).clone()
        })
    }

    fn empty(&self, shop: &ShopId) -> ShopCatalog {
        let settings = self.configured.get(shop).cloned().unwrap_or_default();
        let mut catalog = Catalog::default();
        catalog.stock = Arc::new(Stock::confirmed_by(&self.confirmation));
        catalog.has_no_collector = settings.collectors.is_empty();
        catalog.facet_settings = settings.facets;
        ShopCatalog::new(catalog)
    }

    async fn advance(self: Arc<Self>) -> Result<()> {
        self.sales.run_due(1, |shop| self.advance_shop(shop)).await
    }

    async fn advance_shop(&self, shop: ShopId) -> Result<()> {
        let catalog = self.of(&shop);
        loop {
            let Some(due) = catalog.read().next_price_change() else { return Ok(()) };
            if due > Time::now() {
                self.sales.add_at(&shop, due);
                return Ok(());
            }
            let catalog = catalog.clone();
            blocking(move || Ok(catalog.write().advance(Time::now()))).await?;
            self.of(&shop).stock().publish();
            self.changes.note(&shop, 0);
            // Readers get their turn between the parts of a large sale.
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
    }

    fn apply(&self, records: Vec<Decoded<CatalogRecord>>, batch: &Batch) {
        let now = Time::now();
        let mut changed = HashSet::default();
        for Decoded { offset, value: CatalogRecord { shop, change }, .. } in records {
            let catalog = self.of(&shop);
            let mut catalog = catalog.write();
            catalog.advance(now);
            catalog.stock.clone().advance(offset + 1, || catalog.apply(change));
            drop(catalog);
            changed.insert(shop);
        }
        for shop in changed {
            self.of(&shop).stock().publish();
            self.changes.note(&shop, 0);
        }
        batch.complete_until.into_iter().for_each(|moment| self.confirmation.confirm(moment));
    }
}
