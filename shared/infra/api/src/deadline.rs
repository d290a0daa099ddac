//! A call's deadline, which the calls that it makes inherit.

use std::time::Duration;

use tokio::time::Instant;

tokio::task_local! {
    static INHERITED: Deadline;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Deadline(pub(crate) Instant);

impl Deadline {
    pub fn after(budget: Duration) -> Self {
        Self(Instant::now() + budget)
    }

    /// Returns the deadline of the call that this task is serving.
    pub fn inherited() -> Option<Self> {
        INHERITED.try_with(|deadline| *deadline).ok()
    }

    /// Shortens this deadline where needed, so that time is left to answer this task's own caller.
    pub fn with_time_to_spare(self) -> Self {
        Self::inherited().map_or(self, |inherited| self.min(Self::after(inherited.remaining().mul_f32(0.75))))
    }

    /// Makes this the deadline that `work` inherits.
    pub fn scope<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        INHERITED.scope(self, work)
    }

    /// Reads the header `grpc-timeout`: up to eight digits, and a unit.
    pub fn read_grpc_timeout(text: &str) -> Option<Duration> {
        let (count, unit) =
            text.split_at_checked(text.len().checked_sub(1).filter(|digits| *digits <= 8)?)?;
        let unit = match unit {
            "H" => Duration::from_secs(3_600),
            "M" => Duration::from_secs(60),
            "S" => Duration::from_secs(1),
            "m" => Duration::from_millis(1),
            "u" => Duration::from_micros(1),
            "n" => Duration::from_nanos(1),
            _ => return None,
        };
        Some(unit * count.parse().ok()?)
    }

    pub fn remaining(self) -> Duration {
        self.0.saturating_duration_since(Instant::now())
    }
}
