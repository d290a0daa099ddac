//! Answers large calls on the background runtime, so that decoding them holds up no page's call.

use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::{BoxFuture, Either};
use http::{Request, Response};
use hyper::body::Body as _;
use tonic::Status;
use tonic::body::Body;
use tower::Service;
use vitrine_runtime::background;

/// Decoding a larger request would hold up the other calls on its thread.
const INLINE_BYTES: u64 = 64 << 10;

#[derive(Clone)]
pub struct Offload<S>(pub S);

impl<S> Service<Request<Body>> for Offload<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Error: Send + 'static, Future: Send + 'static>,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = Either<S::Future, BoxFuture<'static, Result<Response<Body>, S::Error>>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        if request.body().size_hint().lower() <= INLINE_BYTES {
            return Either::Left(self.0.call(request));
        }
        let stopping = |error: vitrine_domain::Error| Ok(Status::unavailable(error.message).into_http());
        Either::Right(
            background::run(self.0.call(request)).map(move |answer| answer.unwrap_or_else(stopping)).boxed(),
        )
    }
}
