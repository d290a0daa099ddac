//! The gate is the one check between a product and any list.
//!
//! It guards the pool of candidates, from which every cell is filled. So no source can go around it, and
//! no row is left with holes.

use foldhash::HashSet;
use vitrine_domain::merchandising::Action;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{InterestId, ProductKey, ProductNo};
use vitrine_relevance::{CatalogView, Pool};

use super::inputs::Inputs;
use crate::rules::ActiveRules;

pub type GatedPool<'a> = Pool<'a, Gate<'a>>;

/// The catalogue as one request may see it.
#[derive(Clone)]
pub struct Gate<'a> {
    inputs: &'a Inputs<'a>,
    /// These are sorted, for binary search.
    excluded: Vec<ProductNo>,
    /// If this is set, no other product passes.
    only: Option<&'a HashSet<ProductNo>>,
}

impl<'a> Gate<'a> {
    pub fn new(inputs: &'a Inputs<'a>, excluded: &[ProductKey]) -> Self {
        let named = excluded.iter().filter_map(|key| inputs.products.number(*key));
        let mut excluded: Vec<_> = named.chain(inputs.request.cursor.shown()).collect();
        excluded.sort_unstable();
        Self { inputs, excluded, only: None }
    }

    pub fn within(self, products: &'a HashSet<ProductNo>) -> Self {
        Self { only: Some(products), ..self }
    }

    fn is_hidden(&self, rules: &ActiveRules, product: ProductNo) -> bool {
        rules.of_product(product, || self.listing(product)).any(|rule| rule.action == Action::Hide)
    }
}

impl<'a> CatalogView<'a> for Gate<'a> {
    #[inline]
    fn admits(&self, product: ProductNo) -> bool {
        self.inputs.offers(product)
            && self.only.is_none_or(|only| only.contains(&product))
            && self.excluded.binary_search(&product).is_err()
            && !self.inputs.rules.is_some_and(|rules| self.is_hidden(rules, product))
    }

    fn signals(&self) -> &'a Signals {
        self.inputs.signals
    }

    #[inline]
    fn listing(&self, product: ProductNo) -> Option<&'a Listing> {
        self.inputs.products.listing(product)
    }

    #[inline]
    fn prefetch(&self, products: impl Iterator<Item = ProductNo> + Clone) {
        products.clone().for_each(|product| self.inputs.sellable.prefetch(product));
        self.inputs.products.prefetch(products);
    }

    fn find(&self, key: ProductKey) -> Option<&'a Listing> {
        self.inputs.products.find(key)
    }

    fn top_products(&self, interest: InterestId) -> &'a [ProductNo] {
        match self.inputs.shelf.top_products(interest) {
            // A view has no private interests.
            [] if self.inputs.view.is_some() => self.inputs.products.shelf.top_products(interest),
            products => products,
        }
    }

    fn narrowed(&self) -> Option<&'a [ProductNo]> {
        self.inputs.view.map(|view| view.products.as_slice())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::page::fixture::{Shop, key};

    #[test]
    fn sold_out_excluded_and_hidden_products_are_refused() {
        let mut shop = Shop::new(7, 1);
        shop.sellable.0.remove(1);
        shop.add_rule(Action::Hide, 3);
        shop.add_rule(Action::Hide, 4).timing.paused = true;
        shop.add_rule(Action::Bury, 5);
        shop.with_inputs(|inputs| {
            let gate = Gate::new(inputs, &[key(6), key(2), key(99)]);
            let admitted: Vec<u32> = (0..8).filter(|no| gate.admits(ProductNo(*no))).collect();
            assert_eq!(admitted, [0, 4, 5]);
        });
    }
}
