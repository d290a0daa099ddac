//! Gives each call to a service a deadline, metrics and a span, whether it is direct or crosses the network.

use std::pin::Pin;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout_at};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::Shedder;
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

    /// Returns the deadline of the call that this task is serving.
    pub fn inherited() -> Option<Self> {
        INHERITED.try_with(|deadline| *deadline).ok()
    }

    /// Shortens this deadline where needed, so that time is left to answer this task's own caller.
    pub fn with_time_to_spare(self) -> Self {
        Self::inherited().map_or(self, |inherited| self.min(Self::after(inherited.remaining().mul_f32(0.75))))
    }

    /// Makes this the deadline that `work` inherits.
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        INHERITED.scope(self, work)
    }

    /// Reads the header `grpc-timeout`: up to eight digits, and a unit.
    pub fn read_grpc_timeout(text: &str) -> Option<Duration> {
        let (count, unit) =
            text.split_at_checked(text.len().checked_sub(1).filter(|digits| *digits <= 8)?)?;
        let unit = match unit {
            "H" => Duration::from_secs(3_600),
            "M" => Duration::from_secs(60),
            "S" => Duration::from_secs(1),
            "m" => Duration::from_millis(1),
            "u" => Duration::from_micros(1),
            "n" => Duration::from_nanos(1),
            _ => return None,
        };
        Some(unit * count.parse().ok()?)
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }
}

/// A handle on one service, which may live in this process or in another.
pub struct Client<S: ?Sized> {
    name: &'static str,
    service: Arc<S>,
    interceptor: Option<Interceptor>,
    meters: Arc<Meters>,
    shedder: Option<Arc<Shedder>>,
}

/// Runs before a call and within its deadline. If it fails, the call fails with its error.
pub type Interceptor = Arc<dyn Fn() -> Pin<Box<dyn Future<Output = Result<()>> + Send>> + Send + Sync>;

impl<S: ?Sized> Clone for Client<S> {
    fn clone(&self) -> Self {
        let Self { name, service, interceptor, meters, shedder } = self;
        Self {
            name,
            service: service.clone(),
            interceptor: interceptor.clone(),
            meters: meters.clone(),
            shedder: shedder.clone(),
        }
    }
}

impl<S: ?Sized> Client<S> {
    pub fn new(name: &'static str, service: Arc<S>) -> Self {
        Self { name, service, interceptor: None, meters: Arc::default(), shedder: None }
    }

    /// Returns a client that refuses a call at once while `most` are in flight, or the processors are far behind.
    pub fn shedding_beyond(self, most: usize) -> Self {
        Self { shedder: Some(Arc::new(Shedder::new(most))), ..self }
    }

    /// Returns a client that runs `interceptor` before each call. Tests inject delays and faults with it.
    pub fn with_interceptor(&self, interceptor: Interceptor) -> Self {
        Self { interceptor: Some(interceptor), ..self.clone() }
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
            let _permit = self.shedder.as_deref().map(Shedder::admit).transpose()?;
            if let Some(interceptor) = &self.interceptor {
                interceptor().await?;
            }
            call.await
        };
        let answer = pin!(timeout_at(deadline.0, INHERITED.scope(deadline, call)));
        let result = observation.span.around(answer).await.unwrap_or_else(late);
        observation.finish(result.as_ref().err().map(|error| error.kind));
        result
    }
}
