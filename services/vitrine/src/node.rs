//! The services of one process: those of its own roles, and clients of the others.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio_util::sync::CancellationToken;
use vitrine_api::administration::Custodian;
use vitrine_api::{Cards, Client, Composer, Ingest, Profiles, Ranking, Services};
use vitrine_cards::CardsService;
use vitrine_catalog::Catalogs;
use vitrine_composer::{ComposerService, Legs};
use vitrine_directory::Directory;
use vitrine_domain::{ErrorKind, Result, ShopId};
use vitrine_ingest::{Acknowledge, IngestService};
use vitrine_log::Snapshots;
use vitrine_profile::ProfileService;
use vitrine_ranking::RankingService;
use vitrine_remote::cards::RemoteCards;
use vitrine_remote::custodian::RemoteCustodian;
use vitrine_remote::ingest::RemoteIngest;
use vitrine_remote::profiles::RemoteProfiles;
use vitrine_remote::ranking::RemoteRanking;
use vitrine_remote::{self as remote, Publisher};
use vitrine_rpc::{Routes, Tls};
use vitrine_tasks::{Tasks, persist};

use crate::backends::{Backends, claim_profiles};
use crate::config::Config;
use crate::mesh::Role;
use crate::operator::{Administrator, Operator};

pub struct Node {
    pub services: Services,
    pub directory: Arc<Directory>,
    pub operator: Arc<Administrator>,
    pub tasks: Tasks,
    snapshots: Snapshots,
    own: Own,
}

/// The services that run in this process.
#[derive(Clone, Default)]
struct Own {
    composer: Option<Arc<ComposerService>>,
    profiles: Option<Arc<dyn Profiles>>,
    custodian: Option<Arc<dyn Custodian>>,
    cards: Option<Arc<dyn Cards>>,
    ranking: Option<RankingService>,
    ingest: Option<Arc<dyn Ingest>>,
}

impl Node {
    pub async fn start(config: &Config, tasks: Tasks) -> Result<Self> {
        Self::join(config, tasks, &Tls::default()).await
    }

    /// Waits for the log, but for no other role.
    pub async fn join(config: &Config, tasks: Tasks, tls: &Tls) -> Result<Self> {
        let backends = Backends::open(config, &tasks).await?;
        let (log, snapshots, mesh) = (&backends.log, Backends::snapshots(config)?, &config.mesh);
        let directory = Directory::open(&tasks, log.clone(), &config.shops).await;
        let (mut own, peer) = (Own::default(), |role| mesh.peer(&tasks, tls, role));

        // A composer on its own holds no catalogue.
        let mut catalogs = None;
        if mesh.roles.is_empty() || mesh.is_called() {
            let catalogs = catalogs.insert(Catalogs::follow(&tasks, log.clone()));
            // Events are stamped, and facts counted, against the whole catalogue.
            persist("reading the catalogue log", || catalogs.catch_up()).await;
        }
        let running = |role| catalogs.clone().filter(|_| mesh.runs(role));

        if let Some(catalogs) = running(Role::Profile) {
            let (stores, home) = backends.stores(config, &tasks).await?;
            if let Some(home) = home {
                claim_profiles(&directory, &home).await?;
            }
            let store = stores.profiles.clone();
            own.custodian = Some(Arc::new(Operator::new(stores, directory.clone(), Some(catalogs.clone()))));
            own.profiles = Some(Arc::new(ProfileService::start(
                &tasks,
                log.clone(),
                store,
                directory.clone(),
                catalogs,
            )));
        }
        let profile_peer = peer(Role::Profile);
        let profiles =
            client(Role::Profile, &own.profiles, || Arc::new(RemoteProfiles(profile_peer.clone())));
        let custodian = own.custodian.clone().unwrap_or_else(|| Arc::new(RemoteCustodian(profile_peer)));
        let operator = Arc::new(Administrator { directory: directory.clone(), custodian: Some(custodian) });

        if let Some(catalogs) = running(Role::Ingest) {
            let when = if config.kafka.is_some() { Acknowledge::Durable } else { Acknowledge::Folded };
            let ingest = IngestService::start(&tasks, log.clone(), directory.clone(), catalogs, when);
            own.ingest = Some(Arc::new(ingest));
        }
        let ingest = client(Role::Ingest, &own.ingest, || Arc::new(RemoteIngest(peer(Role::Ingest))));

        if let Some(catalogs) = running(Role::Ranking) {
            let stores = (log.clone(), snapshots.clone());
            let ranking = RankingService::start(
                &tasks,
                &config.ranking,
                stores,
                directory.clone(),
                catalogs,
                profiles.clone(),
            );
            own.ranking = Some(ranking.await);
        }
        let ranking = client(Role::Ranking, &own.shared_ranking(), || {
            Arc::new(RemoteRanking::new(peer(Role::Ranking), snapshots.clone(), &directory))
        });

        if let Some(catalogs) = running(Role::Cards) {
            let cards =
                CardsService::start(&tasks, &config.cards, directory.clone(), catalogs, ranking.clone());
            own.cards = Some(Arc::new(cards));
        }
        let cards = client(Role::Cards, &own.cards, || {
            let max_stock_age = config.composer.max_stock_age;
            Arc::new(RemoteCards::new(
                &tasks,
                peer(Role::Cards),
                snapshots.clone(),
                &directory,
                max_stock_age,
            ))
        });

        // Until it is asked for a page, a composer holds nothing and calls nobody.
        let legs = Legs { profiles: profiles.clone(), cards: cards.clone(), ranking: ranking.clone() };
        let composer = ComposerService::start(&tasks, &config.composer, directory.clone(), legs);
        own.composer = mesh.runs(Role::Composer).then(|| composer.clone());
        let services =
            Services { composer: Client::new("composer", composer), ingest, profiles, cards, ranking };
        Ok(Self { services, directory, operator, tasks, snapshots, own })
    }

