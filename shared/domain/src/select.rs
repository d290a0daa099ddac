//! Picking from lists.

use std::cmp::Ordering;

use crate::ProductNo;

/// Keeps the first `count` items in `order`, sorted.
pub fn keep_best<T>(items: &mut Vec<T>, count: usize, mut order: impl FnMut(&T, &T) -> Ordering) {
    if items.len() > count {
        items.select_nth_unstable_by(count, &mut order);
        items.truncate(count);
    }
    items.sort_unstable_by(order);
}

/// Loads what is about to be needed from all over memory. A loop this tight has many of its cache
/// misses in flight at once, where the real work would wait for each in turn.
#[inline]
pub fn touch<T>(values: impl IntoIterator<Item = T>) {
    values.into_iter().for_each(|value| drop(std::hint::black_box(value)));
}

/// By product number: its place among `products`, or one past any place.
pub fn slots(products: impl Iterator<Item = ProductNo>) -> Vec<u32> {
    let mut slots = Vec::new();
    for (place, product) in (0..).zip(products) {
        slots.resize(slots.len().max(product.index() + 1), u32::MAX);
        slots[product.index()] = place;
    }
    slots
}
