//! Carries the [`Collector`] trait over gRPC, as a client and as a server.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::mpsc;
use tonic::{Request, Response};
use vitrine_api::collector::{BatchRequest, BatchSummary, CollectorStatus, Latest, QueryStatus};
use vitrine_api::{Collector, Deadline};
use vitrine_domain::catalog::collect::CollectorSettings;
use vitrine_domain::shopper::event::PageReport;
use vitrine_domain::{Result, ShopId};
use vitrine_runtime::Tasks;

use crate::convert::{argument, read, write};
use crate::pb::collector_service_client::CollectorServiceClient;
use crate::pb::collector_service_server::{CollectorService, CollectorServiceServer};
use crate::protocol::{MESSAGE_BYTES, Reply, received, to_status};
use crate::{Peer, RoutesBuilder, pb};

const WAITING_REPORTS: usize = 10_000;
const REPORTS_PER_CALL: usize = 1_000;
const BATCHING_DELAY: Duration = Duration::from_millis(200);
const REPORT_TIMEOUT: Duration = Duration::from_secs(5);

pub struct RemoteCollector {
    peer: Peer,
    outbox: mpsc::Sender<(ShopId, PageReport)>,
}

impl RemoteCollector {
    pub fn new(tasks: &Tasks, peer: Peer) -> Self {
        let (outbox, reports) = mpsc::channel(WAITING_REPORTS);
        count_lost(0);
        tasks.spawn(forward(peer.clone(), reports));
        Self { peer, outbox }
    }
}

async fn forward(peer: Peer, mut reports: mpsc::Receiver<(ShopId, PageReport)>) {
    let mut taken = Vec::new();
    while reports.recv_many(&mut taken, REPORTS_PER_CALL).await > 0 {
        let mut by_shop: BTreeMap<ShopId, Vec<PageReport>> = BTreeMap::new();
        taken.drain(..).for_each(|(shop, report)| by_shop.entry(shop).or_default().push(report));
        for (shop, reports) in by_shop {
            let request = pb::ReportPagesRequest { shop: write(&shop), reports: write(&reports) };
            let peer = peer.pinned(&shop).with_deadline(Deadline::after(REPORT_TIMEOUT));
            if client(peer).report_pages(request).await.is_err() {
                count_lost(reports.len());
            }
        }
        if reports.len() < REPORTS_PER_CALL {
            tokio::time::sleep(BATCHING_DELAY).await;
        }
    }
}

fn count_lost(reports: usize) {
    metrics::counter!("vitrine_page_reports_lost_total").increment(reports as u64);
}

#[async_trait]
impl Collector for RemoteCollector {
    async fn collectors(&self, shop: &ShopId) -> Result<Vec<CollectorStatus>> {
        let request = pb::ListCollectorsRequest { shop: write(shop) };
        read(received(client(self.peer.pinned(shop)).list_collectors(request).await)?.collectors)
    }

    async fn put(&self, shop: &ShopId, collector: &str, setup: CollectorSettings) -> Result<()> {
        let request =
            pb::PutCollectorRequest { shop: write(shop), collector: collector.into(), setup: write(&setup) };
        received(client(self.peer.pinned(shop)).put_collector(request).await).map(drop)
    }

    async fn delete(&self, shop: &ShopId, collector: &str) -> Result<()> {
        let request = pb::DeleteCollectorRequest { shop: write(shop), collector: collector.into() };
        received(client(self.peer.pinned(shop)).delete_collector(request).await).map(drop)
    }

    async fn latest(&self, shop: &ShopId, collector: &str, limit: usize) -> Result<Latest> {
        let request = pb::ListLatestItemsRequest {
            shop: write(shop),
            collector: collector.into(),
            limit: write(&limit),
        };
        read(received(client(self.peer.pinned(shop)).list_latest_items(request).await)?.latest)
    }