    /// Returns once every shop's pages reflect all that is stored.
    pub async fn settle(&self) -> Result<()> {
        for shop in self.directory.shops() {
            self.services.settle(&shop).await?;
        }
        Ok(())
    }

    /// Returns once this process's own roles have caught up, with or without the help of others.
    pub async fn warm(&self) {
        let warm = async |shop: ShopId| {
            let unless_gone = async || match self.own.warm(&shop).await {
                Err(error) if self.directory.shop(&shop).is_err() && error.kind == ErrorKind::NotFound => {
                    Ok(())
                }
                result => result,
            };
            persist("catching up", &unless_gone).await;
        };
        join_all(self.directory.shops().into_iter().map(warm)).await;
    }

    /// What other roles may call.
    pub fn routes(&self, shutdown: &CancellationToken) -> Routes {
        let (mut routes, own, directory) = (Routes::default(), self.own.clone(), &self.directory);
        own.custodian.iter().for_each(|custodian| remote::custodian::serve(&mut routes, custodian.clone()));
        own.shared_ranking()
            .into_iter()
            .for_each(|ranking| remote::ranking::serve(&mut routes, ranking, directory));
        own.profiles.into_iter().for_each(|profiles| remote::profiles::serve(&mut routes, profiles));
        own.ingest.into_iter().for_each(|ingest| remote::ingest::serve(&mut routes, ingest));
        own.cards
            .into_iter()
            .for_each(|cards| remote::cards::serve(&mut routes, cards, directory, shutdown.clone()));
        routes
    }

    pub fn publish_every(&self, period: Duration) {
        let shared =
            Arc::new((Publisher::new(self.snapshots.clone()), self.own.clone(), self.directory.clone()));
        self.tasks.every("publishing snapshots", period, move || {
            let shared = shared.clone();
            async move {
                let (publisher, own, directory) = shared.as_ref();
                for shop in directory.shops() {
                    own.publish(publisher, &shop).await?;
                }
                Ok(())
            }
        });
    }

    /// The snapshot only saves time at the next start: the log has everything.
    pub async fn stop(self) -> Result<()> {
        self.tasks.stop().await;
        let Some(ranking) = self.own.ranking else { return Ok(()) };
        ranking.checkpoint().await
    }
}

fn client<S: ?Sized>(role: Role, own: &Option<Arc<S>>, remote: impl FnOnce() -> Arc<S>) -> Client<S> {
    Client::new(role.name(), own.clone().unwrap_or_else(remote))
}

impl Own {
    fn shared_ranking(&self) -> Option<Arc<dyn Ranking>> {
        Some(Arc::new(self.ranking.clone()?))
    }

    async fn warm(&self, shop: &ShopId) -> Result<()> {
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

    async fn publish(&self, publisher: &Publisher, shop: &ShopId) -> Result<()> {
        if let Some(ranking) = &self.ranking {
            publisher.ranking(ranking, shop).await?;
        }
        let Some(cards) = &self.cards else { return Ok(()) };
        publisher.cards(cards.as_ref(), shop).await
    }
}
