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
use crate::shop::{HISTORY_SPAN, RngStream, SeededRng, Shop};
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
    pub price_level: f64,
    pub published_at: Time,
    percent_off: i64,
}

impl Product {
    pub fn new(shop: &Shop, number: usize) -> Self {
        let mut rng = shop.rng(RngStream::Product, number);
        // Each kind's first product is old, so every moment of the history has something to show.
        let recent = number >= Kind::ALL.len() && rng.random_bool(0.08);
        let age = if recent {
            HOUR * rng.random_range(1..24 * 28)
        } else {
            HISTORY_SPAN + days(rng.random_range(1..600))
        };
        Self {
            number,
            kind: Kind::ALL[number % Kind::ALL.len()],
            price_level: rng.random(),
            published_at: shop.now - age,
            percent_off: if rng.random_bool(0.12) { 5 * rng.random_range(2..=8) } else { 0 },
        }
    }

    /// Returns the product at an index among those of its kind.
    pub fn at(shop: &Shop, kind: Kind, index: usize) -> Self {
        Self::new(shop, index * Kind::ALL.len() + kind as usize)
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
        let (low, high) = self.kind.info().dollars;
        let dollars = (low * (high / low).powf(self.price_level)).round() as i64;
        Amount(CENT * if dollars < 50 { dollars * 100 - 5 } else { (dollars / 5 * 5 + 4) * 100 })
    }

    pub fn selling_price(&self) -> Amount {
        percent(self.regular_price(), 100 - self.percent_off)
    }

    pub fn rows(&self, shop: &Shop) -> Vec<CatalogRow> {
        let mut rng = shop.rng(RngStream::Row, self.number);
        let row = self.row(shop, &mut rng);
        if self.kind.sizes().is_empty() {
            return vec![row];
        }
        let variant = |(position, size): (usize, &&str)| {
            let mut variant = row.clone();
            variant.id = format!("{}-{}", row.id, size.to_lowercase());
            variant.group_id = row.id.clone();
            variant.attributes.push(("size".into(), (*size).into()));
            if position > 0 && rng.random_bool(0.1) {
                variant.in_stock = Some(false);
            }
            variant
        };
        self.kind.sizes().iter().enumerate().map(variant).collect()
    }

    fn row(&self, shop: &Shop, rng: &mut SeededRng) -> CatalogRow {
        let info = self.kind.info();
        let id = Self::id(self.number);
        let colour = COLOURS[rng.random_range(0..COLOURS.len())];
        let material = info.materials[rng.random_range(0..info.materials.len())];
        let attributes = match info.department {
            Department::Pantry => vec![("origin".into(), material.into())],
            _ => vec![("colour".into(), colour.name.into()), ("material".into(), material.into())],
        };
        CatalogRow {
            category: self.category(shop, rng),
            brand: names::brand(info.department, self.number / Kind::ALL.len() % shop.brands),
            price: Some(self.regular_price()),
            sale_price: (self.percent_off > 0).then(|| self.selling_price()),
            cost: Some(percent(self.regular_price(), rng.random_range(35..58))),
            currency: "USD".parse().ok(),
            in_stock: Some(!rng.random_bool(0.05)),
            published_at: Some(self.published_at),
            url: format!("/products/{id}"),
            image_url: pictures::url(self.kind, colour),
            tags: self.tags(rng),
            attributes,
            ..CatalogRow::new(id, format!("{} {material} {}", names::model(rng), info.noun))
        }
    }

    fn category(&self, shop: &Shop, rng: &mut SeededRng) -> Vec<String> {
        let info = self.kind.info();
        let mut levels = vec![info.department.name().into(), info.category.into()];
        if shop.styles > 1 {
            let style = info.department.style(rng.random_range(0..shop.styles));
            levels.push(format!("{style} {}", info.category));
        }
        levels
    }

    fn tags(&self, rng: &mut SeededRng) -> Vec<String> {
        let offer = if self.percent_off > 0 { 0.5 } else { 0.0 };
        let chances = [(OFFER_TAG, offer), (GIFT_TAG, 0.1), ("limited edition", 0.04)];
        chances
            .into_iter()
            .filter(|(_, chance)| rng.random_bool(*chance))
            .map(|(tag, _)| tag.into())
            .collect()
    }
}

/// Returns a percentage of the amount, rounded down to a whole cent.
fn percent(amount: Amount, share: i64) -> Amount {
    Amount(amount.0 / CENT * share / 100 * CENT)
}
