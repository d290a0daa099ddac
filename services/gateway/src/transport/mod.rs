//! Bytes to messages and back, so that gRPC and JSON share each call's one handler.

pub mod grpc;
pub mod json;
mod page;
mod report;

use bytes::Bytes;
use http::header::{CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS};
use http::{HeaderValue, Response, StatusCode};
use http_body_util::Full;
use prost::Message;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tonic::body::Body;
use vitrine_domain::{Result, limits};

pub use page::PageReply;
pub use report::ReportReply;

use crate::auth::Caller;
use crate::rpc::Call;

/// A decoded message can take a hundred times its size, so the public gets a lower limit.
pub const PUBLIC_MESSAGE_BYTES: usize = 2 << 20;

fn message_limit(caller: Caller) -> usize {
    match caller {
        Caller::Public => PUBLIC_MESSAGE_BYTES,
        Caller::Trusted(_) => limits::MESSAGE_BYTES,
    }
}

/// Of a body with one message, which gRPC puts five bytes before.
pub fn body_limit(caller: Caller) -> usize {
    message_limit(caller) + 5
}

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
    type Message: Message + Default + DeserializeOwned + 'static;

    fn from_message(message: Self::Message) -> Result<Self>;

    fn from_json(body: &[u8]) -> Result<Self>;
}

impl<M: Message + Default + DeserializeOwned + 'static> Input for M {
    type Message = M;

    fn from_message(message: M) -> Result<Self> {
        Ok(message)
    }

    fn from_json(body: &[u8]) -> Result<Self> {
        json::parse(body)
    }
}

/// What a handler gives.
pub trait Reply: Send {
    fn into_protobuf(self) -> Vec<u8>;

    /// Of what `into_json` gives.
    fn content_type(&self) -> &'static str {
        json::CONTENT_TYPE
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

pub fn response(status: StatusCode, content_type: &'static str, body: impl Into<Bytes>) -> Response<Body> {
    let mut response = Response::new(Body::new(Full::new(body.into())));
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response.headers_mut().insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}
