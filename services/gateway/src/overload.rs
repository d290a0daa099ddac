//! Refusing calls while the processors are far behind.

use std::sync::atomic::{AtomicI64, Ordering};

use tokio::runtime::Handle;
use vitrine_domain::{Error, ErrorKind, Result, Time};

/// A burst of this many is served. It is about a tenth of a second's pages for one core.
const MOST_WAITING: usize = 1_024;
/// Once that has been passed, the queue is kept this short, so that refusals do not wait in it.
const MOST_WHILE_OVERLOADED: usize = 16;
const OVERLOADED_FOR_MILLIS: i64 = 250;

/// A page never waits once it has started, so a limit on calls in flight would not notice. What
/// grows is the queue of tasks that have yet to start, and refusing some is what drains it.
#[derive(Default)]
pub struct Overload {
    until: AtomicI64,
}

impl Overload {
    pub fn check(&self) -> Result<()> {
        self.judge(Handle::current().metrics().global_queue_depth(), Time::now)
    }

    fn judge(&self, waiting: usize, now: impl Fn() -> Time) -> Result<()> {
        let is_overloaded = || now().0 < self.until.load(Ordering::Relaxed);
        if waiting <= MOST_WHILE_OVERLOADED || (waiting <= MOST_WAITING && !is_overloaded()) {
            return Ok(());
        }
        self.until.store(now().0 + OVERLOADED_FOR_MILLIS, Ordering::Relaxed);
        Err(Error::new(ErrorKind::Overloaded, "too many calls are waiting"))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use futures::future::try_join_all;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_long_queue_is_cut_short_and_a_modest_one_is_served() {
        let served = async |calls: usize| {
            let overload = Arc::new(Overload::default());
            let call = |overload: Arc<Overload>| tokio::spawn(async move { overload.check() });
            let burst = async move { try_join_all(vec![overload; calls].into_iter().map(call)).await };
            tokio::spawn(burst).await.unwrap().unwrap().iter().filter(|it| it.is_ok()).count()
        };
        assert!((1..2 * MOST_WAITING).contains(&served(10 * MOST_WAITING).await));
        assert_eq!(served(MOST_WAITING).await, MOST_WAITING);
    }

    #[test]
    fn the_queue_is_kept_short_only_until_the_overload_has_passed() {
        let overload = Overload::default();
        let calls = [(0, 1_024), (1, 1_025), (200, 17), (400, 17), (401, 16), (650, 1_024)];
        let served = calls.map(|(millis, waiting)| overload.judge(waiting, || Time(millis)).is_ok());
        assert_eq!(served, [true, false, false, false, true, true]);
    }
}
