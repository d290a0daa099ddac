//! The calls that the service answers.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::Ranking;
use vitrine_api::export::{ExportPage, ExportQuery};
use vitrine_api::ranking::{ArmTotals, AudienceInterest, ContextTotals, Daily, NamedProduct};
use vitrine_domain::engagement::{Coefficients, ListingOrder, Mixcard};
use vitrine_domain::shopper::fact::PageCount;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Result, ShopId, Time, limits};
use vitrine_engagement::Ranked;
use vitrine_engagement::overview::SlotTotals;
use vitrine_engagement::report::{Query, Report};
use vitrine_runtime::changes::{Changes, Cursor};

use crate::RankingService;

#[async_trait]
impl Ranking for RankingService {
    async fn signals(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Signals>>> {
        Ok(Some(self.current(shop).await?).filter(|signals| Some(signals.version) > known_version))
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        Ok(self.0.changes.since(cursor))
    }

    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>> {
        let limit = limits::page_size("limit", limit)?;
        let signals = self.current(shop).await?;
        // The bits of a share are in the order of its value, since none is negative.
        let mut shares: BinaryHeap<_> =
            signals.audience.iter().map(|(id, share)| (share.to_bits(), Reverse(*id))).collect();
        let catalog = self.0.catalogs.of(shop);
        // The lock is taken for each interest, so that no stock update waits for the whole pass.
        let describe = |(share, Reverse(id))| {
            let table = &catalog.read().table;
            let no = table.interests.number(id).filter(|no| table.interests.is_visible(*no))?;
            let interest = table.interests.get(no);
            Some(AudienceInterest { label: table.label(&interest), interest, share: f32::from_bits(share) })
        };
        Ok(std::iter::from_fn(|| shares.pop()).filter_map(describe).take(limit).collect())
    }

    async fn report(&self, shop: &ShopId, query: Query) -> Result<Report<NamedProduct>> {
        self.engagement_report(shop, query).await
    }

    async fn contexts(&self, shop: &ShopId, query: Query) -> Result<ContextTotals> {
        self.context_totals(shop, query).await
    }

    async fn count_pages(&self, shop: &ShopId, counts: Vec<PageCount>) -> Result<()> {
        self.append_page_counts(shop, counts).await
    }

    async fn export(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
        self.export_counters(shop, query).await
    }

    async fn daily(&self, shop: &ShopId) -> Result<Daily> {
        self.by_day(shop).await
    }

    async fn slots(&self, shop: &ShopId) -> Result<Vec<SlotTotals>> {
        self.by_slot(shop).await
    }

    async fn rank_listing(
        &self,
        shop: &ShopId,
        product_ids: Vec<String>,
    ) -> Result<(ListingOrder, Vec<String>)> {
        self.order_listing(shop, product_ids).await
    }

    async fn top_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>> {
        self.best_products(shop, mixcard, limit).await
    }

    async fn top_cards(
        &self,
        shop: &ShopId,
        coefficients: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>> {
        self.best_cards(shop, coefficients, limit).await
    }

    async fn catalog_mixcards(&self, shop: &ShopId) -> Result<Vec<Mixcard>> {
        self.0.directory.find(shop).await?;
        self.0.catalogs.catch_up().await?;
        Ok(self.0.catalogs.of(shop).read().mixcards.values().cloned().collect())
    }

    async fn arm_totals(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals> {
        self.totals_of(shop, experiment).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.0.directory.latest_resolved_document(shop).await?;
        self.catch_up_with_logs().await?;
        self.index_if_changed(shop).await?;
        // Pages do well enough on the last model, or on none.
        if let Err(error) = self.train_if_due(shop).await {
            tracing::warn!(%error, "training failed, and will be tried again");
        }
        self.rebuild(shop).await.map(drop)
    }
}
