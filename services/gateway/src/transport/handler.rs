//! The traits of a call's handler, its input and its reply.

use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;
use vitrine_domain::Result;

use super::parse;
use crate::call::Call;
use crate::response::JSON;

/// An `async fn(Call, I) -> Result<impl Reply>`.
pub trait Handler<I>: Copy + Send + Sync + 'static {
    type Reply: Reply;

    fn handle(self, call: Call, input: I) -> impl Future<Output = Result<Self::Reply>> + Send;
}

impl<I, R, F, H> Handler<I> for H
where
    H: Fn(Call, I) -> F + Copy + Send + Sync + 'static,
    F: Future<Output = Result<R>> + Send,
    R: Reply,
{
    type Reply = R;

    fn handle(self, call: Call, input: I) -> impl Future<Output = Result<R>> + Send {
        self(call, input)
    }
}

/// What a handler takes: a request message, or a [`crate::batch::Batch`] of one.
pub trait Input: Sized + Send + 'static {
    type Message: Message + Default + DeserializeOwned + Serialize + 'static;

    fn from_message(message: Self::Message) -> Result<Self>;

    fn from_json(body: &[u8]) -> Result<Self>;
}

impl<M: Message + Default + DeserializeOwned + Serialize + 'static> Input for M {
    type Message = M;

    fn from_message(message: M) -> Result<Self> {
        Ok(message)
    }

    fn from_json(body: &[u8]) -> Result<Self> {
        parse::json(body)
    }
}

/// What a handler gives.
pub trait Reply: Send {
    fn into_protobuf(self) -> Vec<u8>;

    /// Returns the content type of what `into_json` gives.
    fn content_type(&self) -> &'static str {
        JSON
    }

    fn into_json(self) -> serde_json::Result<Vec<u8>>;
}

impl<M: Message + Serialize> Reply for M {
    fn into_protobuf(self) -> Vec<u8> {
        self.encode_to_vec()
    }

    fn into_json(self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec(&self)
    }
}
