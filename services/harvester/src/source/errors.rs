//! Turns the errors of the formats' readers into messages for the user.

use std::io;

use vitrine_domain::Error;

pub fn unreadable(error: impl std::borrow::Borrow<io::Error>) -> Error {
    match error.borrow() {
        error if error.kind() == io::ErrorKind::UnexpectedEof => {
            Error::invalid("the compressed file is cut short")
        }
        error => Error::invalid(format!("cannot be read: {error}")),
    }
}

pub fn not_json(error: serde_json::Error) -> Error {
    Error::invalid(format!("the line is not one JSON object (see column {})", error.column()))
}

pub fn not_utf8(line: u64) -> Error {
    Error::invalid(format!(
        "line {line} is not UTF-8 text; name its encoding, as in --encoding windows-1252, or save it as UTF-8"
    ))
}

pub fn cut_short() -> Error {
    Error::invalid("the file is cut short")
}

/// Quotes names that a file has.
pub fn listed(names: &[String]) -> String {
    names.iter().map(|name| format!("{name:.40?}")).collect::<Vec<_>>().join(", ")
}
