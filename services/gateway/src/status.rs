//! Errors as gRPC codes and HTTP statuses.

use http::header::WWW_AUTHENTICATE;
use http::{HeaderValue, Response, StatusCode};
use tonic::body::Body;
use tonic::{Code, Status};
use vitrine_api::status::{code_of, kind_of};
use vitrine_domain::{Error, ErrorKind};

use crate::auth::Caller;
use crate::response::{JSON, response};

/// An internal error may name files, so the public only learns that there was one.
pub fn from_error(error: Error, caller: Caller) -> Status {
    let code = code_of(error.kind);
    if code == Code::Internal {
        tracing::error!(%error, "a call failed");
        if caller == Caller::Public {
            return Status::internal("the call failed; the server's log says why");
        }
    }
    Status::new(code, error.message)
}

pub fn to_error(status: Status) -> Error {
    Error::new(kind(&status), status.message())
}

fn kind(status: &Status) -> ErrorKind {
    kind_of(status.code())
}

/// A response that tells of a failure carries its status, in gRPC and in JSON.
pub fn failure_in(response: &Response<Body>) -> Option<ErrorKind> {
    response.extensions().get::<Status>().map(kind)
}

pub fn no_route() -> Status {
    Status::unimplemented("this listener has no such route")
}

pub fn deadline_exceeded() -> Status {
    Status::deadline_exceeded("the call did not finish in time")
}

pub fn json(status: &Status) -> Response<Body> {
    let (http_status, name) = match status.code() {
        Code::InvalidArgument => (StatusCode::BAD_REQUEST, "INVALID_ARGUMENT"),
        Code::Unauthenticated => (StatusCode::UNAUTHORIZED, "UNAUTHENTICATED"),
        Code::PermissionDenied => (StatusCode::FORBIDDEN, "PERMISSION_DENIED"),
        Code::NotFound => (StatusCode::NOT_FOUND, "NOT_FOUND"),
        Code::Unimplemented => (StatusCode::NOT_FOUND, "UNIMPLEMENTED"),
        Code::FailedPrecondition => (StatusCode::CONFLICT, "FAILED_PRECONDITION"),
        Code::Aborted => (StatusCode::CONFLICT, "ABORTED"),
        Code::OutOfRange => (StatusCode::PAYLOAD_TOO_LARGE, "OUT_OF_RANGE"),
        Code::ResourceExhausted => (StatusCode::TOO_MANY_REQUESTS, "RESOURCE_EXHAUSTED"),
        Code::Unavailable => (StatusCode::SERVICE_UNAVAILABLE, "UNAVAILABLE"),
        Code::DeadlineExceeded => (StatusCode::GATEWAY_TIMEOUT, "DEADLINE_EXCEEDED"),
        _ => (StatusCode::INTERNAL_SERVER_ERROR, "INTERNAL"),
    };
    let body = serde_json::json!({"error": {"code": name, "message": status.message()}});
    let mut response = response(http_status, JSON, body.to_string());
    response.extensions_mut().insert(status.clone());
    if http_status == StatusCode::UNAUTHORIZED {
        response.headers_mut().insert(WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
    }
    response
}

#[cfg(test)]
mod tests {
    use vitrine_api::status::CODES;
    use vitrine_domain::shop::access::Role;

    use super::*;

    #[test]
    fn an_error_reaches_a_client_unchanged() {
        for (kind, _) in CODES.into_iter().filter(|(kind, code)| kind_of(*code) == *kind) {
            let error = Error::new(kind, "why");
            assert_eq!(to_error(from_error(error.clone(), Caller::Trusted(Role::Admin))), error);
        }
    }

    #[test]
    fn the_public_is_not_told_what_broke() {
        let status = from_error(Error::new(ErrorKind::Damaged, "/data/log is damaged"), Caller::Public);
        assert!(!status.message().contains("/data"));
        assert_eq!(json(&status).status(), 500);
    }
}
