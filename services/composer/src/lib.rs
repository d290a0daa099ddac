//! The composer: fans out to the other services, and composes a shopper's home page.

mod cache;
mod counters;
mod page;
mod refresh;
mod rules;
mod served;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use foldhash::HashMap;
use futures::future::join_all;
use parking_lot::RwLock;
use serde::Deserialize;
use vitrine_api::lookup::Lookup;
use vitrine_api::{Cards, Client, Composer, Deadline, Profiles, Ranking};
use vitrine_directory::Directory;
use vitrine_domain::diagnosis::{Diagnosis, Verdict};
use vitrine_domain::merchandising::{Preview, PreviewRequest, Segment};
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::profile::History;
use vitrine_domain::related::{Related, RelatedRequest};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, ProductKey, Result, ShopId, ShopperId, Time, limits};
use vitrine_tasks::{Agenda, Outdated, Tasks};

use crate::cache::ShopCache;
use crate::counters::Counters;
use crate::page::{Exploration, Inputs, Visit};
use crate::rules::{ActiveRules, LOOKUP_DEADLINE, Overrides};

const REFRESH: Duration = Duration::from_millis(250);
/// Long enough to farm a large shop, or to receive its snapshot.
const REFRESH_DEADLINE: Duration = Duration::from_secs(600);

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// How long a page waits for its legs.
    #[serde(with = "humantime_serde")]
    pub deadline: Duration,
    /// Past this, pages are empty rather than risk showing what has sold out.
    #[serde(with = "humantime_serde")]
    pub max_stock_age: Duration,
    pub variety: Variety,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Variety {
    /// The share of a mixed row that one category or brand may take.
    pub group_share: f32,
    pub collection_row: bool,
}

impl Default for Variety {
    fn default() -> Self {
        Self { group_share: 0.5, collection_row: true }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { deadline: Duration::from_millis(150), max_stock_age: 15 * MINUTE, variety: Variety::default() }
    }
}

/// The services that a page is made from.
#[derive(Clone)]
pub struct Legs {
    pub profiles: Client<dyn Profiles>,
    pub cards: Client<dyn Cards>,
    pub ranking: Client<dyn Ranking>,
    /// Only then is a cache of listings faster than asking again.
    pub cards_are_remote: bool,
}

pub struct ComposerService {
    settings: Settings,
    directory: Arc<Directory>,
    legs: Legs,
    shops: RwLock<HashMap<ShopId, Arc<ShopCache>>>,
    outdated_shelves: Outdated,
    outdated_signals: Outdated,
    /// The shops whose rules may have to be compiled again.
    uncompiled: Agenda,
    /// The shops that have served pages since their last report.
    unreported: Agenda,
    counters: Counters,
}

impl ComposerService {
    pub fn start(tasks: &Tasks, settings: &Settings, directory: Arc<Directory>, legs: Legs) -> Arc<Self> {
        let service = Arc::new(Self {
            settings: settings.clone(),
            uncompiled: Agenda::following([directory.changes()]),
            directory,
            legs,
            shops: RwLock::default(),
            outdated_shelves: Outdated::default(),
            outdated_signals: Outdated::default(),
            unreported: Agenda::default(),
            counters: Counters::register(),
        });
        let weak = Arc::downgrade(&service);
        service.directory.on_deletion(move |shop| {
            if let Some(service) = weak.upgrade() {
                service.shops.write().remove(shop);
            }
        });
        // A task for each leg, so that one that hangs holds up no other.
        for (leg, what) in [(Leg::Cards, "refreshing cards"), (Leg::Ranking, "refreshing ranking")] {
            let service = service.clone();
            tasks.every(what, REFRESH, move || service.clone().refresh(leg));
        }
        let counted = service.clone();
        tasks.every("reporting pages served", served::PERIOD, move || counted.clone().report_all_served());
        let compiling = service.clone();
        tasks.every("compiling rules", REFRESH, move || compiling.clone().refresh_rules());
        tasks.on_scrape(&service, |service| {
            service.shops.read().values().for_each(|cache| cache.report_stock_age())
        });
        service
    }

    /// Takes whatever snapshots there are. Fails if pages could not be made from them.
    pub async fn warm(&self, shop: &ShopId) -> Result<()> {
        let cache = self.cache(shop);
        cache.warm(&self.legs, Deadline::after(REFRESH_DEADLINE)).await?;
        self.compile(shop, &cache, Deadline::after(LOOKUP_DEADLINE), false).await
    }

