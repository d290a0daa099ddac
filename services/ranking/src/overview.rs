//! A shop's figures by day and by slot.

use vitrine_api::ranking::Daily;
use vitrine_domain::{Result, ShopId};
use vitrine_engagement::overview::SlotTotals;

use crate::RankingService;

impl RankingService {
    pub(crate) async fn by_day(&self, shop: &ShopId) -> Result<Daily> {
        self.0.catalogs.catch_up().await?;
        self.read(shop, |engagement, _, catalog| {
            let totals = engagement.by_day();
            let catalog = catalog.read();
            Daily { totals, pages_served: catalog.pages_served.clone(), currency: catalog.table.currency }
        })
        .await
    }

    pub(crate) async fn by_slot(&self, shop: &ShopId) -> Result<Vec<SlotTotals>> {
        self.read(shop, |engagement, _, _| engagement.by_slot()).await
    }
}
