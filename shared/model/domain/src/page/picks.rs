//! Products for many shoppers at once, as an e-mail campaign needs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Leg, PageRequest};
use crate::catalog::summary::ProductSummary;
use crate::{ShopperId, ShopperKey};

pub const USUAL_PICKS: usize = 10;

#[derive(Debug, Clone, PartialEq)]
pub struct PicksRequest {
    /// What is asked for each shopper: one row, whose `slots` are not 0.
    pub page: PageRequest,
    pub recipients: Recipients,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Recipients {
    Named(Vec<ShopperId>),
    All(ScanCursor),
}

/// How far a scan of all shoppers has come. The default is the start.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct ScanCursor {
    pub part: u16,
    /// The last shopper of that part who has been returned.
    pub after: Option<ShopperKey>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct PicksPage {
    pub picks: Vec<Picks>,
    pub next: Option<ScanCursor>,
    pub degraded: Vec<Leg>,
    pub warnings: Vec<String>,
}

/// One shopper's products, the best first.
#[derive(Debug, Clone, PartialEq)]
pub struct Picks {
    pub shopper: ShopperKey,
    pub is_user: bool,
    /// Whether the shopper's history had a say.
    pub is_personal: bool,
    pub products: Vec<Arc<ProductSummary>>,
    /// The token is empty if there are no products, or if the shop does not record engagement.
    pub attribution_token: String,
}
