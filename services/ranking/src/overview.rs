//! A shop's figures by day, by slot and by experiment arm.

use vitrine_api::ranking::{ArmTotals, Daily};
use vitrine_domain::shopper::fact::{FactRecord, PageCount};
use vitrine_domain::{Result, ShopId, Time};
use vitrine_engagement::overview::SlotTotals;
use vitrine_log::{Record, Topic};

use crate::RankingService;

impl RankingService {
    pub(crate) async fn append_page_counts(&self, shop: &ShopId, counts: Vec<PageCount>) -> Result<()> {
        self.0.directory.shop(shop)?;
        if counts.is_empty() {
            return Ok(());
        }
        // Facts may use a full disk's reserve, which a count that will be sent again should not.
        self.0.log.check_writable().await?;
        let record = Record::to_partition(0, &vec![FactRecord::of_pages(shop.clone(), counts)]);
        self.0.log.append(Topic::Facts, vec![record]).await.map(drop)
    }

    pub(crate) async fn by_day(&self, shop: &ShopId) -> Result<Daily> {
        self.0.directory.shop(shop)?;
        self.0.catalogs.catch_up().await?;
        self.0.progress.catch_up().await?;
        let catalog = self.0.catalogs.of(shop);
        let exchange = self.exchange(shop).await?;
        self.with_counts(shop, move |counts| {
            let (totals, markets_without_rate) = counts.engagement.by_day(&exchange);
            let mut pages_served = catalog.read().pages_served.clone();
            counts.pages_served.add_to(&mut pages_served);
            Daily {
                totals,
                pages_served,
                waiting_refunds: counts.engagement.waiting_refunds,
                currency: exchange.currency,
                markets_without_rate,
            }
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
        let arms = self.with_counts(shop, move |counts| counts.experiments.arms(experiment).cloned()).await?;
        Ok(ArmTotals { arms: arms.unwrap_or_default(), currency })
    }
}
