//! When a shop is trained, and on what.

use std::sync::Arc;
use std::time::{Duration, Instant};

use vitrine_api::{Client, Profiles};
use vitrine_domain::snapshot::learned::Learned;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{WorkQueue, blocking, pause_after, rebuild};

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

    pub(crate) async fn train_if_due(&self, shop: &ShopId) -> Result<()> {
        let trainer = &self.0.trainer;
        let catalog = self.0.catalogs.of(shop);
        let mut next_run_at = trainer.next_run_at.lock().await;
        let state = self.0.state.clone();
        let counted = shop.clone();
        let known = blocking(move || {
            Ok(state.lock().shops.get(&counted).map(|counts| (counts.learned.clone(), counts.facts)))
        });
        let known = known.await?;
        let products = catalog.read().table.products;
        let Some((current, facts)) = known else { return Ok(()) };
        let Some(due_at) = trainer.due_at(&current, facts, products) else { return Ok(()) };
        if due_at > Time::now() {
            trainer.work_queue.add_at(shop, due_at);
            return Ok(());
        }
        // The model must see the same features in training as in service.
        self.index_if_changed(shop).await?;
        let similarity = self.0.indexer.similarity(shop).unwrap_or_default();
        let started = Instant::now();
        let histories = trainer.profiles.sample_up_to(shop, SAMPLED_ENTRIES).await?;
        let state = self.0.state.clone();
        let trained = shop.clone();
        let size = histories.len();
        let train = move || {
            let learned = Learned {
                facts,
                products,
                trained_at: Time::now(),
                ..training::train(histories, &catalog, &similarity, &current)
            };
            state.lock().shops.entry(trained).and_modify(|counts| counts.learned = Arc::new(learned));
            Ok(())
        };
        rebuild(size, train).await?;
        self.0.outdated.add(shop);
        metrics::histogram!("vitrine_training_seconds").record(started.elapsed());
        *next_run_at = Instant::now() + pause_after(started.elapsed(), CPU_SHARE_DIVISOR);
        // The next checkpoint is worth making even with no new facts.
        *self.0.saved.lock().await = 0;
        Ok(())
    }
}
