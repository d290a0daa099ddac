//! The products that may go on the page, each once, with the weights that sources gave them.

use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashMapExt};
use vitrine_domain::catalog::department::Departments;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::snapshot::signals::{Neighbour, ProductSignals};
use vitrine_domain::{ProductNo, prefetch};

use super::{MODEL_INPUTS, Source};
use crate::catalog::CatalogView;
use crate::shopper::Interaction;
use crate::user::HistoryItem;

const EXPECTED_CANDIDATES: usize = 440;
/// Once the pool holds this many products, weak relations only add weight to those already in it.
pub const CROWDED: usize = 260;
/// A pool of this size does without the sources that only widen it.
pub const ENOUGH: usize = 180;

/// A product, and what led to it.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub listing: &'a Listing,
    /// It is `None` for a product without any activity.
    pub signals: Option<&'a ProductSignals>,
    /// It is `None` unless the shopper has met the product before.
    pub interaction: Option<&'a Interaction>,
    /// The sum of the weights from each [`Source`].
    pub(crate) weights: [f32; MODEL_INPUTS.len()],
    /// The chance that the product is what the shopper wants next.
    pub score: f32,
}

impl<'a> Candidate<'a> {
    #[inline]
    pub fn new(listing: &'a Listing, signals: Option<&'a ProductSignals>) -> Self {
        Self { listing, signals, interaction: None, weights: [0.0; MODEL_INPUTS.len()], score: 0.0 }
    }

    #[inline]
    pub fn weight(&self, source: Source) -> f32 {
        self.weights[source as usize]
    }

    /// Returns whether the shopper's own products led to the candidate.
    #[inline]
    pub fn is_related(&self) -> bool {
        self.interaction.is_some() || self.weights.iter().fold(false, |any, weight| any | (*weight > 0.0))
    }

    #[inline]
    pub fn add_weight(&mut self, source: Source, weight: f32) {
        self.weights[source as usize] += weight;
    }
}

/// Every way into the pool asks the catalogue's gate, so no source can go around it.
pub struct Pool<'a, C> {
    catalog: C,
    /// No product of another department enters, unless it is one of the shopper's own.
    pub departments: Departments,
    indices: HashMap<ProductNo, u32>,
    candidates: Vec<Candidate<'a>>,
}

impl<'a, C: CatalogView<'a>> Pool<'a, C> {
    pub fn new(catalog: C) -> Self {
        Self {
            catalog,
            departments: Departments::NONE,
            indices: HashMap::with_capacity(EXPECTED_CANDIDATES),
            candidates: Vec::with_capacity(EXPECTED_CANDIDATES),
        }
    }

    pub fn catalog(&self) -> &C {
        &self.catalog
    }

    /// Returns the candidates in the order in which they entered.
    pub fn candidates(&self) -> &[Candidate<'a>] {
        &self.candidates
    }

    /// Adds the product if it passes the gate, and adds the weights to those that it has.
    #[inline]
    pub fn emit<const N: usize>(&mut self, product: ProductNo, weights: [(Source, f32); N]) {
        self.emit_within(usize::MAX, product, weights);
    }

    /// Works as [`Self::emit`] does, but adds no new product to a pool that holds `limit` already.
    #[inline]
    pub fn emit_within<const N: usize>(
        &mut self,
        limit: usize,
        product: ProductNo,
        weights: [(Source, f32); N],
    ) {
        let candidate = if self.candidates.len() < limit { self.admit(product) } else { self.get(product) };
        if let Some(candidate) = candidate {
            weights.into_iter().for_each(|(source, weight)| candidate.add_weight(source, weight));
        }
    }

    /// Adds products without weights until `count` have passed the gate, and returns how many did.
    pub fn emit_first(&mut self, count: usize, products: impl Iterator<Item = ProductNo> + Clone) -> usize {
        self.prefetch(products.clone().take(count));
        products.filter(|product| self.admit(*product).is_some()).take(count).count()
    }

    /// Adds one of the shopper's own products, which may lie beyond the shelf.
    pub(crate) fn emit_from_history(&mut self, item: HistoryItem<'a>) {
        if let Some(candidate) = self.admit_with(item.listing.no, |_| Some(item.listing)) {
            candidate.interaction.get_or_insert(item.interaction);
        }
    }

    /// Prefetches what emitting the first `depth` neighbours will read.
    pub(crate) fn prefetch_neighbours(&self, neighbours: &[Neighbour], depth: usize) {
        self.prefetch(neighbours.iter().take(depth).map(|neighbour| neighbour.no()));
    }

    #[inline]
    fn prefetch(&self, products: impl Iterator<Item = ProductNo> + Clone) {
        let slots = &self.catalog.signals().slots;
        products.clone().filter_map(|product| slots.get(product.index())).for_each(prefetch);
        self.catalog.prefetch(products);
    }

    fn get(&mut self, product: ProductNo) -> Option<&mut Candidate<'a>> {
        self.candidates.get_mut(*self.indices.get(&product)? as usize)
    }

    fn admit(&mut self, product: ProductNo) -> Option<&mut Candidate<'a>> {
        let departments = self.departments;
        // The first test spares most pages from waiting for the listing to load.
        let suits =
            |it: &&Listing| departments == Departments::NONE || departments.admit(it.descriptors.department);
        self.admit_with(product, |catalog| catalog.listing(product).filter(suits))
    }

    fn admit_with(
        &mut self,
        product: ProductNo,
        listing: impl FnOnce(&C) -> Option<&'a Listing>,
    ) -> Option<&mut Candidate<'a>> {
        let index = match self.indices.entry(product) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(new) => {
                if !self.catalog.admits(product) {
                    return None;
                }
                let listing = listing(&self.catalog)?;
                prefetch(listing);
                let signals = self.catalog.signals().of(product).inspect(|signals| prefetch(*signals));
                self.candidates.push(Candidate::new(listing, signals));
                *new.insert(self.candidates.len() as u32 - 1)
            }
        };
        self.candidates.get_mut(index as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Shop, products, weights};

    #[test]
    fn a_list_is_cut_after_the_gate() {
        let shop = Shop { sold_out: vec![0, 2], ..Shop::new(6) };
        let mut pool = Pool::new(&shop);
        assert_eq!(pool.emit_first(3, (0..6).map(ProductNo)), 3);
        assert_eq!(products(&pool), [1, 3, 4]);
    }

    #[test]
    fn weights_add_up_and_a_full_pool_takes_no_new_product() {
        let shop = Shop::new(3);
        let mut pool = Pool::new(&shop);
        pool.emit(ProductNo(2), [(Source::Alike, 0.25)]);
        pool.emit_within(1, ProductNo(2), [(Source::Alike, 0.5)]);
        pool.emit_within(1, ProductNo(0), [(Source::Alike, 0.5)]);
        assert_eq!(products(&pool), [2]);
        assert_eq!(weights(&pool, Source::Alike), [0.75]);
        assert_eq!(weights(&pool, Source::BoughtWith), [0.0]);
    }
}
