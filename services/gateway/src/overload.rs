//! Refusing calls while the processors are far behind.

use tokio::runtime::Handle;
use vitrine_domain::{Error, ErrorKind, Result};

/// About a tenth of a second's pages for one core.
const MOST_WAITING: usize = 1_024;

/// A page never waits once it has started, so a limit on calls in flight would not notice. What
/// grows is the queue of tasks that have yet to start, and refusing some is what drains it.
pub fn check() -> Result<()> {
    if Handle::current().metrics().global_queue_depth() <= MOST_WAITING {
        return Ok(());
    }
    Err(Error::new(ErrorKind::Overloaded, "too many calls are waiting"))
}

#[cfg(test)]
mod tests {
    use futures::future::try_join_all;

    use super::*;

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_long_queue_is_cut_short_and_a_modest_one_is_served() {
        let served = async |calls: usize| {
            let burst =
                async move { try_join_all((0..calls).map(|_| tokio::spawn(async { check() }))).await };
            tokio::spawn(burst).await.unwrap().unwrap().iter().filter(|it| it.is_ok()).count()
        };
        assert!((MOST_WAITING..2 * MOST_WAITING).contains(&served(10 * MOST_WAITING).await));
        assert_eq!(served(MOST_WAITING).await, MOST_WAITING);
    }
}
