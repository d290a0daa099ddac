//! Starting each service here, or connecting to it elsewhere.

use std::sync::Arc;

use vitrine_api::administration::Maintenance;
use vitrine_api::{Cards, Client, Collector, Feeds, Ingest, Profiles, Ranking};
use vitrine_cards::CardsService;
use vitrine_catalog::Catalogs;
use vitrine_collector::{CollectorService, Tools};
use vitrine_composer::{ComposerService, Legs};
use vitrine_directory::Directory;
use vitrine_domain::Result;
use vitrine_fetch::Fetcher;
use vitrine_harvester::FeedService;
use vitrine_ingest::{Acknowledge, IngestService};
use vitrine_log::Snapshots;
use vitrine_profile::ProfileService;
use vitrine_ranking::RankingService;
use vitrine_runtime::{Tasks, persist};

use super::own::Own;
use crate::backends::{Backends, claim_profiles};
use crate::config::Config;
use crate::mesh::Role;
use crate::operator::Operator;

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
    /// A composer on its own holds none.
    catalogs: Option<Catalogs>,
    /// One for all that fetch, so that they share each host's rate.
    fetcher: Fetcher,
    pub snapshots: Snapshots,
    pub directory: Arc<Directory>,
    pub own: Own,
}

impl<'a> Wiring<'a> {
    pub async fn open(
        config: &'a Config,
        tasks: &'a Tasks,
        others: Option<&'a dyn OtherRoles>,
    ) -> Result<Self> {
        let (backends, snapshots) = (Backends::open(config, tasks).await?, Backends::snapshots(config)?);
        let directory = backends.directory(config, tasks).await?;
        let holds_catalogs = config.mesh.roles.is_empty() || config.mesh.is_called();
        let catalogs = holds_catalogs.then(|| Catalogs::follow(tasks, backends.log.clone(), &config.shops));
        if let Some(catalogs) = &catalogs {
            // Events are stamped, and facts counted, against the whole catalogue.
            persist("reading the catalogue log", || catalogs.catch_up()).await;
        }
        let (fetcher, own) = Default::default();
        Ok(Self { config, tasks, others, backends, catalogs, fetcher, snapshots, directory, own })
    }

    /// `None` for a role that runs elsewhere.
    fn catalogs_for(&self, role: Role) -> Option<Catalogs> {
        self.catalogs.clone().filter(|_| self.config.mesh.runs(role))
    }

    fn others(&self) -> &dyn OtherRoles {
        self.others.expect("a process with roles starts with Node::join")
    }

    pub async fn profiles(&mut self) -> Result<(Arc<dyn Profiles>, Arc<dyn Maintenance>)> {
        let Some(catalogs) = self.catalogs_for(Role::Profile) else {
            return Ok(self.others().profiles());
        };
        let (stores, home) = self.backends.stores(self.config, self.tasks).await?;
        if let Some(home) = home {
            claim_profiles(&self.directory, &home).await?;
        }
        let (log, store, directory) = (stores.log.clone(), stores.profiles.clone(), self.directory.clone());
        let operator = Operator::new(stores, directory.clone(), Some(catalogs.clone()));
        let profiles = ProfileService::start(self.tasks, log, store, directory, catalogs);
        Ok(self.own.profiles.insert((Arc::new(profiles), Arc::new(operator))).clone())
    }

    pub fn collector(
        &mut self,
        cards: Client<dyn Cards>,
        ranking: Client<dyn Ranking>,
    ) -> Result<Arc<dyn Collector>> {
        let Some(catalogs) = self.catalogs_for(Role::Harvester) else {
            return Ok(self.others().collector());
        };
        let (tasks, directory, fetcher) = (self.tasks.clone(), self.directory.clone(), self.fetcher.clone());
        let tools = Tools { tasks, directory, catalogs, fetcher, cards, ranking };
        let collector =
            CollectorService::new(&tools, &self.config.shops, |theme| self.config.cards.periods.of(theme))?;
        Ok(self.own.collector.insert(collector).clone())
    }

    pub fn ingest(&mut self, collector: Arc<dyn Collector>) -> Arc<dyn Ingest> {
        let Some(catalogs) = self.catalogs_for(Role::Ingest) else {
            return self.others().ingest();
        };
        let when = if self.config.kafka.is_some() { Acknowledge::Durable } else { Acknowledge::Folded };
        let (log, directory) = (self.backends.log.clone(), self.directory.clone());
        let ingest = IngestService::start(self.tasks, log, directory, catalogs, collector, when);
        self.own.ingest.insert(Arc::new(ingest)).clone()
    }

    pub async fn ranking(&mut self, profiles: Client<dyn Profiles>) -> Result<Arc<dyn Ranking>> {
        let (snapshots, directory) = (self.snapshots.clone(), self.directory.clone());
        let Some(catalogs) = self.catalogs_for(Role::Ranking) else {
            return Ok(self.others().ranking(snapshots, &directory));
        };
        let (settings, stores) = (&self.config.ranking, (self.backends.log.clone(), snapshots));
        let ranking = RankingService::start(self.tasks, settings, stores, directory, catalogs, profiles);
        Ok(Arc::new(self.own.ranking.insert(ranking.await?).clone()))
    }

    pub fn cards(&mut self, ranking: Client<dyn Ranking>) -> Arc<dyn Cards> {
        let (config, directory) = (self.config, self.directory.clone());
        let Some(catalogs) = self.catalogs_for(Role::Cards) else {
            return self.others().cards(self.snapshots.clone(), &directory);
        };
        let cards = CardsService::start(self.tasks, &config.cards, directory, catalogs, ranking);
        Arc::new(self.own.cards.insert(cards).clone())
    }

    pub fn feeds(&mut self, cards: Client<dyn Cards>, ingest: Client<dyn Ingest>) -> Arc<dyn Feeds> {
        if !self.config.mesh.runs(Role::Harvester) {
            return self.others().feeds();
        }
        let (stores, fetcher) = ((self.snapshots.clone(), self.directory.clone()), self.fetcher.clone());
        let feeds = FeedService::new(self.tasks, &self.config.feeds, stores, (cards, ingest), fetcher);
        self.own.feeds.insert(Arc::new(feeds)).clone()
    }

    /// Every process has one. Until it is asked for a page, it holds nothing and calls nobody.
    pub fn composer(&mut self, legs: Legs) -> Arc<ComposerService> {
        let composer =
            ComposerService::start(self.tasks, &self.config.composer, self.directory.clone(), legs);
        self.own.composer = self.config.mesh.runs(Role::Composer).then(|| composer.clone());
        composer
    }
}
