//! The signals that pages and listings take from engagement.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::snapshot::product_map::ProductMap;
use crate::{CardId, ProductNo};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct EngagementSignals {
    /// The click statistics of the products that have been shown.
    pub products: HashMap<ProductNo, ClickStats>,
    pub cards: HashMap<CardId, ClickStats>,
    pub order: ListingOrder,
    /// The score that listings are sorted by, highest first. No score is negative.
    pub listing_scores: ProductMap<f32>,
    /// The listing score of a product without activity.
    pub idle_listing_score: f32,
    /// The mixcard rows, from the top of the page down.
    pub rows: Vec<MixcardRow>,
}

impl EngagementSignals {
    pub fn listing_score(&self, product: ProductNo) -> f32 {
        self.listing_scores.get(product.index()).copied().unwrap_or(self.idle_listing_score)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListingOrder {
    #[default]
    UnitsSold,
    /// Sorts by click-through, corrected for position, times conversion.
    Performance,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MixcardRow {
    pub slug: String,
    pub title: String,
    /// The row on the home page, counted from 0.
    pub row: usize,
    /// The row's products, best first.
    pub products: Vec<ProductNo>,
}

/// Clicks, and the clicks that an ordinary card would have had in the same slots.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ClickStats {
    pub clicks: f32,
    pub expected: f32,
}

impl ClickStats {
    /// Every estimate starts as if this many clicks had been expected.
    pub const PRIOR: f32 = 5.0;
    /// The prior mean of a card's lift. It is pessimistic, since an ordinary card has a lift of 1.
    pub const PRIOR_LIFT: f32 = 0.8;

    /// Returns clicks relative to an ordinary card's, smoothed towards 1.
    pub fn lift(self) -> f32 {
        (self.clicks + Self::PRIOR) / (self.expected + Self::PRIOR)
    }

    /// Returns the mean of [`ClickStats::draw`].
    pub fn posterior_mean(self) -> f32 {
        (self.clicks + Self::PRIOR_LIFT * Self::PRIOR) / (self.expected + Self::PRIOR)
    }

    pub fn is_untried(self) -> bool {
        self.expected < Self::PRIOR
    }

    /// Turns a standard normal sample into a sample of the lift's Gamma posterior (Wilson and Hilferty). For
    /// the same `normal`, a little more evidence moves the result only a little.
    pub fn draw(self, normal: f32) -> f32 {
        let variance = 1.0 / (9.0 * (self.clicks + Self::PRIOR_LIFT * Self::PRIOR));
        self.posterior_mean() * (1.0 - variance + normal * variance.sqrt()).max(0.0).powi(3)
    }
}
