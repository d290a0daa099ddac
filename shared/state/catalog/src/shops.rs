//! Each shop's catalogue, and the work that time and settings bring to it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use parking_lot::RwLock;
use vitrine_api::stock::{Confirmation, Stock};
use vitrine_directory::Directory;
use vitrine_domain::shop::{FacetSettings, ShopSettings};
use vitrine_domain::{Result, ShopId, Time};
use vitrine_log::{Batch, Decoded};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{WorkQueue, blocking};

use crate::{Catalog, CatalogRecord, Change, ShopCatalog};

/// Readers wait for at most this many records.
const RECORDS_PER_LOCK: usize = 16;
/// Readers get this long between the parts of a large change.
const TURN_FOR_READERS: Duration = Duration::from_millis(1);

pub(crate) struct Shops {
    catalogs: RwLock<HashMap<ShopId, ShopCatalog>>,
    directory: Option<Arc<Directory>>,
    pub confirmation: Confirmation,
    pub changes: Arc<ChangeLog>,
    /// When each shop that has a dated sale next changes a price.
    sales: WorkQueue,
    /// The shops whose merchandisers may have published or withdrawn a facet.
    revised: WorkQueue,
    /// The shops whose table may have changed since pages last got it.
    unpublished: WorkQueue,
    /// How far the log has been applied.
    position: AtomicU64,
    has_deletion: AtomicBool,
}

impl Shops {
    pub fn new(directory: Option<Arc<Directory>>) -> Self {
        let changes = Arc::new(ChangeLog::default());
        Self {
            catalogs: RwLock::default(),
            revised: WorkQueue::following(directory.as_ref().map(|it| it.changes())),
            directory,
            confirmation: Confirmation::default(),
            sales: WorkQueue::following([changes.clone()]),
            unpublished: WorkQueue::following([changes.clone()]),
            changes,
            position: AtomicU64::default(),
            has_deletion: AtomicBool::default(),
        }
    }

    pub fn without_catalogs(&self) -> Self {
        Self::new(self.directory.clone())
    }

    pub fn all(&self) -> HashMap<ShopId, ShopCatalog> {
        self.catalogs.read().clone()
    }

    pub fn position(&self) -> u64 {
        self.position.load(Ordering::Acquire)
    }

    /// Returns whether a shop has been deleted since the last call.
    pub fn take_deletion(&self) -> bool {
        self.has_deletion.swap(false, Ordering::Relaxed)
    }

    /// Takes a catalogue from a checkpoint, before the log is read.
    pub fn restore(&self, shop: ShopId, catalog: Catalog) {
        catalog.stock.publish();
        self.catalogs.write().insert(shop.clone(), ShopCatalog::new(catalog));
        self.note_replaced(&shop);
    }

    pub fn note_replaced(&self, shop: &ShopId) {
        self.revised.add(shop);
        self.changes.note(shop, 0);
    }

    pub async fn publish_tables(self: Arc<Self>) -> Result<()> {
        let publish = |shop| {
            let catalog = self.of(&shop);
            blocking(move || {
                catalog.publish_table();
                Ok(())
            })
        };
        self.unpublished.run_due(1, publish).await
    }

    pub fn of(&self, shop: &ShopId) -> ShopCatalog {
        let known = self.catalogs.read().get(shop).cloned();
        known.unwrap_or_else(|| {
            self.catalogs
                .write()
                .entry(shop.clone())
                .or_insert_with(|| ShopCatalog::new(self.empty(shop)))
                .clone()
        })
    }

    pub fn empty(&self, shop: &ShopId) -> Catalog {
        let mut catalog = Catalog::default();
        catalog.stock = Arc::new(Stock::confirmed_by(&self.confirmation));

        catalog.table.interests.publish(&self.facet_settings(shop));
        catalog
    }

    fn settings(&self, shop: &ShopId) -> Arc<ShopSettings> {
        self.directory.as_ref().and_then(|directory| directory.shop(shop).ok()).unwrap_or_default()
    }

    fn facet_settings(&self, shop: &ShopId) -> Arc<FacetSettings> {
        let resolved = self.directory.as_ref().and_then(|directory| directory.resolved_document(shop));
        self.settings(shop).facets.with(&resolved.unwrap_or_default().wording)
    }

    pub async fn follow_revisions(self: Arc<Self>) -> Result<()> {
        self.revised.run_due(1, |shop| self.publish_facets(shop)).await
    }

    pub async fn publish_facets(&self, shop: ShopId) -> Result<()> {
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

    pub async fn advance(self: Arc<Self>) -> Result<()> {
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
            self.of(&shop).publish_stock();
            self.changes.note(&shop, 0);
            tokio::time::sleep(TURN_FOR_READERS).await;
        }
    }

    pub fn apply(&self, records: Vec<Decoded<CatalogRecord>>, batch: &Batch) {
        let now = Time::now();
        let mut changed = HashSet::default();
        let mut records = records.into_iter().peekable();
        while let Some(shop) = records.peek().map(|record| record.value.shop.clone()) {
            let catalog = self.of(&shop);
            let mut catalog = catalog.write();
            let applied = catalog.stock.position();
            let run = std::iter::from_fn(|| records.next_if(|record| record.value.shop == shop));
            // A checkpoint may have a shop as of a later record than it has the others.
            let run: Vec<_> = run.take(RECORDS_PER_LOCK).filter(|record| record.offset >= applied).collect();
            let Some(last) = run.last() else { continue };
            catalog.advance(now);
            catalog.stock.clone().advance(last.offset + 1, || {
                for Decoded { value: CatalogRecord { change, .. }, .. } in run {
                    self.has_deletion.fetch_or(matches!(change, Change::Cleared), Ordering::Relaxed);
                    catalog.apply(change);
                }
            });
            drop(catalog);
            changed.insert(shop);
        }
        for shop in changed {
            self.of(&shop).publish_stock();
            self.changes.note(&shop, 0);
        }
        self.position.store(batch.position.get(0), Ordering::Release);
        batch.complete_until.into_iter().for_each(|moment| self.confirmation.confirm(moment));
    }
}
