//! A generated shop's size and seed, from which everything else is derived.

use std::time::Duration;

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vitrine_domain::Time;
use vitrine_domain::time::days;
use xxhash_rust::xxh3::xxh3_128;

use crate::kinds::{Department, Kind};
use crate::names::BRANDS_PER_DEPARTMENT;

/// How far back the history goes.
pub(crate) const HISTORY_SPAN: Duration = days(60);
pub(crate) const SALE: &str = "seven-day-sale";

/// How large a shop to generate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::Args)]
pub struct Size {
    /// Products in the catalogue, not counting their size variants
    #[arg(long, default_value_t = Self::default().products)]
    pub products: usize,
    /// Shoppers who may appear in the history
    #[arg(long, default_value_t = Self::default().shoppers)]
    pub shoppers: usize,
    /// Views, carts and orders in the 60 days of history
    #[arg(long, default_value_t = Self::default().events)]
    pub events: usize,
    /// The same seed gives the same shop
    #[arg(long, default_value_t = Self::default().seed)]
    pub seed: u64,
}

impl Default for Size {
    fn default() -> Self {
        Self { products: 2_000, shoppers: 3_000, events: 60_000, seed: 1 }
    }
}

/// The algorithm is fixed, so that a seed gives the same shop on every platform.
pub(crate) type SeededRng = Xoshiro256PlusPlus;

/// Keeps the random numbers of product 7 apart from those of shopper 7.
pub(crate) enum RngStream {
    Product,
    Row,
    Shopper,
    History,
    Listings,
}

#[derive(Debug, Clone, Copy)]
pub struct Shop {
    pub(crate) size: Size,
    pub(crate) now: Time,
    /// The number of brands in each department.
    pub(crate) brands: usize,
    /// The number of third-level categories under each kind.
    pub(crate) styles: usize,
}

impl Shop {
    pub fn new(size: Size, now: Time) -> Self {
        let per_kind = size.products / Kind::ALL.len();
        let brands = (5 + per_kind / 30).min(BRANDS_PER_DEPARTMENT);
        Self { size, now, brands, styles: (per_kind / 100).clamp(1, Department::STYLES) }
    }

    pub fn visitor_id(shopper: usize) -> String {
        // The API's examples call with a key, so their shopper can have an id that is easy to type.
        if shopper == 0 {
            return "visitor-0".into();
        }
        format!("{:032x}", xxh3_128(&shopper.to_le_bytes()))
    }

    pub(crate) fn rng(&self, stream: RngStream, number: usize) -> SeededRng {
        // The multiplier spreads neighbouring seeds apart, so that their shops share no products.
        let seed = self.size.seed.wrapping_mul(0xd134_2543_de82_ef95);
        SeededRng::seed_from_u64(seed ^ ((stream as u64) << 56) ^ number as u64)
    }
}
