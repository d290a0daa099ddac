//! The collector service, in another process.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::mpsc;
use vitrine_api::collector::{BatchRequest, BatchSummary, CollectorStatus, Latest, QueryStatus};
use vitrine_api::{Collector, Deadline};
use vitrine_domain::event::PageReport;
use vitrine_domain::{Result, ShopId};
use vitrine_rpc::{Peer, Routes};
use vitrine_tasks::Tasks;

use crate::HARVESTER_ROLE;

const WAITING_REPORTS: usize = 10_000;
const REPORTS_PER_CALL: usize = 1_000;
const GATHERING: Duration = Duration::from_millis(200);
const PATIENCE: Duration = Duration::from_secs(5);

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
            let peer = peer.pinned(&shop);
            if Deadline::after(PATIENCE)
                .scope(peer.write::<()>("report_pages", (&shop, &reports)))
                .await
                .is_err()
            {
                count_lost(reports.len());
            }
        }
        if reports.len() < REPORTS_PER_CALL {
            tokio::time::sleep(GATHERING).await;
        }
    }
}

fn count_lost(reports: usize) {
    metrics::counter!("vitrine_page_reports_lost_total").increment(reports as u64);
}

#[async_trait]
impl Collector for RemoteCollector {
    fn report(&self, shop: &ShopId, reports: Vec<PageReport>) {
        let sent = reports.into_iter().map(|report| self.outbox.try_send((shop.clone(), report)).is_ok());
        count_lost(sent.filter(|is_sent| !is_sent).count());
    }

    async fn collectors(&self, shop: &ShopId) -> Result<Vec<CollectorStatus>> {
        self.peer.pinned(shop).read("collectors", shop).await
    }

    async fn latest(&self, shop: &ShopId, collector: &str, limit: usize) -> Result<Latest> {
        self.peer.pinned(shop).read("latest_collected", (shop, collector, limit)).await
    }

    async fn run(&self, shop: &ShopId, collector: &str, request: BatchRequest) -> Result<BatchSummary> {
        self.peer.pinned(shop).write("run_collector", (shop, collector, request)).await
    }

    async fn queries(&self, shop: &ShopId) -> Result<Vec<QueryStatus>> {
        self.peer.pinned(shop).read("poller_queries", shop).await
    }
}

pub fn serve(routes: &mut Routes, collector: Arc<dyn Collector>) {
    routes
        .role(HARVESTER_ROLE, collector)
        .unary("report_pages", async |collector, (shop, reports)| {
            collector.report(&shop, reports);
            Ok(())
        })
        .unary("collectors", async |collector, shop| collector.collectors(&shop).await)
        .unary("latest_collected", async |collector, (shop, name, limit): (_, String, _)| {
            collector.latest(&shop, &name, limit).await
        })
        .unary("run_collector", async |collector, (shop, name, request): (_, String, _)| {
            collector.run(&shop, &name, request).await
        })
        .unary("poller_queries", async |collector, shop| collector.queries(&shop).await);
}
