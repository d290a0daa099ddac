//! What OpenTelemetry's semantic conventions require of a span that crosses the network.

use std::net::SocketAddr;

use http::HeaderMap;
use http::header::CONTENT_TYPE;
use opentelemetry::KeyValue;
use tonic::Code;

use crate::Source;

const MESH_PACKAGE: &str = "vitrine.mesh.v1";

/// The names of gRPC's status codes, by number.
const CODE_NAMES: [&str; 17] = [
    "OK",
    "CANCELLED",
    "UNKNOWN",
    "INVALID_ARGUMENT",
    "DEADLINE_EXCEEDED",
    "NOT_FOUND",
    "ALREADY_EXISTS",
    "PERMISSION_DENIED",
    "RESOURCE_EXHAUSTED",
    "FAILED_PRECONDITION",
    "ABORTED",
    "OUT_OF_RANGE",
    "UNIMPLEMENTED",
    "INTERNAL",
    "UNAVAILABLE",
    "DATA_LOSS",
    "UNAUTHENTICATED",
];

/// One end of a call, and how the call ended.
pub struct Rpc {
    is_server: bool,
    pub code: Code,
}

impl Rpc {
    pub const SERVER: Self = Self { is_server: true, code: Code::Cancelled };
    pub const CLIENT: Self = Self { is_server: false, code: Code::Cancelled };

    pub fn code_name(&self) -> &'static str {
        CODE_NAMES[self.code as usize]
    }

    /// A caller's mistake is not an error of the server's.
    pub fn is_error(&self) -> bool {
        use Code::{DataLoss, DeadlineExceeded, Internal, Unavailable, Unimplemented, Unknown};
        match self.code {
            Code::Ok => false,
            Unknown | DeadlineExceeded | Unimplemented | Internal | Unavailable | DataLoss => true,
            _ => !self.is_server,
        }
    }
}

/// The caller's address is left out, since it could identify a shopper.
pub fn server_attributes(headers: &HeaderMap, source: Source, name: &str) -> Vec<KeyValue> {
    let is_grpc = headers.get(CONTENT_TYPE).is_some_and(|it| it.as_bytes().starts_with(b"application/grpc"));
    let package = if source == Source::Mesh { MESH_PACKAGE } else { "vitrine.v1" };
    method_attributes(if is_grpc { "grpc" } else { "http_json" }, package, name)
}

pub fn client_attributes(name: &str, host: &str, replica: SocketAddr) -> Vec<KeyValue> {
    let mut attributes = method_attributes("grpc", MESH_PACKAGE, name);
    attributes.extend([
        KeyValue::new("server.address", host.to_owned()),
        KeyValue::new("server.port", i64::from(replica.port())),
        KeyValue::new("network.peer.address", replica.ip().to_string()),
    ]);
    attributes
}

fn method_attributes(system: &'static str, package: &str, name: &str) -> Vec<KeyValue> {
    vec![KeyValue::new("rpc.system.name", system), KeyValue::new("rpc.method", format!("{package}.{name}"))]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_callers_mistake_is_an_error_only_at_the_caller() {
        let is_error =
            |code| [Rpc { code, ..Rpc::CLIENT }.is_error(), Rpc { code, ..Rpc::SERVER }.is_error()];
        assert_eq!(is_error(Code::Ok), [false, false]);
        assert_eq!(is_error(Code::NotFound), [true, false]);
        assert_eq!(is_error(Code::Unavailable), [true, true]);
    }

    #[test]
    fn each_code_has_its_own_name() {
        for code in (0..=16).map(Code::from) {
            let name = Rpc { code, ..Rpc::SERVER }.code_name();
            assert_eq!(name.replace('_', ""), format!("{code:?}").to_uppercase());
        }
    }
}
