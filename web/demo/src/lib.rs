//! A generated shop and its storefront.
//!
//! Every product and shopper is worked out from the seed and its number, so a shop of any size takes
//! almost no memory.

mod kinds;
mod listings;
mod names;
mod pages;
mod pictures;
mod product;
mod sessions;
mod shop;
mod storefront;
mod taste;
#[cfg(test)]
mod tests;

pub use shop::{Shop, Size};
pub use storefront::router;
pub use taste::SampleShopper;
