//! Catalogue rows as shops send them, and the products they add up to.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::catalog::attribute::AttributeKind;
use crate::ids::check_slug;
use crate::{Amount, Currency, Result, Time, limits, locale};

/// A row's attribute of this name, in any letter case, is its product's description.
pub const DESCRIPTION: &str = "description";

/// One line of a catalogue: a product, or with a `group_id` one variant of that product.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CatalogRow {
    pub id: String,
    pub group_id: String,
    pub sku: String,
    pub handle: String,
    pub title: String,
    /// The category path, from the broadest level down.
    pub category: Vec<String>,
    pub brand: String,
    pub seller: String,
    pub price: Option<Amount>,
    pub sale_price: Option<Amount>,
    pub sale_starts_at: Option<Time>,
    pub sale_ends_at: Option<Time>,
    pub cost: Option<Amount>,
    pub currency: Option<Currency>,
    /// With `None`, a known variant keeps its availability and a new variant is in stock.
    pub in_stock: Option<bool>,
    pub published: bool,
    pub published_at: Option<Time>,
    pub url: String,
    pub image_url: String,
    pub tags: Vec<String>,
    pub attributes: Vec<(String, String)>,
    /// A row with a locale only gives a known product its title and URL in that locale.
    pub locale: String,
    /// A row with a market only gives a known variant its prices and stock there. It needs no title.
    pub market: String,
}

impl CatalogRow {
    pub fn new(id: impl Into<String>, title: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            group_id: String::new(),
            sku: String::new(),
            handle: String::new(),
            title: title.into(),
            category: Vec::new(),
            brand: String::new(),
            seller: String::new(),
            price: None,
            sale_price: None,
            sale_starts_at: None,
            sale_ends_at: None,
            cost: None,
            currency: None,
            in_stock: None,
            published: true,
            published_at: None,
            url: String::new(),
            image_url: String::new(),
            tags: Vec::new(),
            attributes: Vec::new(),
            locale: String::new(),
            market: String::new(),
        }
    }

    pub fn product_id(&self) -> &str {
        if self.group_id.trim().is_empty() { self.id.trim() } else { self.group_id.trim() }
    }

    pub fn check(&self) -> Result<()> {
        limits::id("id", &self.id)?;
        if !self.market.is_empty() {
            check_slug("market", &self.market)?;
        } else if self.title.trim().is_empty() {
            return Err(crate::Error::invalid("title is missing"));
        }
        for (field, value, limit) in [
            ("group_id", &self.group_id, limits::ID_BYTES),
            ("sku", &self.sku, limits::ID_BYTES),
            ("handle", &self.handle, limits::ID_BYTES),
            ("title", &self.title, limits::TEXT_BYTES),
            ("category", &self.category.join(">"), limits::TEXT_BYTES),
            ("brand", &self.brand, limits::TEXT_BYTES),
            ("seller", &self.seller, limits::TEXT_BYTES),
            ("url", &self.url, limits::URL_BYTES),
            ("image_url", &self.image_url, limits::URL_BYTES),
        ] {
            limits::text(field, value, limit)?;
        }
        if !self.locale.is_empty() {
            locale::check(&self.locale)?;
            if !self.market.is_empty() {
                return Err(crate::Error::invalid("a row is a translation or a market's, and not both"));
            }
        }
        limits::at_most("the list of tags", self.tags.len(), limits::TAGS_PER_ROW)?;
        limits::at_most("the list of attributes", self.attributes.len(), limits::ATTRIBUTES_PER_ROW)?;
        self.tags.iter().try_for_each(|tag| limits::text("a tag", tag, limits::TEXT_BYTES))
    }
}

/// Splits `A > B` into its levels.
pub fn category_levels(path: &str) -> Vec<String> {
    path.split('>').map(str::trim).filter(|level| !level.is_empty()).map(String::from).collect()
}

