//! The feeds service, in another process.

use std::sync::Arc;

use async_trait::async_trait;
use serde_bytes::ByteBuf;
use vitrine_api::Feeds;
use vitrine_api::feeds::{FeedStatus, Run, Upload};
use vitrine_domain::{Result, ShopId};
use vitrine_rpc::{Peer, Routes};

use crate::HARVESTER_ROLE;

pub struct RemoteFeeds(pub Peer);

#[async_trait]
impl Feeds for RemoteFeeds {
    async fn list(&self, shop: &ShopId) -> Result<Vec<FeedStatus>> {
        self.0.read("feeds", shop).await
    }

    async fn runs(&self, shop: &ShopId, feed: &str, limit: usize) -> Result<Vec<Run>> {
        self.0.read("feed_runs", (shop, feed, limit)).await
    }

    async fn run(&self, shop: &ShopId, feed: &str, all_files: bool) -> Result<Run> {
        self.0.write("run_feed", (shop, feed, all_files)).await
    }

    async fn begin_upload(&self, shop: &ShopId, upload: Upload) -> Result<u64> {
        self.0.write("begin_upload", (shop, upload)).await
    }

    async fn add_to_upload(&self, id: u64, part: Vec<u8>) -> Result<()> {
        self.0.write("add_to_upload", (id, ByteBuf::from(part))).await
    }

    async fn finish_upload(&self, id: u64) -> Result<(Run, Vec<String>)> {
        self.0.write("finish_upload", id).await
    }

    async fn abandon_upload(&self, id: u64) -> Result<()> {
        self.0.write("abandon_upload", id).await
    }
}

pub fn serve(routes: &mut Routes, feeds: Arc<dyn Feeds>) {
    routes
        .role(HARVESTER_ROLE, feeds)
        .unary("feeds", async |feeds, shop| feeds.list(&shop).await)
        .unary("feed_runs", async |feeds, (shop, feed, limit): (_, String, _)| {
            feeds.runs(&shop, &feed, limit).await
        })
        .unary("run_feed", async |feeds, (shop, feed, all): (_, String, _)| {
            feeds.run(&shop, &feed, all).await
        })
        .unary("begin_upload", async |feeds, (shop, upload)| feeds.begin_upload(&shop, upload).await)
        .unary("add_to_upload", async |feeds, (id, part): (_, ByteBuf)| {
            feeds.add_to_upload(id, part.into_vec()).await
        })
        .unary("finish_upload", async |feeds, id| feeds.finish_upload(id).await)
        .unary("abandon_upload", async |feeds, id| feeds.abandon_upload(id).await);
}
