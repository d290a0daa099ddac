//! Prints a line for each check as it ends, with the fix below any that does not pass.

use std::fmt::Display;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};

/// A store that does not answer would otherwise be tried for ever.
pub const PATIENCE: Duration = Duration::from_secs(20);

#[derive(Default)]
pub struct Report {
    failures: usize,
}

impl Report {
    pub fn pass(&self, subject: &str, found: impl Display) {
        print_line("ok", subject, found);
    }

    pub fn skip(&self, subject: &str, how_to_check: &str) {
        print_line("skip", subject, how_to_check);
    }

    /// Reports what may be meant, and so does not fail the command.
    pub fn warn(&self, subject: &str, found: impl Display, fix: &str) {
        print_line("warn", subject, found);
        print_line("", "", fix);
    }

    pub fn fail(&mut self, subject: &str, found: impl Display, fix: &str) {
        self.failures += 1;
        print_line("FAIL", subject, found);
        print_line("", "", fix);
    }

    /// Gives the value of `work`, or reports its failure.
    pub async fn attempt<T>(
        &mut self,
        subject: &str,
        fix: &str,
        work: impl Future<Output = Result<T>>,
    ) -> Option<T> {
        let outcome = tokio::time::timeout(PATIENCE, work).await;
        let outcome = outcome.unwrap_or_else(|_| Err(anyhow!("there was no answer in {PATIENCE:?}")));
        outcome.map_err(|error| self.fail(subject, format_args!("{error:#}"), fix)).ok()
    }

    /// Runs a check that says what it has found.
    pub async fn check(&mut self, subject: &str, fix: &str, work: impl Future<Output = Result<String>>) {
        if let Some(found) = self.attempt(subject, fix, work).await {
            self.pass(subject, found);
        }
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.failures == 0, "{} of the checks failed", self.failures);
        Ok(())
    }
}

fn print_line(verdict: &str, subject: &str, text: impl Display) {
    println!("{verdict:4}  {subject:10}  {text}");
}
