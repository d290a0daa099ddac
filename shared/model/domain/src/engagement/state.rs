//! What a profile keeps so that its shopper's engagement is counted once, and in the right place.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ContextKey;
use crate::engagement::experiment::Enrolment;
use crate::order::{Reversal, Sale};
use crate::{ProductKey, Time};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct EngagementState {
    /// Hashes of the impressions and clicks that must not count again, each with its expiry.
    pub exposure_hashes: BTreeMap<u64, Time>,
    /// The listings that products were added to the cart from, oldest first.
    pub cart_notes: Vec<CartNote>,
    /// Format 1 kept order lines here. They go to the ledger when the profile next changes.
    pub sales: Vec<Sale>,
    /// Format 1 kept their cancellations and refunds here.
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
