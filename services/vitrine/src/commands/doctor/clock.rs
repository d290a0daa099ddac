//! Compares this machine's clock with the `Date` headers of the servers that have answered.

use std::time::{Duration, SystemTime};

use super::report::Report;

/// Stock counts as stale after 5 seconds, by one machine's clock against another's.
const TOLERANCE: Duration = Duration::from_secs(2);
/// The header leaves out the fraction of its second.
const PRECISION: Duration = Duration::from_secs(1);

#[derive(Default)]
pub struct Clocks(Vec<(String, Duration)>);

impl Clocks {
    /// Notes the `Date` of an answer that has just come, to a request that was sent at `asked`.
    pub fn note(&mut self, server: impl ToString, asked: SystemTime, date: Option<&str>) {
        if let Some(date) = date.and_then(|date| httpdate::parse_http_date(date).ok()) {
            self.0.push((server.to_string(), least_skew(asked, date, SystemTime::now())));
        }
    }

    pub fn check(&self, report: &mut Report) {
        match self.0.iter().max_by_key(|(_, skew)| *skew) {
            None => report.skip("clock", "no other server has given its time"),
            Some((server, skew)) if *skew > TOLERANCE => report.fail(
                "clock",
                format_args!("that of {server} differs from this one by {} s", skew.as_secs()),
                "Run NTP on both machines. The age of stock, tokens and the times of events depend on it.",
            ),
            Some(_) => {
                report.pass("clock", format_args!("within {TOLERANCE:?} of each server that answered"))
            }
        }
    }
}

/// A slow answer proves nothing of a clock, so any date from the request to its answer is in step.
fn least_skew(asked: SystemTime, date: SystemTime, answered: SystemTime) -> Duration {
    let behind = asked.duration_since(date + PRECISION).unwrap_or_default();
    behind.max(date.duration_since(answered).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_date_outside_the_exchange_is_out_of_step() {
        let at = |seconds| SystemTime::UNIX_EPOCH + Duration::from_secs(seconds);
        let skews = [90, 99, 105, 110, 117].map(|date| least_skew(at(100), at(date), at(110)).as_secs());
        assert_eq!(skews, [9, 0, 0, 0, 7]);
    }
}
