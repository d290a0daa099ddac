//! Starts each service in this process, or connects to it in another.

use std::sync::Arc;

use vitrine_api::administration::Maintenance;
use vitrine_api::{Cards, Client, Collector, Feeds, Ingest, Profiles, Ranking};
use vitrine_cards::CardsService;
use vitrine_catalog::Catalogs;
use vitrine_collector::{CollectorService, Dependencies};
use vitrine_composer::{ComposerService, Legs};
use vitrine_directory::Directory;
use vitrine_domain::Result;
use vitrine_fetch::Fetcher;
use vitrine_harvester::FeedService;
use vitrine_ingest::{Acknowledge, IngestService};
use vitrine_log::Snapshots;
use vitrine_profile::ProfileService;
use vitrine_ranking::RankingService;
use vitrine_runtime::{Tasks, retry_forever};

use super::local::LocalServices;
use crate::backends::{Backends, claim_profiles};
use crate::config::Config;
use crate::mesh::Role;
use crate::operator::{Deployment, Predecessors};

/// Makes clients of the services that run in other processes.
pub trait OtherRoles: Sync {
    fn profiles(&self) -> (Arc<dyn Profiles>, Arc<dyn Maintenance>);
    fn collector(&self) -> Arc<dyn Collector>;
    fn ingest(&self) -> Arc<dyn Ingest>;
    fn ranking(&self, snapshots: Snapshots, directory: &Directory) -> Arc<dyn Ranking>;
    fn cards(&self, snapshots: Snapshots, directory: &Directory) -> Arc<dyn Cards>;
    fn feeds(&self) -> Arc<dyn Feeds>;
}

pub struct Wiring<'a> {
    config: &'a Config,
    tasks: &'a Tasks,
    others: Option<&'a dyn OtherRoles>,
    backends: Backends,
    pub catalogs: Catalogs,
    /// All services share one fetcher, so that they share each host's rate limit.
    fetcher: Fetcher,
    pub snapshots: Snapshots,
    pub directory: Arc<Directory>,
    pub local: LocalServices,
}

impl<'a> Wiring<'a> {
    pub async fn open(
        config: &'a Config,
        tasks: &'a Tasks,
        others: Option<&'a dyn OtherRoles>,
    ) -> Result<Self> {
        let backends = Backends::open(config, tasks).await?;
        let snapshots = Backends::snapshots(config)?;
        let directory = backends.directory(config, tasks).await?;
        let log = backends.log.clone();
        let catalogs = match Backends::catalog_storage(config, &snapshots) {
            Ok(storage) => Catalogs::open(tasks, log, directory.clone(), storage).await,
            Err(error) => {
                tracing::warn!(%error, "the whole catalogue is kept in memory");
                Catalogs::follow(tasks, log, Some(directory.clone()))
            }
        };
        // Events are stamped, and facts counted, against the whole catalogue.
        retry_forever("reading the catalogue log", || catalogs.catch_up()).await;
        let fetcher = Fetcher::default();
        let local = LocalServices::default();
        Ok(Self { config, tasks, others, backends, catalogs, fetcher, snapshots, directory, local })
    }

    /// Returns `None` for a role that runs elsewhere.
    fn catalogs_for(&self, role: Role) -> Option<Catalogs> {
        self.config.mesh.runs(role).then(|| self.catalogs.clone())
    }

    fn others(&self) -> &dyn OtherRoles {
        self.others.expect("a process with roles starts with Node::join")
    }

