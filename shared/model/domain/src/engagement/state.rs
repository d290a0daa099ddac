//! What a profile keeps so that its shopper's engagement is counted once, and in the right place.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{ContextKey, Day};
use crate::engagement::experiment::Enrolment;
use crate::shopper::event::Origin;
use crate::{Amount, ProductKey, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct EngagementState {
    /// Hashes of the impressions and clicks that must not count again, each with its expiry.
    pub exposure_hashes: BTreeMap<u64, Time>,
    /// The listings that products were added to the cart from, oldest first.
    pub cart_notes: Vec<CartNote>,
    /// The order lines that can still be taken back, in order of arrival.
    pub sales: Vec<Sale>,
    /// Cancellations and refunds. Some may have arrived before their order.
    pub reversals: Vec<Reversal>,
    /// The shopper's enrolments, latest experiment first. Within an experiment, the shopper's own comes
    /// before those of visitors who have signed in since.
    pub enrolments: Vec<Enrolment>,
}

impl EngagementState {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

/// The listing that a product was last added to the cart from.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct CartNote {
    pub product: ProductKey,
    pub context: ContextKey,
    pub time: Time,
}

/// One product of one order, as it was placed.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sale {
    /// A hash of the order id.
    pub order: Option<u64>,
    pub product: ProductKey,
    pub time: Time,
    pub day: Day,
    pub origin: Origin,
    pub verified: bool,
    pub context: Option<ContextKey>,
    pub affects_ranking: bool,
    pub units: u32,
    pub revenue: Option<Amount>,
    pub cost: Option<Amount>,
    /// The catalogue's price of one unit.
    pub list_price: Option<Amount>,
}

/// A cancellation or a refund.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Reversal {
    pub order: u64,
    /// `None` reverses every product of the order.
    pub product: Option<ProductKey>,
    pub time: Time,
    pub origin: Origin,
    pub units: u32,
    /// The amount refunded. `None` means the units' share of what was paid.
    pub revenue: Option<Amount>,
}
