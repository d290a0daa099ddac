//! The ranking service's snapshot: what all shoppers' behaviour says about products and cards.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::engagement::Standings;
use crate::learned::Learned;
use crate::{InterestId, ProductNo, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Signals {
    /// Later snapshots have higher versions.
    pub version: u64,
    /// The newest event's time.
    pub now: Time,
    /// How many facts lie behind it.
    pub facts: u64,
    /// The products with activity, most popular first.
    pub products: Vec<ProductSignals>,
    /// By product number: the index in `products`, or one past any index.
    pub slots: Vec<u32>,
    /// Every product's related lists, end to end.
    pub neighbours: Vec<Neighbour>,
    pub bestsellers: Vec<ProductNo>,
    pub trending: Vec<ProductNo>,
    /// Each interest's share of all activity.
    pub audience: HashMap<InterestId, f32>,
    pub standings: Standings,
    pub habits: Habits,
    pub learned: Arc<Learned>,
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
    /// Its share of recent activity.
    pub popularity: f32,
    /// Its share of the last few days against `popularity`: from 0 to 2.
    pub surge: f32,
    /// How much of its activity comes from shoppers who return to it.
    pub loyalty: f32,
    /// Smoothed rates against the shop's average, which is 1.
    pub conversion: f32,
    /// Against what its positions usually earn.
    pub clicks: f32,
    pub viewed_next: Range<u32>,
    pub bought_with: Range<u32>,
}

/// A related product. The weights of one list are in falling order, and sum to at most 1.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Neighbour {
    pub no: ProductNo,
    pub weight: f32,
}

/// How this shop's shoppers behave as a whole.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Habits {
    /// The share of views that return to a product.
    pub revisit: f32,
    /// The share of order lines that repeat an earlier purchase.
    pub reorder: f32,
}

/// What is assumed of a shop until its own events say more.
impl Default for Habits {
    fn default() -> Self {
        Self { revisit: 0.25, reorder: 0.1 }
    }
}
