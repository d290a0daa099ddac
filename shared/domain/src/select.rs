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

/// Starts loading a value that will be needed soon, or its first few cache lines.
#[inline]
pub fn prefetch<T: ?Sized>(value: &T) {
    prefetch_bytes(std::ptr::from_ref(value).cast(), size_of_val(value).min(256));
}

#[inline]
pub(crate) fn prefetch_bytes(start: *const u8, count: usize) {
    for offset in (0..count).step_by(64).chain(count.checked_sub(1)) {
        branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    }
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
