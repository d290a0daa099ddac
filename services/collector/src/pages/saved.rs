//! Keeps a shop's queues and refusals in the snapshot store, so that a restart loses neither.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::Notify;
use tokio::time::{Instant, sleep};
use vitrine_api::collector::RefusedPage;
use vitrine_domain::{Result, ShopId, Time, limits};
use vitrine_log::Snapshots;
use vitrine_records::rebuildable;
use vitrine_runtime::pause_after;

use super::collector::PageCollector;
use super::queue::SavedJob;

/// Anyone can change a queue, so saves are at least this far apart, and take one part in 20 of the time at most.
const MIN_PAUSE: Duration = Duration::from_secs(5);
const PAUSE_PARTS: u32 = 20;

#[derive(Default, Serialize, Deserialize)]
struct SavedQueues {
    version: u64,
    collectors: BTreeMap<String, SavedQueue>,
}

rebuildable!(SavedQueues, version 1);

#[derive(Serialize, Deserialize)]
struct SavedQueue {
    jobs: Vec<SavedJob>,
    refusals: Vec<RefusedPage>,
}

fn series(shop: &ShopId) -> String {
    format!("collectors/{shop}")
}

/// Deletes the queues of a shop that is being deleted.
pub async fn delete_queues(store: &Snapshots, shop: &ShopId) -> Result<()> {
    store.delete_before(&series(shop), u64::MAX).await
}

pub struct QueueSaver {
    store: Snapshots,
    series: String,
    changed: Arc<Notify>,
    last: Mutex<LastSave>,
}

#[derive(Default)]
struct LastSave {
    version: u64,
    /// The revision of each queue that has ever changed.
    revisions: BTreeMap<String, u64>,
}

impl QueueSaver {
    pub fn new(store: &Snapshots, shop: &ShopId) -> Self {
        Self { store: store.clone(), series: series(shop), changed: Arc::default(), last: Mutex::default() }
    }

    /// Returns what to notify when a queue may have changed.
    pub fn waker(&self) -> Arc<Notify> {
        self.changed.clone()
    }

    /// Returns the names of the collectors that have got jobs back.
    pub async fn restore(&self, collectors: Vec<Arc<PageCollector>>) -> Result<Vec<String>> {
        let mut restored = Vec::new();
        let mut saved: SavedQueues = self.store.load(&self.series).await?.unwrap_or_default();
        self.last.lock().version = saved.version;
        for collector in collectors {
            let Some(SavedQueue { mut jobs, refusals }) = saved.collectors.remove(&collector.name) else {
                continue;
            };
            collector.store().read(|store| {
                jobs.retain(|job| store.at(&job.url).is_none_or(|item| item.fetched_at < job.unfetched_at));
            });
            restored.extend((!jobs.is_empty()).then(|| collector.name.clone()));
            let mut state = collector.state.lock();
            state.queue.restore(jobs);
            state.queue.retain_within(&collector.scope, &collector.fetch);
            state.refusals.extend(refusals);
            state.refusals.truncate(limits::PAGE_SIZE);
        }
        Ok(restored)
    }

    /// Saves the queues whenever they change. `collectors` gives `None` while the shop is being deleted.
    pub async fn follow(&self, collectors: impl Fn() -> Option<Vec<Arc<PageCollector>>>) {
        loop {
            self.changed.notified().await;
            let Some(collectors) = collectors() else { continue };
            let started = Instant::now();
            match self.save(collectors).await {
                Ok(false) => continue,
                Ok(true) => {}
                Err(error) => {
                    tracing::warn!(%error, "the collectors' queues were not saved, and will be tried again");
                    self.changed.notify_one();
                }
            }
            sleep(pause_after(started.elapsed(), PAUSE_PARTS).max(MIN_PAUSE)).await;
        }
    }

    /// Returns false if no queue has changed since the last save.
    pub async fn save(&self, collectors: Vec<Arc<PageCollector>>) -> Result<bool> {
        let revision = |collector: &Arc<PageCollector>| {
            (collector.name.clone(), collector.state.lock().queue.revision())
        };
        let revisions: BTreeMap<_, _> =
            collectors.iter().map(revision).filter(|(_, revision)| *revision > 0).collect();
        if revisions == self.last.lock().revisions {
            return Ok(false);
        }
        let queue = |collector: &Arc<PageCollector>| {
            let state = collector.state.lock();
            let queue = SavedQueue {
                jobs: state.queue.saved(Time::now()),
                refusals: state.refusals.iter().cloned().collect(),
            };
            (collector.name.clone(), queue)
        };
        // The clock keeps versions rising even past a snapshot that could not be read.
        let version = (self.last.lock().version + 1).max(Time::now().0 as u64);
        let saved = SavedQueues { version, collectors: collectors.iter().map(queue).collect() };
        self.store.save(&self.series, version, Arc::new(saved)).await?;
        *self.last.lock() = LastSave { version, revisions };
        Ok(true)
    }
}
