//! Turns calls away at once under overload, so that they can go to another replica.

use std::sync::Arc;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use http::{Request, Response};
use tonic::Status;
use tonic::body::Body;
use tower::Service;
use vitrine_runtime::Shedder;

use crate::protocol;

#[derive(Clone)]
pub struct Shed<S> {
    shedder: Arc<Shedder>,
    inner: S,
}

impl<S> Shed<S> {
    pub fn new(max_in_flight: usize, inner: S) -> Self {
        Self { shedder: Arc::new(Shedder::new(max_in_flight)), inner }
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
        let Ok(permit) = self.shedder.admit() else {
            metrics::counter!("vitrine_mesh_shed_total").increment(1);
            let status = protocol::unstarted(Status::resource_exhausted("it has too many calls in flight"));
            return ready(Ok(status.into_http())).boxed();
        };
        self.inner.call(request).inspect(|_| drop(permit)).boxed()
    }
}
