//! The profile service.

use std::collections::BTreeMap;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::interest::{Interest, PriceBand};
use vitrine_domain::engagement::EngagementState;
use vitrine_domain::page::picks::ScanCursor;
use vitrine_domain::shopper::affinity::Strength;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::{History, PassedOver};
use vitrine_domain::shopper::traits::Traits;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Amount, Currency, ProductKey, Result, ShopId, ShopperId, ShopperKey, Time};

use crate::export::{ExportPage, ExportQuery};
use crate::{Client, Deadline};

#[async_trait]
pub trait Profiles: Send + Sync {
    /// Returns what a page needs of a shopper. It is empty for an unknown or erased shopper.
    async fn history(&self, shop: &ShopId, shopper: &ShopperId) -> Result<History>;

    /// Returns one answer for each shopper, in order: `None` for an unknown or erased one.
    async fn get(&self, shop: &ShopId, shoppers: &[ShopperId]) -> Result<Vec<Option<ProfileView>>>;

    /// Returns all that is kept about the shopper, or `None` for an unknown or erased one.
    async fn export(&self, shop: &ShopId, shopper: &ShopperId) -> Result<Option<ProfileExport>>;

    /// Returns a page of the shop's events, profiles or experiments.
    async fn export_table(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage>;

    /// Returns anonymous histories. Start at part 0: the sample is unbiased however many parts are read.
    async fn sample(&self, shop: &ShopId, from_part: u16) -> Result<Sample>;

    /// Returns up to `limit` more of the shoppers who have a history or traits.
    async fn scan(&self, shop: &ShopId, from: ScanCursor, limit: usize) -> Result<ShopperPage>;

    /// Returns once every event acknowledged so far is folded.
    async fn catch_up(&self) -> Result<()>;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProfileView {
    /// The shopper's interests, strongest first.
    pub interests: Vec<ScoredInterest>,
    /// The whole history, latest first.
    pub history: Vec<Interaction>,
    /// When the latest event or traits arrived.
    pub updated_at: Time,
    /// When the history goes, unless another event arrives. Without a history, when the traits go.
    pub expires_at: Time,
    pub traits: Traits,
    pub summary: Summary,
}

/// What a shopper's history and orders add up to.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    /// The orders that have not been wholly cancelled or returned.
    pub orders: u32,
    /// What was paid, less refunds.
    pub spend: Amount,
    /// The part of `spend` that only a caller without a key has reported.
    pub unconfirmed_spend: Amount,
    pub currency: Option<Currency>,
    pub first_seen_at: Option<Time>,
    pub last_seen_at: Option<Time>,
    pub price_band: Option<PriceBand>,
    /// The size that was bought last in each category, latest first.
    pub sizes: Vec<BoughtSize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct BoughtSize {
    pub category: String,
    pub size: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProfileExport {
    pub view: ProfileView,
    pub engagement: EngagementState,
    pub passed_over: Vec<PassedOver>,
    /// The ids of the products in `engagement` and `passed_over`.
    pub product_ids: BTreeMap<ProductKey, String>,
    pub event_hash_count: usize,
    /// How many visitors the user has been seen with.
    pub browsers: usize,
    pub erased_at: Option<Time>,
    pub currency: Option<Currency>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ScoredInterest {
    pub interest: std::sync::Arc<Interest>,
    pub label: String,
    pub strength: Strength,
    pub score: f32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Interaction {
    pub time: Time,
    pub kind: EventKind,
    pub product_id: String,
    pub quantity: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub histories: Vec<History>,
    /// It is `None` once every shopper has been returned.
    pub next_part: Option<u16>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct ShopperPage {
    pub shoppers: Vec<ScannedShopper>,
    /// It is `None` after the last shopper.
    pub next: Option<ScanCursor>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct ScannedShopper {
    pub key: ShopperKey,
    pub is_user: bool,
    pub history: History,
}

impl Client<dyn Profiles> {
    /// Reads an unbiased sample of histories, until it has about `max_entries`.
    pub async fn sample_up_to(&self, shop: &ShopId, max_entries: usize) -> Result<Vec<History>> {
        let mut histories = Vec::new();
        let mut entries = 0;
        let mut part = Some(0);
        while let Some(from) = part.filter(|_| entries < max_entries) {
            let sample = self
                .call("sample", Deadline::after(10 * MINUTE), |profiles| profiles.sample(shop, from))
                .await?;
            entries += sample.histories.iter().map(|history| history.entries.len()).sum::<usize>();
            histories.extend(sample.histories);
            part = sample.next_part;
        }
        Ok(histories)
    }
}
