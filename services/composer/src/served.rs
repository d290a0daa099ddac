//! Reports the pages served to ranking, which keeps the sum of all replicas.

use std::sync::Arc;
use std::time::Duration;

use vitrine_api::Deadline;
use vitrine_domain::engagement::Calendar;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::SHOPS_AT_ONCE;

use crate::cache::ShopCache;
use crate::service::ComposerService;

pub const PERIOD: Duration = Duration::from_secs(10);

impl ComposerService {
    pub(crate) fn count_served(&self, shop: &ShopId, cache: &ShopCache) {
        if cache.served.add_page() {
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
        let today = Calendar::of(&self.directory.shop(shop)?.time_zone)?.day(Time::now());
        let send = |counts| {
            let deadline = Deadline::after(PERIOD).with_time_to_spare();
            self.legs.ranking.call("count_pages", deadline, move |ranking| ranking.count_pages(shop, counts))
        };
        cache.served.report(today, send).await
    }
}
