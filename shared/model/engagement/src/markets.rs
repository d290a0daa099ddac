//! Each market's counters, and their sums. Two currencies are added only at a rate that the shop has stated.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;

use vitrine_domain::engagement::{ContextKey, Day};
use vitrine_domain::exchange::{ExchangeRate, ExchangeRates};
use vitrine_domain::shopper::market::{InMarket, slug_of};
use vitrine_domain::{Currency, Subject};

use crate::days::DailyCounters;
use crate::{Counter, runs};

/// The shop's currency, and its rates for others.
#[derive(Debug, Clone, Default)]
pub struct Exchange {
    pub currency: Option<Currency>,
    pub rates: ExchangeRates,
}

/// The counters by their market's key, which is 0 for the shop's own. A market whose events have named several
/// currencies has counters for each.
#[derive(Default)]
pub struct Markets(pub BTreeMap<u64, MarketDays>);

pub struct MarketDays {
    pub market: InMarket,
    pub days: DailyCounters,
}

/// The markets of one report.
pub struct Selection<'a> {
    pub currency: Option<Currency>,
    /// Each has its rate to the report's currency. Without one, its money is left out.
    pub markets: Vec<(&'a MarketDays, Option<ExchangeRate>)>,
}

impl Markets {
    pub fn days_of(&mut self, market: &InMarket) -> &mut DailyCounters {
        let new = || MarketDays { market: market.clone(), days: DailyCounters::default() };
        &mut self.0.entry(market.as_ref().map_or(0, |market| market.key())).or_insert_with(new).days
    }

    pub fn each_mut(&mut self) -> impl Iterator<Item = &mut DailyCounters> {
        self.0.values_mut().map(|it| &mut it.days)
    }

    /// Returns the currency that a market's newest events have named.
    fn latest_currency(&self, slug: &str, shop: Option<Currency>) -> Option<Currency> {
        let own = self.0.values().filter(|it| slug_of(&it.market) == slug);
        let named = own.filter_map(|it| Some((it.days.newest(), it.market.as_ref()?.currency?)));
        if slug.is_empty() { shop } else { named.max_by_key(|(day, _)| *day).map(|(_, currency)| currency) }
    }

    /// Events from before their market's currency was known are in the one that later events have named.
    pub fn currency(&self, market: &InMarket, shop: Option<Currency>) -> Option<Currency> {
        market.as_ref().and_then(|it| it.currency).or_else(|| self.latest_currency(slug_of(market), shop))
    }

    /// Selects one market in its own currency, or with `None` all of them in the shop's.
    pub fn select(&self, slug: Option<&str>, exchange: &Exchange) -> Selection<'_> {
        let currency = self.latest_currency(slug.unwrap_or(""), exchange.currency);
        let rate = |market: &InMarket| {
            let own = self.currency(market, exchange.currency);
            match slug {
                None if market.is_some() => exchange.rates.to_shop(own, currency),
                _ => (own == currency).then_some(ExchangeRate::SAME),
            }
        };
        let selected = self.0.values().filter(|it| slug.is_none_or(|slug| slug == slug_of(&it.market)));
        Selection { currency, markets: selected.map(|it| (it, rate(&it.market))).collect() }
    }
}

impl Selection<'_> {
    /// Returns the first and the last day that a report covers.
    pub fn span(&self, context: Option<ContextKey>, from: Option<Day>, to: Option<Day>) -> [Option<Day>; 2] {
        let spans = self.markets.iter().map(|(it, _)| it.days.span(context, from, to));
        [
            spans.clone().filter_map(|[first, _]| first).min().or(from),
            spans.filter_map(|[_, last]| last).max().or(to),
        ]
    }

    pub fn total(&self, context: Option<ContextKey>, days: &RangeInclusive<Day>) -> Counter {
        let mut total = Counter::default();
        for (MarketDays { days: counters, .. }, rate) in &self.markets {
            total.add(&counters.total(context, days.clone()).converted(*rate));
        }
        total
    }

    /// Returns the slugs of the markets whose revenue of these days is left out.
    pub fn without_rate(&self, context: Option<ContextKey>, days: &RangeInclusive<Day>) -> Vec<String> {
        let has_revenue = |it: &MarketDays| it.days.total(context, days.clone()).sold.revenue.0 != 0;
        let left_out = self.markets.iter().filter(|(it, rate)| rate.is_none() && has_revenue(it));
        left_out.map(|(it, _)| slug_of(&it.market).to_owned()).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// Visits each subject that has a counter, once.
    pub fn for_each(
        &self,
        context: Option<ContextKey>,
        days: &RangeInclusive<Day>,
        mut visit: impl FnMut(Subject, &Counter),
    ) {
        if let [(only, Some(ExchangeRate::SAME))] = self.markets[..] {
            return only.days.for_each(context, days.clone(), visit);
        }
        let runs = self.markets.iter().flat_map(|&(it, rate)| it.days.runs(context, days.clone(), rate));
        let sums = runs::summed(runs, |sum: &mut Counter, _, counter| sum.add(&counter)).flatten();
        sums.filter(|(_, sum)| !sum.is_empty()).for_each(|(subject, sum)| visit(subject, &sum));
    }
}
