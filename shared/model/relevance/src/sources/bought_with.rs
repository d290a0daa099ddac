//! The products that are bought together with those that the shopper bought or put in a cart.

use super::Source;
use super::pool::{CROWDED, Pool};
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::UserFeatures;

pub const SIGNAL: Signal =
    Signal { name: "bought_with", reason: "It is often bought with what this shopper chose" };

/// This many of the shopper's products bring their neighbours.
const SEEDS: usize = 4;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    let signals = pool.catalog().signals();
    for (nth, item) in user.chosen().take(SEEDS).enumerate() {
        let Some(product) = signals.of(item.listing.no) else { continue };
        let neighbours = signals.related(&product.bought_with);
        // The first product may get a row of its own, so its neighbours enter even a crowded pool.
        let limit = if nth == 0 { usize::MAX } else { CROWDED };
        pool.prefetch_neighbours(neighbours, CROWDED);
        for neighbour in neighbours {
            let weight = neighbour.weight();
            let weights = [
                (Source::BoughtWith, item.interaction.weight() * weight),
                (Source::BoughtWithFirst, if nth == 0 { weight } else { 0.0 }),
            ];
            pool.emit_within(limit, neighbour.no(), weights);
        }
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, products, shopper, weights};

    #[test]
    fn neighbours_are_weighted_by_each_products_share_of_orders() {
        let mut shop = Shop::new(4);
        shop.set_bought_with(0, &[(2, 0.5)]);
        shop.set_bought_with(1, &[(3, 0.5), (2, 0.25)]);
        let shopper = shopper(EventKind::Purchase, &[0, 1]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), [2, 3]);
        // Each product of the one order has the habit 1 / 1.5.
        assert_eq!(weights(&pool, Source::BoughtWith), [0.5, 0.333]);
        assert_eq!(weights(&pool, Source::BoughtWithFirst), [0.5, 0.0]);
    }
}
