//! Counting the pages served. The cards service keeps the sum of all replicas.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use vitrine_api::Deadline;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::SHOPS_AT_ONCE;

use crate::cache::ShopCache;
use crate::service::ComposerService;

pub const PERIOD: Duration = Duration::from_secs(10);

impl ComposerService {
    pub(crate) fn count_served(&self, shop: &ShopId, cache: &ShopCache, pages: u64) {
        if cache.served.fetch_add(pages, Relaxed) == 0 {
            self.unreported.add(shop);
        }
    }

    pub(crate) async fn report_all_served(self: Arc<Self>) -> Result<()> {
        let service = self.as_ref();
        self.unreported.run_due(SHOPS_AT_ONCE, |shop| async move { service.report_served(&shop).await }).await
    }

    /// A count that fails to arrive goes with the next.
    pub(crate) async fn report_served(&self, shop: &ShopId) -> Result<()> {
        let Some(cache) = self.shops.read().get(shop).cloned() else { return Ok(()) };
        let pages = cache.served.swap(0, Relaxed);
        if pages == 0 {
            return Ok(());
        }
        let deadline = Deadline::after(PERIOD).with_time_to_spare();
        let sent = self
            .legs
            .cards
            .call("count_pages", deadline, |cards| cards.count_pages(shop, Time::now(), pages));
        sent.await.inspect_err(|_| self.count_served(shop, &cache, pages))
    }
}
