//! The ranking service.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::engagement::experiment::Sums;
use vitrine_domain::engagement::{Coefficients, Day, ListingOrder, Mixcard};
use vitrine_domain::shopper::fact::PageCount;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Currency, Result, ShopId, Time};
use vitrine_engagement::Ranked;
use vitrine_engagement::overview::{DayTotals, SlotTotals};
pub use vitrine_engagement::report::ContextTotals;
use vitrine_engagement::report::{Query, Report};
use vitrine_runtime::changes::{Changes, Cursor};

use crate::export::{ExportPage, ExportQuery};

#[async_trait]
pub trait Ranking: Send + Sync {
    /// Returns the latest snapshot, unless its version is no higher than `known_version`.
    async fn signals(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Signals>>>;

    /// Lists the shops whose snapshot has changed since `cursor`, among those that have been asked for.
    async fn changes(&self, cursor: Cursor) -> Result<Changes>;

    /// Returns the interests of all shoppers, strongest first.
    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>>;

    /// The report reflects every fact so far. It includes margin, which not every caller may see.
    async fn report(&self, shop: &ShopId, query: Query) -> Result<Report<NamedProduct>>;

    /// Returns the busiest contexts other than `all`, by name.
    async fn contexts(&self, shop: &ShopId, query: Query) -> Result<ContextTotals>;

    /// Returns once the counts are in the facts log, from which every replica takes them. It is safe to repeat.
    async fn count_pages(&self, shop: &ShopId, counts: Vec<PageCount>) -> Result<()>;

    /// Returns a page of the shop's counters. They include margin.
    async fn export(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage>;

    /// Returns the totals of every day that is kept. They include margin.
    async fn daily(&self, shop: &ShopId) -> Result<Daily>;

    /// Returns the impressions and clicks of the home page's slots in the last 30 days.
    async fn slots(&self, shop: &ShopId) -> Result<Vec<SlotTotals>>;

    /// Returns the same ids, best first. Ties keep their order.
    async fn rank_listing(
        &self,
        shop: &ShopId,
        product_ids: Vec<String>,
    ) -> Result<(ListingOrder, Vec<String>)>;

    /// Returns the exact top of the mixcard. A `limit` of 0 asks for the default.
    async fn top_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>>;

    /// Ranks the collection cards that have had activity.
    async fn top_cards(
        &self,
        shop: &ShopId,
        coefficients: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>>;

    /// Returns the mixcards that release 0.1.0 put in the catalogue. They count until the shop's document has all of
    /// its own.
    async fn catalog_mixcards(&self, shop: &ShopId) -> Result<Vec<Mixcard>>;

    /// Returns the totals of the experiment that started at that time. They reflect every fact so far.
    async fn arm_totals(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals>;

    /// Returns once the snapshot reflects every fact so far.
    async fn catch_up(&self, shop: &ShopId) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AudienceInterest {
    pub interest: Arc<Interest>,
    pub label: String,
    /// The interest's share of all recent activity, from 0 to 1.
    pub share: f32,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedProduct {
    pub id: String,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ArmTotals {
    /// One entry for each arm. The last ones are left out while they have no shoppers.
    pub arms: Vec<Sums>,
    pub currency: Option<Currency>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Daily {
    pub totals: BTreeMap<Day, DayTotals>,
    pub pages_served: BTreeMap<Day, u64>,
    pub waiting_refunds: i64,
    pub currency: Option<Currency>,
    pub markets_without_rate: Vec<String>,
}
