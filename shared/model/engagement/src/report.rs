//! Reports: one context's counters over some days, and what stands out in them.

use std::ops::RangeInclusive;
use std::str::FromStr;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{Context, Day, ListingOrder};
use vitrine_domain::{CardId, Currency, Error, ProductKey, ProductNo, Result, Subject, keep_best, limits};

use crate::{Counter, Engagement, Settings};

const DEFAULT_LIMIT: usize = 25;
const MANY_VIEWS: u64 = 20;
const ENOUGH_ORDERS: i64 = 2;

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

impl Query {
    pub fn check(&self) -> Result<()> {
        if self.from.zip(self.to).is_some_and(|(from, to)| to < from) {
            return Err(Error::invalid("from is a later date than to"));
        }
        limits::at_most("limit", self.limit, limits::REPORT_ROWS)
    }

    fn days(&self) -> RangeInclusive<Day> {
        self.from.unwrap_or(Day(i32::MIN))..=self.to.unwrap_or(Day(i32::MAX))
    }

    fn page_size(&self) -> usize {
        if self.limit == 0 { DEFAULT_LIMIT } else { self.limit }
    }

    fn best<S: Ord>(&self, mut rows: Vec<(S, Counter)>, sort: Sort, count: usize) -> Vec<(S, Counter)> {
        keep_best(&mut rows, count, |a, b| {
            sort.rank(&b.1, 0).cmp(&sort.rank(&a.1, 0)).then_with(|| a.0.cmp(&b.0))
        });
        rows
    }

    /// Keeps one row more than a page has, which tells whether there is another page.
    fn keep_page<S: Ord>(&self, rows: &mut Vec<(S, Counter)>) {
        *rows = self.best(std::mem::take(rows), self.sort, self.page_size() + 1);
    }
}

