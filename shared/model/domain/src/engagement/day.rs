//! Days and minutes in a shop's time zone.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

use crate::{Error, Result, Time};

const SECONDS: i64 = 86_400;

/// Days since 1970-01-01.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Day(pub i32);

impl Day {
    fn date(self) -> Date {
        let since_epoch = jiff::SignedDuration::from_secs(i64::from(self.0) * SECONDS);
        Date::constant(1970, 1, 1).saturating_add(since_epoch)
    }

    /// Returns the days of this day's calendar month.
    pub fn month(self) -> RangeInclusive<Self> {
        let date = self.date();
        let first = self.0 - i32::from(date.day()) + 1;
        Self(first)..=Self(first + i32::from(date.days_in_month()) - 1)
    }
}

impl FromStr for Day {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let date = Date::strptime("%Y-%m-%d", text.trim())
            .ok()
            .filter(|date| date.year() > 0)
            .ok_or_else(|| Error::invalid(format!("{text:.40?} is not a date such as 2026-03-31")))?;
        Ok(Self((date.duration_since(Date::constant(1970, 1, 1)).as_secs() / SECONDS) as i32))
    }
}

impl fmt::Display for Day {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.date().fmt(f)
    }
}

/// A minute on a shop's clock, as seconds since 1970-01-01T00:00 on that clock.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Minute(pub i64);

impl Minute {
    const EPOCH: DateTime = DateTime::constant(1970, 1, 1, 0, 0, 0, 0);
    const FORMAT: &str = "%Y-%m-%dT%H:%M";

    fn civil(self) -> DateTime {
        Self::EPOCH.saturating_add(jiff::SignedDuration::from_secs(self.0))
    }
}

impl FromStr for Minute {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let civil = DateTime::strptime(Self::FORMAT, text.trim()).map_err(|_| {
            Error::invalid(format!(
                "{text:.40?} is not a minute on the shop's clock, such as 2027-11-26T09:00"
            ))
        })?;
        Ok(Self(civil.duration_since(Self::EPOCH).as_secs()))
    }
}

impl fmt::Display for Minute {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.civil().strftime(Self::FORMAT).fmt(f)
    }
}

#[derive(Clone)]
pub struct Calendar(TimeZone);

impl Calendar {
    pub fn of(time_zone: &str) -> Result<Self> {
        TimeZone::get(time_zone).map(Self).map_err(|_| {
            Error::invalid(format!("time_zone {time_zone:.60?} is not an IANA name such as Europe/Paris"))
        })
    }

    /// Converts a local minute to an instant. A minute that occurs twice means its first occurrence, and one
    /// that the clock skips moves forward by the gap.
    pub fn instant(&self, minute: Minute) -> Time {
        self.0.to_timestamp(minute.civil()).map_or(Time(minute.0 * 1_000), Time::from)
    }

    pub fn day(&self, time: Time) -> Day {
        let instant = Timestamp::from_millisecond(time.0).unwrap_or_default();
        Day((instant.as_second() + i64::from(self.0.to_offset(instant).seconds())).div_euclid(SECONDS) as i32)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negative_year_is_refused() {
        assert!("-2-1-13".parse::<Day>().is_err());
    }

    #[test]
    fn a_day_ends_at_the_shops_midnight_in_winter_and_in_summer() {
        let paris = Calendar::of("Europe/Paris").unwrap();
        let day = |time: &str| paris.day(time.parse::<Timestamp>().unwrap().into());
        assert_eq!(day("2026-01-31T22:30:00Z").to_string(), "2026-01-31");
        assert_eq!(Ok(day("2026-07-31T22:30:00Z")), "2026-08-01".parse());
        assert!(Calendar::of("Paris").is_err() && "2026-02-30".parse::<Day>().is_err());
    }
}
