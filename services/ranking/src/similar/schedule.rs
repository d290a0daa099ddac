//! When a shop's products are indexed.

use std::sync::Arc;
use std::time::Instant;

use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_domain::snapshot::similarity::Similarity;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{WorkQueue, pause_after, rebuild};

use crate::RankingService;

/// However often a catalogue's text changes, indexing takes at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 20;

pub struct Indexer {
    /// The shops whose text may have changed.
    pub work_queue: WorkQueue,
    latest: Mutex<HashMap<ShopId, Indexed>>,
    /// The lock keeps two callers from building the same index.
    turn: tokio::sync::Mutex<()>,
}

#[derive(Clone)]
struct Indexed {
    similarity: Arc<Similarity>,
    text_revision: u64,
    next_run_at: Time,
}

impl Indexer {
    pub fn new(work_queue: WorkQueue) -> Self {
        Self { work_queue, latest: Mutex::default(), turn: tokio::sync::Mutex::default() }
    }

    pub fn similarity(&self, shop: &ShopId) -> Option<Arc<Similarity>> {
        self.latest.lock().get(shop).map(|indexed| indexed.similarity.clone())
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
        let next_run_at = indexer.latest.lock().get(&shop).map(|indexed| indexed.next_run_at);
        match next_run_at.filter(|time| *time > Time::now()) {
            Some(time) => indexer.work_queue.add_at(&shop, time),
            None => self.index_if_changed(&shop).await?,
        }
        Ok(())
    }

    pub(crate) async fn index_if_changed(&self, shop: &ShopId) -> Result<()> {
        let indexer = &self.0.indexer;
        let catalog = self.0.catalogs.of(shop);
        let is_current = || {
            let indexed = indexer.latest.lock().get(shop).map_or(0, |indexed| indexed.text_revision);
            indexed == catalog.read().table.text_revision
        };
        if is_current() {
            return Ok(());
        }
        let signals = self.current(shop).await?;
        let _turn = indexer.turn.lock().await;
        if is_current() {
            return Ok(());
        }
        let table = catalog.read().table.clone();
        let sellable = catalog.stock().read();
        let indexed = rebuild(table.number_bound(), move || {
            let started = Instant::now();
            let similarity = Arc::new(super::build(&table, &sellable, &signals)?);
            let next_run_at = Time::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR);
            Ok(Indexed { similarity, text_revision: table.text_revision, next_run_at })
        });
        let indexed = indexed.await?;
        indexer.latest.lock().insert(shop.clone(), indexed);
        self.0.outdated.add(shop);
        Ok(())
    }
}
