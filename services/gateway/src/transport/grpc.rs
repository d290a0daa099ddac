//! gRPC calls.

use std::marker::PhantomData;
use std::time::Duration;

use bytes::{Buf, BufMut};
use futures::TryStreamExt;
use futures::stream::BoxStream;
use http::{HeaderMap, Request, Response};
use prost::encoding::{DecodeContext, decode_key};
use prost::{DecodeError, Message};
use tonic::Status;
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::server::Grpc;
use tower::service_fn;
use vitrine_runtime::Pace;

use super::{Handler, Input, Reply, message_limit};
use crate::auth::Caller;
use crate::rpc::Call;
use crate::status;

/// Of a request without a key, with each element of a list as one. It is far more than any legal request has.
/// An empty event takes two bytes to send and hundreds to hold, so their number cannot wait to be checked.
const PUBLIC_FIELDS: usize = 10_000;

pub async fn answer<I: Input>(
    handler: impl Handler<I>,
    call: Call,
    request: Request<Body>,
) -> Response<Body> {
    let caller = call.caller;
    let service = service_fn(move |request: tonic::Request<I::Message>| {
        let (call, input) = (call.clone(), I::from_message(request.into_inner()));
        async move {
            let failed = |error| status::from_error(error, caller);
            let reply = handler.handle(call, input.map_err(failed)?).await.map_err(failed)?;
            Ok(tonic::Response::new(reply.into_protobuf()))
        }
    });
    let codec = EncodedReplies::<I::Message>(caller, PhantomData);
    Grpc::new(codec).max_decoding_message_size(message_limit(caller)).unary(service, request).await
}

/// The call's deadline covers only the start of the replies.
pub async fn stream<M: Message + Default + 'static, R: Message + 'static, F>(
    handler: fn(Call, M) -> F,
    call: Call,
    request: Request<Body>,
) -> Response<Body>
where
    F: Future<Output = vitrine_domain::Result<BoxStream<'static, vitrine_domain::Result<R>>>>,
{
    let caller = call.caller;
    let failed = move |error| status::from_error(error, caller);
    let service = service_fn(move |request: tonic::Request<M>| {
        let replies = handler(call.clone(), request.into_inner());
        async move {
            let replies = replies.await.map_err(failed)?;
            Ok(tonic::Response::new(replies.map_ok(|reply| reply.encode_to_vec()).map_err(failed)))
        }
    });
    let mut server =
        Grpc::new(EncodedReplies::<M>(caller, PhantomData)).max_decoding_message_size(message_limit(caller));
    server.server_streaming(service, request).await
}

pub fn timeout(headers: &HeaderMap) -> Option<Duration> {
    vitrine_api::Deadline::read_grpc_timeout(headers.get("grpc-timeout")?.to_str().ok()?)
}

/// Decodes requests with prost, and sends replies that are bytes already.
struct EncodedReplies<M>(Caller, PhantomData<M>);

impl<M: Message + Default + 'static> Codec for EncodedReplies<M> {
    type Encode = Vec<u8>;
    type Decode = M;
    type Encoder = Verbatim;
    type Decoder = Self;

    fn encoder(&mut self) -> Verbatim {
        Verbatim
    }

    fn decoder(&mut self) -> Self {
        Self(self.0, PhantomData)
    }
}

impl<M: Message + Default> Decoder for EncodedReplies<M> {
    type Item = M;
    type Error = Status;

    /// Field by field, so that a long call can rest between the elements of its list.
    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<M>, Status> {
        let (mut message, pace) = (M::default(), Pace::if_aside());
        let malformed = |error: DecodeError| Status::internal(error.to_string());
        let mut fields = 0;
        while buffer.has_remaining() {
            fields += 1;
            if fields > PUBLIC_FIELDS && self.0 == Caller::Public {
                let why = format!(
                    "the request's lists have more than {PUBLIC_FIELDS} elements, far past their limits"
                );
                return Err(Status::invalid_argument(why));
            }
            let (tag, wire_type) = decode_key(buffer).map_err(malformed)?;
            message.merge_field(tag, wire_type, buffer, DecodeContext::default()).map_err(malformed)?;
            pace.iter().for_each(Pace::step);
        }
        Ok(Some(message))
    }
}

struct Verbatim;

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
