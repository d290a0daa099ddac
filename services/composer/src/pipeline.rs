//! Makes one shopper's inputs from what has been gathered, and runs a list's stages on them. Nothing here waits.

use std::sync::Arc;

use metrics::Counter;
use typed_arena::Arena;
use vitrine_directory::Directory;
use vitrine_domain::Result;
use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::shopper::profile::History;

use crate::fan_out::Gathered;
use crate::page::exploration::Exploration;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::products::Products;
use crate::rules::{ActiveRules, Filters, Occasion};
use crate::settings::Variety;

#[derive(Clone)]
pub struct Pipeline {
    pub directory: Arc<Directory>,
    pub variety: Variety,
    pub long_tail: Counter,
}

impl Pipeline {
    pub fn run<T>(
        &self,
        gathered: &Gathered,
        request: &PageRequest,
        stages: impl FnOnce(&Inputs, &Visit) -> T,
    ) -> Result<T> {
        let Gathered { settings, shelf, signals, now, .. } = gathered;
        let no_history = History::default();
        let history = gathered.history.as_ref().unwrap_or(&no_history);
        let mut visit = Visit::new(request, history, signals);
        let table = gathered.cache.catalog.table();
        let market = table.market(&request.criteria.market)?;
        let sellable = market.map_or(&gathered.stock, |market| &market.stock).published();
        let tail = Arena::new();
        let products = Products { shelf, table: &table, market, tail: &tail };

        let wording = gathered.resolved.as_ref().map(|resolved| &resolved.wording);
        let titles = Titles::new(settings, wording, &shelf.language, &request.locale);
        let rules = gathered.index.as_deref().map(|index| {
            let segment = index.resolved.has_audiences.then(|| visit.segment(history, products, *now));
            let occasion = Occasion {
                segment: Segment { is_unknown: gathered.history.is_none(), ..segment.unwrap_or_default() },
                now: gathered.page_time,
                locale: titles.locale(),
                arm: gathered.arm,
                filters: Filters::new(&index.filters, &gathered.filters, products, history),
            };
            ActiveRules::new(index, request, history, occasion)
        });
        let rules = rules.as_ref();
        let is_holdout = rules.is_some_and(ActiveRules::is_unpersonalised);
        if is_holdout {
            visit.forget_shopper();
        }
        let shopper = request.shopper.as_ref().filter(|_| !is_holdout);
        let passed_over = if is_holdout { &no_history.passed_over } else { &history.passed_over };

        let sealer = self.directory.sealer(&request.shop, request.preview, *now)?;
        let exploration = Exploration::new(&signals.engagement, shopper, *now);
        let view = gathered.view.as_deref();
        let inputs = Inputs {
            request,
            variety: rules.map_or(self.variety, |it| it.variety(self.variety)),
            shelf: view.map_or(shelf, |view| &view.shelf),
            view,
            products,
            signals,
            sellable: &sellable,
            titles,
            landing_url: &settings.landing_url,
            exploration: exploration.fading(passed_over, *now, |key| products.number(key)),
            sealer: sealer.map(|sealer| sealer.in_arm(rules.and_then(|it| it.assignment))),
            rules,
            now: gathered.page_time,
        };
        let output = stages(&inputs, &visit);
        self.long_tail.increment(tail.len() as u64);
        Ok(output)
    }
}
