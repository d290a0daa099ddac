//! The limits that both ends share, and how an error crosses the network.

use futures::stream::BoxStream;
use tokio::io::{AsyncRead, AsyncWrite};
use tonic::metadata::MetadataValue;
use tonic::{Code, Response, Status};
use vitrine_api::status::{CODES, code_of, kind_of};
use vitrine_domain::{Error, ErrorKind, Result, limits};

pub const MESSAGE_BYTES: usize = 4 * limits::MESSAGE_BYTES;
/// A snapshot can fill its own window, and still leave room for the calls beside it.
pub const STREAM_WINDOW: u32 = 1 << 20;
pub const CONNECTION_WINDOW: u32 = 16 << 20;
/// The limit is high because every call that misses its deadline resets its stream. h2 would take a few dozen resets
/// for an attack.
pub const MAX_RESET_STREAMS: usize = 16_384;

/// Marks an error as a service's own, and names its kind, since a few kinds share a code.
const ERROR_KIND: &str = "vitrine-error-kind";
const UNSTARTED: &str = "vitrine-unstarted";

pub type Reply<T> = Result<Response<T>, Status>;
pub type Replies<T> = BoxStream<'static, Result<T, Status>>;

pub trait Transport: AsyncRead + AsyncWrite + Send + Unpin {}
impl<T: AsyncRead + AsyncWrite + Send + Unpin> Transport for T {}

/// Turns a service's own error into a status, from which the caller reads the same error.
pub fn to_status(error: Error) -> Status {
    let mut status = Status::new(code_of(error.kind), error.message);
    if let Ok(kind) = format!("{:?}", error.kind).parse() {
        status.metadata_mut().insert(ERROR_KIND, kind);
    }
    status
}

pub fn is_service_error(status: &Status) -> bool {
    status.metadata().contains_key(ERROR_KIND)
}

/// Any failure that is not a service's own means that the role is overloaded, late or unavailable.
pub fn to_error(status: &Status) -> Error {
    let kind = match (status.metadata().get(ERROR_KIND), status.code()) {
        (Some(name), code) => {
            let mut kinds = CODES.into_iter().map(|(kind, _)| kind);
            kinds.find(|kind| *name == format!("{kind:?}")).unwrap_or(kind_of(code))
        }
        (None, code @ (Code::ResourceExhausted | Code::DeadlineExceeded)) => kind_of(code),
        (None, _) => ErrorKind::Unavailable,
    };
    Error::new(kind, status.message())
}

/// Takes the message, or the error, from what a generated client returns.
pub fn received<T>(reply: Reply<T>) -> Result<T> {
    reply.map(Response::into_inner).map_err(|status| to_error(&status))
}

/// Promises that no service has seen the call, so that even a write can be sent again.
pub fn unstarted(mut status: Status) -> Status {
    status.metadata_mut().insert(UNSTARTED, MetadataValue::from_static("true"));
    status
}

/// A replica of an earlier release may lack a method that another replica has.
pub fn is_unstarted(status: &Status) -> bool {
    status.metadata().contains_key(UNSTARTED) || status.code() == Code::Unimplemented
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_error_has_a_real_code_and_is_read_back_unchanged() {
        for (kind, _) in CODES {
            let error = Error::new(kind, "why");
            let status = to_status(error.clone());
            assert_ne!(status.code(), Code::Unknown);
            assert_eq!(to_error(&status), error);
        }
        assert_eq!(to_status(Error::not_found("")).code(), Code::NotFound);
        assert_eq!(to_error(&Status::internal("h2 broke")).kind, ErrorKind::Unavailable);
    }
}
