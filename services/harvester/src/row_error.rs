//! The error that skips a row or stops an import.

use std::fmt::Display;

use vitrine_domain::{Error, ErrorKind};

/// Why a row was not used.
#[derive(Debug)]
pub enum RowError {
    Skip(String),
    /// The row is sound but of no use, as that of an unpaid order is.
    Ignore(String),
    /// The import cannot go on.
    Stop(Error),
}

impl RowError {
    pub fn stop(message: impl Display) -> Self {
        Self::Stop(Error::invalid(message))
    }
}

impl From<Error> for RowError {
    fn from(error: Error) -> Self {
        if error.kind == ErrorKind::InvalidArgument { Self::Skip(error.message) } else { Self::Stop(error) }
    }
}
