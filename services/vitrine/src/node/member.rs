//! A node as a member of a mesh: its clients of other roles, and what it offers them.

use std::sync::Arc;
use std::time::Duration;

use tokio_util::sync::CancellationToken;
use vitrine_api::administration::Maintenance;
use vitrine_api::{Cards, Collector, Feeds, Ingest, Profiles, Ranking};
use vitrine_directory::Directory;
use vitrine_domain::{Result, ShopId};
use vitrine_log::Snapshots;
use vitrine_mesh::services::cards::{self, RemoteCards};
use vitrine_mesh::services::collector::{self, RemoteCollector};
use vitrine_mesh::services::feeds::{self, RemoteFeeds};
use vitrine_mesh::services::ingest::{self, RemoteIngest};
use vitrine_mesh::services::maintenance::{self, RemoteMaintenance};
use vitrine_mesh::services::profiles::{self, RemoteProfiles};
use vitrine_mesh::services::ranking::{self, RemoteRanking};
use vitrine_mesh::{Peer, Publisher, Routes, RoutesBuilder, Tls};
use vitrine_runtime::Tasks;

use super::local::LocalServices;
use super::wiring::OtherRoles;
use super::{Node, own_shops};
use crate::config::Config;
use crate::mesh::Role;

impl Node {
    /// Starts this process's roles. It waits for the log, but for no other role.
    pub async fn join(config: &Config, tasks: Tasks, tls: &Tls) -> Result<Self> {
        let peers = Peers { config, tasks: &tasks, tls };
        Self::wire(config, tasks.clone(), Some(&peers)).await
    }

    /// Returns the services that other roles may call.
    pub async fn routes(&self, shutdown: &CancellationToken) -> Result<Routes> {
        self.local.clone().routes(&self.directory, shutdown).build().await
    }

    pub fn publish_every(&self, period: Duration) {
        let shared =
            Arc::new((Publisher::new(self.snapshots.clone()), self.local.clone(), self.directory.clone()));
        let assigned = self.assigned.clone();
        self.tasks.every("publishing snapshots", period, move || {
            let shared = shared.clone();
            let assigned = assigned.clone();
            async move {
                let (publisher, local, directory) = shared.as_ref();
                local.publish(publisher, &own_shops(directory, &assigned)).await
            }
        });
    }
}

impl LocalServices {
    fn routes(self, directory: &Directory, shutdown: &CancellationToken) -> RoutesBuilder {
        let mut routes = RoutesBuilder::default();
        if let Some((profiles, maintenance)) = self.profiles {
            profiles::serve(&mut routes, profiles);
            maintenance::serve(&mut routes, maintenance);
        }
        if let Some(cards) = self.cards {
            let catalogs = cards.catalogs().clone();
            cards::serve(&mut routes, Arc::new(cards), catalogs, directory, shutdown.clone());
        }
        if let Some(ranking) = self.ranking {
            ranking::serve(&mut routes, Arc::new(ranking), directory);
        }
        if let Some(collector) = self.collector {
            collector::serve(&mut routes, collector);
        }
        if let Some(ingest) = self.ingest {
            ingest::serve(&mut routes, ingest);
        }
        if let Some(feeds) = self.feeds {
            feeds::serve(&mut routes, feeds);
        }
        routes
    }

    async fn publish(&self, publisher: &Publisher, shops: &[ShopId]) -> Result<()> {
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

struct Peers<'a> {
    config: &'a Config,
    tasks: &'a Tasks,
    tls: &'a Tls,
}

impl Peers<'_> {
    fn peer(&self, role: Role) -> Peer {
        Peer::new(self.tasks, role.name(), self.config.mesh.called_peers(role), self.tls)
    }
}

impl OtherRoles for Peers<'_> {
    fn profiles(&self) -> (Arc<dyn Profiles>, Arc<dyn Maintenance>) {
        let peer = self.peer(Role::Profile);
        (Arc::new(RemoteProfiles(peer.clone())), Arc::new(RemoteMaintenance(peer)))
    }

    fn collector(&self) -> Arc<dyn Collector> {
        Arc::new(RemoteCollector::new(self.tasks, self.peer(Role::Harvester)))
    }

    fn ingest(&self) -> Arc<dyn Ingest> {
        Arc::new(RemoteIngest(self.peer(Role::Ingest)))
    }

    fn ranking(&self, snapshots: Snapshots, directory: &Directory) -> Arc<dyn Ranking> {
        Arc::new(RemoteRanking::new(self.peer(Role::Ranking), snapshots, directory))
    }

    fn cards(&self, snapshots: Snapshots, directory: &Directory) -> Arc<dyn Cards> {
        let max_stock_age = self.config.composer.max_stock_age;
        Arc::new(RemoteCards::new(self.tasks, self.peer(Role::Cards), snapshots, directory, max_stock_age))
    }

    fn feeds(&self) -> Arc<dyn Feeds> {
        Arc::new(RemoteFeeds(self.peer(Role::Harvester)))
    }
}
