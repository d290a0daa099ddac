//! A generated shop's size and seed, from which everything else is derived.

use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;
use vitrine_domain::Time;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::catalog::theme::{Collection, Filter};
use vitrine_domain::engagement::Context;
use vitrine_domain::shopper::event::Event;
use vitrine_domain::time::days;
use xxhash_rust::xxh3::xxh3_128;

use crate::kinds::{Department, Kind};
use crate::listings::Listings;
use crate::names::BRANDS_PER_DEPARTMENT;
use crate::preferences::{SAMPLES, SampleShopper};
use crate::product::{GIFT_TAG, OFFER_TAG, Product};
use crate::sessions::{History, sample_count};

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

    /// Returns a row for each product, or for each size of one.
    pub fn catalog(&self) -> impl Iterator<Item = CatalogRow> + use<> {
        let shop = *self;
        (0..shop.size.products).flat_map(move |number| Product::new(&shop, number).rows(&shop))
    }

    /// Returns exactly as many events as asked for, in time order, or none if
    /// there are no products or shoppers.
    pub fn events(&self) -> impl Iterator<Item = Event> + use<> {
        History::new(*self)
    }

    /// Returns the same events, with the impressions and clicks that led to some views of the last four
    /// weeks. `make_token` gives the attribution token of a listing, in a row of the home page or elsewhere.
    pub fn attributed_events<S>(&self, make_token: S) -> impl Iterator<Item = Event> + use<S>
    where
        S: FnMut(&Context, Option<u8>) -> String,
    {
        let mut listings = Listings::new(*self, make_token);
        self.events().flat_map(move |event| listings.attribute(event))
    }

    pub fn collections(&self) -> Vec<Collection> {
        let named = |slug: &str, name: &str| Collection {
            slug: slug.into(),
            name: name.into(),
            ..Collection::default()
        };
        let mut collections = vec![
            Collection {
                filter: Filter::tagged(OFFER_TAG),
                starts_at: Some(self.now - days(2)),
                ends_at: Some(self.now + days(5)),
                ..named(SALE, "Seven-Day Sale")
            },
            Collection { filter: Filter::tagged(GIFT_TAG), ..named("gift-ideas", "Gift Ideas") },
        ];
        let product_ids: Vec<_> = (0..self.size.products).step_by(7).take(48).map(Product::id).collect();
        if !product_ids.is_empty() {
            collections.push(Collection { product_ids, ..named("staff-picks", "Staff Picks") });
        }
        collections
    }

    /// Returns shoppers with long histories and distinct tastes, whom the storefront can pose as. A very
    /// small shop has fewer, or none.
    pub fn sample_shoppers(&self) -> Vec<SampleShopper> {
        let sample = |n: usize| SampleShopper { visitor_id: Self::visitor_id(n), description: SAMPLES[n].0 };
        (1..sample_count(self.size)).map(sample).collect()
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
