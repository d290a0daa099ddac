//! Deadlines, metrics and spans, above the choice between a direct call and the network.

use std::pin::Pin;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_telemetry::{Meters, Span};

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
    meters: Arc<Meters>,
}

/// Runs before a call and within its deadline. An error in it is the call's.
pub type Hurdle = Arc<dyn Fn() -> Pin<Box<dyn Future<Output = Result<()>> + Send>> + Send + Sync>;

impl<S: ?Sized> Clone for Client<S> {
    fn clone(&self) -> Self {
        let Self { name, service, hurdle, meters } = self;
        Self { name, service: service.clone(), hurdle: hurdle.clone(), meters: meters.clone() }
    }
}

impl<S: ?Sized> Client<S> {
    pub fn new(name: &'static str, service: Arc<S>) -> Self {
        Self { name, service, hurdle: None, meters: Arc::default() }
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
        let observation = self.meters.of(self.name, method).observe(Span::call);
        let late =
            |_| Err(Error::new(ErrorKind::DeadlineExceeded, format!("{} did not answer in time", self.name)));
        let call = invoke(&self.service);
        let call = async {
            if let Some(hurdle) = &self.hurdle {
                hurdle().await?;
            }
            call.await
        };
        let answer = pin!(timeout_at(deadline.0, INHERITED.scope(deadline, call)));
        let result = observation.span.around(answer).await.unwrap_or_else(late);
        observation.finish(result.as_ref().err().map(|error| error.kind));
        result
    }
}
