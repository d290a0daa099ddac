//! Counting the pages served. The cards service keeps the sum of all replicas.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use futures::future::join_all;
use vitrine_api::Deadline;
use vitrine_domain::{Result, ShopId, Time};

use crate::ComposerService;

pub const PERIOD: Duration = Duration::from_secs(10);

impl ComposerService {
    pub(crate) async fn report_all_served(self: Arc<Self>) -> Result<()> {
        let shops: Vec<ShopId> = self.shops.read().keys().cloned().collect();
        join_all(shops.iter().map(|shop| self.report_served(shop))).await.into_iter().collect()
    }

    /// A count that fails to arrive goes with the next.
    pub(crate) async fn report_served(&self, shop: &ShopId) -> Result<()> {
        let Some(held) = self.shops.read().get(shop).cloned() else { return Ok(()) };
        let pages = held.served.swap(0, Relaxed);
        if pages == 0 {
            return Ok(());
        }
        let deadline = Deadline::after(PERIOD).with_time_to_spare();
        let sent = self
            .legs
            .cards
            .call("count_pages", deadline, |cards| cards.count_pages(shop, Time::now(), pages));
        sent.await.inspect_err(|_| _ = held.served.fetch_add(pages, Relaxed))
    }
}
