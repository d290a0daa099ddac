//! Passes a deadline on to the next role. It is sent as the time left, so the two clocks need not agree.

use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};
use tokio::time::timeout;
use tonic::body::Body;
use tower::Service;
use vitrine_api::Deadline;
use vitrine_domain::{Error, ErrorKind};

use crate::protocol;

/// The time allowed for a call that has no deadline.
pub const DEFAULT_BUDGET: Duration = Duration::from_secs(30);

pub fn deadline_exceeded(who: &str) -> Error {
    Error::new(ErrorKind::DeadlineExceeded, format!("{who} did not answer in time"))
}

/// Stops work that the caller no longer waits for, and holds the calls that it makes to the same time.
#[derive(Clone)]
pub struct Inherit<S>(pub S);

impl<S> Service<Request<Body>> for Inherit<S>
where
    S: Service<Request<Body>, Response = Response<Body>, Future: Send + 'static>,
{
    type Response = Response<Body>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Response<Body>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.0.poll_ready(context)
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let asked = request.headers().get("grpc-timeout").and_then(|value| value.to_str().ok());
        let budget = asked.and_then(Deadline::read_grpc_timeout).unwrap_or(DEFAULT_BUDGET);
        let answer = timeout(budget, Deadline::after(budget).scope(self.0.call(request)));
        answer
            .map(|answer| {
                answer.unwrap_or_else(|_| Ok(protocol::to_status(deadline_exceeded("a replica")).into_http()))
            })
            .boxed()
    }
}
