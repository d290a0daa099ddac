//! The rates at which a shop converts its markets' money. Vitrine knows none of its own.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Amount, Currency, Error, Result};

/// What one unit of a currency is worth in another.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ExchangeRate(pub f64);

impl ExchangeRate {
    pub const SAME: Self = Self(1.0);

    pub fn convert(self, amount: Amount) -> Amount {
        if self == Self::SAME { amount } else { Amount((amount.0 as f64 * self.0).round() as i64) }
    }

    pub fn inverse(self) -> Self {
        Self(1.0 / self.0)
    }
}

/// The rate from each currency, by its code in any case, to the shop's own.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct ExchangeRates(pub BTreeMap<String, ExchangeRate>);

impl ExchangeRates {
    pub fn check(&self) -> Result<()> {
        for (code, rate) in &self.0 {
            code.parse::<Currency>().map_err(|error| Error::invalid(format!("exchange_rates: {error}")))?;
            if !(1e-9..=1e9).contains(&rate.0) {
                return Err(Error::invalid(format!(
                    "exchange_rates.{code} must be above 0: what one unit is worth in the shop's currency"
                )));
            }
        }
        Ok(())
    }

    /// Returns the rate from a currency to the shop's, if the two are the same or the shop has stated one.
    pub fn to_shop(&self, from: Option<Currency>, shop: Option<Currency>) -> Option<ExchangeRate> {
        let from = from?;
        let stated = || self.0.iter().find(|(code, _)| code.trim().eq_ignore_ascii_case(from.code()));
        if Some(from) == shop { Some(ExchangeRate::SAME) } else { stated().map(|(_, rate)| *rate) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rates(code: &str, rate: f64) -> ExchangeRates {
        ExchangeRates([(code.into(), ExchangeRate(rate))].into())
    }

    #[test]
    fn only_the_shops_own_currency_and_stated_ones_have_a_rate() {
        let convert = |code: &str| {
            Some(rates("usd", 0.9).to_shop(code.parse().ok(), "EUR".parse().ok())?.convert(Amount(-1_001)).0)
        };
        assert_eq!(["EUR", "USD", "JPY", ""].map(convert), [Some(-1_001), Some(-901), None, None]);
    }

    #[test]
    fn a_rate_is_positive_and_of_a_real_currency() {
        assert_eq!(rates("JPY", 0.006).check(), Ok(()));
        for (code, rate) in [("dollar", 1.0), ("USD", 0.0), ("USD", -1.0), ("USD", f64::NAN)] {
            assert!(rates(code, rate).check().unwrap_err().message.starts_with("exchange_rates"));
        }
    }
}
