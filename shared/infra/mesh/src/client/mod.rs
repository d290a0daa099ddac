//! Calls the replicas of one role.
//!
//! A call passes through `retry`, then `balance`, then the chosen replica's `breaker` and `connection`.
//! Retries stand outermost so that each can go to another replica.

mod balance;
mod breaker;
mod call;
mod connection;
mod discover;
mod probe;
mod retry;

use std::hash::{Hash, Hasher};
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::{BoxFuture, join_all};
use http::{Request, Response};
use http_body_util::BodyExt;
use tokio::time::timeout;
use tonic::body::Body;
use tonic::{Status, Streaming};
use tower::retry::Retry;
use tower::{Service, ServiceExt};
use vitrine_api::Deadline;
use vitrine_domain::Result;
use vitrine_runtime::Tasks;
use xxhash_rust::xxh3::Xxh3Default;

use self::balance::{Balance, Replica};
use self::call::Call;
pub use self::call::Tried;
pub use self::probe::{Probe, probe};
use self::retry::Retries;
use crate::Tls;
use crate::deadline::{DEFAULT_BUDGET, deadline_exceeded};
use crate::pb::Method;
use crate::protocol::{self, Reply, received};

/// The channel over which a generated client reaches the replicas of one role.
#[derive(Clone)]
pub struct Peer {
    role: &'static str,
    stack: Retry<Retries, Balance>,
    affinity: Option<u64>,
    deadline: Option<Deadline>,
    tried: Option<Tried>,
    /// If it is set, calls go to this replica alone and are not retried.
    only: Option<Replica>,
}

impl Peer {
    /// Each of `names` is `host:port`, and stands for all of its addresses. None need be up yet.
    pub fn new(tasks: &Tasks, role: &'static str, names: &[String], tls: &Tls) -> Self {
        let balance = Balance::default();
        if !names.is_empty() {
            metrics::counter!("vitrine_mesh_retries_total", "service" => role).increment(0);
            metrics::counter!("vitrine_mesh_breaker_trips_total", "service" => role).increment(0);
            let discovery = discover::run(role, names.to_vec(), tls.clone(), balance.clone());
            tasks.spawn_on(&vitrine_runtime::background::foreground(), discovery);
        }
        let stack = Retry::new(Retries::default(), balance);
        Self { role, stack, affinity: None, deadline: None, tried: None, only: None }
    }

    /// Calls with the same key go to the same replica while it is healthy, from any process.
    pub fn pinned(&self, key: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        key.hash(&mut hasher);
        Self { affinity: Some(hasher.finish()), ..self.clone() }
    }

    /// Replaces the inherited deadline. For a stream, it covers only the start of the response.
    pub(crate) fn with_deadline(self, deadline: Deadline) -> Self {
        Self { deadline: Some(deadline), ..self }
    }

    /// Prefers the replicas that are not in `tried`, and adds the one that it chooses.
    pub(crate) fn avoiding(self, tried: &Tried) -> Self {
        Self { tried: Some(tried.clone()), ..self }
    }

    /// Makes the call at every replica that can be reached, and returns at least one response.
    pub async fn call_each<T, F>(&self, call: impl Fn(Self) -> F) -> Result<Vec<T>>
    where
        F: Future<Output = Reply<T>>,
    {
        let mut calls = Vec::new();
        for replica in self.stack.get_ref().replicas().iter() {
            calls.push(call(Self { only: Some(replica.clone()), ..self.clone() }));
        }
        let mut responses = Vec::new();
        for reply in join_all(calls).await {
            if reply.as_ref().err().is_none_or(protocol::is_service_error) {
                responses.push(received(reply)?);
            }
        }
        if responses.is_empty() {
            responses.push(received(call(self.clone()).await)?);
        }
        Ok(responses)
    }

    async fn send(self, request: Request<Body>) -> Result<Response<Body>, Status> {
        let method = Method::at(request.uri().path());
        let deadline = self.deadline.or_else(Deadline::inherited);
        let call = Call {
            role: self.role,
            method: method.ok_or_else(|| Status::unimplemented("the mesh has no such method"))?,
            // The message is kept whole, so that a retry can send it again.
            message: request.into_body().collect().await?.to_bytes(),
            deadline: deadline.unwrap_or_else(|| Deadline::after(DEFAULT_BUDGET)),
            affinity: self.affinity,
            tried: self.tried.unwrap_or_default(),
        };
        let response = match self.only {
            Some(replica) => replica.send(call).await,
            None => self.stack.oneshot(call).await,
        };
        response.map_err(Status::from)
    }
}

impl Service<Request<Body>> for Peer {
    type Response = Response<Body>;
    type Error = Status;
    type Future = BoxFuture<'static, Result<Response<Body>, Status>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Status>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        self.clone().send(request).boxed()
    }
}

/// Waits up to `limit` for a stream's next message. Returns `None` once the stream has ended without error.
pub async fn next_message<T>(messages: &mut Streaming<T>, limit: Duration) -> Result<Option<T>> {
    let message = timeout(limit, messages.message()).await.map_err(|_| deadline_exceeded("a replica"))?;
    message.map_err(|status| protocol::to_error(&status))
}
