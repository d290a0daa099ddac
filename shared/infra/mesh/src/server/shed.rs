//! Turns calls away at once when too many are in flight, so that they can go to another replica.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use http::{Request, Response};
use tokio::sync::Semaphore;
use tonic::Status;
use tonic::body::Body;
use tower::Service;

use crate::protocol;

#[derive(Clone)]
pub struct Shed<S> {
    permits: Arc<Semaphore>,
    inner: S,
}

impl<S> Shed<S> {
    pub fn new(max_in_flight: usize, inner: S) -> Self {
        Self { permits: Arc::new(Semaphore::new(max_in_flight)), inner }
    }
}

impl<S> Service<Request<Body>> for Shed<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let Ok(permit) = self.permits.clone().try_acquire_owned() else {
            metrics::counter!("vitrine_mesh_shed_total").increment(1);
            let status = protocol::unstarted(Status::resource_exhausted("it has too many calls in flight"));
            return ready(Ok(status.into_http())).boxed();
        };
        vitrine_runtime::note_call();
        self.inner.call(request).inspect(|_| drop(permit)).boxed()
    }
}
