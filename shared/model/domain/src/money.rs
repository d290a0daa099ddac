//! Money, always as integers.

use std::fmt;
use std::str::FromStr;

use rust_decimal::{Decimal, RoundingStrategy};
use serde::{Deserialize, Serialize};

use crate::{Error, Result};

const DECIMALS: u32 = Amount::DECIMALS;

/// Ten-thousandths of a major unit, the finest that any currency uses. Prices can thus be stored
/// before the shop's currency is known. Callers get minor units, from [`Amount::minor_units`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Amount(pub i64);

impl Amount {
    pub const DECIMALS: u32 = 4;
    pub const ONE: Self = Self(10_i64.pow(DECIMALS));
    const MAX: Self = Self(Self::ONE.0 * 1_000_000_000_000);

    /// Converts to minor units, rounding by the currency's exponent, or to two decimals without a currency.
    pub fn minor_units(self, currency: Option<Currency>) -> i64 {
        let step = 10_i64.pow(DECIMALS - Currency::decimals(currency));
        self.0.saturating_add(step / 2).div_euclid(step)
    }
}

/// Reads a plain decimal such as `19.99`.
impl FromStr for Amount {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let not_a_price =
            || Error::invalid(format!("{text:.40?} is not a decimal from 0 to 10^12, such as 19.99"));
        let decimal = Decimal::from_str(text.trim()).map_err(|_| not_a_price())?;
        let mut rounded = decimal.round_dp_with_strategy(DECIMALS, RoundingStrategy::MidpointAwayFromZero);
        rounded.rescale(DECIMALS);
        let amount = i64::try_from(rounded.mantissa()).map(Self).map_err(|_| not_a_price())?;
        (Self(0)..=Self::MAX).contains(&amount).then_some(amount).ok_or_else(not_a_price)
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 % Self::ONE.0 {
            0 => (self.0 / Self::ONE.0).fmt(f),
            _ => Decimal::new(self.0, DECIMALS).normalize().fmt(f),
        }
    }
}

/// An ISO 4217 currency.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Currency(iso_currency::Currency);

impl Currency {
    pub fn code(self) -> &'static str {
        self.0.code()
    }

    pub fn exponent(self) -> u32 {
        self.0.exponent().map_or(0, u32::from).min(DECIMALS)
    }

    /// Returns the decimals of minor units, which are two without a currency.
    pub fn decimals(currency: Option<Self>) -> u32 {
        currency.map_or(2, Self::exponent)
    }

    pub fn symbol(self) -> String {
        self.0.symbol().symbol
    }
}

impl FromStr for Currency {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self> {
        iso_currency::Currency::from_code(&code.trim().to_ascii_uppercase()).map(Self).ok_or_else(|| {
            Error::invalid(format!("{code:.40?} is not an ISO 4217 currency code, such as EUR"))
        })
    }
}

impl TryFrom<String> for Currency {
    type Error = Error;

    fn try_from(code: String) -> Result<Self> {
        code.parse()
    }
}

impl From<Currency> for String {
    fn from(currency: Currency) -> Self {
        currency.code().into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn minor_units_follow_the_currency_exponent() {
        let minor = |price: &str, code: &str| price.parse::<Amount>().unwrap().minor_units(code.parse().ok());
        assert_eq!(minor("19.99", "usd"), 1999);
        assert_eq!(minor("1500", "JPY"), 1500);
        assert_eq!(minor("1.234", "KWD"), 1234);
        assert_eq!(minor("0.005", "GBP"), 1);
        assert_eq!(minor("8.0", ""), 800);
    }

    #[test]
    fn refuses_what_is_not_a_price() {
        for text in ["", "-1", "1,5", "ten", "9999999999999999999999999999"] {
            assert!(text.parse::<Amount>().is_err(), "{text}");
        }
    }
}
