//! Gives each call to a service a deadline, metrics and a span, whether it is direct or crosses the network.

use std::pin::{Pin, pin};
use std::sync::Arc;

use tokio::time::timeout_at;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::Shedder;
use vitrine_telemetry::{Meters, Span};

use crate::Deadline;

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

    /// Returns a client that refuses a call at once while `max_in_flight` are in flight, or the processors are far
    /// behind.
    pub fn with_max_in_flight(self, max_in_flight: usize) -> Self {
        Self { shedder: Some(Arc::new(Shedder::new(max_in_flight))), ..self }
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
        let timed_out =
            |_| Err(Error::new(ErrorKind::DeadlineExceeded, format!("{} did not answer in time", self.name)));
        let call = invoke(&self.service);
        let call = async {
            let _permit = self.shedder.as_deref().map(Shedder::admit).transpose()?;
            if let Some(interceptor) = &self.interceptor {
                interceptor().await?;
            }
            call.await
        };
        let answer = pin!(timeout_at(deadline.0, deadline.scope(call)));
        let result = observation.span.around(answer).await.unwrap_or_else(timed_out);
        observation.finish(result.as_ref().err().map(|error| error.kind));
        result
    }
}
