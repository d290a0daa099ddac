//! The ranking service, in another process.

use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::Ranking;
use vitrine_api::ranking::{ArmTotals, AudienceInterest, ContextTotals, Daily, NamedProduct};
use vitrine_directory::Directory;
use vitrine_domain::changes::{Changes, Cursor};
use vitrine_domain::engagement::{Coefficients, ListingOrder, Mixcard};
use vitrine_domain::signals::Signals;
use vitrine_domain::{CardId, Result, ShopId, Time};
use vitrine_engagement::Ranked;
use vitrine_engagement::overview::SlotTotals;
use vitrine_engagement::report::{Query, Report};
use vitrine_log::Snapshots;
use vitrine_rpc::{Peer, Routes};

use crate::Snapshot;
use crate::download::Downloads;
use crate::upload::Uploads;

pub const ROLE: &str = "ranking";

pub struct RemoteRanking {
    peer: Peer,
    signals: Downloads<Signals>,
}

impl RemoteRanking {
    pub fn new(peer: Peer, published: Snapshots, directory: &Directory) -> Self {
        Self { signals: Downloads::new(&peer, published, directory), peer }
    }
}

#[async_trait]
impl Ranking for RemoteRanking {
    async fn signals(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<Signals>>> {
        self.signals.newer(shop, held).await
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        self.signals.changes(cursor).await
    }

    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>> {
        self.peer.read("audience", (shop, limit)).await
    }

    async fn report(&self, shop: &ShopId, query: Query) -> Result<Report<NamedProduct>> {
        self.peer.read("report", (shop, query)).await
    }

    async fn contexts(&self, shop: &ShopId, query: Query) -> Result<ContextTotals> {
        self.peer.read("contexts", (shop, query)).await
    }

    async fn daily(&self, shop: &ShopId) -> Result<Daily> {
        self.peer.read("daily", shop).await
    }

    async fn slots(&self, shop: &ShopId) -> Result<Vec<SlotTotals>> {
        self.peer.read("slots", shop).await
    }

    async fn rank_listing(&self, shop: &ShopId, ids: Vec<String>) -> Result<(ListingOrder, Vec<String>)> {
        self.peer.read("rank_listing", (shop, ids)).await
    }

    async fn top_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>> {
        self.peer.read("top_products", (shop, mixcard, limit)).await
    }

    async fn top_cards(
        &self,
        shop: &ShopId,
        weights: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>> {
        self.peer.read("top_cards", (shop, weights, limit)).await
    }

    async fn put_mixcard(&self, shop: &ShopId, mixcard: Mixcard) -> Result<()> {
        self.peer.write("put_mixcard", (shop, mixcard)).await
    }

    async fn delete_mixcard(&self, shop: &ShopId, slug: &str) -> Result<()> {
        self.peer.write("delete_mixcard", (shop, slug)).await
    }

    async fn mixcards(&self, shop: &ShopId) -> Result<Vec<Mixcard>> {
        self.peer.read("mixcards", shop).await
    }

    async fn arm_totals(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals> {
        self.peer.read("arm_totals", (shop, experiment)).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.peer.read_each::<()>("catch_up", shop).await.map(drop)
    }
}

pub fn serve(routes: &mut Routes, ranking: Arc<dyn Ranking>, directory: &Directory) {
    let uploads = Uploads::new(directory);
    routes
        .role(ROLE, ranking)
        .unary("changes", async |ranking, cursor| ranking.changes(cursor).await)
        .unary("audience", async |ranking, (shop, limit)| ranking.audience(&shop, limit).await)
        .unary("report", async |ranking, (shop, query)| ranking.report(&shop, query).await)
        .unary("contexts", async |ranking, (shop, query)| ranking.contexts(&shop, query).await)
        .unary("daily", async |ranking, shop| ranking.daily(&shop).await)
        .unary("slots", async |ranking, shop| ranking.slots(&shop).await)
        .unary("rank_listing", async |ranking, (shop, ids)| ranking.rank_listing(&shop, ids).await)
        .unary("top_products", async |ranking, (shop, mixcard, limit)| {
            ranking.top_products(&shop, mixcard, limit).await
        })
        .unary("top_cards", async |ranking, (shop, weights, limit)| {
            ranking.top_cards(&shop, weights, limit).await
        })
        .unary("put_mixcard", async |ranking, (shop, mixcard)| ranking.put_mixcard(&shop, mixcard).await)
        .unary("delete_mixcard", async |ranking, (shop, slug): (_, String)| {
            ranking.delete_mixcard(&shop, &slug).await
        })
        .unary("mixcards", async |ranking, shop| ranking.mixcards(&shop).await)
        .unary("arm_totals", async |ranking, (shop, start)| ranking.arm_totals(&shop, start).await)
        .unary("catch_up", async |ranking, shop| ranking.catch_up(&shop).await)
        .stream(Signals::NAME, move |ranking, (shop, held)| {
            let uploads = uploads.clone();
            async move { uploads.send(&shop, ranking.signals(&shop, held).await) }
        });
}
