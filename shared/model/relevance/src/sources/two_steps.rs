//! The products that others viewed two steps after the shopper's, since a seldom viewed product has few
//! neighbours of its own.

use vitrine_domain::keep_best;
use vitrine_domain::snapshot::signals::ProductSignals;

use super::Source;
use super::pool::{ENOUGH, Pool};
use crate::catalog::CatalogView;

/// This many of the products that were viewed next bring their own neighbours.
const SEEDS: usize = 10;
const NEIGHBOURS_PER_SEED: usize = 12;

struct Seed<'a> {
    weight: f32,
    signals: &'a ProductSignals,
}

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>) {
    if pool.candidates().len() >= ENOUGH {
        return;
    }
    let mut seeds: Vec<Seed> = pool
        .candidates()
        .iter()
        .filter(|candidate| candidate.interaction.is_none() && candidate.weight(Source::ViewedNext) > 0.0)
        .filter_map(|it| Some(Seed { weight: it.weight(Source::ViewedNext), signals: it.signals? }))
        .collect();
    keep_best(&mut seeds, SEEDS, |a, b| b.weight.total_cmp(&a.weight).then(a.signals.no.cmp(&b.signals.no)));

    let signals = pool.catalog().signals();
    let lists = seeds.iter().map(|seed| signals.related(&seed.signals.viewed_next));
    lists.clone().for_each(|list| pool.prefetch_neighbours(list, NEIGHBOURS_PER_SEED));
    for (seed, list) in seeds.iter().zip(lists) {
        for neighbour in list.iter().take(NEIGHBOURS_PER_SEED) {
            pool.emit(neighbour.no(), [(Source::TwoSteps, seed.weight * neighbour.weight())]);
        }
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;

    use super::*;
    use crate::fixture::{Shop, products, weights};

    #[test]
    fn the_weights_of_the_two_steps_are_multiplied() {
        let mut shop = Shop::new(3);
        shop.set_viewed_next(0, &[(2, 0.5)]);
        shop.set_viewed_next(1, &[(2, 0.25)]);
        let mut pool = Pool::new(&shop);
        pool.emit(ProductNo(0), [(Source::ViewedNext, 0.4)]);
        pool.emit(ProductNo(1), [(Source::ViewedNext, 0.2)]);
        emit(&mut pool);
        assert_eq!(products(&pool), [0, 1, 2]);
        // 0.4 × 0.5 + 0.2 × 0.25 is 0.25.
        assert_eq!(weights(&pool, Source::TwoSteps), [0.0, 0.0, 0.25]);
    }
}
