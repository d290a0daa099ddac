//! Scoring the order of a shop's own category pages.

use std::collections::HashMap;
use std::fmt;

use vitrine_domain::ProductKey;

use super::metrics::Mean;
use super::source::Products;

/// A category's page is taken to have no more products than this.
const LISTED_PRODUCTS: usize = 1_000;

pub struct Listings<'a> {
    products: &'a Products,
    /// The ids of each category's sellable products, in an order that says nothing about them.
    by_category: HashMap<&'a [String], Vec<&'a str>>,
    /// The target's reciprocal rank in the shopper's order and in that of what sells, and the difference.
    ranks: [Mean; 3],
}

impl<'a> Listings<'a> {
    pub fn new(products: &'a Products) -> Self {
        let mut by_category: HashMap<_, Vec<&str>> = HashMap::new();
        for listed in products.values().filter(|it| it.is_sellable && !it.product.category.is_empty()) {
            by_category.entry(listed.product.category.as_slice()).or_default().push(&listed.product.id);
        }
        by_category.values_mut().for_each(|ids| ids.sort_unstable_by_key(|id| ProductKey::of(id)));
        Self { products, by_category, ranks: Default::default() }
    }

    /// Returns the page of the target's category, if it has the target and others.
    pub fn of(&self, target: ProductKey) -> Option<Vec<String>> {
        let ids = self.by_category.get(self.products.get(&target)?.product.category.as_slice())?;
        let ids = &ids[..ids.len().min(LISTED_PRODUCTS)];
        let has_target = ids.iter().any(|id| ProductKey::of(id) == target);
        (has_target && ids.len() > 1).then(|| ids.iter().map(|id| id.to_string()).collect())
    }

    /// `orders` are the shopper's and that of what sells.
    pub fn add(&mut self, shopper: usize, target: ProductKey, orders: [Vec<String>; 2]) {
        let place = |ids: Vec<String>| ids.iter().position(|id| ProductKey::of(id) == target);
        let [personal, plain] = orders.map(|ids| place(ids).map_or(0.0, |place| 1.0 / (place + 1) as f64));
        for (mean, value) in self.ranks.iter_mut().zip([personal, plain, personal - plain]) {
            mean.add(shopper, Some(value));
        }
    }
}

impl fmt::Display for Listings<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [Some((personal, _)), Some((plain, _)), Some((gain, margin))] =
            self.ranks.each_ref().map(Mean::estimate)
        else {
            return Ok(());
        };
        writeln!(
            f,
            "On its category's page, the target's reciprocal rank is {personal:.3} in the shopper's order, and \
             {plain:.3} by what sells: a gain of {gain:.3} ± {margin:.3}."
        )
    }
}
