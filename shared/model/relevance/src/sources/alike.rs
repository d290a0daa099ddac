//! The products that the same shoppers choose, whenever they do. Training learns the lists.

use vitrine_domain::snapshot::learned::Alike;
use vitrine_domain::snapshot::signals::{Neighbour, Signals};
use vitrine_domain::{ProductNo, keep_best, prefetch};

use super::Source;
use super::pool::{CROWDED, Pool};
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::{HistoryItem, UserFeatures};

pub const SIGNAL: Signal = Signal { name: "alike", reason: "Shoppers with a similar history chose it" };

/// This many of the shopper's products bring their neighbours.
const SEEDS: usize = 30;
/// A product brings none if it has less than this share of the strongest product's weight.
const WEAKEST_SEED: f32 = 0.1;
const NEIGHBOURS: usize = 24;
/// The work grows with the square of a shopper's products, so only this many of the latest count.
const PRODUCTS_PER_SHOPPER: usize = 120;
/// Keeps two products that share a single shopper from looking identical.
const SHRINKAGE: f32 = 2.0;

pub fn emit<'a>(pool: &mut Pool<'a, impl CatalogView<'a>>, user: &UserFeatures<'a>) {
    let alike = &pool.catalog().signals().learned.alike;
    let strongest = user.history.first().map_or(0.0, |item| item.interaction.weight());
    for HistoryItem { interaction, listing } in user.history.iter().take(SEEDS) {
        if interaction.weight() < WEAKEST_SEED * strongest {
            break;
        }
        let is_latest = interaction.looks > 0 && interaction.looks_since == 0;
        let neighbours = alike.of(listing.no);
        if pool.candidates().len() < CROWDED {
            pool.prefetch_neighbours(neighbours, CROWDED);
        }
        for neighbour in neighbours {
            let weights = [
                (Source::Alike, interaction.weight() * neighbour.weight()),
                (Source::AlikeLatest, if is_latest { neighbour.weight() } else { 0.0 }),
            ];
            pool.emit_within(CROWDED, neighbour.no(), weights);
        }
    }
}

pub fn prefetch_lists(signals: &Signals, user: &UserFeatures) {
    for item in user.history.iter().take(SEEDS) {
        prefetch(signals.learned.alike.of(item.listing.no));
    }
}

/// Finds each product's neighbours by a cosine over shoppers. Each shopper's products come latest first.
pub fn learn(shoppers: impl Iterator<Item = impl Iterator<Item = ProductNo>>) -> Alike {
    let baskets: Vec<Vec<ProductNo>> = shoppers.map(distinct).filter(|basket| basket.len() > 1).collect();
    let mut choices: Vec<(ProductNo, u32)> = (0..)
        .zip(&baskets)
        .flat_map(|(shopper, basket)| basket.iter().map(move |product| (*product, shopper)))
        .collect();
    choices.sort_unstable();
    let span = choices.last().map_or(0, |(product, _)| product.index() + 1);
    let mut norms = vec![0.0; span];
    for (product, shopper) in &choices {
        norms[product.index()] += basket_weight(&baskets[*shopper as usize]);
    }
    norms.iter_mut().for_each(|norm| *norm = f32::sqrt(*norm));

    let mut alike = Alike { lists: vec![0..0; span], neighbours: Vec::new() };
    let mut dot_products = vec![0.0; span];
    let mut neighbours = Vec::new();
    for of_product in choices.chunk_by(|a, b| a.0 == b.0) {
        let product = of_product[0].0;
        for basket in of_product.iter().map(|(_, shopper)| &baskets[*shopper as usize]) {
            let weight = basket_weight(basket);
            for other in basket.iter().filter(|other| **other != product) {
                if dot_products[other.index()] == 0.0 {
                    neighbours.push((*other, 0.0));
                }
                dot_products[other.index()] += weight;
            }
        }
        for (no, weight) in &mut neighbours {
            *weight = std::mem::take(&mut dot_products[no.index()])
                / (norms[product.index()] * norms[no.index()] + SHRINKAGE);
        }
        keep_best(&mut neighbours, NEIGHBOURS, |a, b| f32::total_cmp(&b.1, &a.1).then(a.0.cmp(&b.0)));
        let start = alike.neighbours.len() as u32;
        alike.neighbours.extend(neighbours.drain(..).map(|(no, weight)| Neighbour::new(no, weight)));
        alike.lists[product.index()] = start..alike.neighbours.len() as u32;
    }
    alike
}

/// A shopper who chooses many products says less about each of them.
fn basket_weight(basket: &[ProductNo]) -> f32 {
    (basket.len() as f32 / 2.0).sqrt().recip()
}

fn distinct(products: impl Iterator<Item = ProductNo>) -> Vec<ProductNo> {
    let mut kept = Vec::new();
    for product in products {
        if !kept.contains(&product) {
            kept.push(product);
        }
        if kept.len() == PRODUCTS_PER_SHOPPER {
            break;
        }
    }
    kept
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, append, products, shopper, weights};

    #[test]
    fn likeness_is_a_shrunk_cosine() {
        let shoppers = [vec![0, 1, 0], vec![0, 1], vec![0, 1], vec![0, 1], vec![2]];
        let alike = learn(shoppers.iter().map(|products| products.iter().copied().map(ProductNo)));
        assert_eq!(alike.of(ProductNo(0)), [Neighbour::new(ProductNo(1), 4.0 / (4.0 + SHRINKAGE))]);
        assert_eq!(alike.of(ProductNo(2)), []);
    }

    #[test]
    fn only_the_latest_product_gives_the_latest_weight() {
        let mut shop = Shop::new(4);
        let alike = &mut Arc::make_mut(&mut shop.signals.learned).alike;
        alike.lists.push(append(&mut alike.neighbours, &[(2, 0.5)]));
        alike.lists.push(append(&mut alike.neighbours, &[(3, 0.25)]));
        let shopper = shopper(EventKind::View, &[0, 1]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), [2, 3]);
        // The attention is 1 / 1.7 and 0.6 / 1.7.
        assert_eq!(weights(&pool, Source::Alike), [0.294, 0.088]);
        assert_eq!(weights(&pool, Source::AlikeLatest), [0.5, 0.0]);
    }
}
