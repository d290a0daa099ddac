//! Keeps calls away from a replica that keeps failing them.

use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use parking_lot::Mutex;
use tokio::time::Instant;
use tower::Service;
use vitrine_api::Deadline;

use super::call::{Call, Failure, Fault};

const FAILURES_IN_A_ROW: u32 = 5;
/// An open breaker lets one call through in each such period. It closes when one succeeds.
const TRIAL_PERIOD: Duration = Duration::from_secs(1);
/// Missing a shorter deadline is no fault of the replica. Anyone on the storefront can ask for one.
const MIN_FAIR_BUDGET: Duration = Duration::from_millis(50);

#[derive(Clone)]
pub struct Breaker<S> {
    pub inner: S,
    state: Arc<Mutex<State>>,
}

struct State {
    role: &'static str,
    failures: u32,
    next_trial: Option<Instant>,
}

impl<S> Breaker<S> {
    pub fn new(role: &'static str, inner: S) -> Self {
        Self { inner, state: Arc::new(Mutex::new(State { role, failures: 0, next_trial: None })) }
    }

    pub fn admits(&self) -> bool {
        self.state.lock().next_trial.is_none_or(|trial| trial <= Instant::now())
    }
}

impl<S: Service<Call, Error = Failure, Future: Send + 'static>> Service<Call> for Breaker<S> {
    type Response = S::Response;
    type Error = Failure;
    type Future = BoxFuture<'static, Result<S::Response, Failure>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, call: Call) -> Self::Future {
        if let Some(trial) = &mut self.state.lock().next_trial {
            *trial = Instant::now() + TRIAL_PERIOD;
        }
        let fair_deadline = Some(call.deadline).filter(|deadline| deadline.remaining() >= MIN_FAIR_BUDGET);
        let attempt = Attempt { state: self.state.clone(), fair_deadline, succeeded: None };
        self.inner.call(call).inspect(|result| attempt.end(result.as_ref().err())).boxed()
    }
}

/// An attempt is counted when it is dropped, since the caller's own timer may be the first to fire.
struct Attempt {
    state: Arc<Mutex<State>>,
    fair_deadline: Option<Deadline>,
    succeeded: Option<bool>,
}

impl Attempt {
    fn end(mut self, failure: Option<&Failure>) {
        self.succeeded = match failure.map(|failure| failure.fault) {
            None | Some(Fault::Service) => Some(true),
            Some(Fault::TimedOut) => self.fair_deadline.map(|_| false),
            Some(_) => Some(false),
        };
    }
}

impl Drop for Attempt {
    fn drop(&mut self) {
        let missed = self.fair_deadline.is_some_and(|deadline| deadline.remaining().is_zero());
        let mut state = self.state.lock();
        match self.succeeded.or(missed.then_some(false)) {
            Some(true) => {
                state.failures = 0;
                state.next_trial = None;
            }
            Some(false) => state.failures = state.failures.saturating_add(1),
            None => {}
        }
        if state.failures >= FAILURES_IN_A_ROW && state.next_trial.is_none() {
            state.next_trial = Some(Instant::now() + TRIAL_PERIOD);
            metrics::counter!("vitrine_mesh_breaker_trips_total", "service" => state.role).increment(1);
        }
    }
}

#[cfg(test)]
mod tests {
    use futures::future::ready;
    use tower::service_fn;

    use super::*;
    use crate::client::call::Effect;

    #[tokio::test]
    async fn opens_after_failures_in_a_row_and_closes_after_a_good_trial() {
        let answer = Mutex::new(Fault::TimedOut);
        let mut breaker =
            Breaker::new("cards", service_fn(|_| ready(Err::<(), _>(Failure::from(*answer.lock())))));
        let mut admits_after = async |calls, fault, budget| {
            *answer.lock() = fault;
            for _ in 0..calls {
                breaker.call(Call::sample(Effect::Read, budget)).await.unwrap_err();
            }
            breaker.admits()
        };
        let short = Duration::from_millis(1);
        let fair = Duration::from_secs(60);
        assert!(admits_after(20, Fault::TimedOut, short).await);
        assert!(admits_after(4, Fault::TimedOut, fair).await);
        assert!(!admits_after(1, Fault::Lost, fair).await);
        tokio::time::sleep(TRIAL_PERIOD).await;
        assert!(admits_after(0, Fault::Lost, fair).await);
        assert!(!admits_after(1, Fault::Lost, fair).await);
        assert!(admits_after(1, Fault::Service, fair).await);
    }
}