    async fn run(&self, shop: &ShopId, collector: &str, options: BatchRequest) -> Result<BatchSummary> {
        let request = pb::RunCollectorRequest {
            shop: write(shop),
            collector: collector.into(),
            options: write(&options),
        };
        read(received(client(self.peer.pinned(shop)).run_collector(request).await)?.summary)
    }

    async fn queries(&self, shop: &ShopId) -> Result<Vec<QueryStatus>> {
        let request = pb::ListPollerQueriesRequest { shop: write(shop) };
        read(received(client(self.peer.pinned(shop)).list_poller_queries(request).await)?.queries)
    }

    fn report(&self, shop: &ShopId, reports: Vec<PageReport>) {
        let sent = reports.into_iter().map(|report| self.outbox.try_send((shop.clone(), report)).is_ok());
        count_lost(sent.filter(|is_sent| !is_sent).count());
    }
}

fn client(peer: Peer) -> CollectorServiceClient<Peer> {
    CollectorServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

pub fn serve(routes: &mut RoutesBuilder, service: Arc<dyn Collector>) {
    let server = CollectorServiceServer::new(Server(service));
    routes.add("harvester", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server(Arc<dyn Collector>);

#[async_trait]
impl CollectorService for Server {
    async fn list_collectors(
        &self,
        request: Request<pb::ListCollectorsRequest>,
    ) -> Reply<pb::ListCollectorsResponse> {
        let pb::ListCollectorsRequest { shop } = request.into_inner();
        let collectors = self.0.collectors(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListCollectorsResponse { collectors: write(&collectors) }))
    }

    async fn put_collector(
        &self,
        request: Request<pb::PutCollectorRequest>,
    ) -> Reply<pb::PutCollectorResponse> {
        let pb::PutCollectorRequest { shop, collector, setup } = request.into_inner();
        self.0.put(&argument(shop)?, &collector, argument(setup)?).await.map_err(to_status)?;
        Ok(Response::new(pb::PutCollectorResponse {}))
    }

    async fn delete_collector(
        &self,
        request: Request<pb::DeleteCollectorRequest>,
    ) -> Reply<pb::DeleteCollectorResponse> {
        let pb::DeleteCollectorRequest { shop, collector } = request.into_inner();
        self.0.delete(&argument(shop)?, &collector).await.map_err(to_status)?;
        Ok(Response::new(pb::DeleteCollectorResponse {}))
    }

    async fn list_latest_items(
        &self,
        request: Request<pb::ListLatestItemsRequest>,
    ) -> Reply<pb::ListLatestItemsResponse> {
        let pb::ListLatestItemsRequest { shop, collector, limit } = request.into_inner();
        let latest =
            self.0.latest(&argument(shop)?, &collector, argument(limit)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListLatestItemsResponse { latest: write(&latest) }))
    }

    async fn run_collector(
        &self,
        request: Request<pb::RunCollectorRequest>,
    ) -> Reply<pb::RunCollectorResponse> {
        let pb::RunCollectorRequest { shop, collector, options } = request.into_inner();
        let summary =
            self.0.run(&argument(shop)?, &collector, argument(options)?).await.map_err(to_status)?;
        Ok(Response::new(pb::RunCollectorResponse { summary: write(&summary) }))
    }

    async fn list_poller_queries(
        &self,
        request: Request<pb::ListPollerQueriesRequest>,
    ) -> Reply<pb::ListPollerQueriesResponse> {
        let pb::ListPollerQueriesRequest { shop } = request.into_inner();
        let queries = self.0.queries(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListPollerQueriesResponse { queries: write(&queries) }))
    }

    async fn report_pages(&self, request: Request<pb::ReportPagesRequest>) -> Reply<pb::ReportPagesResponse> {
        let pb::ReportPagesRequest { shop, reports } = request.into_inner();
        self.0.report(&argument(shop)?, argument(reports)?);
        Ok(Response::new(pb::ReportPagesResponse {}))
    }
}
