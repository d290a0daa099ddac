//! Fuzzes the parsing of prices, numbers and dates.
#![no_main]

use jiff::tz::TimeZone;
use vitrine_domain::engagement::Day;
use vitrine_domain::{Amount, Time};
use vitrine_notation::{DateOrder, DecimalMark, Numeral, ParsedTime, currency};

libfuzzer_sys::fuzz_target!(|text: &str| {
    numbers(text);
    dates(text);
});

fn numbers(text: &str) {
    let reads_back = |amount: Amount| assert_eq!(amount.to_string().parse(), Ok(amount));
    text.parse().into_iter().for_each(reads_back);
    let Some(numeral) = Numeral::find(text) else { return };
    [DecimalMark::Point, DecimalMark::Comma]
        .into_iter()
        .filter_map(|mark| numeral.amount(mark))
        .for_each(reads_back);
    assert!(numeral.mark().is_none_or(|mark| numeral.amount(mark).is_some()));
    for unit in numeral.units {
        let _ = currency::reconcile(unit, &mut None, "USD".parse().ok());
    }
}

fn dates(text: &str) {
    if let Ok(day) = text.parse::<Day>() {
        assert_eq!(day.to_string().parse(), Ok(day));
    }
    let Some(parsed) = ParsedTime::parse(text) else { return };
    assert!(parsed.order().is_none() || !parsed.is_ambiguous());
    for order in [None, Some(DateOrder::Dmy), Some(DateOrder::Mdy), Some(DateOrder::Ymd)] {
        let times: Option<(Time, Time)> =
            parsed.time(order, &TimeZone::UTC).zip(parsed.end(order, &TimeZone::UTC));
        assert!(times.is_none_or(|(start, end)| start <= end));
    }
}
