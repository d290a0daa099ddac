//! Sends a call again, when that is safe and would not add much to an overload.

use std::sync::Arc;
use std::time::Duration;

use futures::future::{Either, Ready, ready};
use tokio::time::{Instant, Sleep, sleep};
use tower::retry::Policy;
use tower::retry::budget::{Budget, TpsBudget};

use super::call::{Call, Failure, Fault};

const RETRIES_PER_CALL: u32 = 2;
/// A call with time to spare waits this long for a replica to appear.
const REPLICA_WAIT: Duration = Duration::from_secs(2);
const PAUSE: Duration = Duration::from_millis(25);

/// The retry policy. Each call has its own copy, and all share the budget.
#[derive(Clone)]
pub struct Retries {
    budget: Arc<TpsBudget>,
    retries: u32,
    waiting_since: Option<Instant>,
}

impl Default for Retries {
    /// The budget allows retries for a fifth of recent calls, and 50 a second besides.
    fn default() -> Self {
        let budget = Arc::new(TpsBudget::new(Duration::from_secs(10), 50, 0.2));
        Self { budget, retries: 0, waiting_since: None }
    }
}

impl<T> Policy<Call, T, Failure> for Retries {
    type Future = Either<Sleep, Ready<()>>;

    fn retry(&mut self, call: &mut Call, result: &mut Result<T, Failure>) -> Option<Self::Future> {
        let is_safe = match result.as_ref().err().map(|failure| failure.fault) {
            None => {
                self.budget.deposit();
                false
            }
            Some(Fault::NoReplica) => {
                let waited = self.waiting_since.get_or_insert_with(Instant::now).elapsed();
                let waits = waited < REPLICA_WAIT && call.deadline.remaining() > 2 * REPLICA_WAIT;
                return waits.then(|| Either::Left(sleep(PAUSE)));
            }
            Some(Fault::Unstarted) => true,
            Some(Fault::Lost) => call.method.is_idempotent,
            Some(Fault::TimedOut | Fault::Service) => false,
        };
        self.retries += 1;
        (is_safe && self.retries <= RETRIES_PER_CALL && self.budget.withdraw()).then(|| {
            metrics::counter!("vitrine_mesh_retries_total", "service" => call.role).increment(1);
            Either::Right(ready(()))
        })
    }

    fn clone_request(&mut self, call: &Call) -> Option<Call> {
        Some(call.clone())
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use tower::retry::Retry;
    use tower::{ServiceExt, service_fn};

    use super::*;
    use crate::client::call::Effect;

    async fn attempts(retries: &Retries, effect: Effect, fault: Fault) -> u32 {
        let count = Cell::new(0);
        let failing = service_fn(|_| {
            count.set(count.get() + 1);
            ready(Err::<(), _>(Failure::from(fault)))
        });
        let call = Call::sample(effect, Duration::from_secs(1));
        Retry::new(retries.clone(), failing).oneshot(call).await.unwrap_err();
        count.get()
    }

    #[tokio::test]
    async fn a_write_is_sent_again_only_if_no_service_has_seen_it() {
        let retries = Retries::default();
        assert_eq!(attempts(&retries, Effect::Write, Fault::Lost).await, 1);
        assert_eq!(attempts(&retries, Effect::Write, Fault::Unstarted).await, 3);
        assert_eq!(attempts(&retries, Effect::Read, Fault::Lost).await, 3);
        assert_eq!(attempts(&retries, Effect::Read, Fault::Service).await, 1);
        assert_eq!(attempts(&retries, Effect::Read, Fault::NoReplica).await, 1);
    }

    #[tokio::test]
    async fn retries_stop_when_the_budget_is_spent() {
        let retries = Retries::default();
        let mut total = 0;
        for _ in 0..1_000 {
            total += attempts(&retries, Effect::Read, Fault::Lost).await;
        }
        assert_eq!(total, 1_000 + 500);
    }
}
