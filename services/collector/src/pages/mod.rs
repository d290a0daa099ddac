//! Collecting items from a shop's pages, in batches that run on a schedule or on request.

mod batch;
mod collector;
mod compare;
mod download;
mod eviction;
mod queue;
mod scope;
mod sitemap;

use std::sync::Arc;

use vitrine_api::collector::{BatchRequest, BatchSummary};
use vitrine_domain::{Error, Result, limits};

pub use self::collector::{PageCollector, route};
use crate::settings;

const URLS_PER_REQUEST: usize = 1_000;

impl PageCollector {
    /// Starts the periodic batches. The first runs at once, so that sitemaps are read at the start.
    pub fn schedule(self: &Arc<Self>) {
        let collector = self.clone();
        self.dependencies.tasks.spawn(async move {
            loop {
                let next = tokio::time::Instant::now() + collector.settings.period;
                batch::run(&collector, Vec::new(), false).await;
                tokio::time::sleep_until(next).await;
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
