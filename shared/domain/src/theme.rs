//! Themes: the reasons for which products are grouped into cards.

use serde::{Deserialize, Serialize};

use crate::ids::check_slug;
use crate::{Error, Result, Time, limits};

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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Theme {
    pub kind: ThemeKind,
    /// Unique within a shop. Card ids and landing URLs are made from it.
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

/// A merchandiser's own theme: the products with a tag, and those on a list. With an end date it
/// is an offer.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Collection {
    pub slug: String,
    pub name: String,
    pub tag: String,
    pub product_ids: Vec<String>,
    pub starts_at: Option<Time>,
    pub ends_at: Option<Time>,
}

impl Collection {
    pub fn check(&self) -> Result<()> {
        check_slug("slug", &self.slug)?;
        limits::id("name", &self.name)?;
        limits::text("tag", &self.tag, limits::TEXT_BYTES)?;
        limits::at_most("product_ids", self.product_ids.len(), limits::PRODUCTS_PER_COLLECTION)?;
        self.product_ids.iter().try_for_each(|id| limits::id("a product id", id))?;
        limits::text("product_ids", &self.product_ids.concat(), limits::PRODUCT_BYTES)?;
        if Theme::BUILT_IN.iter().any(|(_, slug)| *slug == self.slug) {
            return Err(Error::invalid(format!("the slug {:?} belongs to a built-in theme", self.slug)));
        }
        if self.tag.trim().is_empty() && self.product_ids.is_empty() {
            return Err(Error::invalid("a collection needs a tag or product_ids"));
        }
        if self.starts_at.zip(self.ends_at).is_some_and(|(start, end)| end <= start) {
            return Err(Error::invalid("end_time must be after start_time"));
        }
        Ok(())
    }

    pub fn theme(&self) -> Theme {
        let kind = if self.ends_at.is_some() { ThemeKind::Offer } else { ThemeKind::Collection };
        Theme { kind, slug: self.slug.clone(), name: self.name.clone(), ends_at: self.ends_at }
    }

    pub fn is_running(&self, now: Time) -> bool {
        self.starts_at.is_none_or(|start| start <= now) && self.ends_at.is_none_or(|end| now < end)
    }
}
