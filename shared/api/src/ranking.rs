//! The ranking service.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::interest::Interest;
use vitrine_domain::signals::Signals;
use vitrine_domain::{Result, ShopId};

#[async_trait]
pub trait Ranking: Send + Sync {
    /// The latest snapshot, unless its version is no higher than `held`.
    async fn signals(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<Signals>>>;

    /// The interests of all shoppers, strongest first.
    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>>;

    /// Returns once the snapshot reflects every fact so far.
    async fn catch_up(&self, shop: &ShopId) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AudienceInterest {
    pub interest: Arc<Interest>,
    pub label: String,
    /// Of all recent activity, from 0 to 1.
    pub share: f32,
}
