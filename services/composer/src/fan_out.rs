//! The first stage of every list: gathering the cached snapshots and the shopper's history.

use std::sync::Arc;

use futures::future::join_all;
use vitrine_api::Deadline;
use vitrine_api::stock::Stock;
use vitrine_domain::merchandising::ResolvedDocument;
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::page::{Leg, PageRequest};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{Error, Result, Time};
use vitrine_runtime::blocking;

use crate::cache::ShopCache;
use crate::compile::Urgency;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::rules::{Choice, RuleIndex};
use crate::service::ComposerService;
use crate::view::{CardSource, Source, View};

/// What a preview has in place of the shop's own rules, shelf and clock.
pub struct Overrides {
    pub index: Arc<RuleIndex>,
    pub shelf: Arc<Shelf>,
    pub time: Time,
    pub arm: Option<(usize, usize)>,
}

pub struct Outcome<T> {
    /// It is `None` if there was no shelf, or the stock was too old to trust.
    pub output: Option<T>,
    pub degraded: Vec<Leg>,
}

impl<T> Outcome<T> {
    fn without_stock(mut degraded: Vec<Leg>) -> Self {
        degraded.retain(|leg| *leg != Leg::Stock);
        degraded.push(Leg::Stock);
        Self { output: None, degraded }
    }
}

pub fn no_stock() -> Error {
    Error::unavailable("every page is empty, for want of current stock")
}

/// All that a list has had to wait for.
pub struct Gathered {
    /// It is `None` if the shopper's profile could not be read.
    pub history: Option<History>,
    pub settings: Arc<ShopSettings>,
    pub cache: Arc<ShopCache>,
    pub shelf: Arc<Shelf>,
    pub signals: Arc<Signals>,
    /// The shop's own stock.
    pub stock: Arc<Stock>,
    pub resolved: Option<Arc<ResolvedDocument>>,
    pub index: Option<Arc<RuleIndex>>,
    /// The view of the request's market and filter.
    pub view: Option<Arc<View>>,
    /// The view of each of the index's filters that this list may need.
    pub filters: Vec<Option<Arc<View>>>,
    pub now: Time,
    /// The time that schedules go by, which differs from `now` in a preview.
    pub page_time: Time,
    pub arm: Option<(usize, usize)>,
}

impl ComposerService {
    /// Gathers the request's inputs, and runs `stages` on them.
    pub(crate) async fn with_inputs<T>(
        &self,
        request: &PageRequest,
        overrides: Option<&Overrides>,
        stages: impl FnOnce(&Inputs, &Visit) -> T,
    ) -> Result<Outcome<T>> {
        let Outcome { output, degraded } = self.gather(request, overrides).await?;
        let output = output.map(|gathered| self.pipeline.run(&gathered, request, stages)).transpose()?;
        Ok(Outcome { output, degraded })
    }

    pub(crate) async fn gather(
        &self,
        request: &PageRequest,
        overrides: Option<&Overrides>,
    ) -> Result<Outcome<Gathered>> {
        request.check()?;
        let settings = self.directory.shop(&request.shop)?;
        let cache = self.cache(&request.shop);
        let deadline = Deadline::after(self.settings.deadline).with_time_to_spare();
        // Once the cache is warm, only the profile is fetched.
        let (history, _) = tokio::join!(self.history(request, deadline), cache.warm(&self.legs, deadline));
        let now = Time::now();
        let mut degraded = cache.stale_legs(now);
        if history.is_err() {
            degraded.insert(0, Leg::Profile);
        }
        let is_fresh = |stock: &Stock| stock.age(now) <= self.settings.max_stock_age;
        // A market's stock comes from this process's own copy of the log, which can be older than the mirrored stock.
        let has_market_stock = request.criteria.market.is_empty() || is_fresh(cache.catalog.stock());
        let Some((shelf, stock)) =
            cache.shelf().zip(cache.stock().filter(|it| is_fresh(it) && has_market_stock))
        else {
            return Ok(Outcome::without_stock(degraded));
        };
        if cache.rules.load().is_none() {
            Box::pin(self.compile(&request.shop, &cache, deadline, Urgency::Routine)).await?;
        }
        let (index, has_all_targets) =
            cache.rules.load().as_ref().map_or((None, true), |it| (it.index.clone(), it.is_complete));
        let resolved = overrides.map(|it| it.index.resolved.clone());
        let mut gathered = Gathered {
            history: history.ok(),
            settings,
            shelf: overrides.map_or(shelf, |it| it.shelf.clone()),
            signals: cache.signals(),
            stock,
            cache,
            resolved: resolved.or_else(|| self.directory.resolved_document(&request.shop)),
            index: overrides.map(|it| it.index.clone()).or(index),
            view: None,
            filters: Vec::new(),
            now,
            page_time: overrides.map_or(now, |it| it.time),
            arm: overrides.and_then(|it| it.arm),
        };
        if !request.criteria.is_empty()
            || gathered.index.as_ref().is_some_and(|index| !index.filters.is_empty())
        {
            Box::pin(self.add_views(&mut gathered, request, overrides.is_some())).await?;
        }
        let is_complete = has_all_targets && gathered.view.as_deref().is_none_or(View::is_whole);
        if !is_complete && !degraded.contains(&Leg::Cards) {
            degraded.push(Leg::Cards);
        }
        Ok(Outcome { output: Some(gathered), degraded })
    }

    async fn add_views(
        &self,
        gathered: &mut Gathered,
        request: &PageRequest,
        is_preview: bool,
    ) -> Result<()> {
        let table = gathered.cache.catalog.table();
        let market = &request.criteria.market;
        let sellable = table.market(market)?.map_or(&gathered.stock, |market| &market.stock).published();
        let source = |criteria: Criteria, cards| Source {
            criteria,
            shelf: gathered.shelf.clone(),
            table: table.clone(),
            signals: gathered.signals.clone(),
            sellable: sellable.clone(),
            cards,
        };
        if !request.criteria.is_empty() {
            let cards = CardSource { settings: gathered.settings.clone(), rules: gathered.index.clone() };
            let source = source(request.criteria.clone(), Some(cards));
            gathered.view = Some(match is_preview {
                true => blocking(move || View::new(&source).map(Arc::new)).await?,
                false => self.views.get(&request.shop, source).await,
            });
        }
        let Some(index) = &gathered.index else { return Ok(()) };
        let moment = index.resolved.moment(gathered.page_time, market);
        let stored = gathered.history.as_ref().and_then(|history| history.assignment);
        let layout = Choice::new(&index.resolved, request, stored, moment, gathered.arm).layout;
        let views = index.filters_in_use(moment, layout).map(|filter| {
            let source =
                filter.map(|it| source(Criteria { market: market.clone(), ..it.criteria.clone() }, None));
            async move { Some(self.views.get(&request.shop, source?).await) }
        });
        gathered.filters = join_all(Vec::from_iter(views)).await;
        Ok(())
    }

    async fn history(&self, request: &PageRequest, deadline: Deadline) -> Result<History> {
        let Some(shopper) = &request.shopper else { return Ok(History::default()) };
        self.legs
            .profiles
            .call("history", deadline, |profiles| profiles.history(&request.shop, shopper))
            .await
    }
}
