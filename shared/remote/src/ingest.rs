//! The ingest service, in another process.

use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::ingest::EventBatch;
use vitrine_api::shopify::OrderNews;
use vitrine_api::{Ingest, Outcome};
use vitrine_domain::engagement::Context;
use vitrine_domain::{Result, ShopId, ShopperId};
use vitrine_rpc::{Peer, Routes};

pub const ROLE: &str = "ingest";

pub struct RemoteIngest(pub Peer);

#[async_trait]
impl Ingest for RemoteIngest {
    async fn record(&self, batch: EventBatch) -> Result<Outcome> {
        self.0.write("record", batch).await
    }

    /// A shop's orders all go to one replica, where they take turns.
    async fn follow_shopify(&self, shop: &ShopId, news: OrderNews) -> Result<Outcome> {
        self.0.pinned(shop).write("follow_shopify", (shop, news)).await
    }

    async fn erase(&self, shop: &ShopId, shopper: &ShopperId) -> Result<()> {
        self.0.write("erase", (shop, shopper)).await
    }

    async fn attribution_token(&self, shop: &ShopId, context: Context, preview: bool) -> Result<String> {
        self.0.read("attribution_token", (shop, context, preview)).await
    }

    async fn rotate_attribution_key(&self, shop: &ShopId) -> Result<()> {
        self.0.write("rotate_attribution_key", shop).await
    }
}

pub fn serve(routes: &mut Routes, ingest: Arc<dyn Ingest>) {
    routes
        .role(ROLE, ingest)
        .unary("record", async |ingest, batch| ingest.record(batch).await)
        .unary("follow_shopify", async |ingest, (shop, news)| ingest.follow_shopify(&shop, news).await)
        .unary("attribution_token", async |ingest, (shop, context, preview)| {
            ingest.attribution_token(&shop, context, preview).await
        })
        .unary("rotate_attribution_key", async |ingest, shop| ingest.rotate_attribution_key(&shop).await)
        .unary("erase", async |ingest, (shop, shopper)| ingest.erase(&shop, &shopper).await);
}
