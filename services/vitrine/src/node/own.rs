//! The services that run in this process, and what a mesh needs of them.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use vitrine_api::administration::Custodian;
use vitrine_api::{Cards, Composer, Ingest, Profiles, Ranking};
use vitrine_cards::CardsService;
use vitrine_collector::CollectorService;
use vitrine_composer::ComposerService;
use vitrine_directory::Directory;
use vitrine_domain::{Result, ShopId};
use vitrine_harvester::FeedService;
use vitrine_ranking::RankingService;
use vitrine_remote::{self as remote, Publisher};
use vitrine_rpc::Routes;

#[derive(Clone, Default)]
pub struct Own {
    pub composer: Option<Arc<ComposerService>>,
    pub collector: Option<Arc<CollectorService>>,
    pub profiles: Option<(Arc<dyn Profiles>, Arc<dyn Custodian>)>,
    pub cards: Option<CardsService>,
    pub ranking: Option<RankingService>,
    pub ingest: Option<Arc<dyn Ingest>>,
    pub feeds: Option<Arc<FeedService>>,
}

impl Own {
    pub fn routes(self, directory: &Directory, shutdown: &CancellationToken) -> Routes {
        let mut routes = Routes::default();
        if let Some((profiles, custodian)) = self.profiles {
            remote::profiles::serve(&mut routes, profiles);
            remote::custodian::serve(&mut routes, custodian);
        }
        if let Some(cards) = self.cards {
            let catalogs = cards.catalogs().clone();
            remote::cards::serve(&mut routes, Arc::new(cards), catalogs, directory, shutdown.clone());
        }
        if let Some(ranking) = self.ranking {
            remote::ranking::serve(&mut routes, Arc::new(ranking), directory);
        }
        if let Some(collector) = self.collector {
            remote::collector::serve(&mut routes, collector);
        }
        if let Some(ingest) = self.ingest {
            remote::ingest::serve(&mut routes, ingest);
        }
        if let Some(feeds) = self.feeds {
            remote::feeds::serve(&mut routes, feeds);
        }
        routes
    }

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

    pub async fn publish(&self, publisher: &Publisher, shops: &[ShopId]) -> Result<()> {
        for shop in shops {
            if let Some(ranking) = &self.ranking {
                publisher.ranking(ranking, shop).await?;
            }
            if let Some(cards) = &self.cards {
                publisher.cards(cards, shop).await?;
            }
        }
        let Some(cards) = &self.cards else { return Ok(()) };
        publisher.stock(cards.catalogs()).await
    }
}
