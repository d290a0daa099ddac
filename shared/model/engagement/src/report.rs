//! Reports: one context's counters over some days, and what stands out in them.

mod lists;

use std::ops::RangeInclusive;
use std::str::FromStr;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{Context, Day, ListingOrder};
use vitrine_domain::shopper::market::check_market;
use vitrine_domain::{CardId, Currency, Error, ProductNo, Result, keep_best, limits};

use self::lists::{Lists, Rows};
use crate::days::{ALL_DAYS, DailyCounters};
use crate::names::Names;
use crate::{Counter, Engagement, Exchange, Products, Settings};

const DEFAULT_LIMIT: usize = 25;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Query {
    pub context: Context,
    /// The first and the last day, both included. They default to the oldest and the newest day that is kept.
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub sort: Sort,
    /// The most rows in each list. 0 asks for the default.
    pub limit: usize,
    pub after: Cursor,
    /// The slug of one market, which is empty for the shop's own. `None` asks for all of them.
    pub market: Option<String>,
}

/// The last product and the last card of the page before.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Cursor {
    pub product: Option<Rank>,
    pub card: Option<Rank>,
}

/// What rows are sorted by, highest first: the sort's figure, revenue, views, impressions, and an id.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Rank(pub [i64; 5]);

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Sort {
    Impressions,
    Clicks,
    #[default]
    Views,
    Adds,
    Orders,
    Revenue,
}

/// One context's report. `P` is the type that names a product.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Report<P> {
    /// This is `None` if the query left it out and nothing has been counted.
    pub from: Option<Day>,
    pub to: Option<Day>,
    pub currency: Option<Currency>,
    /// The markets whose money is left out, for want of a rate to the report's currency.
    pub markets_without_rate: Vec<String>,
    /// The totals of every product and card, not only of those listed.
    pub totals: Counter,
    pub products: Vec<(P, Counter)>,
    pub cards: Vec<(CardId, Counter)>,
    pub rarely_bought: Vec<(P, Counter)>,
    pub rarely_shown: Vec<(P, Counter)>,
    pub order: ListingOrder,
    pub recent_orders: i64,
    pub waiting_refunds: i64,
    /// This is `None` on the last page.
    pub next: Option<Cursor>,
}

/// Listings by name, with their totals.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ContextTotals {
    pub contexts: Vec<(String, Counter)>,
    pub currency: Option<Currency>,
    pub markets_without_rate: Vec<String>,
}

/// A day that is left out sets no bound.
pub fn days_between(from: Option<Day>, to: Option<Day>) -> RangeInclusive<Day> {
    from.unwrap_or(*ALL_DAYS.start())..=to.unwrap_or(*ALL_DAYS.end())
}

impl Query {
    /// Asks for the first page of all days, with the default order and length.
    pub fn of(context: Context) -> Self {
        Self {
            context,
            from: None,
            to: None,
            sort: Sort::default(),
            limit: 0,
            after: Cursor::default(),
            market: None,
        }
    }

    pub fn check(&self) -> Result<()> {
        if self.from.zip(self.to).is_some_and(|(from, to)| to < from) {
            return Err(Error::invalid("from is a later date than to"));
        }
        check_market(self.market.as_deref())?;
        limits::at_most("limit", self.limit, limits::REPORT_ROWS)
    }

    fn page_size(&self) -> usize {
        if self.limit == 0 { DEFAULT_LIMIT } else { self.limit }
    }
}

impl Sort {
    /// Of two equal rows, the one with the lower `id` comes first.
    #[inline]
    fn rank(self, counter: &Counter, id: u64) -> Rank {
        let Counter { sold, views, .. } = *counter;
        let id = i64::MAX.wrapping_sub_unsigned(id);
        Rank([self.key(counter), sold.revenue.0, views as i64, counter.all_impressions() as i64, id])
    }

    fn key(self, counter: &Counter) -> i64 {
        match self {
            Self::Impressions => counter.all_impressions() as i64,
            Self::Clicks => counter.all_clicks() as i64,
            Self::Views => counter.views as i64,
            Self::Adds => counter.adds as i64,
            Self::Orders => counter.sold.orders,
            Self::Revenue => counter.sold.revenue.0,
        }
    }
}

