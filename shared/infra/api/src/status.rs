//! Maps errors to gRPC status codes and back, for the public API and the mesh alike.

use tonic::Code;
use vitrine_domain::ErrorKind;

/// A kind's first row gives its code, and a code's first row gives its kind.
pub const CODES: [(ErrorKind, Code); 16] = [
    (ErrorKind::InvalidArgument, Code::InvalidArgument),
    (ErrorKind::InvalidArgument, Code::OutOfRange),
    (ErrorKind::NotFound, Code::NotFound),
    (ErrorKind::Unauthenticated, Code::Unauthenticated),
    (ErrorKind::PermissionDenied, Code::PermissionDenied),
    (ErrorKind::FailedPrecondition, Code::FailedPrecondition),
    (ErrorKind::Conflict, Code::Aborted),
    (ErrorKind::Overloaded, Code::ResourceExhausted),
    (ErrorKind::Unavailable, Code::Unavailable),
    (ErrorKind::Unavailable, Code::Unknown),
    (ErrorKind::DeadlineExceeded, Code::DeadlineExceeded),
    (ErrorKind::DeadlineExceeded, Code::Cancelled),
    (ErrorKind::NotFound, Code::Unimplemented),
    (ErrorKind::Internal, Code::Internal),
    (ErrorKind::Damaged, Code::Internal),
    (ErrorKind::NewerFormat, Code::Internal),
];

pub fn code_of(kind: ErrorKind) -> Code {
    CODES.iter().find(|row| row.0 == kind).map_or(Code::Internal, |row| row.1)
}

pub fn kind_of(code: Code) -> ErrorKind {
    CODES.iter().find(|row| row.1 == code).map_or(ErrorKind::Internal, |row| row.0)
}
