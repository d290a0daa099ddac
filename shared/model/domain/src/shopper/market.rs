//! The market that an event happened in.

use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::exchange::ExchangeRate;
use crate::ids::check_slug;
use crate::shopper::event::Id;
use crate::{Currency, Result};

/// It is `None` in the shop's own market, whose money is in the shop's currency.
pub type InMarket = Option<Box<EventMarket>>;

/// A market as ingest found it when the event arrived.
#[derive(Debug, Clone, PartialEq)]
pub struct EventMarket {
    pub slug: Id,
    /// It is `None` if neither the catalogue nor the event has said.
    pub currency: Option<Currency>,
    /// The rate to the shop's currency, at which rankings and experiments take the money.
    pub rate: Option<ExchangeRate>,
}

impl EventMarket {
    /// Returns a hash of the slug and the currency. Amounts with the same one may be added.
    pub fn key(&self) -> u64 {
        xxh3_64_with_seed(self.slug.as_bytes(), xxh3_64(self.currency.map_or("", Currency::code).as_bytes()))
    }
}

/// Returns the slug, which is empty for the shop's own market.
pub fn slug_of(market: &InMarket) -> &str {
    market.as_ref().map_or("", |market| &market.slug)
}

/// Returns the rate to the shop's currency, if there is one.
pub fn rate_of(market: &InMarket) -> Option<ExchangeRate> {
    market.as_ref().map_or(Some(ExchangeRate::SAME), |market| market.rate)
}

/// Whether the two have one slug, and do not disagree on its currency.
pub fn is_same(a: &InMarket, b: &InMarket) -> bool {
    let currency = |market: &InMarket| market.as_ref()?.currency;
    slug_of(a) == slug_of(b) && currency(a).zip(currency(b)).is_none_or(|(a, b)| a == b)
}

/// Checks the slug of a market, which may be left out or empty.
pub fn check_market(slug: Option<&str>) -> Result<()> {
    slug.filter(|slug| !slug.is_empty()).map_or(Ok(()), |slug| check_slug("market", slug))
}
