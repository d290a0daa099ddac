//! The products that a page can draw on, and the stock gate before them.

use vitrine_domain::merchandising::Action;
use vitrine_domain::shelf::{CollectionCard, Listing};
use vitrine_domain::signals::Signals;
use vitrine_domain::theme::ThemeKind;
use vitrine_domain::{InterestId, ProductKey, ProductNo, prefetch};
use vitrine_relevance::{CatalogView, Pool};

use super::{Inputs, Visit};
use crate::cache::find_in_tail;
use crate::rules::ActiveRules;

pub struct Gate<'a> {
    inputs: &'a Inputs<'a>,
    excluded: Vec<ProductNo>,
}

impl<'a> Gate<'a> {
    pub fn new(inputs: &'a Inputs<'a>, visit: &Visit) -> Self {
        let mut goods = Self { inputs, excluded: Vec::new() };
        goods.excluded =
            visit.excluded.iter().filter_map(|key| goods.find(*key)).map(|listing| listing.no).collect();
        goods.excluded.sort_unstable();
        goods
    }

    fn is_hidden(&self, ruling: &ActiveRules, product: ProductNo) -> bool {
        let in_tail =
            || self.inputs.tail.iter().map(|(_, listing)| listing.as_ref()).find(|it| it.no == product);
        let listing = || self.listing(product).or_else(in_tail);
        ruling.of_product(product, listing).any(|rule| rule.action == Action::Hide)
    }
}

impl<'a> CatalogView<'a> for Gate<'a> {
    fn signals(&self) -> &'a Signals {
        self.inputs.signals
    }

    #[inline]
    fn listing(&self, product: ProductNo) -> Option<&'a Listing> {
        self.inputs.shelf.listing(product).or_else(|| self.inputs.rules?.index.targets.listings.get(&product))
    }

    #[inline]
    fn expect(&self, product: ProductNo) {
        self.inputs.shelf.slots.get(product.index()).inspect(|slot| prefetch(*slot));
        self.inputs.sellable.prefetch(product);
    }

    fn find(&self, key: ProductKey) -> Option<&'a Listing> {
        self.inputs.shelf.find(key).or_else(|| find_in_tail(self.inputs.tail, key))
    }

    fn leaders(&self, interest: InterestId) -> &'a [ProductNo] {
        self.inputs.shelf.leaders(interest)
    }

    /// The one check between a product and the page. It guards the pool, from which every cell is
    /// filled, so no row is left with holes and no source of candidates can go around it.
    #[inline]
    fn admits(&self, product: ProductNo) -> bool {
        self.inputs.sellable.contains(product)
            && self.excluded.binary_search(&product).is_err()
            && !self.inputs.rules.is_some_and(|ruling| self.is_hidden(ruling, product))
    }
}

/// Adds what each themed row would need, and enough to fill the page whatever else there is.
pub fn gather_for_rows<'a>(inputs: &Inputs, subjects: &[&CollectionCard], pool: &mut Pool<'a, Gate<'a>>) {
    let a_row = inputs.slots() + 2;
    for subject in subjects {
        pool.admit_first(a_row, subject.leaders.iter().copied());
    }
    for kind in
        [ThemeKind::Bestseller, ThemeKind::Trending, ThemeKind::Discount, ThemeKind::New, ThemeKind::Range]
    {
        pool.admit_first(
            a_row,
            inputs.shelf.theme(kind).into_iter().flat_map(|theme| theme.leaders.iter().copied()),
        );
    }
    for (above, mixcard) in inputs.signals.standings.rows.iter().enumerate() {
        pool.admit_first((above + 1) * inputs.slots(), mixcard.products.iter().copied());
    }
    pool.admit_first(inputs.rows() * inputs.slots(), inputs.shelf.listings.iter().map(|listing| listing.no));
}
