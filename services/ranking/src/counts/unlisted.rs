//! Bounding the ids that the catalogue lacks. Anyone can make them up, so a full table keeps the busiest.

use foldhash::HashSet;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::{ProductKey, keep_best_unsorted};

use super::{Counts, ProductCounts};
use crate::series::Bucket;

/// The limit on unlisted ids that only callers without a key have named.
pub const UNLISTED_PRODUCTS: usize = 100_000;
/// The limit on all unlisted ids. It is a backstop for those that stay because it is no longer known who
/// named them.
pub const ALL_UNLISTED_PRODUCTS: usize = 4 * UNLISTED_PRODUCTS;

impl Counts {
    /// Evicts the quietest unverified ids, which changes the indexes of products.
    pub(super) fn keep_busiest_unlisted(&mut self, count: usize, catalog: &ShopCatalog) {
        self.unverified.retain(|key| catalog.read().resolve(*key).is_none());
        let activity = |product: &ProductCounts| product.series.buckets().map(Bucket::intent).sum::<f32>();
        let unverified = self.products.iter().filter(|product| self.unverified.contains(&product.key));
        let mut busiest: Vec<_> = unverified.map(|product| (activity(product), product.key)).collect();
        keep_best_unsorted(&mut busiest, count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let kept: HashSet<ProductKey> = busiest.into_iter().map(|(_, key)| key).collect();
        let gone = &self.unverified - &kept;
        self.unverified = kept;
        self.remove(&gone);
    }

    fn remove(&mut self, gone: &HashSet<ProductKey>) {
        let mut free_places = 0..;
        let new_place =
            |product: &ProductCounts| if gone.contains(&product.key) { None } else { free_places.next() };
        let new_places: Vec<Option<u32>> = self.products.iter().map(new_place).collect();
        self.products.retain(|product| !gone.contains(&product.key));
        for list in self.products.iter_mut().flat_map(|it| [&mut it.viewed_next, &mut it.bought_with]) {
            list.0.retain_mut(|(other, _)| new_places[*other as usize].map(|place| *other = place).is_some());
        }
        self.markets.renumber(&new_places);
        self.index.clear();
        self.index_new_products();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use vitrine_catalog::Change;
    use vitrine_domain::catalog::product::Product;
    use vitrine_domain::shopper::event::{EventKind, Origin};
    use vitrine_domain::shopper::fact::Fact;

    use super::*;
    use crate::counts::tests::fact;

    fn order(origin: Origin, products: &[&str]) -> Fact {
        Fact { origin, ..fact(EventKind::Purchase, Duration::ZERO, products) }
    }

    fn bought_with(counts: &Counts, id: &str) -> Option<Vec<ProductKey>> {
        let product = &counts.products[counts.index_of(ProductKey::of(id))? as usize];
        Some(product.bought_with.0.iter().map(|(other, _)| counts.products[*other as usize].key).collect())
    }

    #[test]
    fn made_up_ids_push_out_no_product_no_relation_and_no_busy_id() {
        let mut counts = Counts::default();
        let catalog = ShopCatalog::default();
        for id in ["tea", "mug"] {
            catalog.write().apply(Change::Numbers { nonce: 0, products: vec![ProductKey::of(id)] });
            catalog.write().apply(Change::Product(Product { id: id.into(), ..Product::default() }.into()));
        }
        for junk in 0..2 * UNLISTED_PRODUCTS {
            counts.add(&order(Origin::Public, &["tea", &junk.to_string()]), &catalog);
            if junk == 90_000 {
                counts.add(&order(Origin::Public, &["tea", "mug"]), &catalog);
                counts.add(&order(Origin::Import, &["imported"]), &catalog);
            }
            if junk > UNLISTED_PRODUCTS && junk % 10_000 == 0 {
                counts.add(&order(Origin::Public, &["coming soon"]), &catalog);
            }
        }
        assert_eq!(bought_with(&counts, "tea"), Some(vec![ProductKey::of("mug")]));
        assert_eq!(bought_with(&counts, "mug"), Some(vec![ProductKey::of("tea")]));
        assert_eq!(["imported", "coming soon"].map(|id| bought_with(&counts, id).is_some()), [true; 2]);
        assert!(counts.products.len() <= UNLISTED_PRODUCTS + 3);
    }
}
