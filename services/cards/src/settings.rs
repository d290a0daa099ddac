//! How much is harvested, and how often.

use std::time::Duration;

use serde::Deserialize;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::time::{HOUR, MINUTE};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub max_cards: usize,
    /// Composers keep this many products ready for ranking, and read the others from the catalogue's segments.
    pub shelf_products: usize,
    pub periods: Periods,
}

impl Default for Settings {
    fn default() -> Self {
        Self { max_cards: 100_000, shelf_products: 200_000, periods: Periods::default() }
    }
}

/// The longest that each theme goes without a harvest. A change to the catalogue brings one sooner.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Periods {
    #[serde(with = "humantime_serde")]
    pub offer: Duration,
    #[serde(with = "humantime_serde")]
    pub trending: Duration,
    #[serde(with = "humantime_serde")]
    pub discount: Duration,
    #[serde(with = "humantime_serde")]
    pub collection: Duration,
    #[serde(with = "humantime_serde")]
    pub new: Duration,
    #[serde(with = "humantime_serde")]
    pub range: Duration,
    #[serde(with = "humantime_serde")]
    pub bestseller: Duration,
}

impl Default for Periods {
    fn default() -> Self {
        Self {
            offer: MINUTE,
            trending: 5 * MINUTE,
            discount: 5 * MINUTE,
            collection: 15 * MINUTE,
            new: 15 * MINUTE,
            range: 15 * MINUTE,
            bestseller: HOUR,
        }
    }
}

impl Periods {
    pub fn of(&self, theme: ThemeKind) -> Duration {
        match theme {
            ThemeKind::Offer => self.offer,
            ThemeKind::Trending => self.trending,
            ThemeKind::Discount => self.discount,
            ThemeKind::Collection => self.collection,
            ThemeKind::New => self.new,
            ThemeKind::Range => self.range,
            ThemeKind::Bestseller => self.bestseller,
        }
    }
}
