//! The trait of each service, and the client through which it is called.
//!
//! Services depend on these traits and never on each other.

pub mod administration;
pub mod cards;
mod client;
pub mod collector;
pub mod composer;
mod deadline;
pub mod export;
pub mod feeds;
pub mod ingest;
pub mod lookup;
mod outcome;
pub mod profiles;
pub mod ranking;
pub mod shopify;
pub mod status;
pub mod stock;

pub use administration::Administration;
pub use cards::Cards;
pub use client::{Client, Interceptor};
pub use collector::Collector;
pub use composer::Composer;
pub use deadline::Deadline;
pub use feeds::Feeds;
pub use ingest::Ingest;
pub use outcome::{Outcome, Refusal};
pub use profiles::Profiles;
pub use ranking::Ranking;

use std::time::Duration;

use vitrine_domain::{Result, ShopId};

/// A client for each service of a deployment.
#[derive(Clone)]
pub struct Services {
    pub composer: Client<dyn Composer>,
    pub ingest: Client<dyn Ingest>,
    pub profiles: Client<dyn Profiles>,
    pub cards: Client<dyn Cards>,
    pub ranking: Client<dyn Ranking>,
    pub feeds: Client<dyn Feeds>,
    pub collector: Client<dyn Collector>,
}

impl Services {
    /// Each service that the storefront calls has its own limit, so one that hangs starves no other.
    pub fn with_max_in_flight(self, max_in_flight: usize) -> Self {
        Self {
            composer: self.composer.with_max_in_flight(max_in_flight),
            ingest: self.ingest.with_max_in_flight(max_in_flight),
            cards: self.cards.with_max_in_flight(max_in_flight),
            ..self
        }
    }

    /// Returns once everything acknowledged so far is reflected in the shop's pages. Each service
    /// builds on the one before it.
    pub async fn settle(&self, shop: &ShopId) -> Result<()> {
        let deadline = Deadline::after(Duration::from_secs(3_600));
        self.profiles.call("catch_up", deadline, |profiles| profiles.catch_up()).await?;
        self.ranking.call("catch_up", deadline, |ranking| ranking.catch_up(shop)).await?;
        self.cards.call("catch_up", deadline, |cards| cards.catch_up(shop)).await?;
        self.composer.call("catch_up", deadline, |composer| composer.catch_up(shop)).await
    }
}
