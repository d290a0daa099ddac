//! Hints that start loading a value before it is read.
//!
//! A page reads some 300 candidates that lie all over memory, and mostly waits for them. Asking for many before
//! reading any makes their cache misses overlap. A hint stays only while it saves 3% or more of the CPU of its job.
//! `docs/performance.md` lists each one with its gain.

const CACHE_LINE: usize = 64;
const MOST_BYTES: usize = 4 * CACHE_LINE;

/// Starts loading a value that will be needed soon, or its first few cache lines.
#[inline(always)]
pub fn prefetch<T: ?Sized>(value: &T) {
    let start = std::ptr::from_ref(value).cast::<u8>();
    let size = size_of_val(value).min(MOST_BYTES);
    let load = |offset| branches::prefetch_read_data::<u8, 0>(start.wrapping_add(offset));
    (0..size.div_ceil(CACHE_LINE)).for_each(|line| load(CACHE_LINE * line));
    if size > align_of_val(value) {
        load(size - 1);
    }
}
