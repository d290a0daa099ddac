//! From a market's rows to changes of its offers.

use std::collections::BTreeMap;

use vitrine_catalog::{Catalog, Change, Offer};
use vitrine_domain::catalog::product::{CatalogRow, Observation};
use vitrine_domain::{Currency, Error, ProductKey, Result, Time, limits};

use crate::variant_finder::VariantFinder;

/// The markets and the offers that a batch has touched so far.
#[derive(Default)]
pub struct PendingOffers {
    finder: VariantFinder,
    new_markets: BTreeMap<String, Currency>,
    /// By market and variant, with the variant's product.
    offers: BTreeMap<(String, ProductKey), (ProductKey, Option<Offer>)>,
}

impl PendingOffers {
    /// A row keeps the prices or the stock that it says nothing of. A product's id names all its variants.
    pub fn add_row(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        row.check()?;
        let currency = self.currency(catalog, &row)?;
        let market = catalog.table.market(&row.market).ok().flatten();
        let found = self.finder.find(catalog, &row.id)?;
        let mut changed = Vec::new();
        for variant in found.variants.iter().map(|variant| ProductKey::of(&variant.id)) {
            let key = (row.market.clone(), variant);
            let stored = market.and_then(|market| market.offer(variant));
            let known = self.offers.get(&key).map_or(stored, |(_, offer)| *offer);
            let offer = row.published.then(|| updated(known.unwrap_or_default(), &row, observed_at));
            if offer.is_some_and(|it| it.price.is_none()) && Some(currency) != catalog.table.currency {
                return Err(Error::invalid("price is missing, and the shop's own is in another currency"));
            }
            changed.extend((offer != known).then_some((key, (ProductKey::of(found.product_id), offer))));
        }
        self.offers.extend(changed);
        if catalog.market_currency(&row.market).is_none() {
            self.new_markets.insert(row.market, currency);
        }
        Ok(())
    }

    fn currency(&self, catalog: &Catalog, row: &CatalogRow) -> Result<Currency> {
        let name = &row.market;
        match (catalog.market_currency(name).or_else(|| self.new_markets.get(name).copied()), row.currency) {
            (Some(own), Some(given)) if own != given => Err(Error::invalid(format!(
                "the price is in {}, and the market {name} sells in {}",
                given.code(),
                own.code()
            ))),
            (Some(own), _) => Ok(own),
            (None, Some(given)) => {
                let markets = catalog.table.markets.len() + self.new_markets.len() + 1;
                limits::at_most("the shop's list of markets", markets, limits::MARKETS).map(|()| given)
            }
            (None, None) => Err(Error::invalid(format!(
                "the market {name} is new, and so needs a currency, in the row or with --currency"
            ))),
        }
    }

    pub fn changes(self) -> impl Iterator<Item = Change> {
        let markets = self.new_markets.into_iter().map(|(name, currency)| Change::Market { name, currency });
        let offer = |((market, variant), (product, offer))| Change::Offer { market, product, variant, offer };
        markets.chain(self.offers.into_iter().map(offer))
    }
}

fn updated(mut offer: Offer, row: &CatalogRow, observed_at: Time) -> Offer {
    if row.price.or(row.sale_price).is_some() {
        offer.price = row.price.or(offer.price);
        offer.sale_price = row.sale_price;
        offer.sale_starts_at = row.sale_starts_at;
        offer.sale_ends_at = row.sale_ends_at;
    }
    let seen = row.in_stock.map(|in_stock| Observation { in_stock, at: observed_at });
    offer.stock = offer.stock.into_iter().chain(seen).reduce(Observation::or_later);
    offer
}
