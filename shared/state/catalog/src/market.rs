//! A market: its own prices, stock and assortment, as an overlay on the shop's products.

use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use vitrine_api::stock::Stock;
use vitrine_domain::catalog::product::{Observation, Product, Variant};
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::{Amount, Currency, Error, ProductKey, ProductNo, Result, Time};
use vitrine_records::message;

use crate::catalog::cheapest;
use crate::flush::Flushable;
use crate::key_map::KeyMap;
use crate::packed::packed_as;
use crate::{Catalog, Entry, Table};

/// What a market asks for one variant.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Offer {
    /// Without one, the variant has the shop's own prices. Only a market of the shop's currency may do that.
    pub price: Option<Amount>,
    pub sale_price: Option<Amount>,
    pub sale_starts_at: Option<Time>,
    pub sale_ends_at: Option<Time>,
    /// Without this or an update, the variant has the shop's own stock.
    pub stock: Option<Observation>,
}

message!(Offer => Offer { price, sale_price, sale_starts_at, sale_ends_at, stock });

impl Offer {
    /// Gives the variant the offer's prices, if it has any. A sale price alone is a reduction of the shop's price.
    pub fn set_prices_of(self, variant: &mut Variant) {
        if self.price.or(self.sale_price).is_some() {
            variant.price = self.price.or(variant.price);
            variant.sale_price = self.sale_price;
            variant.sale_starts_at = self.sale_starts_at;
            variant.sale_ends_at = self.sale_ends_at;
        }
    }
}

type Prices = (Option<Amount>, Option<Amount>);
type Dates = (Option<Time>, Option<Time>);

packed_as!(
    Offer => ((Prices, Dates), (Option<Time>, bool)),
    |it| {
        let stock = (it.stock.map(|stock| stock.at), it.stock.is_some_and(|stock| stock.in_stock));
        (((it.price, it.sale_price), (it.sale_starts_at, it.sale_ends_at)), stock)
    },
    |(((price, sale_price), (sale_starts_at, sale_ends_at)), (at, in_stock))| Offer {
        price,
        sale_price,
        sale_starts_at,
        sale_ends_at,
        stock: at.map(|at| Observation { in_stock, at }),
    }
);

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Market {
    pub name: String,
    /// It is `None` only while a compacted log gives the market's offers before the market.
    pub currency: Option<Currency>,
    /// Every copy of the table shares it, so a sell-out waits for none of them.
    #[serde(serialize_with = "write_stock", deserialize_with = "read_stock")]
    pub stock: Arc<Stock>,
    /// This counter rises with each change to a product's price or availability here.
    pub revision: u64,
    offers: KeyMap<Offer>,
    stock_updates: KeyMap<Observation>,
    /// The price and the regular price that each product displays.
    prices: KeyMap<Prices>,
}

fn write_stock<S: Serializer>(stock: &Arc<Stock>, serializer: S) -> Result<S::Ok, S::Error> {
    stock.read().0.serialize(serializer)
}

fn read_stock<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Arc<Stock>, D::Error> {
    let bits = Deserialize::deserialize(deserializer)?;
    let stock = Stock::default();
    stock.edit(|sellable| *sellable = Sellable(bits));
    stock.publish();
    Ok(Arc::new(stock))
}

impl Market {
    pub fn offer(&self, variant: ProductKey) -> Option<Offer> {
        self.offers.get(variant.0)
    }

    /// Returns the latest observation of a variant's stock, if the market has any of its own.
    pub fn availability(&self, variant: ProductKey) -> Option<Observation> {
        let of_file = self.offer(variant).and_then(|offer| offer.stock);
        of_file.into_iter().chain(self.stock_updates.get(variant.0)).reduce(Observation::or_later)
    }

    pub(crate) fn parts(&mut self) -> [&mut dyn Flushable; 3] {
        [&mut self.offers, &mut self.stock_updates, &mut self.prices]
    }

