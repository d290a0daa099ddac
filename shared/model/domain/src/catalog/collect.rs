//! Page collectors: their settings, and the items that they keep.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::time::{DAY, MINUTE, days};

/// The query parameters by which common shop platforms name a page.
const PAGE_PARAMETERS: [&str; 7] =
    ["id", "p", "product_id", "products_id", "id_product", "route", "controller"];

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemType {
    Product,
    Article,
}

impl ItemType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Product => "product",
            Self::Article => "article",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CollectorSettings {
    #[serde(rename = "type")]
    pub item_type: ItemType,
    /// The paths to collect, as patterns with `*`. An empty list matches every path.
    pub paths: Vec<String>,
    /// The query parameters that a reported URL keeps. Others are dropped, since they may identify a shopper.
    pub query_parameters: Vec<String>,
    #[serde(with = "humantime_serde")]
    pub period: Duration,
    pub batch_size: usize,
    #[serde(with = "humantime_serde")]
    pub timeout: Duration,
    /// How many reported URLs that are new to the collector may wait.
    pub queue_size: usize,
    pub capacity: usize,
    /// The age below which an item is never evicted.
    #[serde(with = "humantime_serde")]
    pub evict_after: Duration,
    pub sitemaps: Vec<String>,
    #[serde(with = "humantime_serde")]
    pub sitemap_period: Duration,
    pub selectors: BTreeMap<String, String>,
    pub required: Vec<String>,
    pub out_of_stock_words: Vec<String>,
}

impl Default for CollectorSettings {
    fn default() -> Self {
        Self {
            item_type: ItemType::Product,
            paths: Vec::new(),
            query_parameters: PAGE_PARAMETERS.map(String::from).into(),
            period: 3 * MINUTE,
            batch_size: 500,
            timeout: Duration::from_secs(30),
            queue_size: 10_000,
            capacity: 100_000,
            evict_after: days(7),
            sitemaps: Vec::new(),
            sitemap_period: DAY,
            selectors: BTreeMap::new(),
            required: Vec::new(),
            out_of_stock_words: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CollectedItem {
    pub id: String,
    pub item_type: ItemType,
    /// The URL that the item is fetched from, which may differ from its canonical URL.
    pub page: String,
    /// The extracted values, under the catalogue's column names. Long texts are truncated.
    pub fields: Vec<(String, String)>,
    pub published_at: Option<Time>,
    /// A hash of all that was extracted, but for the id and the URL.
    pub digest: u64,
    /// A hash of what browsers said of the page before it was last fetched.
    pub report_hash: Option<u64>,
    pub views: u64,
    pub created_at: Time,
    pub changed_at: Time,
    pub fetched_at: Time,
}

impl CollectedItem {
    /// Returns a field's value, or an empty string if the page did not give it.
    pub fn field(&self, name: &str) -> &str {
        self.fields.iter().find(|(known, _)| known == name).map_or("", |(_, value)| value)
    }

    pub fn url(&self) -> &str {
        self.field("url")
    }
}
