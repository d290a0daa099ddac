//! A small shop for unit tests, whose products have their numbers as ids.

use std::ops::Range;

use vitrine_domain::shopper::event::{EventKind, Origin};
use vitrine_domain::shopper::profile::Entry;
use vitrine_domain::snapshot::shelf::{Listing, Sketch};
use vitrine_domain::snapshot::signals::{Neighbour, ProductSignals, Signals};
use vitrine_domain::{InterestId, ProductKey, ProductNo, Time};

use crate::catalog::CatalogView;
use crate::shopper::Shopper;
use crate::sources::{Pool, Source};

pub const NOW: Time = Time(1_800_000_000_000);

pub struct Shop {
    pub listings: Vec<Listing>,
    pub signals: Signals,
    /// Every interest has these top products.
    pub top_products: Vec<ProductNo>,
    pub sold_out: Vec<u32>,
}

impl Shop {
    /// No product has any popularity or related products yet.
    pub fn new(products: u32) -> Self {
        let listing = |no| Listing {
            no: ProductNo(no),
            themes: None,
            groups: [0; 2],
            sketch: Sketch::default(),
            title: Default::default(),
            descriptors: Default::default(),
            interests: Default::default(),
            public_interest_count: 0,
            summary: Default::default(),
        };
        let product = |no| ProductSignals {
            no: ProductNo(no),
            popularity: 0.0,
            surge: 0.0,
            loyalty: 0.0,
            rebuy: 0.0,
            conversion: 1.0,
            clicks: 1.0,
            viewed_next: 0..0,
            bought_with: 0..0,
        };
        let signals = Signals {
            products: (0..products).map(product).collect(),
            slots: (0..products).collect(),
            ..Signals::default()
        };
        let listings = (0..products).map(listing).collect();
        Self { listings, signals, top_products: Vec::new(), sold_out: Vec::new() }
    }

    pub fn set_viewed_next(&mut self, product: usize, neighbours: &[(u32, f32)]) {
        self.signals.products[product].viewed_next = append(&mut self.signals.neighbours, neighbours);
    }

    pub fn set_bought_with(&mut self, product: usize, neighbours: &[(u32, f32)]) {
        self.signals.products[product].bought_with = append(&mut self.signals.neighbours, neighbours);
    }
}

fn append(all: &mut Vec<Neighbour>, neighbours: &[(u32, f32)]) -> Range<u32> {
    let start = all.len() as u32;
    all.extend(neighbours.iter().map(|(no, weight)| Neighbour::new(ProductNo(*no), *weight)));
    start..all.len() as u32
}

impl<'a> CatalogView<'a> for &'a Shop {
    fn signals(&self) -> &'a Signals {
        &self.signals
    }

    fn listing(&self, product: ProductNo) -> Option<&'a Listing> {
        self.listings.get(product.index())
    }

    fn find(&self, key: ProductKey) -> Option<&'a Listing> {
        self.listings.get(key.0 as usize)
    }

    fn top_products(&self, _: InterestId) -> &'a [ProductNo] {
        &self.top_products
    }

    fn admits(&self, product: ProductNo) -> bool {
        !self.sold_out.contains(&product.0)
    }
}

/// Returns a shopper who has just done `kind` with each product, latest first.
pub fn shopper(kind: EventKind, products: &[u64]) -> Shopper {
    let entry = |key: &u64| Entry {
        time: NOW,
        kind,
        product: ProductKey(*key),
        quantity: 1,
        origin: Origin::Public,
        order: None,
        size: Default::default(),
    };
    Shopper::new(products.iter().map(entry), NOW)
}

/// Returns the pool's products in the order in which they entered.
pub fn products<'a>(pool: &Pool<'a, &'a Shop>) -> Vec<u32> {
    pool.candidates().iter().map(|candidate| candidate.listing.no.0).collect()
}

/// Returns each candidate's weight from the source, to three decimals.
pub fn weights<'a>(pool: &Pool<'a, &'a Shop>, source: Source) -> Vec<f32> {
    pool.candidates().iter().map(|candidate| rounded(candidate.weight(source))).collect()
}

pub fn rounded(value: f32) -> f32 {
    (value * 1e3).round() / 1e3
}
