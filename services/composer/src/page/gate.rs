//! The one check that stands between a product and the page.

use vitrine_domain::ProductNo;
use vitrine_domain::stock::Sellable;

use super::{Inputs, Shopper};

/// It guards the pool, from which every cell is filled. Rows are thus never left with holes, and no
/// source of candidates can go around it.
pub struct Gate<'a> {
    sellable: &'a Sellable,
    excluded: Vec<ProductNo>,
}

impl<'a> Gate<'a> {
    pub fn new(inputs: &Inputs<'a>, shopper: &Shopper) -> Self {
        let mut excluded: Vec<_> =
            shopper.excluded.iter().filter_map(|key| inputs.find(*key)).map(|listing| listing.no).collect();
        excluded.sort_unstable();
        Self { sellable: inputs.sellable, excluded }
    }

    pub fn passes(&self, product: ProductNo) -> bool {
        self.sellable.contains(product) && self.excluded.binary_search(&product).is_err()
    }
}
