//! Keeps each shop's published signals up to date.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vitrine_domain::engagement::Mixcard;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{Result, ShopId, Time, format};
use vitrine_runtime::{Tasks, blocking, pause_after, rebuild};

use crate::attributes::AttributeColumns;
use crate::counts::Counts;
use crate::engagement::Listed;
use crate::{RankingService, Shared, engagement, snapshot};

/// However large the shop, snapshots take at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 30;
/// Each reader is sent every snapshot whole. One of up to this size is not held back for that.
const SMALL_BYTES: usize = 4_000_000;
/// The rest of a larger one is spread out to this rate.
const BYTES_PER_SECOND: usize = 1_000_000;
/// Signals of fewer products take so little memory that they do not wait for the turn of large rebuilds.
const LARGE_PRODUCTS: usize = 250_000;
/// Shops are refreshed one after another, but one that takes longer than this goes on beside the rest.
const PATIENCE: Duration = Duration::from_millis(100);

#[derive(Clone)]
pub(crate) struct Published {
    signals: Arc<Signals>,
    pub scores: engagement::LazyScores,
    pub attributes: Arc<AttributeColumns>,
    catalog_revision: u64,
    /// The packed size of the similar products, which seldom change.
    similarity_bytes: usize,
    on_home: Vec<Mixcard>,
    next_run_at: Instant,
}

/// Returns the pause after a snapshot of this size that took so long to build.
fn pause(took: Duration, bytes: usize) -> Duration {
    let sending = Duration::from_secs_f64(bytes.saturating_sub(SMALL_BYTES) as f64 / BYTES_PER_SECOND as f64);
    pause_after(took, CPU_SHARE_DIVISOR).max(pause_after(sending, 1))
}

/// Returns the size of the lists that grow with a shop's activity.
fn activity_bytes(signals: &Signals) -> usize {
    size_of_val(&signals.products[..])
        + size_of_val(&signals.neighbours[..])
        + signals.slots.bytes()
        + signals.engagement.listing_scores.bytes()
}

impl RankingService {
    pub(crate) async fn refresh(self, tasks: Tasks) -> Result<()> {
        self.0.outdated.run_due(1, |shop| self.refresh_shop(shop, &tasks)).await
    }

    async fn refresh_shop(&self, shop: ShopId, tasks: &Tasks) -> Result<()> {
        let Some(latest) = self.0.latest(&shop).filter(|_| self.0.directory.shop(&shop).is_ok()) else {
            return Ok(());
        };
        let rest = latest.next_run_at.saturating_duration_since(Instant::now());
        if !rest.is_zero() || !self.0.refreshing.lock().insert(shop.clone()) {
            self.0.outdated.add_at(&shop, Time::now() + rest);
            return Ok(());
        }
        let (done, finished) = tokio::sync::oneshot::channel();
        let service = self.clone();
        tasks.spawn(async move {
            let rebuilt = service.rebuild(&shop).await;
            service.0.refreshing.lock().remove(&shop);
            let _ = done.send(rebuilt.map(drop));
        });
        tokio::time::timeout(PATIENCE, finished).await.ok().and_then(|sent| sent.ok()).unwrap_or(Ok(()))
    }

    pub(crate) async fn rebuild(&self, shop: &ShopId) -> Result<Arc<Signals>> {
        // This also waits out a report or a checkpoint, which must not happen while the turn is held.
        let size = self.with_counts(shop, |counts| counts.products.len()).await?;
        let counts = self.0.state.lock().shop(shop);
        let shared = self.0.clone();
        let shop = shop.clone();
        let work = move || Ok(counts.with(|counts| shared.rebuild(&shop, counts)));
        if size < LARGE_PRODUCTS { blocking(work).await } else { rebuild(size, work).await }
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

    /// Builds and publishes the shop's signals, unless the facts, the catalogue, the mixcards and the model are
    /// unchanged.
    fn rebuild(&self, shop: &ShopId, counts: &mut Counts) -> Arc<Signals> {
        let windows = self.state.lock().engagement.clone();
        let catalog = self.catalogs.of(shop);
        let latest = self.latest(shop);
        let resolved = self.directory.resolved_document(shop).unwrap_or_default();
        let on_home = Mixcard::on_home(resolved.document.mixcards_with(catalog.read().mixcards.values()));
        let catalog_revision = engagement::catalog_revision(&catalog.read(), !on_home.is_empty());
        let similarity = self.indexer.similarity(shop);
        let version = match &latest {
            Some(latest)
                if (latest.signals.facts, latest.catalog_revision) == (counts.facts, catalog_revision)
                    && latest.on_home == on_home
                    && Arc::ptr_eq(&latest.signals.learned, &counts.learned)
                    && similarity.as_ref().is_none_or(|it| Arc::ptr_eq(it, &latest.signals.similarity)) =>
            {
                return latest.signals.clone();
            }
            latest => {
                latest.as_ref().map_or(0, |latest| latest.signals.version + 1).max(Time::now().0 as u64)
            }
        };
        let started = Instant::now();
        counts.compact();
        counts.engagement.prepare_reports(&Listed(&catalog));
        let mut signals = snapshot::build(counts, &catalog, version);
        signals.similarity = similarity.unwrap_or_default();
        let attributes = latest.as_ref().map(|latest| latest.attributes.clone()).unwrap_or_default();
        let scores = engagement::add_to_signals(
            &mut signals,
            &counts.engagement,
            &windows,
            &catalog,
            &on_home,
            &attributes,
        );
        let signals = Arc::new(signals);
        let took = started.elapsed();
        let similarity_bytes = latest
            .filter(|latest| Arc::ptr_eq(&latest.signals.similarity, &signals.similarity))
            .map_or_else(|| format::encode(&signals.similarity).len(), |latest| latest.similarity_bytes);
        let next_run_at = Instant::now() + pause(took, activity_bytes(&signals) + similarity_bytes);
        let earlier = self.published.lock().insert(
            shop.clone(),
            Published {
                signals: signals.clone(),
                scores,
                attributes,
                catalog_revision,
                similarity_bytes,
                on_home,
                next_run_at,
            },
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_grows_with_the_size_of_large_signals_only() {
        let seconds = |millis, megabytes: usize| {
            pause(Duration::from_millis(millis), megabytes * 1_000_000).as_secs_f64().round() as u64
        };
        assert_eq!([seconds(0, 4), seconds(100, 4), seconds(100, 34)], [0, 3, 30]);
        assert_eq!([seconds(1_000, 124), seconds(5_000, 124), seconds(1_000, 5_000)], [120, 150, 600]);
    }
}
