//! The filters of rows and rules, for one shopper in one market. A filter goes by its index among the document's.

use std::sync::Arc;

use vitrine_domain::ProductNo;
use vitrine_domain::page::criteria::ProductFilter;
use vitrine_domain::shopper::profile::History;

use crate::page::visit::purchases;
use crate::products::Products;
use crate::view::View;

pub struct Filters<'a> {
    filters: &'a [ProductFilter],
    /// A filter that is not in use has no view, and nothing passes it.
    views: &'a [Option<Arc<View>>],
    products: Products<'a>,
    purchased: Vec<ProductNo>,
}

impl<'a> Filters<'a> {
    pub fn new(
        filters: &'a [ProductFilter],
        views: &'a [Option<Arc<View>>],
        products: Products<'a>,
        history: &History,
    ) -> Self {
        let mut purchased = Vec::new();
        if filters.iter().any(|filter| filter.exclude_purchased) {
            purchased.extend(purchases(history).filter_map(|key| products.number(key)));
            purchased.sort_unstable();
        }
        Self { filters, views, products, purchased }
    }

    pub fn index_of(&self, filter: &ProductFilter) -> Option<usize> {
        self.filters.iter().position(|known| known == filter)
    }

    fn view(&self, filter: usize) -> Option<&'a View> {
        self.views.get(filter)?.as_deref()
    }

    #[inline]
    pub fn passes(&self, filter: usize, product: ProductNo) -> bool {
        let Products { table, market, .. } = self.products;
        self.view(filter).is_some_and(|view| view.passes(product, table, market))
            && !(self.filters[filter].exclude_purchased && self.purchased.binary_search(&product).is_ok())
    }

    /// Returns the first products that pass, the most popular first.
    pub fn first_products(&self, filter: usize) -> impl Iterator<Item = ProductNo> + Clone {
        let products = self.view(filter).map_or(&[][..], |view| &view.products);
        products.iter().copied().filter(move |no| self.passes(filter, *no))
    }
}
