//! Parses dates and times as people and programs write them.

use jiff::civil::{self, Date, DateTime};
use jiff::fmt::strtime;
use jiff::fmt::temporal::{DateTimeParser, Pieces};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use vitrine_domain::Time;

use crate::conventions::{DateOrder, Evidence};
use crate::number::is_digits;

const SPREADSHEET_EPOCH: DateTime = civil::date(1899, 12, 30).at(0, 0, 0, 0);
const YEARS: std::ops::RangeInclusive<i16> = 1900..=2200;

/// A parsed time, in which the order of day, month and year may still be unknown.
pub struct ParsedTime {
    day: Day,
    clock: Option<civil::Time>,
    zone: Option<TimeZone>,
}

enum Day {
    Known(Date),
    /// Three numbers that do not start with a full year, and what separates them.
    Unordered([i16; 3], char),
}

impl ParsedTime {
    pub fn parse(text: &str) -> Option<Self> {
        if is_digits(text.split_once(['.', ',']).map_or(text, |(whole, _)| whole))
            && let Some(parsed) = Self::from_number(text)
        {
            return Some(parsed);
        }
        Self::from_iso(text).or_else(|| Self::from_words(text))
    }

    fn at(parsed: DateTime, zone: Option<TimeZone>) -> Self {
        Self { day: Day::Known(parsed.date()), clock: Some(parsed.time()), zone }
    }

    fn from_iso(text: &str) -> Option<Self> {
        let pieces = Pieces::parse(text).ok()?;
        let zone = match pieces.to_numeric_offset() {
            Some(offset) => Some(TimeZone::fixed(offset)),
            None => pieces.to_time_zone().ok()?,
        };
        Some(Self { day: Day::Known(pieces.date()), clock: pieces.time(), zone })
    }

    /// Parses a Unix time, a spreadsheet's day number or `YYYYMMDDhhmmss`. The count of digits tells which.
    fn from_number(text: &str) -> Option<Self> {
        let number: f64 = text.replace(',', ".").parse().ok()?;
        let milliseconds = match (number.max(1.0).log10() as u32).saturating_add(1) {
            5 => {
                let since = SignedDuration::from_secs((number * 86_400.0).round() as i64);
                let parsed = Self::at(SPREADSHEET_EPOCH.checked_add(since).ok()?, None);
                return Some(Self { clock: parsed.clock.filter(|_| number.fract() > 0.0), ..parsed });
            }
            14 => return Some(Self::at(DateTime::strptime("%Y%m%d%H%M%S", text).ok()?, None)),
            9 | 10 => (number * 1e3).round(),
            12 | 13 => number,
            15 | 16 => number / 1e3,
            18 | 19 => (text.parse::<i64>().ok()? / 1_000_000) as f64,
            _ => return None,
        };
        let instant = Timestamp::from_millisecond(milliseconds as i64).ok()?;
        Some(Self::at(TimeZone::UTC.to_datetime(instant), Some(TimeZone::UTC)))
    }

    /// Parses a date, an optional clock time and an optional zone.
    fn from_words(text: &str) -> Option<Self> {
        let Some(colon) = text.find(':') else {
            return Some(Self { day: day(text)?, clock: None, zone: None });
        };
        let date = text[..colon].trim_end_matches(|letter: char| letter.is_ascii_digit());
        let rest = &text[date.len()..];
        let is_clock = |letter: char| letter.is_ascii_digit() || matches!(letter, ':' | '.' | ',');
        let (clock, rest) = rest.split_at(rest.find(|letter| !is_clock(letter)).unwrap_or(rest.len()));
        let (clock, rest) = clock_time(clock, rest.trim_start())?;
        let zone = if rest.is_empty() { None } else { Some(zone(rest)?) };
        Some(Self { day: day(date.strip_suffix('T').unwrap_or(date))?, clock: Some(clock), zone })
    }

    fn date(&self, order: Option<DateOrder>) -> Option<Date> {
        match (&self.day, order) {
            (Day::Known(date), _) => Some(*date),
            (&Day::Unordered([day, month, year], _), Some(DateOrder::Dmy))
            | (&Day::Unordered([month, day, year], _), Some(DateOrder::Mdy))
            | (&Day::Unordered([year, month, day], _), Some(DateOrder::Ymd)) => date(year, month, day),
            (Day::Unordered(..), None) => self.date(Some(DateOrder::Dmy)),
        }
    }

    /// Returns each order that gives a real date. A short year is written first only with hyphens.
    fn readings(&self) -> impl Iterator<Item = (DateOrder, Date)> {
        let orders: &[DateOrder] = match self.day {
            Day::Known(_) => &[],
            Day::Unordered(_, '-') => &[DateOrder::Dmy, DateOrder::Mdy, DateOrder::Ymd],
            Day::Unordered(..) => &[DateOrder::Dmy, DateOrder::Mdy],
        };
        orders.iter().filter_map(|&order| Some((order, self.date(Some(order))?)))
    }

