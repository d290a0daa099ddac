//! The ranking service: counts facts into performance, related products and the audience.

mod api;
mod attributes;
mod checkpoint;
mod counts;
mod engagement;
mod experiments;
mod export;
mod habits;
mod offline;
mod overview;
mod pages_served;
mod publish;
mod recover;
mod related;
mod series;
mod shop_counts;
mod similar;
mod snapshot;
mod state;
#[cfg(test)]
mod tests;
mod themes;
mod trainer;
mod training;

use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use serde::Deserialize;
use vitrine_api::{Client, Profiles};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::time::{HOUR, MINUTE};
use vitrine_domain::{Result, ShopId};
use vitrine_log::{Decoded, Log, Progress, Snapshots, Topic, follow};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{Tasks, WorkQueue, blocking};

use crate::counts::Counts;
use crate::publish::Published;
pub use crate::recover::RESTORED;
use crate::similar::Indexer;
pub use crate::similar::delete_similar_products;
pub use crate::state::State;
use crate::trainer::Trainer;

/// The series of snapshots that holds [`State`].
pub const CHECKPOINTS: &str = "ranking";

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(with = "humantime_serde")]
    pub refresh: Duration,
    #[serde(with = "humantime_serde")]
    pub checkpoint: Duration,
    #[serde(with = "humantime_serde")]
    pub training: Duration,
    pub engagement: vitrine_engagement::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            refresh: Duration::from_secs(2),
            checkpoint: 10 * MINUTE,
            training: 6 * HOUR,
            engagement: Default::default(),
        }
    }
}

#[derive(Clone)]
pub struct RankingService(Arc<Shared>);

struct Shared {
    log: Arc<dyn Log>,
    snapshots: Snapshots,
    directory: Arc<Directory>,
    catalogs: Catalogs,
    /// Its lock is held only briefly. Each shop's counts have their own.
    state: Arc<Mutex<State>>,
    progress: Progress,
    trainer: Trainer,
    indexer: Indexer,
    published: Mutex<HashMap<ShopId, Published>>,
    /// The shops whose snapshot may have to be built again.
    outdated: WorkQueue,
    /// The shops whose snapshot is being built again.
    refreshing: Mutex<HashSet<ShopId>>,
    /// Notes each new snapshot.
    changes: ChangeLog,
    /// The facts position of the last checkpoint.
    saved: tokio::sync::Mutex<u64>,
}

impl RankingService {
    /// Starts the service, once the snapshot store answers.
    pub async fn start(
        tasks: &Tasks,
        settings: &Settings,
        log: Arc<dyn Log>,
        snapshots: Snapshots,
        directory: Arc<Directory>,
        catalogs: Catalogs,
        profiles: Client<dyn Profiles>,
    ) -> Result<Self> {
        let mut state = State::recover_with_retries(&snapshots, log.as_ref()).await?;
        state.engagement = settings.engagement.clone();
        let start = state.position.clone();
        let saved = state.position.total().into();
        let state = Arc::new(Mutex::new(state));
        let followed = state.clone();
        let listed = catalogs.clone();
        let counted = Arc::new(ChangeLog::default());
        let sources = [counted.clone(), catalogs.changes()];
        let progress = follow(
            tasks,
            log.clone(),
            Topic::Facts,
            start,
            move |records: Vec<Decoded<Vec<FactRecord>>>, batch| {
                // A count of pages changes no signal.
                let changes = records.iter().flat_map(|it| &it.value).filter(|it| it.pages_served.is_empty());
                let shops: HashSet<ShopId> = changes.map(|it| it.shop.clone()).collect();
                let queued = followed.lock().distribute(records, &batch.position, &listed);
                queued.iter().for_each(|shop| shop.count_unless_busy());
                shops.iter().for_each(|shop| counted.note(shop, 0));
            },
        );
        let trainer = Trainer::new(profiles, settings.training, WorkQueue::following(sources.clone()));
        let indexer = Indexer::new(WorkQueue::following([catalogs.changes()]));
        let outdated = WorkQueue::following(sources.into_iter().chain([directory.changes()]));
        let service = Self(Arc::new(Shared {
            indexer,
            log,
            snapshots,
            directory,
            catalogs,
            state,
            progress,
            trainer,
            published: Mutex::default(),
            outdated,
            refreshing: Mutex::default(),
            changes: ChangeLog::default(),
            saved,
        }));
        let shared = Arc::downgrade(&service.0);
        service.0.directory.on_deletion(move |shop| {
            if let Some(shared) = shared.upgrade() {
                shared.published.lock().remove(shop);
                shared.indexer.forget(shop);
            }
        });
        let refreshed = service.clone();
        let refreshes = tasks.clone();
        let checkpointed = service.clone();
        let trained = service.clone();
        let indexed = service.clone();
        tasks.every("indexing products", settings.refresh, move || indexed.clone().index_shops());
        tasks.every("training", 5 * settings.refresh, move || trained.clone().train_shops());
        tasks.every("refreshing ranking", settings.refresh, move || {
            refreshed.clone().refresh(refreshes.clone())
        });
        tasks.every("saving ranking", settings.checkpoint, move || checkpointed.clone().checkpoint());
        Ok(service)
    }

    /// Saves the counts, so that the facts behind them can go.
    pub async fn checkpoint(self) -> Result<()> {
        let mut saved = self.0.saved.lock().await;
        let state = self.0.state.lock().clone();
        let total = state.position.total();
        if total <= *saved {
            return Ok(());
        }
        let oldest_kept = self.0.snapshots.save(CHECKPOINTS, total, Arc::new(state)).await?;
        *saved = total;
        if oldest_kept > 0 {
            self.0.snapshots.require(CHECKPOINTS, oldest_kept).await?;
        }
        self.0.log.release_facts(total).await
    }

    /// Returns once every fact so far is counted. Unlike [`vitrine_api::Ranking::catch_up`], it prepares no page.
    pub async fn wait_until_counted(&self) -> Result<()> {
        self.0.progress.catch_up().await?;
        let shops = self.0.state.lock().shops.clone();
        blocking(move || {
            shops.values().for_each(|shop| shop.with(Counts::compact));
            Ok(())
        })
        .await
    }

    /// Works on a shop's counts off the threads that serve requests. It holds up no other shop.
    async fn with_counts<T: Send + 'static>(
        &self,
        shop: &ShopId,
        work: impl FnOnce(&mut Counts) -> T + Send + 'static,
    ) -> Result<T> {
        let counts = self.0.state.lock().shops.get(shop).cloned().unwrap_or_default();
        blocking(move || Ok(counts.with(work))).await
    }
}
