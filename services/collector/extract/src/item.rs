//! What a page holds.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use vitrine_domain::catalog::collect::ItemType;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Amount, Currency, Time};

/// The item on a page. A text is empty where the page does not give it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    pub id: String,
    pub item_type: Option<ItemType>,
    pub title: String,
    pub description: String,
    pub article_text: String,
    pub image_url: String,
    pub url: String,
    pub published_at: Option<Time>,
    /// The category path, from the broadest level down.
    pub categories: Vec<String>,
    pub tags: Vec<String>,
    pub brand: String,
    pub price: Option<Amount>,
    pub sale_price: Option<Amount>,
    pub currency: Option<Currency>,
    pub in_stock: Option<bool>,
    pub custom: BTreeMap<String, String>,
}

impl Extracted {
    /// Returns every built-in field under the catalogue's name for it, with or without a value.
    pub(crate) fn built_in(&self) -> [(&'static str, Option<String>); 15] {
        let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
        let published_at = self.published_at.and_then(|time| jiff::Timestamp::from_millisecond(time.0).ok());
        let availability = self.in_stock.map(|in_stock| if in_stock { "in_stock" } else { "out_of_stock" });
        [
            ("id", text(&self.id)),
            ("type", self.item_type.map(|item_type| item_type.name().into())),
            ("title", text(&self.title)),
            ("description", text(&self.description)),
            ("article_text", text(&self.article_text)),
            ("image_url", text(&self.image_url)),
            ("url", text(&self.url)),
            ("published_at", published_at.map(|time| time.to_string())),
            ("category", text(&self.categories.join(" > "))),
            ("tags", text(&self.tags.join(", "))),
            ("brand", text(&self.brand)),
            ("price", self.price.map(|price| price.to_string())),
            ("sale_price", self.sale_price.map(|price| price.to_string())),
            ("currency", self.currency.map(String::from)),
            ("availability", availability.map(String::from)),
        ]
    }

    /// Returns the fields that have a value, as one JSON object of strings with the catalogue's column names.
    pub fn columns(&self) -> Map<String, Value> {
        let built_in = self.built_in().into_iter().filter_map(|(name, value)| Some((name.into(), value?)));
        self.custom.clone().into_iter().chain(built_in).map(|(name, value)| (name, value.into())).collect()
    }

    /// Returns whether the page's HTTP status deserves a look, because its item may be gone.
    pub fn suggests_not_found(&self) -> bool {
        suggests_not_found(&self.title) || suggests_not_found(&self.description)
    }
}

/// Returns whether a title or a description holds "not found", "sorry" or "404" as whole words.
pub fn suggests_not_found(text: &str) -> bool {
    pattern!(r"(?i)\b(not[\s_-]*found|sorry|404)\b").is_match(text)
}

/// Custom fields become attributes. A row has no place for the description or the article's text.
impl From<Extracted> for CatalogRow {
    fn from(item: Extracted) -> Self {
        Self {
            category: item.categories,
            tags: item.tags,
            brand: item.brand,
            price: item.price,
            sale_price: item.sale_price,
            currency: item.currency,
            in_stock: item.in_stock,
            published_at: item.published_at,
            url: item.url,
            image_url: item.image_url,
            attributes: item.custom.into_iter().collect(),
            ..Self::new(item.id, item.title)
        }
    }
}
