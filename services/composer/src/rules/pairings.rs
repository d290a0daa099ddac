//! What merchandisers have paired with products, as tables.

use std::cmp::Reverse;

use foldhash::HashMap;
use vitrine_catalog::Table;
use vitrine_domain::merchandising::{Pairing, category_interest};
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::{InterestId, ProductKey, ProductNo};

#[derive(Default)]
pub struct Pairings {
    by_product: HashMap<ProductNo, Vec<Paired>>,
    by_category: HashMap<InterestId, Vec<Paired>>,
}

pub struct Paired {
    pub products: Vec<ProductNo>,
    pub categories: Vec<InterestId>,
}

impl Pairings {
    pub fn new(pairings: &[Pairing], table: &Table) -> Self {
        let number = |id: &String| Some(table.resolve(ProductKey::of(id))?.0);
        let mut tables = Self::default();
        for pairing in pairings {
            let paired = Paired {
                products: pairing.related_product_ids.iter().filter_map(number).collect(),
                categories: pairing.related_categories.iter().map(|path| category_interest(path)).collect(),
            };
            if pairing.product_id.is_empty() {
                tables.by_category.entry(category_interest(&pairing.category)).or_default().push(paired);
            } else if let Some(product) = number(&pairing.product_id) {
                tables.by_product.entry(product).or_default().push(paired);
            }
        }
        tables
    }

    /// Returns the products' own pairings, and then those of their categories from the narrowest.
    pub fn of(&self, given: &[&Listing]) -> Vec<&Paired> {
        let interests = given.iter().flat_map(|listing| &listing.interests);
        let mut categories = Vec::from_iter(interests.filter(|id| self.by_category.contains_key(id)));
        categories.sort_unstable_by_key(|id| (Reverse(id.depth()), *id));
        categories.dedup();
        let own = given.iter().filter_map(|listing| self.by_product.get(&listing.no));
        own.chain(categories.into_iter().map(|id| &self.by_category[id])).flatten().collect()
    }
}