    pub fn is_ambiguous(&self) -> bool {
        let mut readings = self.readings();
        readings.next().is_some_and(|(_, first)| readings.any(|(_, other)| other != first))
    }

    /// Returns the order of day, month and year, if this date alone shows it.
    pub fn order(&self) -> Option<DateOrder> {
        let mut readings = self.readings();
        readings.next().filter(|_| readings.next().is_none()).map(|(order, _)| order)
    }

    /// Chooses an order from the file's evidence. Without any, a date that is
    /// written with points has its day first.
    pub fn resolve_order(&self, evidence: Evidence<DateOrder>) -> Option<DateOrder> {
        match (&self.day, evidence) {
            (Day::Unordered(_, '.'), Evidence::Absent) => Some(DateOrder::Dmy),
            _ => evidence.verdict(),
        }
    }

    pub fn time(&self, order: Option<DateOrder>, default_zone: &TimeZone) -> Option<Time> {
        let date = self.date(order).filter(|date| YEARS.contains(&date.year()))?;
        let zone = self.zone.as_ref().unwrap_or(default_zone);
        zone.to_timestamp(date.to_datetime(self.clock.unwrap_or_default())).ok().map(Time::from)
    }

    /// Like [`Self::time`], but a date alone means the end of that day.
    pub fn end(&self, order: Option<DateOrder>, default_zone: &TimeZone) -> Option<Time> {
        if self.clock.is_some() {
            return self.time(order, default_zone);
        }
        let day = Day::Known(self.date(order)?.tomorrow().ok()?);
        Self { day, clock: None, zone: self.zone.clone() }.time(None, default_zone)
    }
}

fn date(year: i16, month: i16, day: i16) -> Option<Date> {
    let century = match year {
        0..69 => 2000,
        69..100 => 1900,
        _ => 0,
    };
    Date::new(century + year, month.try_into().ok()?, day.try_into().ok()?).ok()
}

fn day(text: &str) -> Option<Day> {
    let mut numbers = Vec::with_capacity(3);
    let mut month = None;
    for word in text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()) {
        let number =
            ["st", "nd", "rd", "th"].iter().find_map(|ending| word.strip_suffix(ending)).unwrap_or(word);
        let read_as = |format| strtime::parse(format, word).ok();
        if let Ok(number) = number.parse::<i16>() {
            numbers.push(number);
        } else if let Some(named) = read_as("%b").or_else(|| read_as("%B")) {
            month = named.month().map(i16::from);
        } else if word != "at" {
            read_as("%a").or_else(|| read_as("%A"))?;
        }
    }
    match (&numbers[..], month) {
        (&[year @ 100..=9999, day], Some(month))
        | (&[day, year], Some(month))
        | (&[year @ 100..=9999, month, day], None) => date(year, month, day).map(Day::Known),
        (&[first, second, third], None) => {
            let separator = text.chars().find(|letter| matches!(letter, '/' | '.' | '-'))?;
            Some(Day::Unordered([first, second, third], separator))
        }
        _ => None,
    }
}

/// Parses a clock time, and also returns what follows it and its `AM` or `PM`.
fn clock_time<'a>(digits: &str, rest: &'a str) -> Option<(civil::Time, &'a str)> {
    let padding = if digits.find(':') == Some(1) { "0" } else { "" };
    let clock: civil::Time = format!("{padding}{digits}").parse().ok()?;
    let (half, after) = rest.split_once(' ').unwrap_or((rest, ""));
    let hours = match half.replace('.', "").to_ascii_lowercase().as_str() {
        "am" => 0,
        "pm" => 12,
        _ => return Some((clock, rest)),
    };
    let clock = clock.with().hour(clock.hour() % 12 + hours).build().ok().filter(|_| clock.hour() <= 12)?;
    Some((clock, after.trim_start()))
}

/// Parses UTC, an offset or an IANA name. Abbreviations such as `IST` name several zones, and are not read.
fn zone(text: &str) -> Option<TimeZone> {
    match ["UTC", "GMT", "Z"].iter().find_map(|name| text.strip_prefix(name)).unwrap_or(text).trim() {
        "" => Some(TimeZone::UTC),
        zone if zone.starts_with(['+', '-']) || zone.contains('/') => {
            DateTimeParser::new().parse_time_zone(zone).ok()
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_number_too_large_for_a_float_is_no_time() {
        assert!(ParsedTime::parse("16000.e900000000").is_none());
    }
}
