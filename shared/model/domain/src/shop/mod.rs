//! What each shop can set for itself.

pub mod access;
mod facets;
pub mod hosts;
pub mod shopify;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use self::facets::FacetSettings;
use crate::Result;
use crate::catalog::collect::CollectorSettings;
use crate::catalog::landing;
use crate::catalog::poll::PollerSettings;
use crate::engagement::Calendar;
use crate::exchange::ExchangeRates;
use crate::page::template::Templates;
use crate::shop::hosts::FetchSettings;
use crate::shop::shopify::ShopifySettings;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShopSettings {
    /// The template of a collection card's landing URL.
    pub landing_url: String,
    /// The locale of requests that name none, or one without titles. Empty, it is the catalogue's language.
    pub locale: String,
    /// The IANA name of the time zone that decides where the days of engagement reports end.
    pub time_zone: String,
    pub record_engagement: bool,
    /// The sites whose scripts may call the storefront for this shop, in place of the server's list.
    pub allowed_origins: Option<Vec<String>>,
    pub facets: FacetSettings,
    pub fetch: FetchSettings,
    pub shopify: ShopifySettings,
    /// Edited title templates, by locale.
    pub titles: BTreeMap<String, Templates>,
    pub collectors: BTreeMap<String, CollectorSettings>,
    pub poller: Option<PollerSettings>,
    pub markets: BTreeMap<String, MarketSettings>,
    pub exchange_rates: ExchangeRates,
}

/// A market needs none of these. Importing its prices creates it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MarketSettings {
    /// The locale of the market's requests that name none.
    pub locale: String,
    /// The IANA name of the zone of its schedules and of its days in reports. Empty, it is the shop's.
    pub time_zone: String,
}

impl Default for ShopSettings {
    fn default() -> Self {
        Self {
            landing_url: "/collections/{theme}/{interest}?card={id}".into(),
            locale: String::new(),
            time_zone: "UTC".into(),
            record_engagement: true,
            allowed_origins: None,
            facets: FacetSettings::default(),
            fetch: FetchSettings::default(),
            shopify: ShopifySettings::default(),
            titles: BTreeMap::new(),
            collectors: BTreeMap::new(),
            poller: None,
            markets: BTreeMap::new(),
            exchange_rates: ExchangeRates::default(),
        }
    }
}

impl ShopSettings {
    pub fn check(&self) -> Result<()> {
        self.exchange_rates.check()?;
        Calendar::of(&self.time_zone)?;
        self.markets.keys().try_for_each(|market| self.calendar(market).map(drop))?;
        self.fetch.check()?;
        landing::check("landing_url", &self.landing_url)
    }

    /// Returns the clock of a market, or of the shop itself for an empty name.
    pub fn calendar(&self, market: &str) -> Result<Calendar> {
        let own = self.market_time_zones().find(|(name, _)| *name == market);
        Calendar::of(own.map_or(&self.time_zone, |(_, zone)| zone))
    }

    /// Returns each market that has a time zone of its own, with that zone.
    pub fn market_time_zones(&self) -> impl Iterator<Item = (&str, &str)> {
        let all = self.markets.iter().map(|(name, market)| (name.as_str(), market.time_zone.as_str()));
        all.filter(|(_, zone)| !zone.is_empty())
    }

    /// Returns the shop's locale, which is English if neither it nor the catalogue's language is known.
    pub fn locale_or<'a>(&'a self, catalogue_language: &'a str) -> &'a str {
        [&self.locale, catalogue_language].into_iter().find(|tag| !tag.is_empty()).unwrap_or("en")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misspelt_placeholder_is_named() {
        let settings = ShopSettings { landing_url: "/c/{categroy}".into(), ..ShopSettings::default() };
        assert!(settings.check().unwrap_err().message.contains("{categroy}"));
        assert_eq!(ShopSettings::default().check(), Ok(()));
    }
}
