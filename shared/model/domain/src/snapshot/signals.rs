//! The ranking service's snapshot: what all shoppers' behaviour says about products and cards.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::catalog::department::Departments;
use crate::engagement::EngagementSignals;
use crate::snapshot::learned::Learned;
use crate::snapshot::product_map::ProductMap;
use crate::snapshot::similarity::Similarity;
use crate::{InterestId, ProductNo, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Signals {
    /// Later snapshots have higher versions.
    pub version: u64,
    /// The newest event's time.
    pub now: Time,
    /// How many facts the snapshot was computed from.
    pub facts: u64,
    /// The products with activity, most popular first.
    pub products: Vec<ProductSignals>,
    /// Maps a product number to its index in `products`, or to an index that is out of range.
    pub slots: ProductMap<u32>,
    /// Every product's related lists, end to end.
    pub neighbours: Vec<Neighbour>,
    pub bestsellers: Vec<ProductNo>,
    pub trending: Vec<ProductNo>,
    /// The most popular products of each market that has had enough activity, best first. The shop's own market
    /// has the empty slug, and is there only beside others.
    pub markets: HashMap<String, Vec<ProductNo>>,
    /// Each interest's share of all activity.
    pub audience: HashMap<InterestId, f32>,
    pub engagement: EngagementSignals,
    pub repeat_rates: RepeatRates,
    pub learned: Arc<Learned>,
    pub similarity: Arc<Similarity>,
    /// For each of [`Departments::EACH`], the other departments that its shoppers go on to.
    pub crossings: [Departments; 3],
}

impl Signals {
    #[inline]
    pub fn of(&self, product: ProductNo) -> Option<&ProductSignals> {
        self.products.get(*self.slots.get(product.index())? as usize)
    }

    #[inline]
    pub fn related(&self, list: &Range<u32>) -> &[Neighbour] {
        &self.neighbours[list.start as usize..list.end as usize]
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProductSignals {
    pub no: ProductNo,
    /// The product's share of recent activity.
    pub popularity: f32,
    /// The product's share of the last few days' activity, relative to `popularity`. It runs from 0 to 2.
    pub surge: f32,
    /// How much of the product's activity comes from shoppers who return to it.
    pub loyalty: f32,
    /// The share of orders for this kind of product that repeat an earlier one.
    pub rebuy: f32,
    /// The smoothed conversion rate, relative to the shop's average, which is 1.
    pub conversion: f32,
    /// The smoothed click rate, relative to what the product's positions usually earn.
    pub clicks: f32,
    pub viewed_next: Range<u32>,
    pub bought_with: Range<u32>,
}

/// A related product, in six bytes. The weights of one list are in falling order, and sum to at most 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    no: [u8; 4],
    /// The part of a float that differs between [`Self::MIN_WEIGHT`] and 1.
    weight: u16,
}

impl Neighbour {
    const MIN_WEIGHT: f32 = 1.0 / (1u32 << 31) as f32;

    pub fn new(no: ProductNo, weight: f32) -> Self {
        Self { no: no.0.to_le_bytes(), weight: (weight.clamp(Self::MIN_WEIGHT, 1.0).to_bits() >> 12) as u16 }
    }

    #[inline]
    pub fn no(self) -> ProductNo {
        ProductNo(u32::from_le_bytes(self.no))
    }

    #[inline]
    pub fn weight(self) -> f32 {
        f32::from_bits(Self::MIN_WEIGHT.to_bits() | u32::from(self.weight) << 12)
    }
}

/// How often this shop's shoppers come back to a product.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct RepeatRates {
    /// The share of views that return to a product.
    pub revisit: f32,
    /// The share of order lines that repeat an earlier purchase.
    pub reorder: f32,
}

/// These priors apply until a shop's own events say more.
impl Default for RepeatRates {
    fn default() -> Self {
        Self { revisit: 0.25, reorder: 0.1 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_neighbour_keeps_its_number_and_three_digits_of_its_weight() {
        for weight in [1.0, 0.7, 1.0 / 3.0, 1e-4, 1e-9] {
            let neighbour = Neighbour::new(ProductNo(4_000_000_000), weight);
            assert_eq!(neighbour.no(), ProductNo(4_000_000_000));
            assert!((0.9995..=1.0).contains(&(neighbour.weight() / weight)), "{weight}");
        }
        assert_eq!(Neighbour::new(ProductNo(0), 0.0).weight(), Neighbour::MIN_WEIGHT);
    }
}
