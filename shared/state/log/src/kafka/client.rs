//! Making and dropping librdkafka's clients, both of which block.

use std::fmt::Display;
use std::ops::Deref;

use rdkafka::config::FromClientConfigAndContext;
use rdkafka::{ClientConfig, ClientContext};
use tokio::runtime::Handle;
use vitrine_domain::{Error, Result};
use vitrine_runtime::blocking;

pub fn unavailable(error: impl Display) -> Error {
    Error::unavailable(format!("Kafka is unavailable: {error}"))
}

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
    /// A runtime that is shutting down waits for this, so a member still leaves its group.
    fn drop(&mut self) {
        let client = self.0.take();
        if let Ok(runtime) = Handle::try_current() {
            runtime.spawn_blocking(move || drop(client));
        }
    }
}
