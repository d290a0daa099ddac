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

/// Starts loading a value that will be needed soon, or its first few cache lines.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let (start, size) = (std::ptr::from_ref(value).cast::<u8>(), size_of_val(value).min(256));
    (0..size.div_ceil(64)).for_each(|line| prefetch_line(start.wrapping_add(64 * line)));
    if size > align_of_val(value) {
        prefetch_line(start.wrapping_add(size - 1));
    }
}

#[inline(always)]
pub(crate) fn prefetch_line<T>(address: *const T) {
    branches::prefetch_read_data::<T, 0>(address);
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
