//! Retries with backoff.

use std::time::Duration;

use vitrine_domain::{Error, Result};

use crate::stalls::StallReporter;

/// Tries until `attempt` succeeds, so that roles can start in any order and outlast an outage.
pub async fn retry_forever<T, F: Future<Output = Result<T>>>(
    what: &str,
    mut attempt: impl FnMut() -> F,
) -> T {
    let mut backoff = Backoff::default();
    loop {
        match attempt().await {
            Ok(value) => return value,
            Err(error) => backoff.pause(what, &error).await,
        }
    }
}

pub(crate) fn failures(what: &str) -> metrics::Counter {
    metrics::counter!("vitrine_task_failures_total", "task" => what.to_owned())
}

/// Pauses that double from 25 ms to about 1.6 s.
#[derive(Default)]
pub struct Backoff {
    failures: u32,
    reporter: StallReporter,
}

impl Backoff {
    pub async fn pause(&mut self, what: &str, error: &Error) {
        if self.failures.is_multiple_of(32) {
            tracing::warn!(%error, "{what} failed, and will be tried again");
        }
        failures(what).increment(1);
        self.reporter.report(error);
        tokio::time::sleep(Duration::from_millis(25 << self.failures.min(6))).await;
        self.failures += 1;
    }
}
