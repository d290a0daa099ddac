//! Creates and drops librdkafka's clients, both of which block, and maps their errors.

use std::fmt::Display;
use std::ops::Deref;

use rdkafka::config::FromClientConfigAndContext;
use rdkafka::error::RDKafkaErrorCode as Code;
use rdkafka::{ClientConfig, ClientContext};
use tokio::runtime::Handle;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_runtime::blocking;

pub fn unavailable(error: impl Display) -> Error {
    Error::unavailable(format!("Kafka is unavailable: {error}"))
}

/// Tells the errors that waiting may cure from those that need an operator.
pub fn topic_error(topic: &str, code: Code) -> Error {
    let kind = match code {
        // The other brokers may still be starting.
        Code::InvalidReplicationFactor => {
            return unavailable(format!("{topic} needs as many brokers as replication_factor"));
        }
        Code::TopicAuthorizationFailed
        | Code::ClusterAuthorizationFailed
        | Code::InvalidTopic
        | Code::InvalidConfig
        | Code::InvalidPartitions
        | Code::PolicyViolation => ErrorKind::FailedPrecondition,
        _ => ErrorKind::Unavailable,
    };
    Error::new(kind, format!("the Kafka topic {topic} cannot be used: {code}"))
}

/// A client of librdkafka that is created and dropped on a blocking thread.
pub struct Client<T: Send + 'static>(Option<T>);

impl<T: Send + 'static> Client<T> {
    pub async fn create<C: ClientContext + 'static>(config: ClientConfig, context: C) -> Result<Self>
    where
        T: FromClientConfigAndContext<C>,
    {
        blocking(move || match config.create_with_context(context) {
            Ok(client) => Ok(Self(Some(client))),
            Err(error) => Err(Error::invalid(format!("the Kafka settings are wrong: {error}"))),
        })
        .await
    }
}

impl<T: Send + 'static> Deref for Client<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping takes the client")
    }
}

impl<T: Send + 'static> Drop for Client<T> {
    /// A runtime that is shutting down waits for the blocking task, so a member still leaves its group.
    fn drop(&mut self) {
        let client = self.0.take();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn_blocking(move || drop(client));
        }
    }
}
