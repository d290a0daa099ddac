//! The collector service: page collectors and the card poller.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::collect::{CollectedItem, CollectorSettings, ItemType};
use vitrine_domain::catalog::poll::PolledCard;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::shopper::event::PageReport;
use vitrine_domain::{CardId, Result, ShopId, Time};

use crate::ranking::AudienceInterest;

#[async_trait]
pub trait Collector: Send + Sync {
    /// Passes on reports of viewed pages. It never waits, and may lose reports, since the next view of a page brings
    /// another.
    fn report(&self, shop: &ShopId, reports: Vec<PageReport>);

    /// Lists the shop's collectors in order of name.
    async fn collectors(&self, shop: &ShopId) -> Result<Vec<CollectorStatus>>;

    /// Sets up a collector, in place of any of that name that an admin has set up.
    async fn put(&self, shop: &ShopId, collector: &str, setup: CollectorSettings) -> Result<()>;

    /// Deletes a collector that is not in the settings file, with all that it has collected.
    async fn delete(&self, shop: &ShopId, collector: &str) -> Result<()>;

    /// A `limit` of 0 asks for the default.
    async fn latest(&self, shop: &ShopId, collector: &str, limit: usize) -> Result<Latest>;

    /// Returns once the batch has ended. It goes on even if the caller gives up.
    async fn run(&self, shop: &ShopId, collector: &str, request: BatchRequest) -> Result<BatchSummary>;

    /// Lists the card poller's queries, with the audience's strongest interest first.
    async fn queries(&self, shop: &ShopId) -> Result<Vec<QueryStatus>>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CollectorStatus {
    pub name: String,
    pub item_type: ItemType,
    pub items: u32,
    pub capacity: u32,
    pub queued: u32,
    /// The last batch that had any work.
    pub last_batch: Option<BatchSummary>,
    /// It is `None` for a collector of the settings file.
    pub setup: Option<CollectorSettings>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BatchRequest {
    /// These URLs are fetched even if they were fetched a moment ago.
    pub urls: Vec<String>,
    pub read_sitemaps: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BatchSummary {
    pub ended_at: Time,
    pub collected: u32,
    pub unchanged: u32,
    pub refused: u32,
    pub failed: u32,
    pub removed: u32,
    pub evicted: u32,
    /// Why the collector is failing, if it is.
    pub error: Option<String>,
}

/// Each list has the latest first.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Latest {
    pub items: Vec<ListedItem>,
    pub refusals: Vec<RefusedPage>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ListedItem {
    pub item: Arc<CollectedItem>,
    /// The count includes views that are not stored yet.
    pub views: u64,
    pub in_feed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RefusedPage {
    pub url: String,
    pub reason: String,
    pub at: Time,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Query {
    /// The id of the card that the query fills.
    pub id: CardId,
    pub url: String,
    pub theme: ThemeKind,
    pub subject: AudienceInterest,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct QueryStatus {
    pub query: Query,
    pub card: Option<PolledCard>,
    pub last_poll: Option<Poll>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Poll {
    pub at: Time,
    pub error: Option<String>,
}
