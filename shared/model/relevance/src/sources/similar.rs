//! The products whose text is like that of the shopper's. They need no history, and so serve a new shop and a
//! new product.

use super::Source;
use super::pool::{CROWDED, Pool};
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::UserFeatures;

pub const SIGNAL: Signal = Signal { name: "similar", reason: "It is like a product that this shopper chose" };
/// The source reads this far into the lists of the shopper's strongest products.
const DEPTHS: [usize; 4] = [24, 16, 10, 8];
/// Texts that are less alike than this share only a brand, or a few words by chance.
const LEAST_COSINE: f32 = 0.1;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    let similar = &pool.catalog().signals().similarity.products;
    for (item, depth) in user.history.iter().zip(DEPTHS) {
        let neighbours = similar.of(item.listing.no);
        let is_nth_latest =
            |nth| f32::from(item.interaction.looks > 0 && item.interaction.looks_since == nth);
        if pool.candidates().len() < CROWDED {
            pool.prefetch_neighbours(neighbours, depth);
        }
        for neighbour in neighbours.iter().take(depth).take_while(|it| it.weight() >= LEAST_COSINE) {
            // Squaring favours one close match over several loose ones.
            let weight = neighbour.weight().powi(2);
            let weights = [
                (Source::Similar, item.interaction.weight() * weight),
                (Source::SimilarToLatest, is_nth_latest(0) * weight),
                (Source::SimilarToSecond, is_nth_latest(1) * weight),
            ];
            pool.emit_within(CROWDED, neighbour.no(), weights);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use vitrine_domain::ProductNo;
    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, products, shopper, weights};

    #[test]
    fn a_neighbour_weighs_its_squared_cosine_times_the_attention() {
        let mut shop = Shop::new(4);
        let lists = &mut Arc::get_mut(&mut shop.signals.similarity).unwrap().products;
        lists.insert(ProductNo(0), [(ProductNo(2), 0.5)]);
        lists.insert(ProductNo(1), [(ProductNo(3), 1.0), (ProductNo(2), 0.5)]);
        let shopper = shopper(EventKind::View, &[0, 1]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), [2, 3]);
        // The attention is 1 / 1.7 and 0.6 / 1.7.
        assert_eq!(weights(&pool, Source::Similar), [0.235, 0.353]);
        assert_eq!(weights(&pool, Source::SimilarToLatest), [0.25, 0.0]);
    }
}
