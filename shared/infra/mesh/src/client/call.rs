//! What the client's layers pass down, and what comes back.

use std::net::SocketAddr;
use std::sync::Arc;

use bytes::Bytes;
use parking_lot::Mutex;
use tonic::Status;
use vitrine_api::Deadline;
use vitrine_api::status::code_of;
use vitrine_domain::Error;

use crate::pb::Method;
use crate::protocol;

#[derive(Clone)]
pub struct Call {
    pub role: &'static str,
    pub method: &'static Method,
    /// The request's body, with gRPC's framing.
    pub message: Bytes,
    pub deadline: Deadline,
    pub affinity: Option<u64>,
    pub tried: Tried,
}

/// The replicas that a caller has tried, latest last. The balancer prefers any other.
#[derive(Clone, Default)]
pub struct Tried(Arc<Mutex<Vec<SocketAddr>>>);

impl Tried {
    const REMEMBERED: usize = 16;

    pub(super) fn recency(&self, address: SocketAddr) -> Option<usize> {
        self.0.lock().iter().rposition(|tried| *tried == address)
    }

    pub(super) fn note(&self, address: SocketAddr) {
        let mut tried = self.0.lock();
        tried.push(address);
        if tried.len() > Self::REMEMBERED {
            tried.remove(0);
        }
    }
}

#[derive(Debug)]
pub struct Failure {
    pub fault: Fault,
    pub error: Error,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Fault {
    NoReplica,
    /// It is certain that no service has seen the call.
    Unstarted,
    /// The call may or may not have been carried out.
    Lost,
    TimedOut,
    /// The error is the service's own.
    Service,
}

impl From<Failure> for Status {
    fn from(Failure { fault, error }: Failure) -> Self {
        match fault {
            Fault::Service => protocol::to_status(error),
            _ => Self::new(code_of(error.kind), error.message),
        }
    }
}

#[cfg(test)]
#[derive(Clone, Copy, PartialEq)]
pub enum Effect {
    Read,
    Write,
}

#[cfg(test)]
impl Call {
    pub fn sample(effect: Effect, budget: std::time::Duration) -> Self {
        let mut methods = crate::pb::METHODS.iter();
        Self {
            role: "cards",
            method: methods.find(|method| method.is_idempotent == (effect == Effect::Read)).unwrap(),
            message: Bytes::new(),
            deadline: Deadline::after(budget),
            affinity: None,
            tried: Tried::default(),
        }
    }
}

#[cfg(test)]
impl From<Fault> for Failure {
    fn from(fault: Fault) -> Self {
        Self { fault, error: Error::unavailable("") }
    }
}
