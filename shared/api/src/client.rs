//! Deadlines and metrics, above the choice between a direct call and the network.

use std::pin::Pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use vitrine_domain::{Error, ErrorKind, Result};

tokio::task_local! {
    static INHERITED: Deadline;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(Instant);

impl Deadline {
    pub fn after(budget: Duration) -> Self {
        Self(Instant::now() + budget)
    }

    /// The deadline of the call that this task is serving.
    pub fn inherited() -> Option<Self> {
        INHERITED.try_with(|deadline| *deadline).ok()
    }

    /// This deadline, or if the caller's is sooner, one that leaves time to answer the caller.
    pub fn with_time_to_spare(self) -> Self {
        Self::inherited().map_or(self, |inherited| self.min(Self::after(inherited.remaining().mul_f32(0.75))))
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }
}

/// A handle on one service, which may live in this process or in another.
pub struct Client<S: ?Sized> {
    name: &'static str,
    service: Arc<S>,
    hurdle: Option<Hurdle>,
}

/// Runs before a call and within its deadline. An error in it is the call's.
pub type Hurdle = Arc<dyn Fn() -> Pin<Box<dyn Future<Output = Result<()>> + Send>> + Send + Sync>;

impl<S: ?Sized> Clone for Client<S> {
    fn clone(&self) -> Self {
        Self { name: self.name, service: self.service.clone(), hurdle: self.hurdle.clone() }
    }
}

impl<S: ?Sized> Client<S> {
    pub fn new(name: &'static str, service: Arc<S>) -> Self {
        Self { name, service, hurdle: None }
    }

    /// The same service behind a delay or a fault, to see what its callers make of one.
    pub fn behind(&self, hurdle: Hurdle) -> Self {
        Self { hurdle: Some(hurdle), ..self.clone() }
    }

    /// Gives up at `deadline` or at the caller's own, whichever comes first.
    pub async fn call<'a, T, F: Future<Output = Result<T>>>(
        &'a self,
        method: &'static str,
        deadline: Deadline,
        invoke: impl FnOnce(&'a S) -> F,
    ) -> Result<T> {
        let deadline = Deadline::inherited().map_or(deadline, |inherited| inherited.min(deadline));
        let started = Instant::now();
        let late =
            |_| Err(Error::new(ErrorKind::DeadlineExceeded, format!("{} did not answer in time", self.name)));
        let call = invoke(&self.service);
        let call = async {
            if let Some(hurdle) = &self.hurdle {
                hurdle().await?;
            }
            call.await
        };
        let result = timeout_at(deadline.0, INHERITED.scope(deadline, call)).await.unwrap_or_else(late);
        metrics::histogram!("vitrine_call_seconds", "service" => self.name, "method" => method)
            .record(started.elapsed());
        if let Err(error) = &result {
            let kind = format!("{:?}", error.kind);
            metrics::counter!("vitrine_call_errors_total", "service" => self.name, "method" => method, "kind" => kind)
                .increment(1);
        }
        result
    }
}
