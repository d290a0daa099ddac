//! Every product as one page sees it: those on the shelf, and the long tail in the catalogue's segments.

use std::sync::Arc;

use typed_arena::Arena;
use vitrine_catalog::{Market, Table};
use vitrine_domain::catalog::summary::ProductSummary;
use vitrine_domain::snapshot::shelf::{Listing, Shelf};
use vitrine_domain::{ProductKey, ProductNo, prefetch};

#[derive(Clone, Copy)]
pub struct Products<'a> {
    pub shelf: &'a Shelf,
    pub table: &'a Table,
    /// It is `None` for the shop's own prices.
    pub market: Option<&'a Market>,
    /// The listings that this page has made. Making one costs about as much as finding it in a cache would.
    pub tail: &'a Arena<Listing>,
}

impl<'a> Products<'a> {
    /// An unpublished product has no listing.
    #[inline]
    pub fn listing(&self, product: ProductNo) -> Option<&'a Listing> {
        self.shelf.listing(product).or_else(|| self.beyond_shelf(product))
    }

    /// Finds a product by any of its names.
    pub fn find(&self, key: ProductKey) -> Option<&'a Listing> {
        self.shelf.find(key).or_else(|| self.listing(self.table.resolve(key)?.0))
    }

    pub fn number(&self, key: ProductKey) -> Option<ProductNo> {
        self.shelf.find(key).map(|listing| listing.no).or_else(|| Some(self.table.resolve(key)?.0))
    }

    /// Prefetches what finding these products' listings will read.
    #[inline]
    pub fn prefetch(&self, products: impl Iterator<Item = ProductNo> + Clone) {
        products.clone().filter_map(|no| self.shelf.slots.get(no.index())).for_each(prefetch);
        if self.shelf.listings.len() < self.table.products as usize {
            self.table.prefetch(products.filter(|no| self.shelf.listing(*no).is_none()));
        }
    }

    /// Returns the product's text, and its price as of now rather than of the shelf.
    pub fn summary(&self, listing: &Listing) -> Arc<ProductSummary> {
        let Some(entry) = self.table.get(listing.no).filter(|entry| entry.published) else {
            return listing.summary.clone().unwrap_or_default();
        };
        match &listing.summary {
            Some(shelved) => self.table.repriced(shelved, entry, self.market),
            None => self.table.repriced(&self.table.summary(entry), entry, self.market),
        }
    }

    /// Returns false if a sale that the shelf knows of has ended since.
    pub fn may_be_on_sale(&self, product: ProductNo) -> bool {
        self.table.get(product).is_none_or(|entry| self.table.prices(entry, self.market).1.is_some())
    }

    fn beyond_shelf(&self, product: ProductNo) -> Option<&'a Listing> {
        Some(self.tail.alloc(listing_beyond(self.shelf, self.table, product)?))
    }
}

/// Makes the listing of a published product that is not on the shelf.
pub fn listing_beyond(shelf: &Shelf, table: &Table, product: ProductNo) -> Option<Listing> {
    let entry = table.get(product).filter(|entry| entry.published)?;
    let mut listing = table.listing(product, entry, |words| !shelf.cards_of(words).is_empty());
    listing.descriptors.style = shelf.style_of(listing.descriptors.style);
    listing.themes = Some(shelf.theme_bits(product));
    Some(listing)
}
