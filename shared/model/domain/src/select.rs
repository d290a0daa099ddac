//! Picking from lists.

use std::cmp::Ordering;

use crate::ProductNo;

/// Keeps the first `count` items in `order`, sorted.
pub fn keep_best<T>(items: &mut Vec<T>, count: usize, mut order: impl FnMut(&T, &T) -> Ordering) {
    keep_best_unsorted(items, count, &mut order);
    items.sort_unstable_by(order);
}

pub fn keep_best_unsorted<T>(items: &mut Vec<T>, count: usize, order: impl FnMut(&T, &T) -> Ordering) {
    if items.len() > count {
        items.select_nth_unstable_by(count, order);
        items.truncate(count);
    }
}

/// Builds a table from each product number to its index in `products`. An absent product maps to `u32::MAX`.
pub fn slots(products: impl Iterator<Item = ProductNo>) -> Vec<u32> {
    let mut slots = Vec::new();
    for (place, product) in (0..).zip(products) {
        slots.resize(slots.len().max(product.index() + 1), u32::MAX);
        slots[product.index()] = place;
    }
    slots
}
