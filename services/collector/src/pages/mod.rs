//! Collecting items from a shop's pages, in batches that run on a schedule or on request.

mod batch;
mod collector;
mod compare;
mod download;
mod eviction;
mod queue;
mod registry;
mod saved;
mod scope;
mod sitemap;
mod store;

use std::sync::Arc;

use vitrine_api::collector::{BatchRequest, BatchSummary};
use vitrine_domain::{Error, Result, limits};

pub use self::collector::{PageCollector, route};
pub use self::registry::Registry;
pub use self::saved::delete_queues;
pub use self::store::Store;
use crate::settings;

const URLS_PER_REQUEST: usize = 1_000;

impl PageCollector {
    /// Starts the periodic batches. The first runs at once if there are sitemaps to read or `has_backlog`, and
    /// otherwise after a period.
    pub fn schedule(self: &Arc<Self>, has_backlog: bool) {
        batch::count_pages(&BatchSummary::default());
        self.set_failing(false);
        let collector = self.clone();
        self.dependencies.tasks.spawn(async move {
            if !has_backlog && collector.settings.sitemaps.is_empty() {
                collector.stopped.run_until_cancelled(tokio::time::sleep(collector.settings.period)).await;
            }
            while !collector.is_stopped() {
                let next = tokio::time::Instant::now() + collector.settings.period;
                batch::run(&collector, Vec::new(), false).await;
                collector.stopped.run_until_cancelled(tokio::time::sleep_until(next)).await;
            }
        });
    }

    pub async fn run_now(self: &Arc<Self>, request: BatchRequest) -> Result<BatchSummary> {
        limits::at_most("the list of URLs", request.urls.len(), URLS_PER_REQUEST)?;
        let urls = request.urls.iter().map(|url| settings::listed_url(&self.fetch, url));
        let collector = self.clone();
        let urls = urls.collect::<Result<_>>()?;
        let (answer, summary) = tokio::sync::oneshot::channel();
        self.dependencies.tasks.spawn(async move {
            let _ = answer.send(batch::run(&collector, urls, request.read_sitemaps).await);
        });
        summary.await.map_err(|_| Error::unavailable("the process is stopping"))
    }
}
