//! Carries the [`Feeds`] trait over gRPC, as a client and as a server.

use std::sync::Arc;

use async_trait::async_trait;
use tonic::{Request, Response};
use vitrine_api::Feeds;
use vitrine_api::feeds::{FeedSetup, FeedStatus, Preview, Run, Upload};
use vitrine_domain::{Result, ShopId};

use crate::convert::{argument, read, write};
use crate::pb::feed_service_client::FeedServiceClient;
use crate::pb::feed_service_server::{FeedService, FeedServiceServer};
use crate::protocol::{MESSAGE_BYTES, Reply, received, to_status};
use crate::{Peer, RoutesBuilder, pb};

pub struct RemoteFeeds(pub Peer);

#[async_trait]
impl Feeds for RemoteFeeds {
    async fn list(&self, shop: &ShopId) -> Result<Vec<FeedStatus>> {
        let request = pb::ListFeedsRequest { shop: write(shop) };
        read(received(client(self.0.clone()).list_feeds(request).await)?.feeds)
    }

    async fn runs(&self, shop: &ShopId, feed: &str, limit: usize) -> Result<Vec<Run>> {
        let request = pb::ListRunsRequest { shop: write(shop), feed: feed.into(), limit: write(&limit) };
        read(received(client(self.0.clone()).list_runs(request).await)?.runs)
    }

    async fn run(&self, shop: &ShopId, feed: &str, all_files: bool) -> Result<Run> {
        let request = pb::RunFeedRequest { shop: write(shop), feed: feed.into(), all_files };
        read(received(client(self.0.clone()).run_feed(request).await)?.run)
    }

    async fn put(&self, shop: &ShopId, feed: &str, setup: FeedSetup) -> Result<()> {
        let request = pb::PutFeedRequest { shop: write(shop), feed: feed.into(), setup: write(&setup) };
        received(client(self.0.clone()).put_feed(request).await).map(drop)
    }

    async fn delete(&self, shop: &ShopId, feed: &str) -> Result<()> {
        let request = pb::DeleteFeedRequest { shop: write(shop), feed: feed.into() };
        received(client(self.0.clone()).delete_feed(request).await).map(drop)
    }

    async fn begin_upload(&self, shop: &ShopId, upload: Upload) -> Result<u64> {
        let request = pb::BeginUploadRequest { shop: write(shop), upload: write(&upload) };
        Ok(received(client(self.0.clone()).begin_upload(request).await)?.id)
    }

    async fn add_to_upload(&self, id: u64, part: Vec<u8>) -> Result<()> {
        let request = pb::AddToUploadRequest { id, part: part.into() };
        received(client(self.0.clone()).add_to_upload(request).await).map(drop)
    }

    async fn abandon_upload(&self, id: u64) -> Result<()> {
        let request = pb::AbandonUploadRequest { id };
        received(client(self.0.clone()).abandon_upload(request).await).map(drop)
    }

    async fn finish_upload(&self, id: u64) -> Result<(Run, Preview)> {
        let response = received(client(self.0.clone()).finish_upload(pb::FinishUploadRequest { id }).await)?;
        Ok((read(response.run)?, Preview { records: response.records, warnings: response.warnings }))
    }
}

fn client(peer: Peer) -> FeedServiceClient<Peer> {
    FeedServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

pub fn serve(routes: &mut RoutesBuilder, service: Arc<dyn Feeds>) {
    let server = FeedServiceServer::new(Server(service));
    routes.add("harvester", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server(Arc<dyn Feeds>);

#[async_trait]
impl FeedService for Server {
    async fn list_feeds(&self, request: Request<pb::ListFeedsRequest>) -> Reply<pb::ListFeedsResponse> {
        let pb::ListFeedsRequest { shop } = request.into_inner();
        let feeds = self.0.list(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListFeedsResponse { feeds: write(&feeds) }))
    }

    async fn list_runs(&self, request: Request<pb::ListRunsRequest>) -> Reply<pb::ListRunsResponse> {
        let pb::ListRunsRequest { shop, feed, limit } = request.into_inner();
        let runs = self.0.runs(&argument(shop)?, &feed, argument(limit)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListRunsResponse { runs: write(&runs) }))
    }

    async fn run_feed(&self, request: Request<pb::RunFeedRequest>) -> Reply<pb::RunFeedResponse> {
        let pb::RunFeedRequest { shop, feed, all_files } = request.into_inner();
        let run = self.0.run(&argument(shop)?, &feed, all_files).await.map_err(to_status)?;
        Ok(Response::new(pb::RunFeedResponse { run: write(&run) }))
    }

    async fn put_feed(&self, request: Request<pb::PutFeedRequest>) -> Reply<pb::PutFeedResponse> {
        let pb::PutFeedRequest { shop, feed, setup } = request.into_inner();
        self.0.put(&argument(shop)?, &feed, argument(setup)?).await.map_err(to_status)?;
        Ok(Response::new(pb::PutFeedResponse {}))
    }

    async fn delete_feed(&self, request: Request<pb::DeleteFeedRequest>) -> Reply<pb::DeleteFeedResponse> {
        let pb::DeleteFeedRequest { shop, feed } = request.into_inner();
        self.0.delete(&argument(shop)?, &feed).await.map_err(to_status)?;
        Ok(Response::new(pb::DeleteFeedResponse {}))
    }

    async fn begin_upload(&self, request: Request<pb::BeginUploadRequest>) -> Reply<pb::BeginUploadResponse> {
        let pb::BeginUploadRequest { shop, upload } = request.into_inner();
        let id = self.0.begin_upload(&argument(shop)?, argument(upload)?).await.map_err(to_status)?;
        Ok(Response::new(pb::BeginUploadResponse { id }))
    }

    async fn add_to_upload(
        &self,
        request: Request<pb::AddToUploadRequest>,
    ) -> Reply<pb::AddToUploadResponse> {
        let pb::AddToUploadRequest { id, part } = request.into_inner();
        self.0.add_to_upload(id, part.into()).await.map_err(to_status)?;
        Ok(Response::new(pb::AddToUploadResponse {}))
    }

    async fn abandon_upload(
        &self,
        request: Request<pb::AbandonUploadRequest>,
    ) -> Reply<pb::AbandonUploadResponse> {
        let pb::AbandonUploadRequest { id } = request.into_inner();
        self.0.abandon_upload(id).await.map_err(to_status)?;
        Ok(Response::new(pb::AbandonUploadResponse {}))
    }

    async fn finish_upload(
        &self,
        request: Request<pb::FinishUploadRequest>,
    ) -> Reply<pb::FinishUploadResponse> {
        let (run, Preview { records, warnings }) =
            self.0.finish_upload(request.into_inner().id).await.map_err(to_status)?;
        Ok(Response::new(pb::FinishUploadResponse { run: write(&run), records, warnings }))
    }
}
