//! gRPC calls.

use std::sync::Arc;
use std::time::Duration;

use bytes::{Buf, BufMut, Bytes};
use futures::future::BoxFuture;
use futures::stream::BoxStream;
use futures::{TryFutureExt, TryStreamExt};
use http::HeaderMap;
use prost::Message;
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::server::Grpc;
use tower::service_fn;

use super::limits::message_limit;
use super::{Handler, Input, Reply};
use crate::auth::Caller;
use crate::call::{Call, Responder, responder};
use crate::status;

/// The most fields of a request without a key, counting each element of a list. It is far more than any legal
/// request has. An empty event takes two bytes to send and hundreds to hold, so fields are counted before decoding.
const MAX_PUBLIC_FIELDS: usize = 10_000;

type Encoded = BoxFuture<'static, Result<Vec<u8>, Status>>;

pub fn unary<I: Input>(handler: impl Handler<I>) -> Responder {
    erased_unary(Arc::new(move |call: Call, message| {
        Box::pin(async move {
            let caller = call.caller;
            let failed = |error| status::from_error(error, caller);
            let input = I::from_message(decode(message, caller)?).map_err(failed)?;
            Ok(handler.handle(call, input).await.map_err(failed)?.into_protobuf())
        })
    }))
}

/// tonic sees only bytes, so that its code is compiled once for all calls.
fn erased_unary(handle: Arc<dyn Fn(Call, Bytes) -> Encoded + Send + Sync>) -> Responder {
    responder(move |call, request| {
        let mut server = server(call.caller);
        let handle = handle.clone();
        let service = service_fn(move |request: tonic::Request<Bytes>| {
            handle(call.clone(), request.into_inner()).map_ok(tonic::Response::new)
        });
        async move { server.unary(service, request).await }
    })
}

/// The call's deadline covers only the start of the replies.
pub fn stream<M: Message + Default + 'static, R: Message + 'static, F>(handler: fn(Call, M) -> F) -> Responder
where
    F: Future<Output = vitrine_domain::Result<BoxStream<'static, vitrine_domain::Result<R>>>>
        + Send
        + 'static,
{
    responder(move |call, request| {
        let caller = call.caller;
        let failed = move |error| status::from_error(error, caller);
        let service = service_fn(move |request: tonic::Request<Bytes>| {
            let replies = decode(request.into_inner(), caller).map(|message| handler(call.clone(), message));
            async move {
                let replies = replies?.await.map_err(failed)?;
                Ok(tonic::Response::new(replies.map_ok(|reply| reply.encode_to_vec()).map_err(failed)))
            }
        });
        async move { server(caller).server_streaming(service, request).await }
    })
}

fn server(caller: Caller) -> Grpc<Verbatim> {
    Grpc::new(Verbatim).max_decoding_message_size(message_limit(caller))
}

pub fn timeout(headers: &HeaderMap) -> Option<Duration> {
    vitrine_api::Deadline::read_grpc_timeout(headers.get("grpc-timeout")?.to_str().ok()?)
}

fn decode<M: Message + Default>(bytes: Bytes, caller: Caller) -> Result<M, Status> {
    if caller == Caller::Public && has_more_fields_than(MAX_PUBLIC_FIELDS, &bytes) {
        let why =
            format!("the request's lists have more than {MAX_PUBLIC_FIELDS} elements, far past their limits");
        return Err(Status::invalid_argument(why));
    }
    M::decode(bytes).map_err(|error| Status::internal(error.to_string()))
}

/// Counts fields up to the first malformed one, where decoding stops too.
fn has_more_fields_than(limit: usize, message: &[u8]) -> bool {
    std::iter::successors(Some(message), |rest| skip_field(rest)).nth(limit + 1).is_some()
}

/// Returns what follows the first field. The start and the end of a group each count as one.
fn skip_field(mut bytes: &[u8]) -> Option<&[u8]> {
    let mut varint = || prost::decode_length_delimiter(&mut bytes).ok();
    let length = match varint()? & 0b111 {
        0 => varint().map(|_| 0)?,
        1 => 8,
        2 => varint()?,
        5 => 4,
        _ => 0,
    };
    bytes.get(length..)
}

/// A codec that passes each message on as its bytes.
struct Verbatim;

impl Codec for Verbatim {
    type Encode = Vec<u8>;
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

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}

impl Encoder for Verbatim {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, reply: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&reply);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_fields_of_every_wire_type() {
        let varint = [&[0x08][..], &[0xff; 9], &[1]].concat();
        let fields = [&varint[..], &[0x11; 9], &[0x1a, 3, 8, 8, 8], &[0x25; 5], &[0x2b], &[0x2c]].concat();
        assert_eq!([5, 6].map(|limit| has_more_fields_than(limit, &fields)), [true, false]);
        assert!(!has_more_fields_than(0, &[0x1a, 200]));
    }

    #[test]
    fn reads_the_timeouts_that_clients_write() {
        for asked in [Duration::from_nanos(5), Duration::from_millis(250), Duration::from_secs(3_600)] {
            let mut request = tonic::Request::new(());
            request.set_timeout(asked);
            assert_eq!(timeout(&request.metadata().clone().into_headers()), Some(asked));
        }
        for text in ["", "S", "5", "5s", "-5S", "999999999H"] {
            let headers = HeaderMap::from_iter([("grpc-timeout".parse().unwrap(), text.parse().unwrap())]);
            assert_eq!(timeout(&headers), None, "{text}");
        }
    }
}
