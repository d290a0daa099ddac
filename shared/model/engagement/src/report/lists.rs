//! Picks a report's rows as the counters go by. A counter is large, so only those that could be listed are kept.

use std::cmp::Ordering;

use foldhash::HashMap;
use vitrine_domain::{CardId, ProductKey, ProductNo, Subject, keep_best};

use super::{Cursor, Query, Rank, Sort};
use crate::names::{Name, Names};
use crate::{Counter, Products};

const MANY_VIEWS: u64 = 20;
const ENOUGH_ORDERS: i64 = 2;

pub struct Lists<'a, P> {
    query: &'a Query,
    totals: Counter,
    names: &'a Names,
    catalog: &'a P,
    products: Best<ProductNo>,
    cards: Best<CardId>,
    rarely_bought: Best<ProductNo>,
    /// The impressions of each product that has sold.
    sellers: Vec<u64>,
    selling_well: Vec<(ProductKey, Counter)>,
    /// The sums of the products that have several names, with one of them.
    joined: HashMap<ProductNo, (ProductKey, Counter)>,
}

pub struct Rows {
    pub products: Vec<(ProductNo, Counter)>,
    pub cards: Vec<(CardId, Counter)>,
    pub rarely_bought: Vec<(ProductNo, Counter)>,
    pub rarely_shown: Vec<(ProductNo, Counter)>,
    pub next: Option<Cursor>,
}

impl<'a, P: Products> Lists<'a, P> {
    pub fn new(query: &'a Query, totals: Counter, names: &'a Names, catalog: &'a P) -> Self {
        let size = query.page_size();
        Self {
            query,
            totals,
            names,
            catalog,
            // One row more than a page has tells whether there is another page.
            products: Best::new(query.sort, size + 1, query.after.product),
            cards: Best::new(query.sort, size + 1, query.after.card),
            rarely_bought: Best::new(Sort::Views, size, None),
            sellers: Vec::new(),
            selling_well: Vec::new(),
            joined: HashMap::default(),
        }
    }

    #[inline]
    pub fn take(&mut self, subject: Subject, counter: &Counter) {
        match subject {
            Subject::Card(card) => self.cards.offer(counter, || Some((card, card.0))),
            Subject::Product(key) => match self.names.get(key) {
                Name::Only => self.take_product(key, counter),
                Name::OneOfSeveral => {
                    if let Some((no, _)) = self.catalog.resolve(key) {
                        self.joined.entry(no).or_insert((key, Counter::default())).1.add(counter);
                    }
                }
                Name::Unknown => {}
            },
        }
    }

    #[inline]
    fn take_product(&mut self, key: ProductKey, own: &Counter) {
        let catalog = self.catalog;
        self.products.offer(own, || number(catalog, key));
        // Only the first page has the other lists.
        if self.query.after != Cursor::default() {
            return;
        }
        if own.views >= MANY_VIEWS && compare_conversion(own, &self.totals, 1).is_lt() {
            self.rarely_bought.offer(own, || number(catalog, key));
        }
        if own.sold.orders > 0 {
            self.sellers.push(own.all_impressions());
        }
        if own.sold.orders >= ENOUGH_ORDERS
            && self.totals.views > 0
            && compare_conversion(own, &self.totals, 3).is_ge()
        {
            self.selling_well.push((key, *own));
        }
    }

    pub fn finish(mut self) -> Rows {
        std::mem::take(&mut self.joined).into_values().for_each(|(key, sum)| self.take_product(key, &sum));
        let size = self.query.page_size();
        let mut rarely_shown = Best::new(Sort::Orders, size, None);
        let twice_the_median = twice_the_median(&mut self.sellers);
        for (key, own) in
            self.selling_well.iter().filter(|(_, it)| 2 * it.all_impressions() < twice_the_median)
        {
            rarely_shown.offer(own, || number(self.catalog, *key));
        }
        let (products, product, has_more_products) = self.products.page(size);
        let (cards, card, has_more_cards) = self.cards.page(size);
        Rows {
            products,
            cards,
            rarely_bought: self.rarely_bought.page(size).0,
            rarely_shown: rarely_shown.page(size).0,
            next: (has_more_products || has_more_cards).then_some(Cursor { product, card }),
        }
    }
}

fn number(catalog: &impl Products, key: ProductKey) -> Option<(ProductNo, u64)> {
    catalog.resolve(key).map(|(no, _)| (no, no.0.into()))
}

fn twice_the_median(values: &mut [u64]) -> u64 {
    let Some(last) = values.len().checked_sub(1) else { return 0 };
    [last / 2, values.len() / 2].map(|middle| *values.select_nth_unstable(middle).1).iter().sum()
}

/// Compares the product's conversion with `halves` / 2 times the listing's, without dividing.
fn compare_conversion(own: &Counter, totals: &Counter, halves: i128) -> Ordering {
    (2 * i128::from(own.sold.orders) * i128::from(totals.views))
        .cmp(&(halves * i128::from(totals.sold.orders) * i128::from(own.views)))
}

/// The best rows so far, among those that rank below `after`.
struct Best<S> {
    sort: Sort,
    count: usize,
    after: Option<Rank>,
    /// The rank that a row must reach, once there are enough.
    floor: Option<Rank>,
    rows: Vec<(Rank, S, Counter)>,
}

impl<S> Best<S> {
    fn new(sort: Sort, count: usize, after: Option<Rank>) -> Self {
        Self { sort, count, after, floor: None, rows: Vec::new() }
    }

    /// `subject` gives the row's subject and the id that settles ties. It is called only if the figures could do.
    #[inline]
    fn offer(&mut self, counter: &Counter, subject: impl FnOnce() -> Option<(S, u64)>) {
        let rank = |id| self.sort.rank(counter, id);
        let is_past = |id| self.after.is_some_and(|after| rank(id) >= after);
        if self.floor.is_some_and(|floor| rank(0) < floor) || is_past(u64::MAX) {
            return;
        }
        let Some((subject, id)) = subject().filter(|(_, id)| !is_past(*id)) else { return };
        self.rows.push((rank(id), subject, *counter));
        if self.rows.len() > 2 * self.count {
            self.trim();
            self.floor = self.rows.last().map(|(rank, ..)| *rank);
        }
    }

    fn trim(&mut self) {
        keep_best(&mut self.rows, self.count, |a, b| b.0.cmp(&a.0));
    }

    /// Returns the first rows, the rank after which the next page starts, and whether it has any.
    fn page(mut self, size: usize) -> (Vec<(S, Counter)>, Option<Rank>, bool) {
        self.trim();
        let has_more = self.rows.len() > size;
        self.rows.truncate(size);
        let last = self.rows.last().map(|(rank, ..)| *rank).or(self.after);
        (self.rows.into_iter().map(|(_, subject, counter)| (subject, counter)).collect(), last, has_more)
    }
}
