//! Kafka, Aerospike and S3, which a binary has only with the `cluster` feature.
//!
//! Both modules have the same items, so their callers need no `cfg`.

#[cfg(not(feature = "cluster"))]
mod absent;
#[cfg(feature = "cluster")]
mod present;

#[cfg(not(feature = "cluster"))]
pub use self::absent::*;
#[cfg(feature = "cluster")]
pub use self::present::*;

pub const IS_BUILT: bool = cfg!(feature = "cluster");

/// What a binary without the feature says when it is asked for any part of it.
pub const HOW_TO_GET: &str = "this binary was built without the `cluster` feature, which roles, [kafka], \
    [aerospike] and snapshots.bucket need. Use the package or the container image, or build one with \
    `cargo install --locked --path services/vitrine --features cluster`";
