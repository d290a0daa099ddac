//! What both ends agree on. Every call sends one message, and is answered with a stream of them.

use bytes::{Buf, BufMut, Bytes};
use serde::de::DeserializeOwned;
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::metadata::MetadataValue;
use tonic::{Code, Status};
use vitrine_domain::{Error, ErrorKind, Result, format, limits};
use vitrine_tasks::blocking;

pub const MESSAGE_BYTES: usize = 4 * limits::MESSAGE_BYTES;
/// A snapshot can fill its own window, and still leave room for the calls beside it.
pub const STREAM_WINDOW: u32 = 1 << 20;
pub const CONNECTION_WINDOW: u32 = 16 << 20;
/// Every call that misses its deadline resets its stream. h2 would take a few dozen for an attack.
pub const RESETS: usize = 16_384;
/// Every role answers this method, once it is ready.
pub const PING: &str = "ping";

const INLINE_BYTES: usize = 64 << 10;
const UNSTARTED: &str = "vitrine-unstarted";

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

pub fn path(role: &str, method: &str) -> String {
    format!("/vitrine.mesh.{role}/{method}")
}

pub async fn decode<T: DeserializeOwned + Send + 'static>(message: Bytes) -> Result<T> {
    if message.len() <= INLINE_BYTES {
        return format::decode(&message);
    }
    blocking(move || format::decode(&message)).await
}

/// A service's own error, which reaches the caller unchanged.
pub fn answer(error: Error) -> Status {
    Status::with_details(Code::Unknown, "", format::encode(&error).into())
}

pub fn read_answer(status: &Status) -> Option<Error> {
    format::decode(status.details()).ok()
}

/// Promises that no service has seen the call, so that even a write can be sent again.
pub fn unstarted(mut status: Status) -> Status {
    status.metadata_mut().insert(UNSTARTED, MetadataValue::from_static("true"));
    status
}

pub fn is_unstarted(status: &Status) -> bool {
    status.metadata().contains_key(UNSTARTED)
}

pub fn read_failure(role: &str, status: &Status) -> Error {
    let kind =
        if status.code() == Code::ResourceExhausted { ErrorKind::Overloaded } else { ErrorKind::Unavailable };
    read_answer(status).unwrap_or_else(|| Error::new(kind, format!("{role} failed: {}", status.message())))
}

pub struct Verbatim;

impl Codec for Verbatim {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put(message);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
