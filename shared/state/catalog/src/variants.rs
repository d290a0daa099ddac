//! An index of a large product's variants, so that an order line or a stock update need not decode them all.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::product::{Observation, Product, Variant};
use vitrine_domain::{Amount, ProductKey, Time};

/// A selling price and its regular price. A product displays its lowest offer.
type Offer = (Amount, Option<Amount>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct VariantIndex {
    /// The variants, sorted by id.
    variants: Box<[IndexedVariant]>,
    /// The SKUs, sorted, each with the id of the first variant that has it.
    skus: Box<[(ProductKey, ProductKey)]>,
    /// One variant for each set of prices, dates and cost, without its names and attributes.
    prices: Box<[Variant]>,
    /// The index in `prices` of the first variant that sells at the product's price.
    displayed: Option<u16>,
    priced_at: Time,
    /// The lowest offer among the orderable variants. `at_best_offer` counts the variants that make it.
    best_offer: Option<Offer>,
    at_best_offer: usize,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
struct IndexedVariant {
    id: ProductKey,
    /// The availability that the feed gave, before any stock update.
    stock: Observation,
    published: bool,
    prices: u16,
}

pub fn offer(variant: &Variant, at: Time) -> Option<Offer> {
    Some((variant.selling_price(at)?, variant.price))
}

impl VariantIndex {
    /// Indexes a product, whose price at `priced_at` is `price`.
    pub fn new(product: &Product, orderable: &[&Variant], price: Option<Amount>, priced_at: Time) -> Self {
        let mut variants = Vec::new();
        let mut skus = Vec::new();
        let mut prices = Vec::new();
        let mut indexes = HashMap::default();
        for variant in &product.variants {
            let Variant { price, sale_price, sale_starts_at, sale_ends_at, cost, stock, published, .. } =
                *variant;
            let amounts = [price, sale_price, cost].map(|amount| amount.map(|amount| amount.0));
            let dates = [sale_starts_at, sale_ends_at].map(|date| date.map(|date| date.0));
            let index = *indexes.entry((amounts, dates)).or_insert_with(|| {
                prices.push(Variant {
                    id: String::new(),
                    sku: String::new(),
                    attributes: Vec::new(),
                    ..*variant
                });
                prices.len() as u16 - 1
            });
            variants.push(IndexedVariant {
                id: ProductKey::of(&variant.id),
                stock,
                published,
                prices: index,
            });
            skus.extend(
                (!variant.sku.is_empty())
                    .then(|| (ProductKey::of(&variant.sku), ProductKey::of(&variant.id))),
            );
        }
        variants.sort_unstable_by_key(|variant| variant.id);
        skus.sort_by_key(|(sku, _)| *sku);
        skus.dedup_by_key(|(sku, _)| *sku);
        let offers = orderable.iter().map(|variant| offer(variant, priced_at));
        let best_offer = offers.clone().flatten().min();
        Self {
            displayed: prices.iter().position(|it| it.selling_price(priced_at) == price).map(|at| at as u16),
            variants: variants.into(),
            skus: skus.into(),
            prices: prices.into(),
            priced_at,
            best_offer,
            at_best_offer: offers.filter(|offer| *offer == best_offer).count(),
        }
    }

    fn find(&self, id: ProductKey) -> Option<&IndexedVariant> {
        self.variants.binary_search_by_key(&id, |variant| variant.id).ok().map(|index| &self.variants[index])
    }

    /// Returns the id of the variant with this id or SKU.
    pub fn id_of(&self, name: ProductKey) -> Option<ProductKey> {
        let by_sku = || self.skus.binary_search_by_key(&name, |(sku, _)| *sku).ok().map(|at| self.skus[at].1);
        self.find(name).map(|variant| variant.id).or_else(by_sku)
    }

    /// Returns the prices of the variant with this id, or else of the displayed one.
    pub fn prices(&self, id: Option<ProductKey>) -> Option<&Variant> {
        let index = id.and_then(|id| self.find(id)).map(|variant| variant.prices).or(self.displayed)?;
        Some(&self.prices[usize::from(index)])
    }

    /// Applies a stock update that replaces `former`. Returns false if the product's price or availability
    /// may have changed, so that the index must be built again.
    pub fn apply_update(&mut self, id: ProductKey, former: Option<Observation>, update: Observation) -> bool {
        let Some(variant) = self.find(id).filter(|variant| variant.published) else { return true };
        let was_in_stock = former.map_or(variant.stock, |former| variant.stock.or_later(former)).in_stock;
        let is_in_stock = variant.stock.or_later(update).in_stock;
        if was_in_stock == is_in_stock {
            return true;
        }
        if self.at_best_offer == 0 {
            return false;
        }
        let own = offer(&self.prices[usize::from(variant.prices)], self.priced_at);
        if own != self.best_offer {
            return own.is_none_or(|own| self.best_offer.is_some_and(|best| best < own));
        }
        self.at_best_offer = if is_in_stock { self.at_best_offer + 1 } else { self.at_best_offer - 1 };
        self.at_best_offer > 0
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::Xoshiro256PlusPlus;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::{Catalog, Change};

    const TEE: &str = "tee";

    /// Builds a catalogue of one product, which only `padding` makes large enough for an index.
    fn catalog_of(variants: &[Variant], padding: usize) -> Catalog {
        let seller = "x".repeat(padding);
        let variants = variants.to_vec();
        let mut catalog = Catalog::default();
        catalog.apply(Change::Numbers { nonce: 0, products: vec![ProductKey::of(TEE)] });
        catalog.apply(Change::Product(
            Product { id: TEE.into(), seller, variants, ..Product::default() }.into(),
        ));
        catalog
    }

    fn variant(number: usize, price: Option<i64>) -> Variant {
        Variant {
            id: number.to_string(),
            sku: format!("SKU-{}", number / 2),
            price: price.map(Amount),
            sale_price: None,
            sale_starts_at: None,
            sale_ends_at: None,
            cost: Some(Amount(number as i64)),
            published: true,
            launches_at: None,
            stock: Observation { in_stock: true, at: Time(5) },
            attributes: Vec::new(),
        }
    }

    #[test]
    fn an_indexed_product_behaves_as_one_that_is_decoded() {
        for seed in 0..200 {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            let mut random_variant = |number| Variant {
                sale_price: random.random_bool(0.3).then_some(Amount(1)),
                sale_ends_at: Some(Time(20)),
                published: random.random_bool(0.9),
                ..variant(number, random.random_bool(0.8).then(|| random.random_range(1..4)))
            };
            let variants: Vec<_> = (0..6).map(&mut random_variant).collect();
            let mut catalogs = [0, 5_000].map(|padding| catalog_of(&variants, padding));
            for step in 0..40 {
                let variant = ProductKey::of(&random.random_range(0..7).to_string());
                let at = Time(random.random_range(4..20));
                let observation = Observation { in_stock: random.random_bool(0.3), at };
                let [decoded, indexed] = catalogs.each_mut().map(|catalog| {
                    catalog.advance(Time(step));
                    catalog.apply(Change::Stock { product: ProductKey::of(TEE), variant, observation });
                    let (no, entry) = catalog.resolve(ProductKey::of(TEE)).unwrap();
                    let sold = [TEE, "3", "SKU-2"].map(|name| catalog.sale(no, ProductKey::of(name), at));
                    let is_sellable = catalog.stock.read().contains(no);
                    (is_sellable, entry.price(), entry.regular_price(), entry.revision, sold)
                });
                assert_eq!(decoded, indexed, "seed {seed}, step {step}");
            }
        }
    }

    #[test]
    fn only_the_last_variant_to_sell_out_at_a_price_needs_the_product_decoded() {
        let variants = (0..2_500).map(|number| variant(number, Some(1 + number as i64 % 2))).collect();
        let product = Product { variants, ..Product::default() };
        let orderable: Vec<_> = product.variants.iter().collect();
        let mut index = VariantIndex::new(&product, &orderable, Some(Amount(1)), Time(0));
        let sold_out = Observation { in_stock: false, at: Time(9) };
        let mut ids = product.variants.iter().map(|variant| ProductKey::of(&variant.id));
        assert_eq!(ids.position(|id| !index.apply_update(id, None, sold_out)), Some(2_498));
    }
}
