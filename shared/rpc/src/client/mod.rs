//! Calling the replicas of one role.
//!
//! A call passes through `retry`, then `balance`, then the chosen replica's `breaker` and `connection`.
//! Retries stand outermost so that each can go to another replica.

mod balance;
mod breaker;
mod call;
mod connection;
mod discover;
mod retry;

use std::hash::{Hash, Hasher};

use bytes::Bytes;
use futures::future::join_all;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tower::ServiceExt;
use tower::retry::Retry;
use vitrine_api::Deadline;
use vitrine_domain::{Result, format};
use vitrine_tasks::Tasks;
use xxhash_rust::xxh3::Xxh3Default;

use self::balance::Balance;
use self::call::{Call, Effect, Failure, Fault};
pub use self::call::{Messages, Tried};
use self::retry::Retries;
use crate::deadline::DEFAULT_BUDGET;
use crate::{Tls, wire};

#[derive(Clone)]
pub struct Peer {
    role: &'static str,
    stack: Retry<Retries, Balance>,
    affinity: Option<u64>,
}

impl Peer {
    /// Each of `names` is `host:port`, and stands for all of its addresses. None need be up yet.
    pub fn new(tasks: &Tasks, role: &'static str, names: &[String], tls: &Tls) -> Self {
        let balance = Balance::default();
        if !names.is_empty() {
            metrics::counter!("vitrine_mesh_retries_total", "service" => role).increment(0);
            metrics::counter!("vitrine_mesh_breaker_trips_total", "service" => role).increment(0);
            tasks.spawn(discover::run(role, names.to_vec(), tls.clone(), balance.clone()));
        }
        Self { role, stack: Retry::new(Retries::default(), balance), affinity: None }
    }

    /// Calls with the same key go to the same replica while it is well, from any process.
    pub fn pinned(&self, key: impl Hash) -> Self {
        let mut hasher = Xxh3Default::new();
        key.hash(&mut hasher);
        Self { affinity: Some(hasher.finish()), ..self.clone() }
    }

    /// For a method that is safe to run twice.
    pub async fn read<T: Value>(&self, method: &str, arguments: impl Serialize) -> Result<T> {
        self.send(self.call(method, arguments, Effect::Read)).await?.only().await
    }

    pub async fn write<T: Value>(&self, method: &str, arguments: impl Serialize) -> Result<T> {
        self.send(self.call(method, arguments, Effect::Write)).await?.only().await
    }

    /// Reads from every replica that can be reached, and gives at least one answer.
    pub async fn read_each<T: Value>(&self, method: &str, arguments: impl Serialize) -> Result<Vec<T>> {
        let (call, mut answers) = (self.call(method, arguments, Effect::Read), Vec::new());
        let replicas = self.stack.get_ref().replicas();
        for reply in join_all(replicas.iter().map(|replica| replica.send(call.clone()))).await {
            match reply {
                Ok(messages) => answers.push(messages.only().await?),
                Err(Failure { fault: Fault::Answered, error }) => return Err(error),
                Err(_) => {}
            }
        }
        if answers.is_empty() {
            answers.push(self.send(call).await?.only().await?);
        }
        Ok(answers)
    }

    /// A read with many messages. The deadline is for the first.
    pub async fn stream(
        &self,
        method: &str,
        arguments: impl Serialize,
        deadline: Deadline,
        tried: &Tried,
    ) -> Result<Messages> {
        self.send(Call { deadline, tried: tried.clone(), ..self.call(method, arguments, Effect::Read) }).await
    }

    fn call(&self, method: &str, arguments: impl Serialize, effect: Effect) -> Call {
        Call {
            role: self.role,
            path: wire::path(self.role, method).try_into().expect("a method's name is a word"),
            message: Bytes::from(format::encode(&arguments)),
            effect,
            deadline: Deadline::inherited().unwrap_or_else(|| Deadline::after(DEFAULT_BUDGET)),
            affinity: self.affinity,
            tried: Tried::default(),
        }
    }

    async fn send(&self, call: Call) -> Result<Messages> {
        self.stack.clone().oneshot(call).await.map_err(|failure| failure.error)
    }
}

pub trait Value: DeserializeOwned + Send + 'static {}
impl<T: DeserializeOwned + Send + 'static> Value for T {}
