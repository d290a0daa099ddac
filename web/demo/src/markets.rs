//! The demo's markets, which sell most of its catalogue at prices of their own.

use axum::http::HeaderMap;
use axum::http::header::COOKIE;
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{Amount, Currency};

use crate::Shop;
use crate::product::Product;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Market {
    /// It is empty for the shop's own market.
    pub name: &'static str,
    pub country: &'static str,
    pub currency: &'static str,
    pub time_zone: &'static str,
    /// What one unit of the currency is worth in dollars.
    pub dollars: f64,
    /// The market does not sell one product in this many.
    lacks_one_in: usize,
}

impl Market {
    pub const OWN: Self = Self {
        name: "",
        country: "United States",
        currency: "USD",
        time_zone: "",
        dollars: 1.0,
        lacks_one_in: usize::MAX,
    };
    pub const OTHERS: [Self; 2] = [
        Self {
            name: "uk",
            country: "United Kingdom",
            currency: "GBP",
            time_zone: "Europe/London",
            dollars: 1.25,
            lacks_one_in: 11,
        },
        Self {
            name: "ie",
            country: "Ireland",
            currency: "EUR",
            time_zone: "Europe/Dublin",
            dollars: 1.1,
            lacks_one_in: 7,
        },
    ];

    /// Returns the market that the shopper has chosen, which a cookie names.
    pub(crate) fn of(request: &HeaderMap) -> Self {
        let cookies = request.get_all(COOKIE).iter().filter_map(|header| header.to_str().ok());
        let name =
            cookies.flat_map(|all| all.split(';')).find_map(|it| it.trim().strip_prefix("demo_market="));
        Self::OTHERS.into_iter().find(|market| Some(market.name) == name).unwrap_or(Self::OWN)
    }

    pub fn currency(self) -> Currency {
        self.currency.parse().expect("the demo's currencies are known")
    }

    /// Returns the market's price list. Its stock is the shop's own.
    pub fn rows(self, shop: &Shop) -> impl Iterator<Item = CatalogRow> + use<> {
        let shop = *shop;
        let sold =
            (0..shop.size.products).filter(move |number| number % self.lacks_one_in != self.lacks_one_in - 1);
        let row = move |own: CatalogRow| CatalogRow {
            market: self.name.into(),
            currency: Some(self.currency()),
            price: own.price.map(|price| self.price(price)),
            sale_price: own.sale_price.map(|price| self.price(price)),
            sale_starts_at: own.sale_starts_at,
            sale_ends_at: own.sale_ends_at,
            in_stock: None,
            ..CatalogRow::new(own.id, "")
        };
        sold.flat_map(move |number| Product::new(&shop, number).rows(&shop)).map(row)
    }

    /// Converts a price, and rounds it to half a unit.
    fn price(self, dollars: Amount) -> Amount {
        let half = Amount::ONE.0 / 2;
        Amount((dollars.0 as f64 / self.dollars / half as f64).round() as i64 * half)
    }
}
