//! The ranking service.

use std::collections::BTreeMap;
use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::changes::{Changes, Cursor};
use vitrine_domain::engagement::{Coefficients, Day, ListingOrder, Mixcard};
use vitrine_domain::experiment::Sums;
use vitrine_domain::interest::Interest;
use vitrine_domain::signals::Signals;
use vitrine_domain::{CardId, Currency, Result, ShopId, Time};
use vitrine_engagement::overview::{DayTotals, SlotTotals};
use vitrine_engagement::report::{Query, Report};
use vitrine_engagement::{Counter, Ranked};

#[async_trait]
pub trait Ranking: Send + Sync {
    /// The latest snapshot, unless its version is no higher than `held`.
    async fn signals(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<Signals>>>;

    /// The shops whose snapshot has changed since `cursor`, among those whose snapshot has been asked for.
    async fn changes(&self, cursor: Cursor) -> Result<Changes>;

    /// The interests of all shoppers, strongest first.
    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>>;

    /// It reflects every fact so far, and holds margin.
    async fn report(&self, shop: &ShopId, query: Query) -> Result<Report<NamedProduct>>;

    /// The busiest contexts other than `all`, by name.
    async fn contexts(&self, shop: &ShopId, query: Query) -> Result<ContextTotals>;

    /// Every day that is kept. It holds margin.
    async fn daily(&self, shop: &ShopId) -> Result<Daily>;

    /// The home page's, in 30 days.
    async fn slots(&self, shop: &ShopId) -> Result<Vec<SlotTotals>>;

    /// The same ids, best first. Ties keep their order.
    async fn rank_listing(
        &self,
        shop: &ShopId,
        product_ids: Vec<String>,
    ) -> Result<(ListingOrder, Vec<String>)>;

    /// The exact top of the mixcard. A `limit` of 0 asks for the default.
    async fn top_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>>;

    /// Of the collection cards that have had activity.
    async fn top_cards(
        &self,
        shop: &ShopId,
        coefficients: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>>;

    async fn put_mixcard(&self, shop: &ShopId, mixcard: Mixcard) -> Result<()>;

    async fn delete_mixcard(&self, shop: &ShopId, slug: &str) -> Result<()>;

    async fn mixcards(&self, shop: &ShopId) -> Result<Vec<Mixcard>>;

    /// Of the experiment that started at that time. They reflect every fact so far.
    async fn arm_totals(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals>;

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

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct NamedProduct {
    pub id: String,
    pub title: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ArmTotals {
    /// By arm. The last ones are left out while they have no shoppers.
    pub arms: Vec<Sums>,
    pub currency: Option<Currency>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContextTotals {
    pub contexts: Vec<(String, Counter)>,
    pub currency: Option<Currency>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Daily {
    pub totals: BTreeMap<Day, DayTotals>,
    pub pages_served: BTreeMap<Day, u64>,
    pub currency: Option<Currency>,
}
