//! When a feed last repeated a product's stock.
//!
//! A daily feed observes every product again, and changes few. The time still counts, since an older update
//! must not win over it. One record notes it for a block of products, so that none of them is written again.

use std::collections::BTreeMap;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::product::Product;
use vitrine_domain::{ProductNo, Time};
use vitrine_records::message;

use crate::{Catalog, Change};

const BLOCK: u32 = u64::BITS;

/// Every variant of these products had its stored availability at this time.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Sighting {
    at: Time,
    /// A bit for each product of the block.
    products: u64,
}

message!(Sighting => Sighting { at, products });

/// Each block's sightings. A product is in at most one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sightings(pub HashMap<u32, Vec<Sighting>>);

fn place(no: ProductNo) -> (u32, u64) {
    (no.0 / BLOCK, 1 << (no.0 % BLOCK))
}

fn remove(sightings: &mut Vec<Sighting>, products: u64) {
    sightings.retain_mut(|sighting| {
        sighting.products &= !products;
        sighting.products != 0
    });
}

impl Sightings {
    fn of(&self, no: ProductNo) -> Option<Time> {
        let (block, bit) = place(no);
        Some(self.0.get(&block)?.iter().find(|sighting| sighting.products & bit != 0)?.at)
    }

    /// Call it when a product is written, since it then holds its own times.
    pub fn forget(&mut self, no: ProductNo) {
        let (block, bit) = place(no);
        self.0.get_mut(&block).into_iter().for_each(|sightings| remove(sightings, bit));
    }
}

impl Catalog {
    /// Returns a product with the times at which its stock was last observed. An edit must start from this.
    pub fn product(&self, no: ProductNo) -> Option<Product> {
        let mut product = self.table.get(no)?.product();
        if let Some(at) = self.sightings.of(no) {
            product.variants.iter_mut().for_each(|variant| variant.stock.at = variant.stock.at.max(at));
        }
        Some(product)
    }

    /// Returns the time of `new`, if all that it adds to `stored` is that its stock was seen again then.
    pub fn only_seen_again(&self, stored: &mut Product, new: &Product) -> Option<Time> {
        let at = new.variants.first()?.stock.at;
        for (old, new) in stored.variants.iter_mut().zip(&new.variants) {
            // A feed that overrules a stock update does change the product.
            if new.stock.at != at || self.availability(old).in_stock != self.availability(new).in_stock {
                return None;
            }
            old.stock.at = at;
        }
        (stored == new).then_some(at)
    }

    /// Returns the changes that note these sightings. They must follow those of the `written` products.
    pub fn note_sightings(&self, seen: &[(ProductNo, Time)], written: &[ProductNo]) -> Vec<Change> {
        let mut blocks: BTreeMap<u32, Vec<Sighting>> = BTreeMap::new();
        for &(no, at) in seen {
            let (block, bit) = place(no);
            let known = || self.sightings.0.get(&block).cloned().unwrap_or_default();
            let sightings = blocks.entry(block).or_insert_with(known);
            remove(sightings, bit);
            match sightings.iter_mut().find(|sighting| sighting.at == at) {
                Some(sighting) => sighting.products |= bit,
                None => sightings.push(Sighting { at, products: bit }),
            }
        }
        for (block, bit) in written.iter().copied().map(place) {
            blocks.get_mut(&block).into_iter().for_each(|sightings| remove(sightings, bit));
        }
        blocks.into_iter().map(|(block, sightings)| Change::Sightings { block, sightings }).collect()
    }
}
