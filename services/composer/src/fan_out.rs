//! The first stage of every page: gathering its inputs from the cached snapshots and the other services.

use std::sync::Arc;

use typed_arena::Arena;
use vitrine_api::Deadline;
use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::page::{Leg, PageRequest};
use vitrine_domain::shopper::profile::History;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{Error, Result, Time};
use vitrine_runtime::blocking;

use crate::compile::Urgency;
use crate::page::exploration::Exploration;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::products::Products;
use crate::rules::{ActiveRules, Occasion, RuleIndex};
use crate::service::ComposerService;
use crate::view::{Source, View};

/// What a preview has in place of the shop's own rules, shelf and clock.
pub struct Overrides {
    pub index: RuleIndex,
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

impl ComposerService {
    /// Gathers the request's inputs, and runs `stages` on them.
    pub(crate) async fn with_inputs<T>(
        &self,
        request: &PageRequest,
        overrides: Option<&Overrides>,
        stages: impl FnOnce(&Inputs, &Visit) -> T,
    ) -> Result<Outcome<T>> {
        request.check()?;
        let settings = self.directory.shop(&request.shop)?;
        let cache = self.cache(&request.shop);
        let deadline = Deadline::after(self.settings.deadline).with_time_to_spare();
        // Once the cache is warm, only the profile is fetched.
        let (history, _) = tokio::join!(self.history(request, deadline), cache.warm(&self.legs, deadline));
        let now = Time::now();
        let mut degraded = cache.stale_legs(now);
        let mut history = history.unwrap_or_else(|_| {
            degraded.insert(0, Leg::Profile);
            History::default()
        });
        let stock = cache.stock().filter(|stock| stock.age(now) <= self.settings.max_stock_age);
        let Some((shelf, stock)) = cache.shelf().zip(stock) else {
            return Ok(Outcome::without_stock(degraded));
        };
        let signals = cache.signals();
        let shelf = overrides.map_or(&shelf, |it| &it.shelf);
        if cache.rules.load().is_none() {
            Box::pin(self.compile(&request.shop, &cache, deadline, Urgency::Routine)).await?;
        }

        let mut visit = Visit::new(request, &history, &signals);
        let mut table = cache.catalog.table();
        let criteria = &request.criteria;
        if table.market(&criteria.market).is_err() {
            cache.publish_table().await?;
            table = cache.catalog.table();
        }
        let market = table.market(&criteria.market)?;
        // A market's stock comes from this process's own copy of the log, which can be older than the mirrored stock.
        if market.is_some() && cache.catalog.stock().age(now) > self.settings.max_stock_age {
            return Ok(Outcome::without_stock(degraded));
        }
        let sellable = market.map_or(&stock, |market| &market.stock).published();
        let mut view = None;
        if !criteria.is_empty() {
            let source = Source {
                criteria: criteria.clone(),
                shelf: shelf.clone(),
                table: table.clone(),
                signals: signals.clone(),
                sellable: sellable.clone(),
            };
            view = Some(match overrides {
                Some(_) => blocking(move || View::new(&source).map(Arc::new)).await?,
                None => Box::pin(self.views.get(&request.shop, source)).await,
            });
        }
        let view = view.as_deref();
        let tail = Arena::new();
        let products = Products { shelf, table: &table, market, tail: &tail };
        let compiled = cache.rules.load();
        let is_complete =
            view.is_none_or(View::is_whole) && compiled.as_ref().is_none_or(|compiled| compiled.is_complete);
        if !is_complete && !degraded.contains(&Leg::Cards) {
            degraded.push(Leg::Cards);
        }

        let page_time = overrides.map_or(now, |it| it.time);
        let index = overrides.map(|it| &it.index).or_else(|| compiled.as_ref()?.index.as_ref());
        let resolved = overrides
            .map(|it| it.index.resolved.clone())
            .or_else(|| self.directory.resolved_document(&request.shop));
        let wording = resolved.as_ref().map(|resolved| &resolved.wording);
        let titles = Titles::new(&settings, wording, &shelf.language, &request.locale);
        let is_unknown = degraded.contains(&Leg::Profile);
        let rules = index.map(|index| {
            let segment = index.resolved.has_audiences.then(|| visit.segment(&history, products, now));
            let occasion = Occasion {
                segment: Segment { is_unknown, ..segment.unwrap_or_default() },
                now: page_time,
                locale: titles.locale(),
                arm: overrides.and_then(|it| it.arm),
            };
            ActiveRules::new(index, request, &history, occasion)
        });
        let rules = rules.as_ref();
        let mut shopper = request.shopper.as_ref();
        if rules.is_some_and(ActiveRules::is_unpersonalised) {
            shopper = None;
            visit.forget_shopper();
            history.passed_over.clear();
        }

        let sealer = self.directory.sealer(&request.shop, request.preview, now)?;

        let exploration = Exploration::new(&signals.engagement, shopper, now);
        let exploration = exploration.fading(&history.passed_over, now, |key| products.number(key));
        let inputs = Inputs {
            request,
            variety: rules.map_or(self.settings.variety, |it| it.variety(self.settings.variety)),
            shelf: view.map_or(shelf, |view| &view.shelf),
            view,
            products,
            signals: &signals,
            sellable: &sellable,
            titles,
            landing_url: &settings.landing_url,
            exploration,
            sealer: sealer.map(|sealer| sealer.in_arm(rules.and_then(|it| it.assignment))),
            rules,
            now: page_time,
        };
        let output = Some(stages(&inputs, &visit));
        self.counters.long_tail.increment(tail.len() as u64);
        Ok(Outcome { output, degraded })
    }

    async fn history(&self, request: &PageRequest, deadline: Deadline) -> Result<History> {
        let Some(shopper) = &request.shopper else { return Ok(History::default()) };
        self.legs
            .profiles
            .call("history", deadline, |profiles| profiles.history(&request.shop, shopper))
            .await
    }
}