    fn cache(&self, shop: &ShopId) -> Arc<ShopCache> {
        let known = self.shops.read().get(shop).cloned();
        known.unwrap_or_else(|| {
            let cache =
                self.shops.write().entry(shop.clone()).or_insert_with(|| ShopCache::new(shop)).clone();
            self.outdated_shelves.add(shop);
            self.outdated_signals.add(shop);
            cache
        })
    }

    async fn history(&self, request: &PageRequest, deadline: Deadline) -> Result<History> {
        let Some(shopper) = &request.shopper else { return Ok(History::default()) };
        self.legs
            .profiles
            .call("history", deadline, |profiles| profiles.history(&request.shop, shopper))
            .await
    }

    fn with_inputs<T>(
        &self,
        request: &PageRequest,
        steps: impl FnOnce(&Inputs, &Visit) -> T,
    ) -> impl Future<Output = Result<(Option<T>, Vec<Leg>)>> {
        self.with_rules(request, None, steps)
    }

    /// Runs `steps` on what the legs give, unless stock is too old. Also says what was degraded.
    async fn with_rules<T>(
        &self,
        request: &PageRequest,
        overrides: Option<&Overrides>,
        steps: impl FnOnce(&Inputs, &Visit) -> T,
    ) -> Result<(Option<T>, Vec<Leg>)> {
        request.check()?;
        let settings = self.directory.shop(&request.shop)?;
        let (cache, deadline) =
            (self.cache(&request.shop), Deadline::after(self.settings.deadline).with_time_to_spare());
        if !request.preview {
            self.count_served(&request.shop, &cache, 1);
        }

        // Fan out. Once the composer is warm, only the profile is fetched.
        let (history, _) = tokio::join!(self.history(request, deadline), cache.warm(&self.legs, deadline));
        let now = Time::now();
        let mut degraded = cache.stale_legs(now);
        let mut history = history.unwrap_or_else(|_| {
            degraded.insert(0, Leg::Profile);
            History::default()
        });
        let Some((cards, stock)) =
            cache.cards().zip(cache.stock().filter(|stock| stock.age(now) <= self.settings.max_stock_age))
        else {
            degraded.retain(|leg| *leg != Leg::Stock);
            degraded.push(Leg::Stock);
            return Ok((None, degraded));
        };
        let (signals, shelf) = (cache.signals(), overrides.map_or(&cards.shelf, |it| &it.shelf));
        if cache.rules.load().is_none() {
            Box::pin(self.compile(&request.shop, &cache, deadline, false)).await?;
        }

        let mut visit = Visit::new(request, &history, &signals);
        let (tail, complete) =
            cards.long_tail(&request.shop, visit.beyond(shelf), &self.legs, &self.counters, deadline).await;
        let rules = cache.rules.load();
        let complete = complete && rules.as_ref().is_none_or(|rules| rules.is_complete);
        if !complete && !degraded.contains(&Leg::Cards) {
            degraded.push(Leg::Cards);
        }
        let moment = overrides.map_or(now, |it| it.time);
        let index = overrides.map(|it| &it.index).or_else(|| rules.as_ref()?.index.as_ref());
        let ruling = index.map(|index| {
            let segment = index.edition.has_audiences.then(|| visit.segment(&history, (shelf, &tail), now));
            let locale = if request.locale.is_empty() { &settings.locale } else { &request.locale };
            let shopper = (request, &history, segment.unwrap_or_default());
            ActiveRules::new(index, shopper, (moment, locale), overrides.and_then(|it| it.arm))
        });
        if ruling.as_ref().is_some_and(ActiveRules::is_unpersonalised) {
            visit.forget_shopper();
            history.passed_over.clear();
        }
        let sealer = self.directory.sealer(&request.shop, request.preview, now)?;
        let titles = settings.titles(&request.locale);
        let exploration = Exploration::new(&signals.standings, request.shopper.as_ref(), now).fading(
            &history.passed_over,
            now,
            |key| shelf.find(key).map(|listing| listing.no),
        );
        let inputs = Inputs {
            request,
            variety: ruling.as_ref().map_or(self.settings.variety, |it| it.variety(self.settings.variety)),
            shelf,
            tail: &tail,
            signals: &signals,
            sellable: &stock.read(),
            titles,
            exploration,
            sealer: sealer.map(|sealer| sealer.in_arm(ruling.as_ref().and_then(|it| it.assignment))),
            rules: ruling.as_ref(),
            now: moment,
        };
        Ok((Some(steps(&inputs, &visit)), degraded))
    }
}

