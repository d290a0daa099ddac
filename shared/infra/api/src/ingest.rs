//! The ingest service.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::Context;
use vitrine_domain::shopper::event::{Event, Origin};
use vitrine_domain::shopper::source::Source;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Result, ShopId, ShopperId};

use crate::Outcome;
use crate::shopify::OrderWebhook;

#[async_trait]
pub trait Ingest: Send + Sync {
    /// Returns once the accepted events are durable. An import creates its shop.
    async fn record(&self, batch: EventBatch) -> Result<Outcome>;

    /// Records an order's events as those of a trusted caller. Webhooks may come twice and in any order.
    async fn follow_shopify(&self, shop: &ShopId, webhook: OrderWebhook) -> Result<Outcome>;

    /// Returns once the changes are durable. An import creates its shop.
    async fn write_traits(&self, shop: &ShopId, updates: Vec<TraitUpdate>) -> Result<()>;

    /// Returns once the shopper's profile is gone.
    async fn erase(&self, shop: &ShopId, shopper: &ShopperId) -> Result<()>;

    /// Issues a token for one display of the shop's own listing. It is empty if engagement is not recorded.
    async fn attribution_token(&self, shop: &ShopId, context: Context, preview: bool) -> Result<String>;

    /// Signs tokens with a new key from now on. Tokens that are already out stay valid for the rest of their life.
    async fn rotate_attribution_key(&self, shop: &ShopId) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct EventBatch {
    pub shop: ShopId,
    pub origin: Origin,
    /// The network of a caller without a key.
    pub source: Option<Source>,
    pub user_agent: UserAgent,
    /// The user agent that each event names as its shopper's. Where it is empty or missing, the batch's holds.
    pub event_agents: Vec<String>,
    /// Any `user_id` in them has been proven.
    pub events: Vec<Event>,
}

impl EventBatch {
    /// Returns a batch that has no source and no user agent.
    pub fn new(shop: ShopId, origin: Origin, events: Vec<Event>) -> Self {
        Self { shop, origin, source: None, user_agent: UserAgent::Unknown, event_agents: Vec::new(), events }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum UserAgent {
    #[default]
    Unknown,
    /// The caller's own header.
    Caller(String),
    /// The shopper's header, passed on by the shop's server.
    Forwarded(String),
}
