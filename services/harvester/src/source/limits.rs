//! Limits that keep a file from using up the process's memory or disk.

use std::io;

pub const MAX_ROW_BYTES: usize = 1 << 20;

/// The highest compression ratio allowed. Real files shrink about tenfold,
/// and very repetitive ones a hundredfold.
const MAX_COMPRESSION_RATIO: u64 = 500;

const RATIO_CHECK_MIN_BYTES: u64 = if cfg!(test) { 1 << 20 } else { 8 << 20 };

pub fn check_compression_ratio(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked > RATIO_CHECK_MIN_BYTES.max(packed.saturating_mul(MAX_COMPRESSION_RATIO)) {
        return Err(io::Error::other(format!(
            "it unpacks to more than the limit of {MAX_COMPRESSION_RATIO} times its size"
        )));
    }
    Ok(())
}
