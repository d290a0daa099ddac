//! Tracks which of a process's essential tasks cannot go on, and why.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::Instant;
use vitrine_domain::{Error, ErrorKind};

/// A shorter outage, such as a broker's election, is no stall.
pub(crate) const OUTAGE_GRACE: Duration = Duration::from_secs(5);

#[derive(Debug, Clone)]
pub struct Stall {
    since: Instant,
    /// The error of the latest attempt.
    pub error: Error,
}

impl Stall {
    /// Whether a store or the disk is merely unavailable, while the data is whole.
    pub fn is_outage(&self) -> bool {
        matches!(
            self.error.kind,
            ErrorKind::Unavailable | ErrorKind::DeadlineExceeded | ErrorKind::Overloaded
        )
    }
}

/// A task may be blocked by several things at once, so each [`Obstacle`] has an entry of its own.
pub(crate) type Obstacles = Arc<Mutex<Vec<Weak<Mutex<Stall>>>>>;
pub(crate) type Watched = BTreeMap<&'static str, Obstacles>;

tokio::task_local! {
    pub(crate) static OBSTACLES: Obstacles;
}

/// Marks the current watched task as stalled, from the first failure that it reports until it is dropped.
#[derive(Default)]
pub struct Obstacle(Option<Arc<Mutex<Stall>>>);

impl Obstacle {
    pub fn report(&mut self, error: &Error) {
        if let Some(stall) = &self.0 {
            stall.lock().error = error.clone();
            return;
        }
        let stall =
            self.0.insert(Arc::new(Mutex::new(Stall { since: Instant::now(), error: error.clone() })));
        let _ = OBSTACLES.try_with(|obstacles| {
            let mut obstacles = obstacles.lock();
            obstacles.retain(|obstacle| obstacle.strong_count() > 0);
            obstacles.push(Arc::downgrade(stall));
        });
    }
}

pub(crate) fn stall(obstacles: &Obstacles) -> Option<Stall> {
    let obstacles = obstacles.lock();
    let mut newest_first =
        obstacles.iter().rev().filter_map(|obstacle| Some(obstacle.upgrade()?.lock().clone()));
    newest_first.find(|stall| !stall.is_outage() || stall.since.elapsed() > OUTAGE_GRACE)
}
