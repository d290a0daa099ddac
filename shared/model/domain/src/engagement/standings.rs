//! What engagement tells pages and listings.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::{CardId, ProductNo};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Standings {
    /// Only those that have been shown.
    pub products: HashMap<ProductNo, Appeal>,
    pub cards: HashMap<CardId, Appeal>,
    pub order: ListingOrder,
    /// By product number: what listings are sorted by, highest first. None is negative.
    pub merits: Vec<f32>,
    /// Of a product without activity.
    pub idle_merit: f32,
    /// From the top of the page down.
    pub rows: Vec<MixcardRow>,
}

impl Standings {
    pub fn merit(&self, product: ProductNo) -> f32 {
        self.merits.get(product.index()).copied().unwrap_or(self.idle_merit)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ListingOrder {
    #[default]
    UnitsSold,
    /// Clicks for the position, times conversion.
    Performance,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct MixcardRow {
    pub slug: String,
    pub title: String,
    /// From 0.
    pub row: usize,
    /// Best first.
    pub products: Vec<ProductNo>,
}

/// Clicks, and the clicks that an ordinary card would have had in the same slots.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Appeal {
    pub clicks: f32,
    pub expected: f32,
}

impl Appeal {
    /// Every estimate starts as if this many clicks had been expected.
    pub const PRIOR: f32 = 5.0;
    /// What is assumed of a card that has yet to prove itself. An ordinary one has 1.
    pub const CAUTION: f32 = 0.8;

    /// Against an ordinary card, and pulled towards it.
    pub fn lift(self) -> f32 {
        (self.clicks + Self::PRIOR) / (self.expected + Self::PRIOR)
    }

    /// The mean of [`Appeal::draw`].
    pub fn cautious_lift(self) -> f32 {
        (self.clicks + Self::CAUTION * Self::PRIOR) / (self.expected + Self::PRIOR)
    }

    pub fn is_untried(self) -> bool {
        self.expected < Self::PRIOR
    }

    /// A sample of the lift's Gamma posterior, from a standard normal one (Wilson and Hilferty).
    /// For the same `normal`, a little more evidence moves it only a little.
    pub fn draw(self, normal: f32) -> f32 {
        let variance = 1.0 / (9.0 * (self.clicks + Self::CAUTION * Self::PRIOR));
        self.cautious_lift() * (1.0 - variance + normal * variance.sqrt()).max(0.0).powi(3)
    }
}
