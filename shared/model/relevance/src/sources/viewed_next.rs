//! The products that others viewed after the shopper's latest ones.

use vitrine_domain::snapshot::signals::{Neighbour, Signals};

use super::Source;
use super::pool::Pool;
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::{HistoryItem, LATEST, UserFeatures};

pub const SIGNAL: Signal =
    Signal { name: "viewed_next", reason: "Others viewed it after what this shopper viewed" };

/// The source reads this far into each latest product's list, starting with the latest product.
const DEPTHS: [usize; LATEST] = [40, 24, 12, 8, 8, 8];

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    let signals = pool.catalog().signals();
    for (item, depth) in user.latest.iter().zip(DEPTHS) {
        pool.prefetch_neighbours(neighbours(signals, item), depth);
    }
    for (nth, (item, depth)) in user.latest.iter().zip(DEPTHS).enumerate() {
        for neighbour in neighbours(signals, item).iter().take(depth) {
            let weight = neighbour.weight();
            let weights = [
                (Source::ViewedNext, item.interaction.attention * weight),
                (Source::AfterLatest, if nth == 0 { weight } else { 0.0 }),
                (Source::AfterSecond, if nth == 1 { weight } else { 0.0 }),
            ];
            pool.emit(neighbour.no(), weights);
        }
    }
}

fn neighbours<'a>(signals: &'a Signals, item: &HistoryItem) -> &'a [Neighbour] {
    signals.of(item.listing.no).map_or(&[], |product| signals.related(&product.viewed_next))
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, products, shopper, weights};

    #[test]
    fn neighbours_are_weighted_by_the_attention_on_each_latest_product() {
        let mut shop = Shop::new(4);
        shop.set_viewed_next(0, &[(2, 0.5)]);
        shop.set_viewed_next(1, &[(3, 0.5), (2, 0.25)]);
        let shopper = shopper(EventKind::View, &[0, 1]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), [2, 3]);
        // The attention is 1 / 1.7 and 0.6 / 1.7, which gives (0.5 + 0.15) / 1.7 and 0.3 / 1.7.
        assert_eq!(weights(&pool, Source::ViewedNext), [0.382, 0.176]);
        assert_eq!(weights(&pool, Source::AfterLatest), [0.5, 0.0]);
        assert_eq!(weights(&pool, Source::AfterSecond), [0.25, 0.5]);
    }
}
