//! What the catalogue's text says about which products and categories belong together.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::snapshot::neighbours::NeighbourLists;
use crate::snapshot::shelf::Listing;
use crate::{InterestId, ProductNo};

/// A product is "like" another if their texts have at least this cosine.
pub const ALIKE: f32 = 0.2;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Similarity {
    /// The products that read most like each product, weighted by the cosine of their texts.
    pub products: NeighbourLists,
    /// The categories nearest to each category, nearest first. The key is the category's hash in
    /// [`Listing::groups`].
    pub categories: HashMap<u32, Vec<InterestId>>,
}

impl Similarity {
    /// Returns the product, and then those that are like it.
    pub fn like(&self, product: ProductNo) -> impl Iterator<Item = ProductNo> + Clone {
        let others = self.products.of(product).iter().take_while(|it| it.weight() >= ALIKE);
        [product].into_iter().chain(others.map(|it| it.no()))
    }

    pub fn categories_near(&self, listing: &Listing) -> &[InterestId] {
        self.categories.get(&listing.groups[0]).map_or(&[], Vec::as_slice)
    }
}
