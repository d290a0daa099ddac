//! Generates a product from its number.
//!
//! Products are dealt to the kinds in turn, and within a kind to the brands in turn. A shopper can
//! thus reach a kind's or a brand's products by arithmetic, with no index.

use rand::RngExt;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::time::{HOUR, days};
use vitrine_domain::{Amount, Time};

use crate::kinds::{Department, Kind};
use crate::pictures::COLOURS;
use crate::sessions::SPAN;
use crate::shop::{Dice, Purpose, Shop};
use crate::{names, pictures};

pub const OFFER_TAG: &str = "seven-day sale";
pub const GIFT_TAG: &str = "gift";
const CENT: i64 = Amount::ONE.0 / 100;

/// The facts that simulated shoppers choose by. It holds no text, so it is cheap to make for every event.
#[derive(Debug, Clone, Copy)]
pub struct Product {
    pub number: usize,
    pub kind: Kind,
    /// The price within the product's kind, from 0 for the cheapest to 1 for the dearest.
    pub dearness: f64,
    pub published_at: Time,
    percent_off: i64,
}

impl Product {
    pub fn new(shop: &Shop, number: usize) -> Self {
        let mut dice = shop.dice(Purpose::Product, number);
        // Each kind's first product is old, so every moment of the history has something to show.
        let recent = number >= Kind::ALL.len() && dice.random_bool(0.08);
        let age = if recent {
            HOUR * dice.random_range(1..24 * 28)
        } else {
            SPAN + days(dice.random_range(1..600))
        };
        Self {
            number,
            kind: Kind::ALL[number % Kind::ALL.len()],
            dearness: dice.random(),
            published_at: shop.now - age,
            percent_off: if dice.random_bool(0.12) { 5 * dice.random_range(2..=8) } else { 0 },
        }
    }

    /// Returns the product at an index among those of its kind.
    pub fn at(shop: &Shop, kind: Kind, place: usize) -> Self {
        Self::new(shop, place * Kind::ALL.len() + kind as usize)
    }

    pub fn count(shop: &Shop, kind: Kind) -> usize {
        shop.size.products.saturating_sub(kind as usize).div_ceil(Kind::ALL.len())
    }

    pub fn id(number: usize) -> String {
        format!("p{number}")
    }

    pub fn find(shop: &Shop, id: &str) -> Option<Self> {
        let number = id.strip_prefix('p')?.parse().ok()?;
        (number < shop.size.products && Self::id(number) == id).then(|| Self::new(shop, number))
    }

    fn regular_price(&self) -> Amount {
        let (low, high) = self.kind.about().dollars;
        let dollars = (low * (high / low).powf(self.dearness)).round() as i64;
        Amount(CENT * if dollars < 50 { dollars * 100 - 5 } else { (dollars / 5 * 5 + 4) * 100 })
    }

    pub fn selling_price(&self) -> Amount {
        percent(self.regular_price(), 100 - self.percent_off)
    }

    pub fn rows(&self, shop: &Shop) -> Vec<CatalogRow> {
        let mut dice = shop.dice(Purpose::Row, self.number);
        let row = self.row(shop, &mut dice);
        if self.kind.sizes().is_empty() {
            return vec![row];
        }
        let variant = |(position, size): (usize, &&str)| {
            let mut variant = row.clone();
            variant.id = format!("{}-{}", row.id, size.to_lowercase());
            variant.group_id = row.id.clone();
            variant.attributes.push(("size".into(), (*size).into()));
            if position > 0 && dice.random_bool(0.1) {
                variant.in_stock = Some(false);
            }
            variant
        };
        self.kind.sizes().iter().enumerate().map(variant).collect()
    }

    fn row(&self, shop: &Shop, dice: &mut Dice) -> CatalogRow {
        let about = self.kind.about();
        let id = Self::id(self.number);
        let colour = COLOURS[dice.random_range(0..COLOURS.len())];
        let material = about.materials[dice.random_range(0..about.materials.len())];
        let attributes = match about.department {
            Department::Pantry => vec![("origin".into(), material.into())],
            _ => vec![("colour".into(), colour.name.into()), ("material".into(), material.into())],
        };
        CatalogRow {
            category: self.category(shop, dice),
            brand: names::brand(about.department, self.number / Kind::ALL.len() % shop.brands),
            price: Some(self.regular_price()),
            sale_price: (self.percent_off > 0).then(|| self.selling_price()),
            cost: Some(percent(self.regular_price(), dice.random_range(35..58))),
            currency: "USD".parse().ok(),
            in_stock: Some(!dice.random_bool(0.05)),
            published_at: Some(self.published_at),
            url: format!("/products/{id}"),
            image_url: pictures::url(self.kind, colour),
            tags: self.tags(dice),
            attributes,
            ..CatalogRow::new(id, format!("{} {material} {}", names::model(dice), about.noun))
        }
    }

    fn category(&self, shop: &Shop, dice: &mut Dice) -> Vec<String> {
        let about = self.kind.about();
        let mut levels = vec![about.department.name().into(), about.category.into()];
        if shop.styles > 1 {
            let style = about.department.style(dice.random_range(0..shop.styles));
            levels.push(format!("{style} {}", about.category));
        }
        levels
    }

    fn tags(&self, dice: &mut Dice) -> Vec<String> {
        let offer = if self.percent_off > 0 { 0.5 } else { 0.0 };
        let chances = [(OFFER_TAG, offer), (GIFT_TAG, 0.1), ("limited edition", 0.04)];
        chances
            .into_iter()
            .filter(|(_, chance)| dice.random_bool(*chance))
            .map(|(tag, _)| tag.into())
            .collect()
    }
}

/// Returns a percentage of the amount, rounded down to a whole cent.
fn percent(amount: Amount, share: i64) -> Amount {
    Amount(amount.0 / CENT * share / 100 * CENT)
}
