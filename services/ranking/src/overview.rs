//! A shop's figures by day, by slot and by experiment arm.

use vitrine_api::ranking::{ArmTotals, Daily};
use vitrine_domain::{Result, ShopId, Time};
use vitrine_engagement::overview::SlotTotals;
use vitrine_runtime::blocking;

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

    pub(crate) async fn totals_of(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals> {
        self.0.directory.shop(shop)?;
        self.0.progress.catch_up().await?;
        let currency = self.0.catalogs.of(shop).read().table.currency;
        let state = self.0.state.clone();
        let shop = shop.clone();
        blocking(move || {
            let arms = state.lock().shops.get(&shop).and_then(|it| it.experiments.arms(experiment).cloned());
            Ok(ArmTotals { arms: arms.unwrap_or_default(), currency })
        })
        .await
    }
}
