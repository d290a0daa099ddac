//! Models what a shopper likes, and so which products they pick.

use rand::RngExt;
use vitrine_domain::Time;
use vitrine_domain::time::DAY;

use crate::kinds::Kind::{self, *};
use crate::product::Product;
use crate::shop::{RngStream, SeededRng, Shop};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct SampleShopper {
    pub visitor_id: String,
    pub description: &'static str,
}

/// The first shoppers: a description, favourite kinds and a budget.
pub const SAMPLES: [(&str, [Kind; 3], f64); 5] = [
    ("Camping, tea", [Tent, Backpack, Tea], 0.4),
    ("Trail running, coffee", [TrailShoe, Coffee, Jacket], 0.6),
    ("Home cooking", [Casserole, OliveOil, Knife], 0.5),
    ("High-end audio, cameras", [Headphones, Camera, Speaker], 0.9),
    ("Furnishing on a budget", [Lamp, Candle, Armchair], 0.1),
];

pub struct Preferences {
    /// The kinds that the shopper likes, favourite first.
    kinds: [Kind; 3],
    /// The price level that the shopper prefers, from 0 to 1.
    budget: f64,
    /// The favourite brand, by its number within each department.
    brand: usize,
}

impl Preferences {
    pub fn of(shop: &Shop, shopper: usize) -> Self {
        let mut rng = shop.rng(RngStream::Shopper, shopper);
        let brand = skewed(&mut rng, shop.brands);
        let (kinds, budget) = match SAMPLES.get(shopper) {
            Some(&(_, kinds, budget)) => (kinds, budget),
            None => ([(); 3].map(|()| any_kind(shop, &mut rng)), rng.random()),
        };
        Self { kinds, budget, brand }
    }

    /// Picks the kind that a session starts with.
    pub fn kind(&self, shop: &Shop, rng: &mut SeededRng) -> Kind {
        let favourite = self.kinds[skewed(rng, self.kinds.len())];
        if rng.random_bool(0.9) && Product::count(shop, favourite) > 0 {
            favourite
        } else {
            any_kind(shop, rng)
        }
    }

    /// Returns the product that the shopper buys over and over, if the kind is consumable.
    pub fn staple(&self, shop: &Shop, kind: Kind) -> Option<Product> {
        let habitual = kind.is_consumable() && self.kinds.contains(&kind);
        habitual.then(|| Product::at(shop, kind, self.brand % Product::count(shop, kind)))
    }

    /// Draws two products and returns the one nearer the budget. The kind must have products.
    pub fn pick(&self, shop: &Shop, kind: Kind, time: Time, rng: &mut SeededRng) -> Product {
        let count = Product::count(shop, kind);
        let trending = time > shop.now - DAY && rng.random_bool(0.3);
        let distance = |product: &Product| (product.price_level - self.budget).abs();
        let indices =
            if trending { [count * 3 / 4; 2] } else { [(); 2].map(|()| self.index(shop, count, rng)) };
        indices
            .into_iter()
            .map(|index| Product::at(shop, kind, index))
            .filter(|product| product.published_at <= time)
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
            .unwrap_or_else(|| Product::at(shop, kind, 0))
    }

    fn index(&self, shop: &Shop, count: usize, rng: &mut SeededRng) -> usize {
        if self.brand < count && rng.random_bool(0.4) {
            self.brand + shop.brands * skewed(rng, (count - self.brand).div_ceil(shop.brands))
        } else {
            skewed(rng, count)
        }
    }
}

pub fn any_kind(shop: &Shop, rng: &mut SeededRng) -> Kind {
    Kind::ALL[rng.random_range(0..Kind::ALL.len().min(shop.size.products))]
}

/// Draws a number below `count`. The chance of `n` falls as `1 / (n + 3)`,
/// which gives a few hits and a long tail.
pub fn skewed(rng: &mut SeededRng, count: usize) -> usize {
    const FLATNESS: f64 = 3.0;
    let number = FLATNESS * ((1.0 + count as f64 / FLATNESS).powf(rng.random()) - 1.0);
    (number as usize).min(count - 1)
}
