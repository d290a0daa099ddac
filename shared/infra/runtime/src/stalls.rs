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

/// A task may be blocked by several things at once, so each [`StallReporter`] has an entry of its own.
pub(crate) type Reporters = Arc<Mutex<Vec<Weak<Mutex<Stall>>>>>;
pub(crate) type Watched = BTreeMap<&'static str, Reporters>;

tokio::task_local! {
    pub(crate) static REPORTERS: Reporters;
}

/// Marks the current watched task as stalled, from the first failure that it reports until it is dropped.
#[derive(Default)]
pub struct StallReporter(Option<Arc<Mutex<Stall>>>);

impl StallReporter {
    pub fn report(&mut self, error: &Error) {
        if let Some(stall) = &self.0 {
            stall.lock().error = error.clone();
            return;
        }
        let stall =
            self.0.insert(Arc::new(Mutex::new(Stall { since: Instant::now(), error: error.clone() })));
        let _ = REPORTERS.try_with(|reporters| {
            let mut reporters = reporters.lock();
            reporters.retain(|reporter| reporter.strong_count() > 0);
            reporters.push(Arc::downgrade(stall));
        });
    }
}

pub(crate) fn stall(reporters: &Reporters) -> Option<Stall> {
    let reporters = reporters.lock();
    let mut newest_first =
        reporters.iter().rev().filter_map(|reporter| Some(reporter.upgrade()?.lock().clone()));
    newest_first.find(|stall| !stall.is_outage() || stall.since.elapsed() > OUTAGE_GRACE)
}
