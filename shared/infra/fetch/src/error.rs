//! The ways in which a fetch can fail.

use std::error::Error as _;
use std::time::Duration;

use vitrine_domain::{Error, ErrorKind};

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FetchError {
    #[error("{0} is not among the shop's fetch.hosts")]
    Unlisted(String),
    #[error("{0}")]
    Refused(&'static str),
    /// Nothing was sent: an earlier answer's `Retry-After` still holds.
    #[error("{host} asked for a pause, of which {} s are left", left.as_secs() + 1)]
    Paused { host: String, left: Duration },
    #[error("the answer is larger than {0} bytes")]
    TooLarge(u64),
    #[error("the answer took longer than {0:?}")]
    TimedOut(Duration),
    /// The network, TLS or the disk failed, or the body was damaged.
    #[error("{0}")]
    Failed(String),
}

impl FetchError {
    /// Whether the same request may work later.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Paused { .. } | Self::TimedOut(_) | Self::Failed(_))
    }

    pub(crate) fn label(&self) -> &'static str {
        match self {
            Self::Unlisted(_) => "unlisted",
            Self::Refused(_) => "refused",
            Self::Paused { .. } => "paused",
            Self::TooLarge(_) => "too_large",
            Self::TimedOut(_) => "timed_out",
            Self::Failed(_) => "failed",
        }
    }
}

impl From<reqwest::Error> for FetchError {
    fn from(error: reqwest::Error) -> Self {
        let error = error.without_url();
        let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
        Self::Failed(cause.map_or_else(|| error.to_string(), |cause| format!("{error}: {cause}")))
    }
}

impl From<FetchError> for Error {
    fn from(error: FetchError) -> Self {
        Self::new(
            if error.is_transient() { ErrorKind::Unavailable } else { ErrorKind::FailedPrecondition },
            error,
        )
    }
}
