//! Every shop's catalogue, following the log.

use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;
use vitrine_api::stock::{Confirmation, Stock};
use vitrine_directory::Directory;
use vitrine_domain::shop::{FacetSettings, ShopSettings};
use vitrine_domain::{Result, ShopId, Time};
use vitrine_log::{Batch, Decoded, Log, Positions, Progress, Topic, follow};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{Tasks, WorkQueue, blocking};

use crate::{Catalog, CatalogRecord, Change, ShopCatalog};

const TICK: Duration = Duration::from_secs(1);

/// Readers get this long between the parts of a large change.
const TURN_FOR_READERS: Duration = Duration::from_millis(1);

struct Shops {
    catalogs: RwLock<HashMap<ShopId, ShopCatalog>>,
    directory: Option<Arc<Directory>>,
    confirmation: Confirmation,
    changes: Arc<ChangeLog>,
    /// When each shop that has a dated sale next changes a price.
    sales: WorkQueue,
    /// The shops whose merchandisers may have published or withdrawn a facet.
    revised: WorkQueue,
}

#[derive(Clone)]
pub struct Catalogs {
    shops: Arc<Shops>,
    progress: Progress,
}

impl Catalogs {
    /// Without a directory, every shop has the default settings.
    pub fn follow(tasks: &Tasks, log: Arc<dyn Log>, directory: Option<Arc<Directory>>) -> Self {
        let changes = Arc::new(ChangeLog::default());
        let shops = Arc::new(Shops {
            catalogs: RwLock::default(),
            revised: WorkQueue::following(directory.as_ref().map(|it| it.changes())),
            directory,
            confirmation: Confirmation::default(),
            sales: WorkQueue::following([changes.clone()]),
            changes,
        });
        let followed = shops.clone();
        let timed = shops.clone();
        tasks.every("starting and ending sales", TICK, move || timed.clone().advance());
        let revised = shops.clone();
        tasks.every("publishing facets", TICK, move || revised.clone().follow_revisions());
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

    /// Returns once the shop's products have the facets that its latest known document asks for.
    pub async fn publish_facets(&self, shop: &ShopId) -> Result<()> {
        self.shops.publish_facets(shop.clone()).await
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
        let mut catalog = Catalog::default();
        catalog.stock = Arc::new(Stock::confirmed_by(&self.confirmation));
        catalog.has_no_collector = self.settings(shop).collectors.is_empty();
        catalog.table.interests.publish(&self.facet_settings(shop));
        ShopCatalog::new(catalog)
    }

    fn settings(&self, shop: &ShopId) -> Arc<ShopSettings> {
        self.directory.as_ref().and_then(|directory| directory.shop(shop).ok()).unwrap_or_default()
    }

    fn facet_settings(&self, shop: &ShopId) -> Arc<FacetSettings> {
        let resolved = self.directory.as_ref().and_then(|directory| directory.resolved_document(shop));
        self.settings(shop).facets.with(&resolved.unwrap_or_default().wording)
    }

    async fn follow_revisions(self: Arc<Self>) -> Result<()> {
        self.revised.run_due(1, |shop| self.publish_facets(shop)).await
    }

    async fn publish_facets(&self, shop: ShopId) -> Result<()> {
        loop {
            let catalog = self.of(&shop);
            let settings = self.facet_settings(&shop);
            if !blocking(move || Ok(catalog.write().publish_facets(&settings))).await? {
                self.changes.note(&shop, 0);
                return Ok(());
            }
            tokio::time::sleep(TURN_FOR_READERS).await;
        }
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
            tokio::time::sleep(TURN_FOR_READERS).await;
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
