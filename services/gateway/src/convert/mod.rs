//! Converts between `vitrine.v1` messages and domain types. The `read_*` functions take a message and can fail. The
//! others write one and cannot.

pub mod catalog;
pub mod collectors;
pub(crate) mod criteria;
pub mod engagement;
pub mod events;
pub mod experiments;
pub mod feed_setup;
pub mod feeds;
mod fields;
pub mod keys;
pub mod merchandising;
pub mod mixcards;
pub mod page_token;
pub mod pages;
pub mod picks;
pub mod profile_export;
pub mod profiles;
pub mod rules;
pub mod traits;

use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use vitrine_domain::{Error, Result, Time};
use vitrine_proto::Timestamp;

/// The years 1 to 9999, which is what a `Timestamp` may hold.
const SECONDS: RangeInclusive<i64> = -62_135_596_800..=253_402_300_799;

pub fn timestamp(time: Time) -> Timestamp {
    Timestamp { seconds: time.0.div_euclid(1_000), nanos: time.0.rem_euclid(1_000) as i32 * 1_000_000 }
}

pub fn read_time(field: &str, timestamp: Option<Timestamp>) -> Result<Option<Time>> {
    let Some(Timestamp { seconds, nanos }) = timestamp else { return Ok(None) };
    if !SECONDS.contains(&seconds) || !(0..1_000_000_000).contains(&nanos) {
        return Err(Error::invalid(format!("{field} is not a time in the years 1 to 9999")));
    }
    Ok(Some(Time(seconds * 1_000 + i64::from(nanos / 1_000_000))))
}

pub fn seconds(period: Duration) -> u32 {
    period.as_secs().try_into().unwrap_or(u32::MAX)
}

pub fn read_seconds(seconds: Option<u32>, default: Duration) -> Duration {
    seconds.map_or(default, |seconds| Duration::from_secs(seconds.into()))
}

/// A value that is left out is the empty string.
pub fn text(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

pub fn read_text<T: FromStr<Err = Error>>(field: &str, text: &str) -> Result<Option<T>> {
    let parsed = (!text.trim().is_empty()).then(|| text.parse());
    parsed.transpose().map_err(|error| Error::invalid(format!("{field}: {error}")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_survive_on_both_sides_of_the_epoch() {
        for time in [-1_001, -1, 0, 1_800_000_000_123].map(Time) {
            assert_eq!(read_time("time", Some(timestamp(time))), Ok(Some(time)));
        }
        for (seconds, nanos) in [(i64::MAX, 0), (1_800_000_000_000, 0), (0, -1)] {
            assert!(read_time("time", Some(Timestamp { seconds, nanos })).is_err());
        }
    }
}
