//! When a shop's products are indexed.

use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_catalog::Table;
use vitrine_domain::snapshot::similarity::Similarity;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{WorkQueue, pause_after, rebuild};

use super::saved::Indexed;
use crate::RankingService;

/// However often a catalogue's text changes, indexing takes at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 20;

pub struct Indexer {
    /// The shops whose text may have changed.
    pub work_queue: WorkQueue,
    latest: Mutex<HashMap<ShopId, Latest>>,
    /// The lock keeps two callers from building the same index.
    turn: tokio::sync::Mutex<()>,
}

struct Latest {
    indexed: Indexed,
    next_run_at: Time,
}

impl Indexer {
    pub fn new(work_queue: WorkQueue) -> Self {
        Self { work_queue, latest: Mutex::default(), turn: tokio::sync::Mutex::default() }
    }

    pub fn similarity(&self, shop: &ShopId) -> Option<Arc<Similarity>> {
        self.latest.lock().get(shop).map(|latest| latest.indexed.similarity.clone())
    }

    pub fn forget(&self, shop: &ShopId) {
        self.latest.lock().remove(shop);
    }
}

impl RankingService {
    pub(crate) async fn index_shops(self) -> Result<()> {
        self.0.indexer.work_queue.run_due(1, |shop| self.index_if_rested(shop)).await
    }

    async fn index_if_rested(&self, shop: ShopId) -> Result<()> {
        let indexer = &self.0.indexer;
        if self.0.directory.shop(&shop).is_err() || self.0.latest(&shop).is_none() {
            return Ok(());
        }
        let next_run_at = indexer.latest.lock().get(&shop).map(|latest| latest.next_run_at);
        match next_run_at.filter(|time| *time > Time::now()) {
            Some(time) => indexer.work_queue.add_at(&shop, time),
            None => self.index_if_changed(&shop).await?,
        }
        Ok(())
    }

    pub(crate) async fn index_if_changed(&self, shop: &ShopId) -> Result<()> {
        let indexer = &self.0.indexer;
        let catalog = self.0.catalogs.of(shop);
        let facts = self.with_counts(shop, |counts| counts.facts).await?;
        let is_current = || {
            let indexed = indexer.latest.lock().get(shop).map(|latest| latest.indexed.clone());
            let table = &catalog.read().table;
            indexed.map_or(table.text_hash == 0, |indexed| indexed.suits(table, facts))
        };
        if is_current() {
            return Ok(());
        }
        let _turn = indexer.turn.lock().await;
        if is_current() {
            return Ok(());
        }
        let table = catalog.read().table.clone();
        let latest = match Indexed::load(&self.0.snapshots, shop, &table, facts).await {
            Some(indexed) => Latest { indexed, next_run_at: Time::now() },
            None => self.index(shop, table, facts).await?,
        };
        indexer.latest.lock().insert(shop.clone(), latest);
        self.0.outdated.add(shop);
        Ok(())
    }

    async fn index(&self, shop: &ShopId, table: Table, facts: u64) -> Result<Latest> {
        let signals = self.current(shop).await?;
        let sellable = self.0.catalogs.of(shop).stock().read();
        let products = table.products;
        let latest = rebuild(table.number_bound(), move || {
            let started = Instant::now();
            let similarity = Arc::new(super::build(&table, &sellable, &signals)?);
            let next_run_at = Time::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR);
            Ok(Latest { indexed: Indexed { similarity, text_hash: table.text_hash, facts }, next_run_at })
        })
        .await?;
        // A shop that has been deleted meanwhile must leave nothing behind.
        self.0.directory.shop(shop)?;
        if let Err(error) = latest.indexed.save(&self.0.snapshots, shop, products).await {
            tracing::warn!(%error, "similar products will be found again at the next start");
        }
        Ok(latest)
    }
}
