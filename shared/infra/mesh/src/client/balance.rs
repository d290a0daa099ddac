//! Chooses a replica: the one with the fewest calls pending, unless the call is pinned.

use std::net::SocketAddr;
use std::sync::Arc;
use std::task::{Context, Poll};

use arc_swap::ArcSwap;
use futures::FutureExt;
use futures::future::{BoxFuture, ready};
use http::Response;
use tonic::body::Body;
use tower::{Service, ServiceExt};
use vitrine_domain::Error;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::breaker::Breaker;
use super::call::{Call, Failure, Fault};
use super::connection::Connection;

type Reply = BoxFuture<'static, Result<Response<Body>, Failure>>;

#[derive(Clone)]
pub struct Replica {
    pub address: SocketAddr,
    name: Arc<str>,
    service: Breaker<Connection>,
    /// Each pending call holds a clone, so the reference count gives the load.
    pending: Arc<()>,
}

impl Replica {
    pub fn new(role: &'static str, address: SocketAddr, connection: Connection) -> Self {
        let service = Breaker::new(role, connection);
        Self { address, name: address.to_string().into(), service, pending: Arc::default() }
    }

    pub fn is_healthy(&self) -> bool {
        self.service.inner.is_up() && self.service.admits()
    }

    pub fn send(&self, call: Call) -> Reply {
        let pending = self.pending.clone();
        self.service.clone().oneshot(call).inspect(|_| drop(pending)).boxed()
    }

    /// The replica of lowest cost is chosen. A pinned call hashes by rendezvous, so a replica that goes moves only
    /// its own keys.
    fn cost(&self, call: &Call) -> (Option<usize>, u64) {
        let by_load = || (Arc::strong_count(&self.pending) as u64) << 32 | u64::from(rand::random::<u32>());
        let by_key = |key| xxh3_64_with_seed(self.name.as_bytes(), key);
        (call.tried.recency(self.address), call.affinity.map_or_else(by_load, by_key))
    }
}

#[derive(Clone, Default)]
pub struct Balance(Arc<ArcSwap<Vec<Replica>>>);

impl Balance {
    pub fn replicas(&self) -> Arc<Vec<Replica>> {
        self.0.load_full()
    }

    pub fn replace(&self, replicas: Vec<Replica>) {
        self.0.store(Arc::new(replicas));
    }
}

impl Service<Call> for Balance {
    type Response = Response<Body>;
    type Error = Failure;
    type Future = Reply;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Call) -> Reply {
        let replicas = self.0.load();
        let healthy = replicas.iter().filter(|replica| replica.is_healthy());
        let Some(replica) = healthy.min_by_key(|replica| replica.cost(&call)) else {
            let error = Error::unavailable(format!("no replica of {} can be reached", call.role));
            return ready(Err(Failure { fault: Fault::NoReplica, error })).boxed();
        };
        call.tried.note(replica.address);
        replica.send(call)
    }
}