    /// Returns the published variants that are sold here, with their prices here, and whether each is in stock.
    fn variants(&self, product: &Product, at_home: impl Fn(&Variant) -> bool) -> Vec<(Variant, bool)> {
        let offered = |variant: &Variant| {
            let key = ProductKey::of(&variant.id);
            let mut priced =
                Variant { id: String::new(), sku: String::new(), attributes: Vec::new(), ..*variant };
            self.offer(key)?.set_prices_of(&mut priced);
            Some((priced, self.availability(key).map_or_else(|| at_home(variant), |it| it.in_stock)))
        };
        product.variants.iter().filter(|variant| variant.published).filter_map(offered).collect()
    }
}

impl Table {
    /// Returns `None` for an empty name, which stands for the shop's own prices and stock.
    pub fn market(&self, name: &str) -> Result<Option<&Market>> {
        let unknown = || Error::not_found(format!("the shop has no market {name:.60?}"));
        (!name.is_empty())
            .then(|| self.markets.iter().find(|it| it.name == name).ok_or_else(unknown))
            .transpose()
    }

    /// Returns the price that a product displays, and its regular price while that is higher.
    #[inline]
    pub fn prices(&self, entry: Entry, market: Option<&Market>) -> Prices {
        match market {
            Some(market) => market.prices.get(entry.key.0).unwrap_or_default(),
            None => (entry.price(), entry.regular_price()),
        }
    }
}

impl Catalog {
    pub fn market_currency(&self, market: &str) -> Option<Currency> {
        self.table.market(market).ok()??.currency
    }

    /// Returns what a market asks for the variant with this id or SKU, or else for the product of this name.
    pub fn market_price(&self, market: &str, name: ProductKey) -> Option<Amount> {
        let market = self.table.market(market).ok()??;
        let (_, entry) = self.resolve(name)?;
        let mut product = entry.product();
        product.variants.retain(|it| [&it.id, &it.sku].iter().any(|own| ProductKey::of(own) == name));
        let named = market.variants(&product, |_| true).pop();
        named.map_or(self.table.prices(entry, Some(market)).0, |(it, _)| it.selling_price(self.priced_at()))
    }

    /// Returns the market's index, and adds it if it is new.
    pub(crate) fn open_market(&mut self, name: String) -> usize {
        let markets = &mut self.table.markets;
        markets.iter().position(|it| it.name == name).unwrap_or_else(|| {
            markets.push(Market { name, ..Market::default() });
            markets.len() - 1
        })
    }

    pub(crate) fn set_offer(
        &mut self,
        market: String,
        [product, variant]: [ProductKey; 2],
        offer: Option<Offer>,
    ) {
        let index = self.open_market(market);
        self.table.markets[index].offers.set(variant.0, offer);
        self.reprice_stored(index, product);
    }

    pub(crate) fn set_market_stock(
        &mut self,
        market: String,
        [product, variant]: [ProductKey; 2],
        seen: Observation,
    ) {
        let index = self.open_market(market);
        self.table.markets[index].stock_updates.set(variant.0, Some(seen));
        self.reprice_stored(index, product);
    }

    fn reprice_stored(&mut self, market: usize, product: ProductKey) {
        if let Some((no, product)) =
            self.number(product).and_then(|no| Some((no, self.table.get(no)?.product())))
        {
            self.reprice(market, no, &product.as_launched(self.priced_at()));
        }
    }

    /// Works out what one market shows of a product, whose variants are as launched.
    pub(crate) fn reprice(&mut self, market: usize, no: ProductNo, product: &Product) {
        let now = self.priced_at();
        let variants = self.table.markets[market].variants(product, |it| self.availability(it).in_stock);
        let dates = variants.iter().flat_map(|(it, _)| [it.sale_starts_at, it.sale_ends_at]).flatten();
        self.price_changes.extend(dates.filter(|date| *date > now).min().map(|date| (date, no)));
        let is_sellable = variants.iter().any(|(_, in_stock)| *in_stock);
        let displayed = variants.iter().filter(|(_, in_stock)| *in_stock || !is_sellable);
        let prices = (!variants.is_empty()).then(|| cheapest(displayed.map(|(it, _)| it), now));
        let market = &mut self.table.markets[market];
        let is_repriced = market.prices.set(ProductKey::of(&product.id).0, prices) != prices;
        market.revision += u64::from(market.stock.set(no, is_sellable) || is_repriced);
    }
}