/// What a shopper recognises as one thing. Its text comes from its first variant's row.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Product {
    // The fields that a card shows come first, so that they can be decoded without the rest.
    pub id: String,
    pub title: String,
    pub url: String,
    pub image_url: String,
    pub brand: String,
    pub translations: Vec<Translation>,

    pub handle: String,
    pub category: Vec<String>,
    pub seller: String,
    pub published_at: Option<Time>,
    pub tags: Vec<String>,
    /// A removed product has no variants.
    pub variants: Vec<Variant>,
    /// Whether the product came from the shop's own page, and is in no feed.
    pub collected: bool,
    /// The start of its description, as plain text. It is used to find similar products, and is never shown.
    pub description: String,
}

impl Product {
    /// Returns the colour, the material and the like of the first variant.
    pub fn choices(&self) -> impl Iterator<Item = &String> {
        let attributes = self.variants.iter().take(1).flat_map(|variant| &variant.attributes);
        let chosen_by =
            attributes.filter(|(name, _)| AttributeKind::of(name).is_some_and(AttributeKind::is_chosen_by));
        chosen_by.map(|(_, value)| value)
    }

    /// Returns the product with each variant a draft until its launch. What was found on a public page has none.
    pub fn as_launched(&self, now: Time) -> Cow<'_, Self> {
        let is_early = |it: &Variant| !self.collected && it.launches_at.max(self.published_at) > Some(now);
        let mut product = Cow::Borrowed(self);
        if self.variants.iter().any(is_early) {
            product.to_mut().variants.iter_mut().for_each(|variant| variant.published &= !is_early(variant));
        }
        product
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Translation {
    pub locale: String,
    pub title: String,
    /// The translated URL, or an empty string to use the product's own.
    pub url: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Variant {
    pub id: String,
    pub sku: String,
    pub price: Option<Amount>,
    pub sale_price: Option<Amount>,
    pub sale_starts_at: Option<Time>,
    pub sale_ends_at: Option<Time>,
    pub cost: Option<Amount>,
    pub published: bool,
    /// The variant's `published_at`, if that lay ahead when it was imported.
    pub launches_at: Option<Time>,
    pub stock: Observation,
    pub attributes: Vec<(String, String)>,
}

impl Variant {
    /// Returns what a shopper pays. A sale price counts only between its dates, and when it is a real
    /// reduction.
    pub fn selling_price(&self, at: Time) -> Option<Amount> {
        let is_on = self.sale_starts_at.is_none_or(|start| start <= at)
            && self.sale_ends_at.is_none_or(|end| at < end);
        let reduced = |sale: &Amount| is_on && sale.0 > 0 && self.price.is_none_or(|regular| *sale < regular);
        self.sale_price.filter(reduced).or(self.price)
    }
}

/// A record of whether a variant could be ordered at some moment. The latest observation wins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Observation {
    pub in_stock: bool,
    pub at: Time,
}

impl Observation {
    /// Returns the later of the two observations, or `next` if their times are equal.
    pub fn or_later(self, next: Self) -> Self {
        if next.at >= self.at { next } else { self }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct StockUpdate {
    /// A variant's id or SKU, or a product's id or handle for all its variants.
    pub product_id: String,
    pub in_stock: bool,
    pub observed_at: Option<Time>,
    /// It is empty for the shop's own stock.
    pub market: String,
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;

    /// Returns a product with one variant.
    pub fn product(title: &str, category: &str, attributes: &[(&str, &str)]) -> Product {
        let variant = Variant {
            id: title.into(),
            sku: String::new(),
            price: None,
            sale_price: None,
            sale_starts_at: None,
            sale_ends_at: None,
            cost: None,
            published: true,
            launches_at: None,
            stock: Observation { in_stock: true, at: Time(0) },
            attributes: attributes
                .iter()
                .map(|(name, value)| (name.to_string(), value.to_string()))
                .collect(),
        };
        Product {
            title: title.into(),
            category: category_levels(category),
            variants: vec![variant],
            ..Product::default()
        }
    }
}
