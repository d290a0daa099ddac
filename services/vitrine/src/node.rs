//! The services of one process: those of its own roles, and clients of the others.

mod local;
#[cfg(feature = "cluster")]
mod member;
mod wiring;

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use vitrine_api::{Client, Composer, Deadline, Services};
use vitrine_catalog::Catalogs;
use vitrine_composer::Legs;
use vitrine_directory::Directory;
use vitrine_domain::time::HOUR;
use vitrine_domain::{ErrorKind, Result, ShopId};
use vitrine_log::Snapshots;
use vitrine_runtime::{Tasks, retry_forever};

use self::local::LocalServices;
use self::wiring::{OtherRoles, Wiring};
use crate::config::Config;
use crate::operator::Administrator;

/// Warming a shop may take a thread, or wait some seconds for a role that is down.
const CONCURRENT_WARM_UPS: usize = 64;

pub struct Node {
    pub services: Services,
    pub directory: Arc<Directory>,
    pub administrator: Arc<Administrator>,
    pub tasks: Tasks,
    pub snapshots: Snapshots,
    pub catalogs: Catalogs,
    local: LocalServices,
    /// The shops that are assigned to this process, if any are.
    assigned: Arc<[ShopId]>,
}

impl Node {
    pub fn gateway_dependencies(&self) -> vitrine_gateway::Dependencies {
        vitrine_gateway::Dependencies {
            services: self.services.clone(),
            directory: self.directory.clone(),
            administration: self.administrator.clone(),
        }
    }

    /// Returns the catalogues, if the cards service runs in this process.
    pub fn catalogs(&self) -> Option<&vitrine_catalog::Catalogs> {
        self.local.cards.as_ref().map(|cards| cards.catalogs())
    }

    /// Runs every service in this process.
    pub async fn start(config: &Config, tasks: Tasks) -> Result<Self> {
        Self::wire(config, tasks, None).await
    }

    async fn wire(config: &Config, tasks: Tasks, others: Option<&dyn OtherRoles>) -> Result<Self> {
        let mut wiring = Wiring::open(config, &tasks, others).await?;
        let (profiles, maintenance) = wiring.profiles().await?;
        let profiles = Client::new("profile", profiles);
        let ranking = Client::new("ranking", wiring.ranking(profiles.clone()).await?);
        let cards = Client::new("cards", wiring.cards(ranking.clone()));
        let collector = wiring.collector(cards.clone(), ranking.clone());
        let ingest = Client::new("ingest", wiring.ingest(collector.clone()));
        let collector = Client::new("collector", collector);
        let legs = Legs {
            profiles: profiles.clone(),
            cards: cards.clone(),
            ranking: ranking.clone(),
            catalogs: wiring.catalogs.clone(),
        };
        let composer = Client::<dyn Composer>::new("composer", wiring.composer(legs));
        let feeds = Client::new("feeds", wiring.feeds(cards.clone(), ingest.clone()));
        let services = Services { composer, ingest, profiles, cards, ranking, feeds, collector };
        let Wiring { snapshots, directory, catalogs, local, .. } = wiring;
        let administrator =
            Arc::new(Administrator { directory: directory.clone(), maintenance: Some(maintenance) });
        Ok(Self {
            services,
            directory,
            administrator,
            tasks,
            snapshots,
            catalogs,
            local,
            assigned: config.mesh.shops.as_slice().into(),
        })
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
            let unless_gone = async || match self.local.warm(&shop).await {
                Err(error) if self.directory.shop(&shop).is_err() && error.kind == ErrorKind::NotFound => {
                    Ok(())
                }
                result => result,
            };
            retry_forever("catching up", &unless_gone).await;
        };
        stream::iter(own_shops(&self.directory, &self.assigned))
            .for_each_concurrent(CONCURRENT_WARM_UPS, warm)
            .await;
    }

    /// Starts the scheduled feeds. Only a server does this, so that a command that opens the same data fetches
    /// nothing.
    pub fn follow_feeds(&self) -> Result<()> {
        self.local.feeds.as_ref().map_or(Ok(()), |feeds| feeds.follow_schedule())
    }

    /// Starts the collectors' schedules. As with feeds, only a server does this.
    pub fn start_collecting(&self) {
        self.local.collector.iter().for_each(|collector| collector.schedule());
    }

    /// Brings profiles and counters up to date, and stops. Training and harvests are left to the next start.
    pub async fn catch_up_and_stop(self) -> Result<()> {
        self.services
            .profiles
            .call("catch_up", Deadline::after(HOUR), |profiles| profiles.catch_up())
            .await?;
        if let Some(ranking) = &self.local.ranking {
            ranking.wait_until_counted().await?;
        }
        self.stop().await;
        Ok(())
    }

    /// Stops the tasks, and saves the catalogue and ranking's counts. That only saves time at the next start, since
    /// the logs have everything.
    pub async fn stop(self) {
        let composer = &self.services.composer;
        let deadline = Deadline::after(Duration::from_secs(1));
        for shop in self.directory.shops() {
            // A few seconds' count of pages is not worth holding up a stop.
            let _ = composer.call("report_pages", deadline, |composer| composer.report_pages(&shop)).await;
        }
        self.tasks.stop().await;
        if let Some(collector) = &self.local.collector {
            collector.save_queues().await;
        }
        if let Err(error) = self.catalogs.checkpoint().await {
            tracing::warn!(%error, "the catalogue's latest changes will be read from the log at the next start");
        }
        let Some(ranking) = self.local.ranking else { return };
        if let Err(error) = ranking.checkpoint().await {
            tracing::warn!(%error, "the counts were not saved, and will be read from the log");
        }
    }
}

fn own_shops(directory: &Directory, assigned: &[ShopId]) -> Vec<ShopId> {
    directory.shops().into_iter().filter(|shop| assigned.is_empty() || assigned.contains(shop)).collect()
}
