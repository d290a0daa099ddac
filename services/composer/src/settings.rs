//! The `[composer]` section of the configuration.

use std::time::Duration;

use serde::Deserialize;
use vitrine_domain::time::MINUTE;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How long a page waits for its legs.
    #[serde(with = "humantime_serde")]
    pub deadline: Duration,
    /// Past this, pages are empty rather than risk showing what has sold out.
    #[serde(with = "humantime_serde")]
    pub max_stock_age: Duration,
    pub variety: Variety,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variety {
    /// The share of a mixed row that one category or brand may take.
    pub group_share: f32,
    pub collection_row: bool,
}

impl Default for Variety {
    fn default() -> Self {
        Self { group_share: 0.5, collection_row: true }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { deadline: Duration::from_millis(150), max_stock_age: 15 * MINUTE, variety: Variety::default() }
    }
}
