//! The services of one process: those of its own roles, and clients of the others.

#[cfg(feature = "cluster")]
mod member;
mod own;
mod wiring;

use std::sync::Arc;
use std::time::Duration;

use futures::{StreamExt, stream};
use vitrine_api::{Client, Composer, Deadline, Services};
use vitrine_composer::Legs;
use vitrine_directory::Directory;
use vitrine_domain::time::HOUR;
use vitrine_domain::{ErrorKind, Result, ShopId};
use vitrine_log::Snapshots;
use vitrine_runtime::{Tasks, persist};

use self::own::Own;
use self::wiring::{OtherRoles, Wiring};
use crate::config::Config;
use crate::operator::Administrator;

/// Each may take a thread, or wait some seconds for a role that is down.
const WARMED_AT_ONCE: usize = 64;

pub struct Node {
    pub services: Services,
    pub directory: Arc<Directory>,
    pub operator: Arc<Administrator>,
    pub tasks: Tasks,
    pub snapshots: Snapshots,
    own: Own,
}

impl Node {
    pub fn gateway_dependencies(&self) -> vitrine_gateway::Dependencies {
        vitrine_gateway::Dependencies {
            services: self.services.clone(),
            directory: self.directory.clone(),
            administration: self.operator.clone(),
        }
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
        let collector = wiring.collector(cards.clone(), ranking.clone())?;
        let ingest = Client::new("ingest", wiring.ingest(collector.clone()));
        let collector = Client::new("collector", collector);
        let legs = Legs {
            profiles: profiles.clone(),
            cards: cards.clone(),
            ranking: ranking.clone(),
            cards_are_remote: wiring.own.cards.is_none(),
        };
        let composer = Client::<dyn Composer>::new("composer", wiring.composer(legs));
        let feeds = Client::new("feeds", wiring.feeds(cards.clone(), ingest.clone()));
        let services = Services { composer, ingest, profiles, cards, ranking, feeds, collector };
        let Wiring { snapshots, directory, own, .. } = wiring;
        let operator =
            Arc::new(Administrator { directory: directory.clone(), maintenance: Some(maintenance) });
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
        stream::iter(self.directory.shops()).for_each_concurrent(WARMED_AT_ONCE, warm).await;
    }

    /// Only a server does this: a command that opens the same data fetches nothing.
    pub fn follow_feeds(&self) -> Result<()> {
        self.own.feeds.as_ref().map_or(Ok(()), |feeds| feeds.follow_schedule())
    }

    /// Likewise.
    pub fn start_collecting(&self) {
        self.own.collector.iter().for_each(|collector| collector.schedule());
    }

    /// Brings profiles and counters up to date first. Training and farming are left to the next start.
    pub async fn stop_once_counted(self) -> Result<()> {
        self.services
            .profiles
            .call("catch_up", Deadline::after(HOUR), |profiles| profiles.catch_up())
            .await?;
        if let Some(ranking) = &self.own.ranking {
            ranking.count_up().await?;
        }
        self.stop().await;
        Ok(())
    }

    /// The snapshot only saves time at the next start: the log has everything.
    pub async fn stop(self) {
        let (composer, deadline) = (&self.services.composer, Deadline::after(Duration::from_secs(1)));
        for shop in self.directory.shops() {
            // A few seconds' count of pages is not worth holding up a stop.
            let _ = composer.call("report_pages", deadline, |composer| composer.report_pages(&shop)).await;
        }
        self.tasks.stop().await;
        let Some(ranking) = self.own.ranking else { return };
        if let Err(error) = ranking.checkpoint().await {
            tracing::warn!(%error, "the counts were not saved, and will be read from the log");
        }
    }
}
