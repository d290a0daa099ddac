//! Turns the errors of the formats' readers into messages for the user.

use std::io;

use vitrine_domain::Error;

pub fn unreadable(error: impl std::borrow::Borrow<io::Error>) -> Error {
    match error.borrow() {
        error if error.kind() == io::ErrorKind::UnexpectedEof => Error::invalid("the gzip file is cut short"),
        error => Error::invalid(format!("cannot be read: {error}")),
    }
}

pub fn not_json(error: serde_json::Error) -> Error {
    Error::invalid(format!("the line is not one JSON object (see column {})", error.column()))
}
