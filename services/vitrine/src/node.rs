//! Every service in one process, over one data folder.

use std::sync::Arc;

use vitrine_api::{Client, Services};
use vitrine_cards::CardsService;
use vitrine_catalog::Catalogs;
use vitrine_composer::{ComposerService, Legs};
use vitrine_directory::Directory;
use vitrine_domain::Result;
use vitrine_ingest::{Acknowledge, IngestService};
use vitrine_log::{EmbeddedLog, Log, Snapshots, Store};
use vitrine_profile::ProfileService;
use vitrine_profile::store::EmbeddedProfiles;
use vitrine_ranking::RankingService;
use vitrine_tasks::Tasks;

use crate::config::Config;
use crate::operator::{Operator, Stores};
use crate::upkeep;

pub struct Node {
    pub services: Services,
    pub directory: Arc<Directory>,
    pub operator: Arc<Operator>,
    pub tasks: Tasks,
    ranking: RankingService,
}

impl Node {
    pub async fn start(config: &Config, tasks: Tasks) -> Result<Self> {
        let store = Store::open(&config.storage.data)?;
        let embedded = EmbeddedLog::open(store.clone())?;
        let log: Arc<dyn Log> = Arc::new(embedded.clone());
        let snapshots = Snapshots::in_folder(&config.storage.data.join("snapshots"))?;
        let profile_store = Arc::new(EmbeddedProfiles::open(&store)?);
        upkeep::start(&tasks, store, embedded, config.storage.event_retention);

        let directory = Directory::open(&tasks, log.clone(), &config.shops).await;
        let catalogs = Catalogs::follow(&tasks, log.clone());
        // Events are stamped, and facts counted, against the whole catalogue.
        catalogs.catch_up().await?;
        let stores =
            Stores { log: log.clone(), profiles: profile_store.clone(), snapshots: snapshots.clone() };
        let operator = Arc::new(Operator::new(stores, directory.clone(), Some(catalogs.clone())));
        let ingest = IngestService::start(
            &tasks,
            log.clone(),
            directory.clone(),
            catalogs.clone(),
            Acknowledge::Folded,
        );
        let profiles =
            ProfileService::start(&tasks, log.clone(), profile_store, directory.clone(), catalogs.clone());
        let profiles: Client<dyn vitrine_api::Profiles> = Client::new("profile", Arc::new(profiles));
        let ranking = RankingService::start(
            &tasks,
            &config.ranking,
            (log, snapshots),
            directory.clone(),
            catalogs.clone(),
            profiles.clone(),
        )
        .await;
        let ranking_client: Client<dyn vitrine_api::Ranking> =
            Client::new("ranking", Arc::new(ranking.clone()));
        let cards =
            CardsService::start(&tasks, &config.cards, directory.clone(), catalogs, ranking_client.clone());
        let legs = Legs { profiles, cards: Client::new("cards", Arc::new(cards)), ranking: ranking_client };
        let composer = ComposerService::start(&tasks, &config.composer, directory.clone(), legs.clone());
        let Legs { profiles, cards, ranking: ranking_client } = legs;
        let services = Services {
            composer: Client::new("composer", composer),
            ingest: Client::new("ingest", Arc::new(ingest)),
            profiles,
            cards,
            ranking: ranking_client,
        };
        Ok(Self { services, directory, operator, tasks, ranking })
    }

    /// Returns once every shop's pages reflect all that is stored.
    pub async fn settle(&self) -> Result<()> {
        for shop in self.directory.shops() {
            self.services.settle(&shop).await?;
        }
        Ok(())
    }

    /// The snapshot only saves time at the next start: the log has everything.
    pub async fn stop(self) -> Result<()> {
        self.tasks.stop().await;
        self.ranking.checkpoint().await
    }
}
