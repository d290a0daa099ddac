//! When a shop is trained, and on what.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vitrine_api::{Client, Profiles};
use vitrine_domain::snapshot::learned::Learned;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{WorkQueue, pause_after, rebuild};

use crate::{RankingService, training};

/// Bounds training's memory and time, whatever the size of the shop.
const SAMPLED_ENTRIES: usize = 1_000_000;
const MIN_FACTS: u64 = 1_000;
/// During a long import, training takes at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 10;

pub struct Trainer {
    profiles: Client<dyn Profiles>,
    period: Duration,
    /// The shops that may be due.
    pub work_queue: WorkQueue,
    /// When the next training may start. The lock lets one shop train at a time.
    next_run_at: tokio::sync::Mutex<Instant>,
}

impl Trainer {
    pub fn new(profiles: Client<dyn Profiles>, period: Duration, work_queue: WorkQueue) -> Self {
        Self { profiles, period, work_queue, next_run_at: Instant::now().into() }
    }

    /// Returns when the shop is next due. An import, or a young shop's growth, does not wait for the
    /// schedule.
    fn due_at(&self, learned: &Learned, facts: u64, products: u32) -> Option<Time> {
        let has_grown =
            facts > learned.facts + learned.facts / 4 || products > learned.products + learned.products / 4;
        let scheduled = (facts > learned.facts).then(|| learned.trained_at + self.period);
        has_grown.then_some(Time(0)).or(scheduled).filter(|_| facts >= MIN_FACTS && products > 0)
    }
}

impl RankingService {
    pub(crate) async fn train_shops(self) -> Result<()> {
        if *self.0.trainer.next_run_at.lock().await <= Instant::now() {
            self.0.trainer.work_queue.run_due(1, |shop| self.train_if_in_use(shop)).await?;
        }
        Ok(())
    }

    async fn train_if_in_use(&self, shop: ShopId) -> Result<()> {
        if self.0.directory.shop(&shop).is_ok() && self.0.latest(&shop).is_some() {
            self.train_if_due(&shop).await?;
        }
        Ok(())
    }

    /// Returns the shop's model with its counts of facts and products, or else queues the shop for when it is due.
    async fn due_for_training(&self, shop: &ShopId) -> Result<Option<(Arc<Learned>, u64, u32)>> {
        let trainer = &self.0.trainer;
        let (current, facts) =
            self.with_counts(shop, |counts| (counts.learned.clone(), counts.facts)).await?;
        let products = self.0.catalogs.of(shop).read().table.products;
        let Some(due_at) = trainer.due_at(&current, facts, products) else { return Ok(None) };
        if due_at > Time::now() {
            trainer.work_queue.add_at(shop, due_at);
            return Ok(None);
        }
        Ok(Some((current, facts, products)))
    }

    pub(crate) async fn train_if_due(&self, shop: &ShopId) -> Result<()> {
        let trainer = &self.0.trainer;
        let catalog = self.0.catalogs.of(shop);
        // A shop that is not due does not wait for another's training. One that is may be trained meanwhile.
        if self.due_for_training(shop).await?.is_none() {
            return Ok(());
        }
        let mut next_run_at = trainer.next_run_at.lock().await;
        let Some((current, facts, products)) = self.due_for_training(shop).await? else { return Ok(()) };
        // The model must see the same features in training as in service.
        self.index_if_changed(shop).await?;
        let similarity = self.0.indexer.similarity(shop).unwrap_or_default();
        let started = Instant::now();
        let histories = trainer.profiles.sample_up_to(shop, SAMPLED_ENTRIES).await?;
        let size = histories.len();
        let train = move || {
            Ok(Learned {
                facts,
                products,
                trained_at: Time::now(),
                ..training::train(histories, &catalog, &similarity, &current)
            })
        };
        let learned = Arc::new(rebuild(size, train).await?);
        self.with_counts(shop, |counts| counts.learned = learned).await?;
        self.0.outdated.add(shop);
        metrics::histogram!("vitrine_training_seconds").record(started.elapsed());
        *next_run_at = Instant::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR);
        // The next checkpoint is worth making even with no new facts.
        *self.0.saved.lock().await = 0;
        Ok(())
    }
}