#[async_trait]
impl Composer for ComposerService {
    async fn compose(&self, request: PageRequest) -> Result<Page> {
        let (carousels, degraded) = self.with_inputs(&request, page::compose).await?;
        self.counters.degraded(&degraded);
        Ok(Page { carousels: carousels.unwrap_or_default(), degraded })
    }

    async fn related(&self, request: RelatedRequest) -> Result<Related> {
        request.check()?;
        let RelatedRequest { shop, shopper, product_ids, limit, exclude, locale } = request;
        let shopper =
            shopper.filter(|_| self.directory.edition(&shop).is_some_and(|it| it.hides_by_audience));
        let limit = limits::page_size("limit", limit)?;
        // As a cart, the products are looked up under any name, and the gate keeps them out.
        let request =
            PageRequest { shop, shopper, cart: product_ids, exclude, locale, ..PageRequest::default() };
        // As a preview, it is not counted as a page.
        let request = PageRequest { preview: true, ..request };
        let (related, degraded) =
            self.with_inputs(&request, |inputs, visit| page::related(inputs, visit, limit)).await?;
        Ok(Related { degraded, ..related.unwrap_or_default() })
    }

    async fn diagnose(&self, request: PageRequest, product_id: &str) -> Result<Diagnosis> {
        limits::id("product_id", product_id)?;
        let request = PageRequest { preview: true, for_staff: true, ..request };
        // Looked up apart from the page, which the question must not change.
        let (keys, deadline) = ([ProductKey::of(product_id)], Deadline::after(MINUTE));
        let found = self.legs.cards.call("listings", deadline, |cards| cards.listings(&request.shop, &keys));
        let product = found.await?.pop().flatten();
        let (diagnosis, degraded) = self
            .with_inputs(&request, |inputs, visit| page::diagnose(inputs, visit, product.as_ref()))
            .await?;
        let mut diagnosis = Diagnosis { degraded, ..diagnosis.ok_or_else(no_stock)? };
        // A page cannot tell an unpublished product from an unknown one, but the catalogue can.
        if product.is_none() {
            let lookup = Lookup { text: String::new(), ids: vec![product_id.into()], limit: 0 };
            let found =
                self.legs.cards.call("find_products", deadline, |it| it.find_products(&request.shop, lookup));
            if !found.await?.is_empty() {
                diagnosis.verdict = Verdict::NotSellable;
            }
        }
        Ok(diagnosis)
    }

    async fn preview(&self, request: PreviewRequest) -> Result<Preview> {
        self.compose_preview(request).await
    }

    async fn segment(&self, shop: &ShopId, shopper: ShopperId) -> Result<Segment> {
        let request = PageRequest {
            shop: shop.clone(),
            shopper: Some(shopper),
            preview: true,
            ..PageRequest::default()
        };
        let (segment, _) =
            self.with_inputs(&request, |inputs, _| Some(inputs.rules?.segment.clone())).await?;
        Ok(segment.flatten().unwrap_or_default())
    }

    async fn take_rules(&self, shop: &ShopId) -> Result<()> {
        self.directory.latest_edition(shop).await?;
        self.compile(shop, &self.cache(shop), Deadline::after(LOOKUP_DEADLINE), true).await
    }

    async fn report_pages(&self, shop: &ShopId) -> Result<()> {
        self.report_served(shop).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.directory.find(shop).await?;
        let (cache, deadline) = (self.cache(shop), Deadline::after(REFRESH_DEADLINE));
        let refreshes =
            [Leg::Cards, Leg::Ranking, Leg::Stock].map(|leg| cache.refresh(leg, &self.legs, deadline));
        join_all(refreshes).await.into_iter().collect::<Result<()>>()?;
        self.take_rules(shop).await
    }
}

fn no_stock() -> Error {
    Error::unavailable("every page is empty, for want of current stock")
}