impl FromStr for Sort {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Ok(match text {
            "impressions" => Self::Impressions,
            "clicks" => Self::Clicks,
            "views" => Self::Views,
            "adds" => Self::Adds,
            "orders" => Self::Orders,
            "revenue" => Self::Revenue,
            _ => {
                return Err(Error::invalid(format!(
                    "{text:.40?} is not impressions, clicks, views, adds, orders or revenue"
                )));
            }
        })
    }
}

impl<P> Report<P> {
    pub fn described<Q>(self, name: impl Fn(P) -> Q) -> Report<Q> {
        let named = |rows: Vec<(P, Counter)>| {
            rows.into_iter().map(|(product, counter)| (name(product), counter)).collect()
        };
        let Self { from, to, currency, totals, cards, order, recent_orders, waiting_refunds, next, .. } =
            self;
        let products = named(self.products);
        let rarely_bought = named(self.rarely_bought);
        let rarely_shown = named(self.rarely_shown);
        Report {
            from,
            to,
            currency,
            markets_without_rate: self.markets_without_rate,
            totals,
            products,
            cards,
            rarely_bought,
            rarely_shown,
            order,
            recent_orders,
            waiting_refunds,
            next,
        }
    }
}

impl Engagement {
    /// Does the part of a report of `all` that later ones share. It is little work unless counters have expired or
    /// the catalogue has changed.
    pub fn prepare_reports(&mut self, products: &impl Products) {
        let revision = products.revision();
        let remade = self.markets.each_mut().map(DailyCounters::summarise).filter(|is_new| *is_new).count();
        if remade > 0 || self.names.revision != Some(revision) {
            self.names = Names::at(revision);
            for days in self.markets.each_mut() {
                days.for_each_subject(None, ALL_DAYS, |subject| self.names.check(subject, products));
            }
        }
        self.names.check_new(products);
    }

    /// A product that the catalogue does not know counts in the totals alone.
    pub fn report(
        &mut self,
        query: &Query,
        settings: &Settings,
        products: &impl Products,
        exchange: &Exchange,
    ) -> Report<ProductNo> {
        let context = query.context.key();
        if context.is_none() {
            self.prepare_reports(products);
        }
        let selection = self.markets.select(query.market.as_deref(), exchange);
        let [from, to] = selection.span(context, query.from, query.to);
        // One market's merged month widens the dates of all.
        let days = days_between(query.from.and(from), query.to.and(to));
        let mut of_listing = Names::default();
        for (market, _) in selection.markets.iter().filter(|_| context.is_some()) {
            market
                .days
                .for_each_subject(context, days.clone(), |subject| of_listing.check(subject, products));
        }
        let names = if context.is_none() { &self.names } else { &of_listing };
        let totals = selection.total(context, &days);
        let mut lists = Lists::new(query, totals, names, products);
        selection.for_each(context, &days, |subject, counter| lists.take(subject, counter));
        let Rows { products, cards, rarely_bought, rarely_shown, next } = lists.finish();
        Report {
            from,
            to,
            currency: selection.currency,
            markets_without_rate: selection.without_rate(context, &days),
            totals,
            products,
            cards,
            rarely_bought,
            rarely_shown,
            order: self.listing_order(settings),
            recent_orders: self.recent_orders(),
            waiting_refunds: self.waiting_refunds,
            next,
        }
    }

