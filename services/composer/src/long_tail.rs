//! The listings that one page needs from beyond the shelf.

use std::sync::Arc;

use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::{ProductKey, ProductNo};

/// Each listing comes with the key that it was asked for by, which may be a variant's. They are sorted by
/// key, since a request may name a thousand products that the shelf lacks.
#[derive(Default)]
pub struct LongTail(Vec<(ProductKey, Arc<Listing>)>);

impl LongTail {
    pub fn new(mut listings: Vec<(ProductKey, Arc<Listing>)>) -> Self {
        listings.sort_unstable_by_key(|(key, _)| *key);
        Self(listings)
    }

    pub fn find(&self, key: ProductKey) -> Option<&Listing> {
        let index = self.0.binary_search_by_key(&key, |(key, _)| *key).ok()?;
        Some(&self.0[index].1)
    }

    pub fn listing(&self, product: ProductNo) -> Option<&Listing> {
        self.0.iter().map(|(_, listing)| listing.as_ref()).find(|listing| listing.no == product)
    }
}
