//! Hints that start loading a value before it is read.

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