    pub async fn profiles(&mut self) -> Result<(Arc<dyn Profiles>, Arc<dyn Maintenance>)> {
        let Some(catalogs) = self.catalogs_for(Role::Profile) else {
            return Ok(self.others().profiles());
        };
        let (stores, location) = self.backends.stores(self.config, self.tasks).await?;
        if let Some(location) = location {
            claim_profiles(&self.directory, &location).await?;
        }
        let stores = stores.copying_erasures(self.directory.fingerprint());
        Predecessors::apply_their_erasures(&stores, self.directory.fingerprint()).await?;
        let log = stores.log.clone();
        let store = stores.profiles.clone();
        let directory = self.directory.clone();
        let deployment = Deployment::new(stores, directory.clone(), Some(catalogs.clone()));
        let profiles = ProfileService::start(self.tasks, log, store, directory, catalogs);
        Ok(self.local.profiles.insert((Arc::new(profiles), Arc::new(deployment))).clone())
    }

    pub fn collector(
        &mut self,
        cards: Client<dyn Cards>,
        ranking: Client<dyn Ranking>,
    ) -> Arc<dyn Collector> {
        let Some(catalogs) = self.catalogs_for(Role::Harvester) else {
            return self.others().collector();
        };
        let tasks = self.tasks.clone();
        let directory = self.directory.clone();
        let fetcher = self.fetcher.clone();
        let snapshots = self.snapshots.clone();
        let dependencies = Dependencies { tasks, directory, catalogs, snapshots, fetcher, cards, ranking };
        let collector = CollectorService::new(&dependencies, &self.config.shops, |theme| {
            self.config.cards.periods.of(theme)
        });
        self.local.collector.insert(collector).clone()
    }

    pub fn ingest(&mut self, collector: Arc<dyn Collector>) -> Arc<dyn Ingest> {
        let Some(catalogs) = self.catalogs_for(Role::Ingest) else {
            return self.others().ingest();
        };
        let when = if self.config.kafka.is_some() { Acknowledge::Durable } else { Acknowledge::Folded };
        let log = self.backends.log.clone();
        let directory = self.directory.clone();
        let ingest = IngestService::start(self.tasks, log, directory, catalogs, collector, when);
        self.local.ingest.insert(Arc::new(ingest)).clone()
    }

    pub async fn ranking(&mut self, profiles: Client<dyn Profiles>) -> Result<Arc<dyn Ranking>> {
        let snapshots = self.snapshots.clone();
        let directory = self.directory.clone();
        let Some(catalogs) = self.catalogs_for(Role::Ranking) else {
            return Ok(self.others().ranking(snapshots, &directory));
        };
        let settings = &self.config.ranking;
        let log = self.backends.log.clone();
        let ranking =
            RankingService::start(self.tasks, settings, log, snapshots, directory, catalogs, profiles);
        Ok(Arc::new(self.local.ranking.insert(ranking.await?).clone()))
    }

    pub fn cards(&mut self, ranking: Client<dyn Ranking>) -> Arc<dyn Cards> {
        let config = self.config;
        let directory = self.directory.clone();
        let Some(catalogs) = self.catalogs_for(Role::Cards) else {
            return self.others().cards(self.snapshots.clone(), &directory);
        };
        let cards = CardsService::start(self.tasks, &config.cards, directory, catalogs, ranking);
        Arc::new(self.local.cards.insert(cards).clone())
    }

    pub fn feeds(&mut self, cards: Client<dyn Cards>, ingest: Client<dyn Ingest>) -> Arc<dyn Feeds> {
        if !self.config.mesh.runs(Role::Harvester) {
            return self.others().feeds();
        }
        let feeds = FeedService::new(
            self.tasks,
            &self.config.feeds,
            self.snapshots.clone(),
            self.directory.clone(),
            cards,
            ingest,
            self.fetcher.clone(),
        );
        self.local.feeds.insert(Arc::new(feeds)).clone()
    }

    /// Every process has a composer. Until it is asked for a page, it holds nothing and calls nobody.
    pub fn composer(&mut self, legs: Legs) -> Arc<ComposerService> {
        let composer =
            ComposerService::start(self.tasks, &self.config.composer, self.directory.clone(), legs);
        self.local.composer = self.config.mesh.runs(Role::Composer).then(|| composer.clone());
        composer
    }
}
