//! Background work that stops together.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use vitrine_domain::Result;

use crate::background;
use crate::retry::failures;
use crate::stalls::{self, Stall};

type GaugeSetter = Box<dyn Fn() + Send>;

/// The background tasks of one process. If one panics all stop, since a process that serves on
/// without a follower would serve ever staler data.
#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stop: CancellationToken,
    watched: Arc<Mutex<stalls::Watched>>,
    gauge_setters: Arc<Mutex<Vec<GaugeSetter>>>,
}

impl Tasks {
    pub fn spawn(&self, work: impl Future<Output = ()> + Send + 'static) {
        self.spawn_on(&background::handle(), work);
    }

    pub fn spawn_on(&self, runtime: &Handle, work: impl Future<Output = ()> + Send + 'static) {
        let stop = self.stop.clone();
        let task = async move {
            let on_panic = stop.clone().drop_guard();
            stop.run_until_cancelled(work).await;
            on_panic.disarm();
        };
        self.tracker.spawn_on(task, runtime);
    }

    /// Spawns work on which the process's health depends. It counts as stalled while it keeps retrying after a
    /// failure.
    pub fn spawn_watched(&self, name: &'static str, work: impl Future<Output = ()> + Send + 'static) {
        let reporters = self.watched.lock().entry(name).or_default().clone();
        self.spawn(stalls::REPORTERS.scope(reporters, work));
    }

    /// Returns each watched task by name, with its stall if it has one.
    pub fn stalls(&self) -> BTreeMap<&'static str, Option<Stall>> {
        self.watched.lock().iter().map(|(name, reporters)| (*name, stalls::stall(reporters))).collect()
    }

    /// Runs `set` whenever metrics are read, for as long as `owner` lives. Gauges that follow the clock then need no
    /// timer.
    pub fn on_scrape<T: Send + Sync + 'static>(&self, owner: &Arc<T>, set: fn(&T)) {
        let owner = Arc::downgrade(owner);
        self.gauge_setters.lock().push(Box::new(move || owner.upgrade().iter().for_each(|owner| set(owner))));
    }

    pub fn set_gauges(&self) {
        self.gauge_setters.lock().iter().for_each(|set| set());
    }

    /// Runs `work` after each `period`, and logs its failures.
    pub fn every<F: Future<Output = Result<()>> + Send>(
        &self,
        what: &'static str,
        period: Duration,
        mut work: impl FnMut() -> F + Send + 'static,
    ) {
        self.spawn(async move {
            let mut failing = false;
            let failures = failures(what);
            loop {
                tokio::time::sleep(period).await;
                let result = work().await;
                match &result {
                    Err(error) if !failing => {
                        tracing::warn!(%error, "{what} failed, and will be tried again")
                    }
                    Ok(()) if failing => tracing::info!("{what} works again"),
                    _ => {}
                }
                failing = result.is_err();
                failures.increment(failing.into());
            }
        });
    }

    /// Completes when the tasks have been told to stop, or one has panicked.
    pub async fn stopping(&self) {
        self.stop.cancelled().await;
    }

    pub async fn stop(&self) {
        self.stop.cancel();
        self.tracker.close();
        self.tracker.wait().await;
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::watch;
    use vitrine_domain::Error;

    use super::*;
    use crate::retry_forever;

    #[tokio::test(start_paused = true)]
    async fn a_watched_task_is_stalled_only_while_it_keeps_failing() {
        let tasks = Tasks::default();
        let (store, is_up) = watch::channel(false);
        let (tried, mut tries) = watch::channel(0);
        tasks.spawn_watched("events", async move {
            let attempt = || async {
                tried.send_modify(|tries| *tries += 1);
                if *is_up.borrow() { Ok(()) } else { Err(Error::unavailable("the store is down")) }
            };
            retry_forever("folding", attempt).await;
        });
        let stalls = || Vec::from_iter(tasks.stalls().into_values().map(|it| it.map(|it| it.error.message)));
        assert_eq!(stalls(), [None]);

        tries.changed().await.unwrap();
        assert_eq!(stalls(), [None]);
        tokio::time::sleep(2 * stalls::OUTAGE_GRACE).await;
        assert_eq!(stalls(), [Some("the store is down".into())]);

        store.send_replace(true);
        while tries.changed().await.is_ok() {}
        assert_eq!(stalls(), [None]);
    }
}
