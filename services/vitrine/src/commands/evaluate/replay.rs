//! A temporary deployment that knows the shop as it was at the split, and composes real pages.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use vitrine_api::{Deadline, Outcome};
use vitrine_domain::page::list::{List, ListKind};
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::shopper::event::{Event, Item};
use vitrine_domain::shopper::profile::Entry;
use vitrine_domain::shopper::steps::{Step, same_step};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::time::{HOUR, days};
use vitrine_domain::{ProductKey, ShopId, ShopperId, Time};
use vitrine_harvester::{Destination, Local};
use vitrine_runtime::Tasks;

use super::metrics::{Grid, Shown};
use super::source::Products;
use super::trial::Trial;
use crate::commands::demo::batches;
use crate::config::Config;
use crate::node::Node;

pub struct Replay<'a> {
    node: Node,
    shop: ShopId,
    products: &'a Products,
    shelf: Arc<Shelf>,
    /// Holds, for each shopper, how many entries of their history have been replayed.
    replayed: HashMap<usize, usize>,
}

impl<'a> Replay<'a> {
    pub async fn start(
        data: PathBuf,
        Config { composer, cards, ranking, shops, .. }: Config,
        shop: ShopId,
        products: &'a Products,
        past: &[Step<'_>],
    ) -> Result<Self> {
        let mut config = Config { composer, cards, ranking, shops, ..Config::default() };
        config.storage.data = data;
        // Ranking must not learn after the split, and a busy machine must not make a page go without its profile.
        config.ranking.refresh = days(30);
        config.composer.deadline = HOUR;
        let node = Node::start(&config, Tasks::default()).await?;
        let mut replay = Self { node, shop, products, shelf: Arc::default(), replayed: HashMap::new() };

        let mut listed: Vec<_> = products.values().collect();
        listed.sort_unstable_by_key(|listed| &listed.product.id);
        for rows in batches(listed.into_iter().flat_map(|listed| listed.rows())) {
            accepted(replay.local().upsert(rows, Time::now()).await?)?;
        }
        for steps in batches(past.iter()) {
            let events =
                steps.iter().filter_map(|step| replay.next_event(step.shopper, step.entries)).collect();
            accepted(replay.local().record(events).await?)?;
        }
        let services = &replay.node.services;
        let shop = &replay.shop;
        services.settle(shop).await?;
        let shelf =
            services.cards.call("shelf", Deadline::after(HOUR), |cards| cards.shelf(shop, None)).await?;
        replay.shelf = shelf.context("the replay has no cards")?;
        Ok(replay)
    }

    /// Returns the page just before the trial's step, and whether a collection card leads to a relevant product.
    pub async fn page(&mut self, Trial { step, relevant }: &Trial<'_>, grid: &Grid) -> Result<(Shown, bool)> {
        self.catch_up(step).await?;
        let request = PageRequest {
            shop: self.shop.clone(),
            shopper: Some(ShopperId::Visitor(step.shopper.to_string())),
            carousels: grid.rows,
            slots: grid.slots,
            ..PageRequest::default()
        };
        let composer = &self.node.services.composer;
        let page =
            composer.call("compose", Deadline::after(HOUR), |composer| composer.compose(request)).await?;
        ensure!(
            !page.carousels.is_empty() && !page.degraded.contains(&Leg::Profile),
            "a page of the replay was empty or had no profile: {:?}",
            page.degraded
        );
        let rows = page.carousels.iter();
        let shown = rows.map(|row| {
            row.cards.iter().filter_map(|card| Some(ProductKey::of(card.product()?.id()))).collect()
        });
        Ok((shown.collect(), self.has_collection_hit(&page, relevant)))
    }

    /// Returns a listing in the shopper's order, and in the order of what sells.
    pub async fn orders(&self, shopper: usize, ids: Vec<String>) -> Result<[Vec<String>; 2]> {
        let services = &self.node.services;
        let deadline = Deadline::after(HOUR);
        let (_, plain) =
            services.ranking.call("rank_listing", deadline, |it| it.rank_listing(&self.shop, ids)).await?;
        let shopper = Some(ShopperId::Visitor(shopper.to_string()));
        let list = List::any(ListKind::Category);
        let request = PageRequest { shop: self.shop.clone(), shopper, list, ..PageRequest::default() };
        let personal = services.composer.call("rank", deadline, |it| it.rank(request, plain.clone())).await?;
        Ok([personal.product_ids, plain])
    }

    pub async fn stop(self) {
        self.node.tasks.stop().await;
    }

    /// Gives the shopper's profile all that they did before the step.
    async fn catch_up(&mut self, step: &Step<'_>) -> Result<()> {
        let pending = &step.before[self.replayed.get(&step.shopper).copied().unwrap_or(0)..];
        let events: Vec<Event> = pending
            .chunk_by(same_step)
            .filter_map(|entries| self.next_event(step.shopper, entries))
            .collect();
        if !events.is_empty() {
            accepted(self.local().record(events).await?)?;
            let profiles = &self.node.services.profiles;
            profiles.call("catch_up", Deadline::after(HOUR), |profiles| profiles.catch_up()).await?;
        }
        Ok(())
    }

    /// Makes the event of a shopper's next step, unless none of its products is in the replay.
    fn next_event(&mut self, shopper: usize, entries: &[Entry]) -> Option<Event> {
        let replayed = self.replayed.entry(shopper).or_default();
        *replayed += entries.len();
        let item = |entry: &Entry| {
            Some(Item {
                quantity: entry.quantity,
                ..Item::of(&self.products.get(&entry.product)?.product.id)
            })
        };
        let event = Event {
            event_id: format!("{shopper}-{replayed}").into(),
            time: Some(entries[0].time),
            ..Event::new(entries[0].kind, shopper.to_string(), entries.iter().filter_map(item).collect())
        };
        Some(event).filter(|event| !event.items.is_empty())
    }

    fn has_collection_hit(&self, page: &Page, relevant: &[ProductKey]) -> bool {
        let shelf = &self.shelf;
        let table = self.node.catalogs.of(&self.shop).table();
        let is_kind = |words| !shelf.cards_of(words).is_empty();
        let found = relevant.iter().filter_map(|key| table.resolve(*key));
        let listings: Vec<_> = found.map(|(no, entry)| table.listing(no, entry, is_kind)).collect();
        let mut links = page.carousels.iter().flat_map(|row| &row.cards).filter_map(|card| card.collection());
        links.any(|link| {
            // Only the card's own theme turns its id into an interest that a product can have.
            shelf.themes.iter().any(|members| {
                let interest = link.id.interest_under(&members.theme.slug);
                listings.iter().any(|listing| members.contains(listing) && listing.matches(interest))
            })
        })
    }

    fn local(&self) -> Local {
        Local::new(&self.node.services, self.shop.clone())
    }
}

fn accepted(outcome: Outcome) -> Result<()> {
    outcome
        .refused
        .first()
        .map_or(Ok(()), |refusal| anyhow::bail!("the replay refused data: {}", refusal.reason))
}
