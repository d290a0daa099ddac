//! Keeps each shop's published signals up to date.

use std::sync::Arc;
use std::time::Instant;

use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{pause_after, rebuild};

use crate::{RankingService, Shared, engagement, snapshot};

/// However large the shop, snapshots take at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 30;

#[derive(Clone)]
pub(crate) struct Published {
    signals: Arc<Signals>,
    pub scores: engagement::LazyScores,
    catalog_revision: u64,
    next_run_at: Instant,
}

impl RankingService {
    pub(crate) async fn refresh(self) -> Result<()> {
        self.0.outdated.run_due(1, |shop| self.refresh_shop(shop)).await
    }

    async fn refresh_shop(&self, shop: ShopId) -> Result<()> {
        let Some(latest) = self.0.latest(&shop).filter(|_| self.0.directory.shop(&shop).is_ok()) else {
            return Ok(());
        };
        match latest.next_run_at.checked_duration_since(Instant::now()) {
            Some(rest) => self.0.outdated.add_at(&shop, Time::now() + rest),
            None => drop(self.rebuild(&shop).await?),
        }
        Ok(())
    }

    pub(crate) async fn rebuild(&self, shop: &ShopId) -> Result<Arc<Signals>> {
        let shared = self.0.clone();
        let shop = shop.clone();
        let size = shared.catalogs.of(&shop).read().table.number_bound();
        rebuild(size, move || Ok(shared.rebuild(&shop))).await
    }

    pub(crate) async fn current(&self, shop: &ShopId) -> Result<Arc<Signals>> {
        self.0.directory.shop(shop)?;
        match self.0.latest(shop) {
            Some(latest) => Ok(latest.signals),
            None => {
                self.catch_up_with_logs().await?;
                self.rebuild(shop).await
            }
        }
    }

    pub(crate) async fn catch_up_with_logs(&self) -> Result<()> {
        self.0.catalogs.catch_up().await?;
        self.0.progress.catch_up().await
    }
}

impl Shared {
    pub(crate) fn latest(&self, shop: &ShopId) -> Option<Published> {
        self.published.lock().get(shop).cloned()
    }

    /// Builds and publishes the shop's signals, unless the facts, the catalogue and the model are unchanged.
    fn rebuild(&self, shop: &ShopId) -> Arc<Signals> {
        let mut state = self.state.lock();
        let windows = state.engagement.clone();
        let counts = state.shops.entry(shop.clone()).or_default();
        let catalog = self.catalogs.of(shop);
        let latest = self.latest(shop);
        let catalog_revision = engagement::catalog_revision(&catalog.read());
        let similarity = self.indexer.similarity(shop);
        let version = match latest {
            Some(latest)
                if (latest.signals.facts, latest.catalog_revision) == (counts.facts, catalog_revision)
                    && Arc::ptr_eq(&latest.signals.learned, &counts.learned)
                    && similarity.as_ref().is_none_or(|it| Arc::ptr_eq(it, &latest.signals.similarity)) =>
            {
                return latest.signals;
            }
            latest => latest.map_or(0, |latest| latest.signals.version + 1).max(Time::now().0 as u64),
        };
        let started = Instant::now();
        counts.compact();
        let mut signals = snapshot::build(counts, &catalog, version);
        signals.similarity = similarity.unwrap_or_default();
        let scores = engagement::add_to_signals(&mut signals, &counts.engagement, &windows, &catalog);
        let signals = Arc::new(signals);
        let next_run_at = Instant::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR);
        let earlier = self.published.lock().insert(
            shop.clone(),
            Published { signals: signals.clone(), scores, catalog_revision, next_run_at },
        );
        self.changes.note(shop, version);
        if earlier.is_none() {
            // Changes that came before the first snapshot were ignored, so the shop is checked once more.
            self.outdated.add(shop);
            self.trainer.work_queue.add(shop);
            self.indexer.work_queue.add(shop);
        }
        signals
    }
}
