//! A request for a home page, and the page.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::product::ProductSummary;
use crate::theme::ThemeKind;
use crate::{CardId, Result, ShopId, ShopperId, limits};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct PageRequest {
    pub shop: ShopId,
    pub shopper: Option<ShopperId>,
    /// 0 asks for the default, here and for `slots`.
    pub carousels: usize,
    pub slots: usize,
    /// These shape the page and stay off it.
    pub cart: Vec<String>,
    /// Latest first. They count as views that have not arrived as events yet.
    pub latest_views: Vec<String>,
    pub exclude: Vec<String>,
    pub locale: String,
    pub explain: bool,
    /// Events that bring this page's tokens are not counted.
    pub preview: bool,
}

impl PageRequest {
    pub fn check(&self) -> Result<()> {
        limits::at_most("carousels", self.carousels, limits::CAROUSELS)?;
        limits::at_most("slots", self.slots, limits::SLOTS)?;
        limits::text("locale", &self.locale, limits::ID_BYTES)?;
        [("cart", &self.cart), ("latest_views", &self.latest_views), ("exclude", &self.exclude)]
            .into_iter()
            .try_for_each(|(field, ids)| {
                limits::at_most(field, ids.len(), limits::PAGE_CONTEXT_IDS)?;
                ids.iter().try_for_each(|id| limits::text(field, id, limits::ID_BYTES))
            })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Page {
    pub carousels: Vec<Carousel>,
    pub degraded: Vec<Leg>,
}

/// Something that a page depends on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Leg {
    Profile,
    Cards,
    Ranking,
    Stock,
}

impl Leg {
    pub fn name(self) -> &'static str {
        match self {
            Self::Profile => "profile",
            Self::Cards => "cards",
            Self::Ranking => "ranking",
            Self::Stock => "stock",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Carousel {
    pub kind: RowKind,
    pub title: String,
    pub cards: Vec<Card>,
    /// Empty in a shop that does not record engagement.
    pub attribution_token: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RowKind {
    PickedForYou,
    KeepShopping,
    BuyAgain,
    BecauseYouViewed,
    BoughtWith,
    Popular,
    Trending,
    Bestsellers,
    Deals,
    New,
    /// The products of one of the shopper's interests.
    Interest,
    Collections,
    Range,
    Mixcard,
}

impl RowKind {
    /// As contexts name them. A mixcard's row goes by its slug.
    const NAMES: [(Self, &'static str); 13] = [
        (Self::PickedForYou, "picked_for_you"),
        (Self::KeepShopping, "keep_shopping"),
        (Self::BuyAgain, "buy_again"),
        (Self::BecauseYouViewed, "because_you_viewed"),
        (Self::BoughtWith, "bought_with"),
        (Self::Popular, "popular"),
        (Self::Trending, "trending"),
        (Self::Bestsellers, "bestsellers"),
        (Self::Deals, "deals"),
        (Self::New, "new"),
        (Self::Interest, "interest"),
        (Self::Collections, "collections"),
        (Self::Range, "range"),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES.iter().find(|(kind, _)| *kind == self).map_or("mixcard", |(_, name)| name)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::NAMES.iter().find(|(_, known)| *known == name).map(|(kind, _)| *kind)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The product itself, or the one that stands for the collection.
    pub product: Arc<ProductSummary>,
    pub collection: Option<CollectionLink>,
    pub explanation: Option<Explanation>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CollectionLink {
    pub id: CardId,
    pub theme: ThemeKind,
    pub title: String,
    pub url: String,
    pub product_count: u32,
}

/// Why a card is on the page.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Explanation {
    pub reason: String,
    pub score: f32,
    /// Each signal's share of the score, largest first.
    pub signals: Vec<(String, f32)>,
}