    /// Returns the busiest listings. The query's own context plays no part.
    pub fn listings(&self, query: &Query, exchange: &Exchange) -> ContextTotals {
        let selection = self.markets.select(query.market.as_deref(), exchange);
        let days = days_between(query.from, query.to);
        let mut sums: HashMap<String, Counter> = HashMap::default();
        for (market, rate) in &selection.markets {
            for (context, total) in market.days.listings(days.clone()) {
                sums.entry(context.to_string()).or_default().add(&total.converted(*rate));
            }
        }
        let mut contexts = Vec::from_iter(sums);
        keep_best(&mut contexts, query.page_size(), |a, b| {
            query.sort.rank(&b.1, 0).cmp(&query.sort.rank(&a.1, 0)).then_with(|| a.0.cmp(&b.0))
        });
        ContextTotals {
            contexts,
            currency: selection.currency,
            markets_without_rate: selection.without_rate(None, &days),
        }
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::engagement::{Increment, Increments, Sold};
    use vitrine_domain::{ProductKey, Subject};

    use super::*;
    use crate::days::tests::view;

    /// A revision, and for each key the key of its product, which is also its number.
    struct Catalog(u64, Vec<Option<u64>>);

    impl Products for Catalog {
        fn revision(&self) -> u64 {
            self.0
        }

        fn resolve(&self, key: ProductKey) -> Option<(ProductNo, ProductKey)> {
            self.1[key.0 as usize].map(|own| (ProductNo(own as u32), ProductKey(own)))
        }
    }

    fn count(engagement: &mut Engagement, lines: impl IntoIterator<Item = Increment>) {
        let increments = Increments { lines: lines.into_iter().collect(), ..Increments::default() };
        engagement.add(&increments, &Settings::default());
    }

    #[test]
    fn a_product_with_two_names_is_one_row_whenever_they_come() {
        let hats = Context::Search("hats".into());
        for (context, from) in [(Context::All, None), (Context::All, Some(Day(1))), (hats.clone(), None)] {
            let mut engagement = Engagement::default();
            count(&mut engagement, [view(0, 1, &Context::All)]);
            let query = Query { from, ..Query::of(context) };
            let mut rows = |keys: &[u64], catalog: &Catalog| {
                count(&mut engagement, keys.iter().map(|key| view(1, *key, &hats)));
                let report = engagement.report(&query, &Settings::default(), catalog, &Exchange::default());
                Vec::from_iter(report.products.iter().map(|(product, counter)| (product.0, counter.views)))
            };
            let catalog = Catalog(1, vec![Some(3), None, Some(2), Some(3)]);
            assert_eq!(rows(&[1, 2, 2, 3, 3], &catalog), [(2, 2), (3, 2)]);
            assert_eq!(rows(&[0], &catalog), [(3, 3), (2, 2)]);
            assert_eq!(rows(&[], &Catalog(2, vec![Some(2), None, Some(2), None])), [(2, 3)]);
        }
    }

    #[test]
    fn pages_have_each_product_once_and_in_order() {
        let mut engagement = Engagement::default();
        let views = |key: u64| key * 7 % 5 + 1;
        count(
            &mut engagement,
            (0..500).flat_map(|key| (0..views(key)).map(move |_| view(0, key, &Context::All))),
        );
        let catalog = Catalog(0, (0..500).map(|key| Some(499 - key)).collect());
        let mut query = Query { limit: 7, ..Query::of(Context::All) };
        let mut found = Vec::new();
        loop {
            let report = engagement.report(&query, &Settings::default(), &catalog, &Exchange::default());
            found.extend(report.products.iter().map(|(no, _)| u64::from(no.0)));
            let Some(next) = report.next else { break };
            query.after = next;
        }
        let mut expected = Vec::from_iter(0..500);
        expected.sort_by_key(|no| std::cmp::Reverse(views(499 - no)));
        assert_eq!(found, expected);
    }

    #[test]
    fn the_two_lists_keep_to_their_thresholds() {
        let counter = |impressions, views, orders| Counter {
            impressions: [impressions, 0, 0, 0, 0, 0],
            views,
            sold: Sold { orders, ..Sold::default() },
            ..Counter::default()
        };
        // The listing converts at 10%, and the median seller has 50 impressions.
        let totals = counter(0, 1_000, 100);
        let products = [
            ("ignored", counter(900, 20, 0)),
            ("too few views", counter(900, 19, 0)),
            ("at half", counter(900, 20, 1)),
            ("under half", counter(900, 21, 1)),
            ("hidden gem", counter(49, 20, 3)),
            ("at the median", counter(50, 20, 3)),
            ("one order", counter(1, 1, 1)),
            ("not good enough", counter(1, 21, 3)),
            ("well shown", counter(900, 20, 9)),
        ];
        let query = Query::of(Context::All);
        let catalog = Catalog(0, (0..9).map(Some).collect());
        let names = Names::default();
        let mut lists = Lists::new(&query, totals, &names, &catalog);
        (0..).zip(&products).for_each(|(key, (_, it))| lists.take(Subject::Product(ProductKey(key)), it));
        let Rows { rarely_bought, rarely_shown, .. } = lists.finish();
        let named =
            |rows: Vec<(ProductNo, Counter)>| Vec::from_iter(rows.iter().map(|it| products[it.0.index()].0));
        assert_eq!(named(rarely_bought), ["under half", "ignored"]);
        assert_eq!(named(rarely_shown), ["hidden gem"]);
    }
}
