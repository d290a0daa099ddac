//! The one load shedder. It refuses calls while too many are in flight, or the processors are far behind.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use tokio::runtime::Handle;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use vitrine_domain::{Error, ErrorKind, Result, Time};

/// A burst of this many waiting tasks is served. It is about a tenth of a second's pages for one core.
const MAX_WAITING: usize = 1_024;
/// Once `MAX_WAITING` has been passed, the queue is kept this short, so that refusals do not wait in it.
const MAX_WAITING_WHILE_OVERLOADED: usize = 16;
const OVERLOADED_FOR_MILLIS: i64 = 250;

pub struct Shedder {
    permits: Arc<Semaphore>,
    overloaded_until: AtomicI64,
}

impl Shedder {
    pub fn new(max_in_flight: usize) -> Self {
        Self { permits: Arc::new(Semaphore::new(max_in_flight)), overloaded_until: AtomicI64::new(0) }
    }

    /// The call is in flight until the permit is dropped.
    pub fn admit(&self) -> Result<OwnedSemaphorePermit> {
        self.check_queue(Handle::current().metrics().global_queue_depth(), Time::now)?;
        self.permits.clone().try_acquire_owned().map_err(|_| refusal())
    }

    /// A page never waits once it has started, so the limit on calls in flight would not notice a lack of
    /// CPU. What grows is the queue of tasks that have yet to start, and refusing some is what drains it.
    fn check_queue(&self, waiting: usize, now: impl Fn() -> Time) -> Result<()> {
        let is_overloaded = || now().0 < self.overloaded_until.load(Ordering::Relaxed);
        if waiting <= MAX_WAITING_WHILE_OVERLOADED || (waiting <= MAX_WAITING && !is_overloaded()) {
            return Ok(());
        }
        self.overloaded_until.store(now().0 + OVERLOADED_FOR_MILLIS, Ordering::Relaxed);
        Err(refusal())
    }
}

fn refusal() -> Error {
    Error::new(ErrorKind::Overloaded, "there are too many calls waiting")
}

#[cfg(test)]
mod tests {
    use futures::future::try_join_all;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_long_queue_is_cut_short_and_a_modest_one_is_served() {
        let served = async |calls: usize| {
            let shedder = Arc::new(Shedder::new(1));
            let call = |shedder: Arc<Shedder>| tokio::spawn(async move { shedder.admit().map(drop) });
            let burst = async move { try_join_all(vec![shedder; calls].into_iter().map(call)).await };
            tokio::spawn(burst).await.unwrap().unwrap().iter().filter(|it| it.is_ok()).count()
        };
        assert!((1..2 * MAX_WAITING).contains(&served(10 * MAX_WAITING).await));
        assert_eq!(served(MAX_WAITING).await, MAX_WAITING);
    }

    #[tokio::test]
    async fn a_call_is_refused_until_one_in_flight_has_ended() {
        let shedder = Shedder::new(2);
        let [first, _second] = [(); 2].map(|()| shedder.admit().unwrap());
        assert_eq!(shedder.admit().unwrap_err().kind, ErrorKind::Overloaded);
        drop(first);
        assert!(shedder.admit().is_ok());
    }

    #[test]
    fn the_queue_is_kept_short_only_until_the_overload_has_passed() {
        let shedder = Shedder::new(1);
        let calls = [(0, 1_024), (1, 1_025), (200, 17), (400, 17), (401, 16), (650, 1_024)];
        let served = calls.map(|(millis, waiting)| shedder.check_queue(waiting, || Time(millis)).is_ok());
        assert_eq!(served, [true, false, false, false, true, true]);
    }
}
