//! What the client's layers pass down, and what comes back.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use http::uri::PathAndQuery;
use parking_lot::Mutex;
use tokio::time::timeout;
use tonic::Streaming;
use vitrine_api::Deadline;
use vitrine_domain::{Error, Result};

use super::Value;
use crate::deadline::late;
use crate::wire;

#[derive(Clone)]
pub struct Call {
    pub role: &'static str,
    pub path: PathAndQuery,
    pub message: Bytes,
    pub effect: Effect,
    pub deadline: Deadline,
    pub affinity: Option<u64>,
    pub tried: Tried,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Read,
    Write,
}

/// The replicas that a caller has been to, latest last. It is sent to others first.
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
    Late,
    /// The error is the service's own.
    Answered,
}

/// An answer whose first message has come.
pub struct Messages {
    pub(super) role: &'static str,
    pub(super) first: Option<Bytes>,
    pub(super) rest: Streaming<Bytes>,
}

impl Messages {
    /// `None` once the answer has ended whole.
    pub async fn next(&mut self, patience: Duration) -> Result<Option<Bytes>> {
        if let Some(first) = self.first.take() {
            return Ok(Some(first));
        }
        let message = timeout(patience, self.rest.message()).await.map_err(|_| late(self.role))?;
        message.map_err(|status| wire::read_failure(self.role, &status))
    }

    pub async fn next_value<T: Value>(&mut self, patience: Duration) -> Result<T> {
        let message = self.next(patience).await?;
        wire::decode(message.ok_or_else(|| Error::unavailable(format!("{} hung up", self.role)))?).await
    }

    pub(super) async fn only<T: Value>(mut self) -> Result<T> {
        let value = self.next_value(Duration::ZERO).await;
        // The end travels with the message. A stream that is dropped before it would be reset.
        let _ = self.next(Duration::from_millis(10)).await;
        value
    }
}

#[cfg(test)]
impl Call {
    pub fn sample(effect: Effect, budget: Duration) -> Self {
        let (path, deadline) = (PathAndQuery::from_static("/"), Deadline::after(budget));
        Self {
            role: "cards",
            path,
            message: Bytes::new(),
            effect,
            deadline,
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
