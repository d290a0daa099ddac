//! Background work that stops together.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use vitrine_domain::{Error, Result};

use crate::background;
use crate::stalls::{self, Obstacle, Stall};

type Measure = Box<dyn Fn() + Send>;

/// The background tasks of one process. If one panics all stop, since a process that serves on
/// without a follower would serve ever staler data.
#[derive(Clone, Default)]
pub struct Tasks {
    tracker: TaskTracker,
    stop: CancellationToken,
    watched: Arc<Mutex<stalls::Watched>>,
    measures: Arc<Mutex<Vec<Measure>>>,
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

    /// For work that the process is not well without. It is stalled while it keeps trying after a failure.
    pub fn spawn_watched(&self, name: &'static str, work: impl Future<Output = ()> + Send + 'static) {
        let obstacles = self.watched.lock().entry(name).or_default().clone();
        self.spawn(stalls::OBSTACLES.scope(obstacles, work));
    }

    /// Each watched task by name, with its stall if it has one.
    pub fn stalls(&self) -> BTreeMap<&'static str, Option<Stall>> {
        self.watched.lock().iter().map(|(name, obstacles)| (*name, stalls::stall(obstacles))).collect()
    }

    /// For gauges that follow the clock, which then need no timer. `set` runs whenever metrics are read,
    /// for as long as `owner` lives.
    pub fn on_scrape<T: Send + Sync + 'static>(&self, owner: &Arc<T>, set: fn(&T)) {
        let owner = Arc::downgrade(owner);
        self.measures.lock().push(Box::new(move || owner.upgrade().iter().for_each(|owner| set(owner))));
    }

    pub fn set_gauges(&self) {
        self.measures.lock().iter().for_each(|set| set());
    }

    /// Runs `work` after each `period`, and logs its failures.
    pub fn every<F: Future<Output = Result<()>> + Send>(
        &self,
        what: &'static str,
        period: Duration,
        mut work: impl FnMut() -> F + Send + 'static,
    ) {
        self.spawn(async move {
            let (mut failing, failures) = (false, failures(what));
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

/// Tries until `attempt` succeeds, so that roles can start in any order and outlast an outage.
pub async fn persist<T, F: Future<Output = Result<T>>>(what: &str, mut attempt: impl FnMut() -> F) -> T {
    let mut backoff = Backoff::default();
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(error) => backoff.pause(what, &error).await,
        }
    }
}

fn failures(what: &str) -> metrics::Counter {
    metrics::counter!("vitrine_task_failures_total", "task" => what.to_owned())
}

/// Pauses that double from 25 ms to about 1.6 s.
#[derive(Default)]
pub struct Backoff {
    failures: u32,
    obstacle: Obstacle,
}

impl Backoff {
    pub async fn pause(&mut self, what: &str, error: &Error) {
        if self.failures.is_multiple_of(32) {
            tracing::warn!(%error, "{what} failed, and will be tried again");
        }
        failures(what).increment(1);
        self.obstacle.report(error);
        tokio::time::sleep(Duration::from_millis(25 << self.failures.min(6))).await;
        self.failures += 1;
    }
}
