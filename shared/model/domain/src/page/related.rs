//! Lists for product and cart pages, and the order of a shop's own listing.

use std::sync::Arc;

use super::{Leg, PageRequest};
use crate::catalog::summary::ProductSummary;
use crate::{Result, limits};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RelatedRequest {
    /// The given products are its cart, so they are found under any name, and stay off the lists.
    pub page: PageRequest,
    /// The greatest length of each list, or 0 for the default.
    pub limit: usize,
}

impl RelatedRequest {
    pub fn check(&self) -> Result<()> {
        let ids = &self.page.cart;
        limits::at_most("product_ids", ids.len(), limits::PAGE_CONTEXT_IDS)?;
        limits::id("product_ids", ids.first().map_or("", String::as_str))?;
        ids.iter().try_for_each(|id| limits::text("product_ids", id, limits::ID_BYTES))
    }
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Related {
    pub also_viewed: RelatedList,
    pub bought_together: RelatedList,
    pub similar: RelatedList,
    pub degraded: Vec<Leg>,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RelatedList {
    /// The best is first.
    pub products: Vec<Arc<ProductSummary>>,
    /// The token is empty if the list is empty, or if the shop does not record engagement.
    pub attribution_token: String,
}

/// The names by which reports know the three lists.
pub const RELATED_LISTS: [&str; 3] = ["also_viewed", "bought_together", "similar"];

/// A shop's own listing, in the order for one shopper.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct RankedListing {
    pub product_ids: Vec<String>,
    /// Whether the shopper's history had a say in the order.
    pub is_personal: bool,
    /// The token is empty if the list is empty, or if the shop does not record engagement.
    pub attribution_token: String,
    pub warnings: Vec<String>,
}
