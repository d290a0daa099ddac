//! The services that run in this process.

use std::sync::Arc;

use vitrine_api::administration::Maintenance;
use vitrine_api::{Cards, Composer, Ingest, Profiles, Ranking};
use vitrine_cards::CardsService;
use vitrine_collector::CollectorService;
use vitrine_composer::ComposerService;
use vitrine_domain::{Result, ShopId};
use vitrine_harvester::FeedService;
use vitrine_ranking::RankingService;

#[derive(Clone, Default)]
pub struct LocalServices {
    pub composer: Option<Arc<ComposerService>>,
    pub collector: Option<Arc<CollectorService>>,
    pub profiles: Option<(Arc<dyn Profiles>, Arc<dyn Maintenance>)>,
    pub cards: Option<CardsService>,
    pub ranking: Option<RankingService>,
    pub ingest: Option<Arc<dyn Ingest>>,
    pub feeds: Option<Arc<FeedService>>,
}

impl LocalServices {
    pub async fn warm(&self, shop: &ShopId) -> Result<()> {
        if let Some(ranking) = &self.ranking {
            ranking.catch_up(shop).await?;
        }
        if let Some(cards) = &self.cards {
            cards.shelf(shop, None).await?;
        }
        if let Some(composer) = &self.composer {
            composer.warm(shop).await?;
            // What came from the snapshot store must be named as degraded from the first page on.
            let _ = composer.catch_up(shop).await;
        }
        Ok(())
    }
}