impl Sort {
    /// Of two equal rows, the one with the lower `id` comes first.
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
    pub fn described<Q>(self, currency: Option<Currency>, name: impl Fn(P) -> Q) -> Report<Q> {
        let named = |rows: Vec<(P, Counter)>| {
            rows.into_iter().map(|(product, counter)| (name(product), counter)).collect()
        };
        let Self { from, to, totals, cards, order, recent_orders, waiting_refunds, next, .. } = self;
        let products = named(self.products);
        let rarely_bought = named(self.rarely_bought);
        let rarely_shown = named(self.rarely_shown);
        Report {
            from,
            to,
            currency,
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
    /// A product that `resolve` does not know counts in the totals alone.
    pub fn report(
        &self,
        query: &Query,
        settings: &Settings,
        resolve: impl Fn(ProductKey) -> Option<ProductNo>,
    ) -> Report<ProductNo> {
        let counters = || self.days.counters(query.context.key(), query.days());
        // Few shops have a product under several names, so the first pass counts on there being none.
        let mut rows = Rows::of(counters(), query, &resolve, &HashSet::default());
        if !rows.repeated.is_empty() {
            rows = Rows::of(counters(), query, &resolve, &rows.repeated);
        }
        let Rows { totals, mut cards, mut best, products, .. } = rows;
        let size = query.page_size();
        query.keep_page(&mut best);
        query.keep_page(&mut cards);
        let has_more = best.len().max(cards.len()) > size;
        best.truncate(size);
        cards.truncate(size);
        let next = Cursor {
            product: best.last().map(|(no, it)| query.sort.rank(it, no.0.into())).or(query.after.product),
            card: cards.last().map(|(card, it)| query.sort.rank(it, card.0)).or(query.after.card),
        };
        let judged = if query.after == Cursor::default() { &products[..] } else { &[] };
        let [from, to] = self.days.span(query.context.key(), query.from, query.to);
        Report {
            from,
            to,
            currency: None,
            rarely_bought: query.best(rarely_bought(judged, &totals), Sort::Views, size),
            rarely_shown: query.best(rarely_shown(judged, &totals), Sort::Orders, size),
            products: best,
            cards,
            totals,
            order: self.listing_order(settings),
            recent_orders: self.recent_orders(),
            waiting_refunds: self.waiting_refunds,
            next: has_more.then_some(next),
        }
    }

    /// The busiest listings by name, with their totals. The query's own context plays no part.
    pub fn listings(&self, query: &Query) -> Vec<(String, Counter)> {
        let named =
            self.days.listings(query.days()).into_iter().map(|(context, total)| (context.to_string(), total));
        query.best(named.collect(), query.sort, query.page_size())
    }
}

/// Collects a report's rows. A counter is large, so it keeps only those that a list could show or be judged
/// by.
#[derive(Default)]
struct Rows {
    totals: Counter,
    cards: Vec<(CardId, Counter)>,
    best: Vec<(ProductNo, Counter)>,
    products: Vec<(ProductNo, Counter)>,
    /// The products that came under several names, and were not joined.
    repeated: HashSet<ProductNo>,
}

impl Rows {
    fn of(
        counters: impl Iterator<Item = (Subject, Counter)>,
        query: &Query,
        resolve: impl Fn(ProductKey) -> Option<ProductNo>,
        to_join: &HashSet<ProductNo>,
    ) -> Self {
        let mut rows = Self::default();
        let mut seen = Vec::new();
        let mut joined: HashMap<ProductNo, Counter> = HashMap::default();
        for (subject, counter) in counters {
            rows.totals.add(&counter);
            match subject {
                Subject::Card(card) => {
                    let is_due = query.after.card.is_none_or(|last| query.sort.rank(&counter, card.0) < last);
                    rows.cards.extend(is_due.then_some((card, counter)));
                }
                Subject::Product(key) => match resolve(key) {
                    Some(product) if to_join.contains(&product) => {
                        joined.entry(product).or_default().add(&counter)
                    }
                    Some(product) => {
                        seen.resize(seen.len().max(product.index() + 1), false);
                        rows.repeated
                            .extend(std::mem::replace(&mut seen[product.index()], true).then_some(product));
                        rows.take(product, counter, query);
                    }
                    None => {}
                },
            }
        }
        joined.into_iter().for_each(|(product, counter)| rows.take(product, counter, query));
        rows
    }

    fn take(&mut self, product: ProductNo, counter: Counter, query: &Query) {
        if counter.views >= MANY_VIEWS || counter.sold.orders > 0 {
            self.products.push((product, counter));
        }
        if query.after.product.is_none_or(|last| query.sort.rank(&counter, product.0.into()) < last) {
            self.best.push((product, counter));
        }
        if self.best.len() > 1_000 + 2 * query.page_size() {
            query.keep_page(&mut self.best);
        }
    }
}

/// Compares the product's conversion with `halves` / 2 times the listing's, without dividing.
fn compare_conversion(own: &Counter, totals: &Counter, halves: i128) -> std::cmp::Ordering {
    (2 * i128::from(own.sold.orders) * i128::from(totals.views))
        .cmp(&(halves * i128::from(totals.sold.orders) * i128::from(own.views)))
}

fn rarely_bought<P: Copy>(products: &[(P, Counter)], totals: &Counter) -> Vec<(P, Counter)> {
    let qualifies = |own: &Counter| own.views >= MANY_VIEWS && compare_conversion(own, totals, 1).is_lt();
    products.iter().filter(|(_, own)| qualifies(own)).copied().collect()
}

fn rarely_shown<P: Copy>(products: &[(P, Counter)], totals: &Counter) -> Vec<(P, Counter)> {
    let sellers = products.iter().filter(|(_, own)| own.sold.orders > 0);
    let mut shown: Vec<u64> = sellers.clone().map(|(_, own)| own.all_impressions()).collect();
    shown.sort_unstable();
    let qualifies = |own: &Counter| {
        let twice_the_median = shown[(shown.len() - 1) / 2] + shown[shown.len() / 2];
        own.sold.orders >= ENOUGH_ORDERS
            && totals.views > 0
            && compare_conversion(own, totals, 3).is_ge()
            && 2 * own.all_impressions() < twice_the_median
    };
    sellers.filter(|(_, own)| qualifies(own)).copied().collect()
}

#[cfg(test)]
mod tests {
    use vitrine_domain::Time;
    use vitrine_domain::engagement::{Increment, IncrementKind, Increments, Sold};
    use vitrine_domain::shopper::event::Origin;

    use super::*;

    #[test]
    fn a_product_with_two_names_is_one_row() {
        let mut engagement = Engagement::default();
        let view = |key| Increment {
            time: Time(0),
            day: Day(0),
            origin: Origin::Import,
            subject: Subject::Product(ProductKey(key)),
            verified: true,
            context: None,
            kind: IncrementKind::View,
            affects_ranking: true,
            is_unconfirmed: false,
        };
        let lines = [0, 1, 2, 2, 3, 3].map(view).into_iter().collect();
        engagement.add(&Increments { lines, ..Increments::default() }, &Settings::default());
        let query = Query {
            context: Context::All,
            from: None,
            to: None,
            sort: Sort::Views,
            limit: 0,
            after: Cursor::default(),
        };
        let resolve = |key: ProductKey| [Some(3), None, Some(0), Some(3)][key.0 as usize].map(ProductNo);
        let report = engagement.report(&query, &Settings::default(), resolve);
        let rows: Vec<_> =
            report.products.iter().map(|(product, counter)| (product.0, counter.views)).collect();
        assert_eq!((rows, report.totals.views), (vec![(3, 3), (0, 2)], 6));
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
        let names =
            |rows: Vec<(&'static str, Counter)>| rows.into_iter().map(|(name, _)| name).collect::<Vec<_>>();
        assert_eq!(names(rarely_bought(&products, &totals)), ["ignored", "under half"]);
        assert_eq!(names(rarely_shown(&products, &totals)), ["hidden gem"]);
    }
}
