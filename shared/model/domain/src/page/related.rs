//! Lists for product and cart pages.

use std::sync::Arc;

use crate::catalog::summary::ProductSummary;
use crate::page::Leg;
use crate::{Result, ShopId, ShopperId, limits};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct RelatedRequest {
    pub shop: ShopId,
    /// The shopper is needed for rules that hide products from an audience.
    pub shopper: Option<ShopperId>,
    pub product_ids: Vec<String>,
    /// The greatest length of each list, or 0 for the default.
    pub limit: usize,
    pub exclude: Vec<String>,
    pub locale: String,
}

impl RelatedRequest {
    pub fn check(&self) -> Result<()> {
        limits::at_most("product_ids", self.product_ids.len(), limits::PAGE_CONTEXT_IDS)?;
        limits::id("product_ids", self.product_ids.first().map_or("", String::as_str))?;
        self.product_ids.iter().try_for_each(|id| limits::text("product_ids", id, limits::ID_BYTES))
    }
}

/// Lists of related products, each sorted best first.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Related {
    pub also_viewed: Vec<Arc<ProductSummary>>,
    pub bought_together: Vec<Arc<ProductSummary>>,
    pub similar: Vec<Arc<ProductSummary>>,
    pub degraded: Vec<Leg>,
}
