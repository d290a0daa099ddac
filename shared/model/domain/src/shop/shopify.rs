//! What a shop says about its Shopify webhooks.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::time::DAY;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ShopifySettings {
    /// The locations whose stock is sold online, which no webhook says. An empty list stands for all.
    pub online_locations: Vec<u64>,
    pub max_silence: MaxSilence,
}

/// The kinds of webhook that every sale brings, so that their silence means something.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WebhookKind {
    Orders,
    Products,
    Stock,
}

impl WebhookKind {
    pub const ALL: [Self; 3] = [Self::Orders, Self::Products, Self::Stock];

    pub fn name(self) -> &'static str {
        match self {
            Self::Orders => "orders",
            Self::Products => "products",
            Self::Stock => "stock",
        }
    }
}

/// How long each kind of webhook may stay away before it is reported as silent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MaxSilence {
    #[serde(with = "humantime_serde")]
    orders: Duration,
    #[serde(with = "humantime_serde")]
    products: Duration,
    #[serde(with = "humantime_serde")]
    stock: Duration,
}

impl Default for MaxSilence {
    fn default() -> Self {
        Self { orders: DAY, products: DAY, stock: DAY }
    }
}

impl MaxSilence {
    pub fn of(&self, kind: WebhookKind) -> Duration {
        match kind {
            WebhookKind::Orders => self.orders,
            WebhookKind::Products => self.products,
            WebhookKind::Stock => self.stock,
        }
    }
}
