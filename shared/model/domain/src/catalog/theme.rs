//! Themes: the reasons for which products are grouped into cards.

use serde::{Deserialize, Serialize};

use crate::{Amount, Time};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ThemeKind {
    Bestseller,
    Trending,
    Discount,
    New,
    /// Every sellable product, so that a shop with no history still has collection cards.
    Range,
    Offer,
    Collection,
}

impl ThemeKind {
    /// Returns the theme's bit in a listing's `themes`. Only built-in themes have one.
    #[inline]
    pub fn bit(self) -> Option<u8> {
        (!matches!(self, Self::Offer | Self::Collection)).then(|| 1 << self as u8)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Theme {
    pub kind: ThemeKind,
    /// The slug is unique within a shop. Card ids and landing URLs are made from it.
    pub slug: String,
    /// The merchandiser's name for an offer or a collection.
    pub name: String,
    pub ends_at: Option<Time>,
}

impl Theme {
    pub const BUILT_IN: [(ThemeKind, &str); 5] = [
        (ThemeKind::Bestseller, "bestsellers"),
        (ThemeKind::Trending, "trending"),
        (ThemeKind::Discount, "deals"),
        (ThemeKind::New, "new"),
        (ThemeKind::Range, "all"),
    ];

    pub fn built_in() -> [Self; 5] {
        Self::BUILT_IN.map(|(kind, slug)| Self {
            kind,
            slug: slug.into(),
            name: String::new(),
            ends_at: None,
        })
    }

    pub fn has_ended(&self, now: Time) -> bool {
        self.ends_at.is_some_and(|end| end <= now)
    }
}

/// A merchandiser's own theme: the products on a list, and those that pass a filter.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Collection {
    pub slug: String,
    pub name: String,
    pub product_ids: Vec<String>,
    pub filter: Filter,
    pub starts_at: Option<Time>,
    pub ends_at: Option<Time>,
    /// The id of a campaign that must also be active, or an empty string.
    pub campaign: String,
}

/// A product must meet every condition that is given. With none, no product passes.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Filter {
    pub tag: String,
    pub category: String,
    pub brand: String,
    pub min_price: Option<Amount>,
    pub max_price: Option<Amount>,
    pub on_sale: bool,
}

impl Filter {
    pub fn tagged(tag: &str) -> Self {
        Self { tag: tag.into(), ..Self::default() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

impl Collection {
    /// Returns the collection's theme, which is an offer if the collection or its campaign has an end.
    pub fn theme(&self, ends_at: Option<Time>) -> Theme {
        let kind = if ends_at.is_some() { ThemeKind::Offer } else { ThemeKind::Collection };
        Theme { kind, slug: self.slug.clone(), name: self.name.clone(), ends_at }
    }
}
