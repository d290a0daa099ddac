//! A generated shop and its storefront.
//!
//! Every product and shopper is worked out from the seed and its number, so a shop of any size takes
//! almost no memory.

mod contents;
mod kinds;
mod listings;
mod markets;
mod names;
mod pages;
mod pictures;
mod preferences;
mod product;
mod product_page;
mod sessions;
mod shop;
mod storefront;
#[cfg(test)]
mod tests;

pub use markets::Market;
pub use preferences::SampleShopper;
pub use shop::{Shop, Size};
pub use storefront::router;
