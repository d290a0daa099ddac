//! Tells which protocol a request speaks, and writes a failure in it.

use http::header::CONTENT_TYPE;
use http::{HeaderValue, Request, Response};
use tonic::Status;
use tonic::body::Body;

use crate::status;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Grpc,
    GrpcWeb,
    Json,
}

impl Protocol {
    pub fn of(request: &Request<Body>) -> Self {
        let content_type = request.headers().get(CONTENT_TYPE).map_or(&[][..], HeaderValue::as_bytes);
        match content_type.strip_prefix(b"application/grpc") {
            _ if request.uri().path().starts_with("/v1/") => Self::Json,
            Some(rest) if rest.starts_with(b"-web") => Self::GrpcWeb,
            Some(_) => Self::Grpc,
            None => Self::Json,
        }
    }

    pub fn failure(self, status: Status) -> Response<Body> {
        if self == Self::Json { status::json(&status) } else { status.into_http() }
    }
}
