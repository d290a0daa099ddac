//! Models what a shopper likes, and so which products they pick.

use rand::RngExt;
use vitrine_domain::Time;
use vitrine_domain::time::DAY;

use crate::kinds::Kind::{self, *};
use crate::product::Product;
use crate::shop::{Dice, Purpose, Shop};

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

pub struct Taste {
    /// The kinds that the shopper likes, favourite first.
    kinds: [Kind; 3],
    /// The price level that the shopper prefers, from 0 to 1.
    budget: f64,
    /// The favourite brand, by its number within each department.
    brand: usize,
}

impl Taste {
    pub fn of(shop: &Shop, shopper: usize) -> Self {
        let mut dice = shop.dice(Purpose::Shopper, shopper);
        let brand = skewed(&mut dice, shop.brands);
        let (kinds, budget) = match SAMPLES.get(shopper) {
            Some(&(_, kinds, budget)) => (kinds, budget),
            None => ([(); 3].map(|()| any_kind(shop, &mut dice)), dice.random()),
        };
        Self { kinds, budget, brand }
    }

    /// Picks the kind that a session starts with.
    pub fn kind(&self, shop: &Shop, dice: &mut Dice) -> Kind {
        let favourite = self.kinds[skewed(dice, self.kinds.len())];
        if dice.random_bool(0.9) && Product::count(shop, favourite) > 0 {
            favourite
        } else {
            any_kind(shop, dice)
        }
    }

    /// Returns the product that the shopper buys over and over, if the kind is consumable.
    pub fn staple(&self, shop: &Shop, kind: Kind) -> Option<Product> {
        let habitual = kind.is_consumable() && self.kinds.contains(&kind);
        habitual.then(|| Product::at(shop, kind, self.brand % Product::count(shop, kind)))
    }

    /// Draws two products and returns the one nearer the budget. The kind must have products.
    pub fn pick(&self, shop: &Shop, kind: Kind, time: Time, dice: &mut Dice) -> Product {
        let count = Product::count(shop, kind);
        let trending = time > shop.now - DAY && dice.random_bool(0.3);
        let misfit = |product: &Product| (product.dearness - self.budget).abs();
        let places =
            if trending { [count * 3 / 4; 2] } else { [(); 2].map(|()| self.place(shop, count, dice)) };
        places
            .into_iter()
            .map(|place| Product::at(shop, kind, place))
            .filter(|product| product.published_at <= time)
            .min_by(|a, b| misfit(a).total_cmp(&misfit(b)))
            .unwrap_or_else(|| Product::at(shop, kind, 0))
    }

    fn place(&self, shop: &Shop, count: usize, dice: &mut Dice) -> usize {
        if self.brand < count && dice.random_bool(0.4) {
            self.brand + shop.brands * skewed(dice, (count - self.brand).div_ceil(shop.brands))
        } else {
            skewed(dice, count)
        }
    }
}

pub fn any_kind(shop: &Shop, dice: &mut Dice) -> Kind {
    Kind::ALL[dice.random_range(0..Kind::ALL.len().min(shop.size.products))]
}

/// Draws a number below `count`. The chance of `n` falls as `1 / (n + 3)`,
/// which gives a few hits and a long tail.
pub fn skewed(dice: &mut Dice, count: usize) -> usize {
    const FLATNESS: f64 = 3.0;
    let number = FLATNESS * ((1.0 + count as f64 / FLATNESS).powf(dice.random()) - 1.0);
    (number as usize).min(count - 1)
}
