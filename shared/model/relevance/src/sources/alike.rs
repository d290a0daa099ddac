//! The products that the same shoppers went on to, however much later. Training learns the lists.

use vitrine_domain::snapshot::neighbours::NeighbourLists;
use vitrine_domain::snapshot::shelf::Listing;
use vitrine_domain::{ProductNo, Time, keep_best};

use super::Source;
use super::pool::{CROWDED, Pool};
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::user::{HistoryItem, UserFeatures};

pub const SIGNAL: Signal = Signal { name: "alike", reason: "Shoppers with a similar history chose it" };

/// This many of the shopper's products bring their neighbours.
const SEEDS: usize = 30;
/// A product brings none if it has less than this share of the strongest product's weight.
const WEAKEST_SEED: f32 = 0.04;
const NEIGHBOURS: usize = 32;
/// The work grows with the square of a shopper's products, so only this many of the latest count.
const PRODUCTS_PER_SHOPPER: usize = 120;
/// Keeps two products that share a single shopper from looking identical.
const SHRINKAGE: f32 = 2.0;
/// Each step between two choices multiplies what they say about each other by this, down to `DISTANT`.
const STEP_DECAY: f32 = 0.7;
const DISTANT: f32 = 0.05;
/// What "B, then A" says about "A, then B".
const BACKWARD: f32 = 0.35;
/// A neighbour's weight is divided by its own popularity to this power. Half would make it a cosine, which
/// favours rare products too much to predict a choice.
const POPULARITY_DISCOUNT: f32 = 0.2;
/// Most pairs share a single shopper, and those of one category or brand are less likely to be chance.
const SAME_GROUP: [f32; 2] = [1.5, 2.0];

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

/// One of a shopper's products, and how many of their steps lie between it and their latest.
#[derive(Clone, Copy)]
struct Choice {
    product: ProductNo,
    groups: [u32; 2],
    steps_back: u8,
}

/// Finds each product's neighbours. Each shopper's products come latest first.
pub fn learn<'a>(
    shoppers: impl Iterator<Item = impl Iterator<Item = (Time, &'a Listing)>>,
) -> NeighbourLists {
    let sequences: Vec<Vec<Choice>> = shoppers.map(distinct).filter(|choices| choices.len() > 1).collect();
    let mut choices: Vec<(Choice, &[Choice])> =
        sequences.iter().flat_map(|all| all.iter().map(move |choice| (*choice, all.as_slice()))).collect();
    choices.sort_by_key(|(choice, _)| choice.product);
    let span = choices.last().map_or(0, |(choice, _)| choice.product.index() + 1);
    let mut shoppers = vec![SHRINKAGE; span];
    choices.iter().for_each(|(choice, _)| shoppers[choice.product.index()] += 1.0);
    let discounts: Vec<f32> = shoppers.iter().map(|count| count.powf(-POPULARITY_DISCOUNT)).collect();
    let by_distance: Vec<f32> =
        (0..PRODUCTS_PER_SHOPPER as i32).map(|it| STEP_DECAY.powi(it).max(DISTANT)).collect();

    let mut lists = NeighbourLists::default();
    let mut sums = vec![0.0; span];
    let mut neighbours = Vec::new();
    for of_product in choices.chunk_by(|a, b| a.0.product == b.0.product) {
        let product = of_product[0].0.product;
        for (choice, all) in of_product {
            // A step of many products, such as a large order, says less about each pair of them.
            let steps = f32::from(all[all.len() - 1].steps_back) + 1.0;
            let weight = (steps / all.len() as f32).sqrt();
            for other in all.iter().filter(|other| other.product != product) {
                let sum = &mut sums[other.product.index()];
                if *sum == 0.0 {
                    neighbours.push((other.product, choice.group_factor(other)));
                }
                let direction = if other.steps_back > choice.steps_back { BACKWARD } else { 1.0 };
                *sum += weight
                    * direction
                    * by_distance[usize::from(choice.steps_back.abs_diff(other.steps_back))];
            }
        }
        let own =
            shoppers[product.index()].powf(POPULARITY_DISCOUNT - 1.0) / SAME_GROUP.iter().product::<f32>();
        for (no, weight) in &mut neighbours {
            *weight *= std::mem::take(&mut sums[no.index()]) * own * discounts[no.index()];
        }
        keep_best(&mut neighbours, NEIGHBOURS, |a, b| f32::total_cmp(&b.1, &a.1).then(a.0.cmp(&b.0)));
        lists.insert(product, neighbours.drain(..));
    }
    lists
}

impl Choice {
    fn group_factor(&self, other: &Self) -> f32 {
        let is_shared = |kind: &usize| self.groups[*kind] != 0 && self.groups[*kind] == other.groups[*kind];
        (0..SAME_GROUP.len()).filter(is_shared).map(|kind| SAME_GROUP[kind]).product()
    }
}

fn distinct<'a>(products: impl Iterator<Item = (Time, &'a Listing)>) -> Vec<Choice> {
    let mut kept: Vec<Choice> = Vec::new();
    let mut last_time = None;
    for (time, listing) in products {
        if kept.iter().all(|choice| choice.product != listing.no) {
            let is_new_step = last_time.replace(time) != Some(time);
            let steps_back = kept.last().map_or(0, |last| last.steps_back + u8::from(is_new_step));
            kept.push(Choice { product: listing.no, groups: listing.groups, steps_back });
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
    use crate::fixture::{Shop, products, rounded, shopper, weights};

    #[test]
    fn what_came_soon_after_a_product_counts_most_and_its_own_brand_more() {
        let mut shop = Shop::new(5);
        [1, 4].into_iter().for_each(|no| shop.listings[no].groups = [0, 7]);
        // The shopper chose 0, 1, 2, 3 and 4, in that order.
        let latest_first = shop.listings.iter().rev().map(|listing| (Time(listing.no.0.into()), listing));
        let lists = learn([latest_first].into_iter());
        let found: Vec<_> =
            lists.of(ProductNo(1)).iter().map(|it| (it.no().0, rounded(9.0 * it.weight()))).collect();
        // Each has 1 + 2 shoppers, and the groups' factors come to 3, which makes 9.
        assert_eq!(found, [(2, 0.7), (4, 0.686), (3, 0.49), (0, 0.245)]);
    }

    #[test]
    fn only_the_latest_product_gives_the_latest_weight() {
        let mut shop = Shop::new(4);
        let alike = &mut Arc::make_mut(&mut shop.signals.learned).alike;
        alike.insert(ProductNo(0), [(ProductNo(2), 0.5)]);
        alike.insert(ProductNo(1), [(ProductNo(3), 0.25)]);
        let shopper = shopper(EventKind::View, &[0, 1]);
        let mut pool = Pool::new(&shop);
        emit(&mut pool, &UserFeatures::new(&&shop, &shopper));
        assert_eq!(products(&pool), [2, 3]);
        // The attention is 1 / 1.7 and 0.6 / 1.7.
        assert_eq!(weights(&pool, Source::Alike), [0.294, 0.088]);
        assert_eq!(weights(&pool, Source::AlikeLatest), [0.5, 0.0]);
    }
}
