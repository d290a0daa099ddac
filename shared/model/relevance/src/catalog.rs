//! What candidate sources may ask of a shop.

use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{InterestId, ProductKey, ProductNo};

/// A shop's products, as a page or as training sees them.
pub trait CatalogView<'a> {
    fn signals(&self) -> &'a Signals;

    fn listing(&self, product: ProductNo) -> Option<&'a Listing>;

    /// Prefetches what `admits` and `listing` would read.
    fn prefetch(&self, _: impl Iterator<Item = ProductNo> + Clone) {}

    fn find(&self, key: ProductKey) -> Option<&'a Listing>;

    /// Returns an interest's most popular products.
    fn top_products(&self, interest: InterestId) -> &'a [ProductNo];

    /// Returns the most popular products, if the catalogue is narrowed and so has a list of its own.
    fn narrowed(&self) -> Option<&'a [ProductNo]> {
        None
    }

    /// This is the gate. Nothing enters the pool, and so nothing reaches a page, without passing it.
    fn admits(&self, product: ProductNo) -> bool;
}
