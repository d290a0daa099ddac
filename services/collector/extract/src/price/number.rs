//! A number in running text, and the currency beside it.

use vitrine_domain::{Amount, Currency};
use vitrine_notation::{DecimalMark, Numeral, currency};

use crate::text::{head, tail};

/// Units that mark a price, but are not read as any one currency.
const OTHER_UNITS: [&str; 18] = [
    "円", "元", "원", "nt$", "hk$", "s$", "c$", "au$", "руб", "р", "грн", "тг", "₸", "лв", "lei", "kn", "tl",
    "rm",
];

#[derive(Clone, Copy)]
pub struct Number<'a> {
    digits: &'a str,
    pub position: usize,
    /// `before` and `after` hold a little of the text on either side of the number.
    pub before: &'a str,
    pub after: &'a str,
}

impl<'a> Number<'a> {
    pub fn all(text: &'a str) -> impl Iterator<Item = Self> {
        let pattern = pattern!(
            r"[0-9]{1,3}(?:[ '’\u{a0}\u{202f}][0-9]{3}(?-u:\b))+(?:[.,][0-9]+)?|[0-9]+€[0-9]{2}(?-u:\b)|\.?[0-9]+(?:[.,][0-9]+)*",
        );
        pattern.find_iter(text).map(|found| {
            // The point of `.99` is part of the number, and that of `Rs.99` is not.
            let is_full_stop =
                found.as_str().starts_with('.') && text[..found.start()].ends_with(char::is_alphabetic);
            let position = found.start() + usize::from(is_full_stop);
            let before = tail(&text[..position], 48);
            let after = head(&text[found.end()..], 48);
            Self { digits: &text[position..found.end()], position, before, after }
        })
    }

    /// Returns the first number with a currency, or else the first that is no percentage.
    pub fn first(text: &'a str) -> Option<Self> {
        let numbers = || Self::all(head(text, 200)).filter(|number| !number.is_percentage());
        numbers()
            .find(|number| number.unit().is_some())
            .or_else(|| numbers().next())
            .filter(|number| number.before != "-")
    }

    pub fn is_percentage(self) -> bool {
        self.after.trim_start().starts_with('%')
    }

    pub fn unit(self) -> Option<&'a str> {
        self.unit_that(|unit| {
            let is_code =
                unit.bytes().all(|byte| byte.is_ascii_uppercase()) && currency::named(unit).is_some();
            is_code
                || !currency::candidates(unit).is_empty()
                || OTHER_UNITS.contains(&unit.to_lowercase().as_str())
        })
    }

    /// Whether a symbol or a local name of this currency stands beside the number.
    pub fn is_written_in(self, currency: Currency) -> bool {
        self.unit_that(|unit| currency::is_written_as(currency, unit))
            .is_some_and(|unit| currency::is_written_as(currency, unit))
    }

    fn unit_that(self, is_unit: impl Fn(&&str) -> bool) -> Option<&'a str> {
        let leading = pattern!(r"([A-Z]{0,2}\p{Sc}|\pL+)\.?\s{0,2}$").captures(tail(self.before, 12));
        let trailing =
            pattern!(r"^(?:[.,][-–]+)?\s{0,2}(\p{Sc}|[円元원]|\pL+)(\s?[0-9])?").captures(self.after);
        // In `2 $30` the sign is the next number's, and in `30 € 2` the last one's.
        let leading = leading.and_then(|found| found.get(1)).filter(|unit| {
            !tail(self.before, 12)[..unit.start()]
                .trim_end_matches(' ')
                .ends_with(|letter: char| letter.is_ascii_digit())
                || self.before.ends_with(unit.as_str())
        });
        let trailing = trailing
            .filter(|found| found.get(2).is_none_or(|next| next.len() > 1))
            .and_then(|found| found.get(1));
        let sides = [leading, trailing].into_iter().flatten().map(|unit| unit.as_str());
        self.digits
            .contains('€')
            .then_some("€")
            .or_else(|| sides.filter(is_unit).max_by_key(|unit| currency::named(unit).is_some()))
    }

    pub fn currency(self) -> Option<Currency> {
        currency::named(self.unit()?)
    }

    /// Reads a number written for people. They see three decimals only in a currency that has three, so
    /// `1.299` is 1299 in any other.
    pub fn as_shown(self, currency: Option<Currency>) -> Option<Amount> {
        let has_three =
            self.currency().or(currency).is_some_and(|currency| currency::written_decimals(currency) == 3);
        let [decimal, grouped] = self.readings();
        if has_three && !self.digits.contains(',') { decimal } else { grouped }
    }

    /// Reads a number from markup, which should use a decimal point but often repeats what people see. So
    /// `1.299` is settled by the currency or by the page, or else not read.
    pub fn as_stated(self, currency: Option<Currency>, is_shown: impl Fn(Amount) -> bool) -> Option<Amount> {
        let [decimal, grouped] = self.readings();
        let has_two = currency.is_none_or(|currency| currency::written_decimals(currency) == 2);
        if decimal == grouped || !has_two || self.digits.contains(',') || self.unit().is_some() {
            return self.as_shown(currency);
        }
        let rounded = decimal.map(|amount| Amount(amount.minor_units(None) * (Amount::ONE.0 / 100)));
        [grouped, rounded].into_iter().flatten().find(|&amount| is_shown(amount))
    }

    /// Reads the number twice, with its separator marking decimals and then thousands. The two differ only if
    /// it is ambiguous. Zero stands for "on request", and is no price.
    fn readings(self) -> [Option<Amount>; 2] {
        let digits = head(self.digits, 40).replace('€', ",");
        let Some(numeral) = Numeral::find(&digits) else { return [None; 2] };
        let marks = match (numeral.is_ambiguous(), digits.contains(',')) {
            (true, false) => [DecimalMark::Point, DecimalMark::Comma],
            (true, true) => [DecimalMark::Comma, DecimalMark::Point],
            (false, _) => [numeral.mark().unwrap_or(DecimalMark::Point); 2],
        };
        marks.map(|mark| numeral.amount(mark).filter(|amount| amount.0 > 0))
    }
}
