//! One shop's catalogue: what the log's changes add up to.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_api::stock::Stock;
use vitrine_domain::catalog::descriptors::Descriptors;
use vitrine_domain::catalog::poll::PolledCard;
use vitrine_domain::catalog::product::{Observation, Product, Variant};
use vitrine_domain::engagement::{Day, Mixcard};
use vitrine_domain::shop::FacetSettings;
use vitrine_domain::snapshot::shelf::WordSketch;
use vitrine_domain::{Amount, CardId, ProductKey, ProductNo, Time, format};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::collected::page_key;
use crate::compression::Compression;
use crate::entry::{self, Fields};
use crate::facets::ProductFacets;
use crate::sightings::Sightings;
use crate::variants::{VariantIndex, offer};
use crate::{Change, Entry, ItemStore, Table};

/// Writers hold the lock for this many products at a time.
const PRODUCTS_AT_ONCE: usize = 500;
/// A smaller catalogue is not worth compressing.
const MIN_PRODUCTS_TO_COMPRESS: u32 = 1_024;
const COMPRESSION_SAMPLE: u32 = 200;

/// What one unit of a variant sold for, and what it cost the shop.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Sale {
    /// The key of the variant's id, unless only its product was named.
    pub variant: Option<ProductKey>,
    pub list_price: Option<Amount>,
    pub cost: Option<Amount>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Catalog {
    pub table: Table,
    /// Those that release 0.1.0 saved. They count until the shop's merchandising document has all of its own.
    pub mixcards: BTreeMap<String, Mixcard>,
    /// Each collector's items, keyed by its name.
    pub collected: BTreeMap<String, ItemStore>,
    pub polled: BTreeMap<CardId, PolledCard>,
    /// The counts that release 0.1.0 kept in this log. Ranking adds them to its own.
    pub pages_served: BTreeMap<Day, u64>,
    #[serde(skip)]
    pub stock: Arc<Stock>,
    /// This counter rises whenever a product, or one of its sizes, sells out or comes back.
    pub stock_revision: u64,
    pub(crate) memos: HashMap<String, Box<[u8]>>,
    pub(crate) sightings: Sightings,
    /// How often the shop has been deleted.
    pub(crate) clearings: u32,
    /// The next product whose facets must be chosen again, since the public ones have changed.
    pub(crate) outdated_from: Option<u32>,
    /// Only large products have an index of their variants.
    variant_indexes: HashMap<ProductNo, VariantIndex>,
    priced_at: Time,

    /// How many products there were when the last compression was trained.
    trained_on_products: u32,
    /// When each product that has a dated sale or launch next changes.
    pub(crate) price_changes: BTreeSet<(Time, ProductNo)>,
}

impl Catalog {
    pub fn number(&self, key: ProductKey) -> Option<ProductNo> {
        self.table.number(key)
    }

    pub fn resolve(&self, key: ProductKey) -> Option<(ProductNo, Entry<'_>)> {
        self.table.resolve(key)
    }

    /// Returns whether damage has been found. Nothing that was worked out from the catalogue may then be stored.
    pub fn is_damaged(&self) -> bool {
        self.table.has_damaged_segment || self.table.entries.is_damaged()
    }

    pub fn at_page(&self, url: &str) -> Option<Entry<'_>> {
        self.table.get(self.table.pages.get(page_key(url)?.0)?)
    }

    /// Returns whether a product with this id or URL has come from anywhere but a collector.
    pub fn is_in_feed(&self, id: &str, url: &str) -> bool {
        let named = self.resolve(ProductKey::of(id)).map(|(_, entry)| entry);
        named.into_iter().chain(self.at_page(url)).any(|entry| entry.variants > 0 && !entry.collected)
    }

    /// Returns the latest observation of a variant's stock, from a feed or from a stock update.
    pub fn availability(&self, variant: &Variant) -> Observation {
        let update = self.table.stock_updates.get(ProductKey::of(&variant.id).0);
        update.map_or(variant.stock, |update| variant.stock.or_later(update))
    }

    /// Returns the price and cost of the variant with this id or SKU, or else of the one whose price is
    /// displayed.
    pub fn sale(&self, no: ProductNo, name: ProductKey, at: Time) -> Sale {
        let of = |id, variant: &Variant| Sale {
            variant: id,
            list_price: variant.selling_price(at),
            cost: variant.cost,
        };
        if let Some(index) = self.variant_indexes.get(&no) {
            let id = index.id_of(name);
            return index.prices(id).map(|prices| of(id, prices)).unwrap_or_default();
        }
        let Some(entry) = self.table.get(no) else { return Sale::default() };
        let variants = entry.product().variants;
        let by_id = variants.iter().find(|variant| ProductKey::of(&variant.id) == name);
        let named = by_id.or_else(|| variants.iter().find(|variant| ProductKey::of(&variant.sku) == name));
        let displayed =
            || variants.iter().find(|variant| variant.selling_price(self.priced_at) == entry.price());
        let id = named.map(|variant| ProductKey::of(&variant.id));
        named.or_else(displayed).map(|variant| of(id, variant)).unwrap_or_default()
    }

    /// Returns the moment for which the entries' prices hold.
    pub fn priced_at(&self) -> Time {
        self.priced_at
    }

    pub(crate) fn next_price_change(&self) -> Option<Time> {
        self.price_changes.first().map(|(due, _)| *due)
    }

    /// Applies the sales and launches that are due, a bounded number at a time. Returns whether more are.
    pub fn advance(&mut self, now: Time) -> bool {
        self.priced_at = self.priced_at.max(now);
        for _ in 0..PRODUCTS_AT_ONCE {
            let Some(&(due, no)) = self.price_changes.first().filter(|(due, _)| *due <= now) else {
                return false;
            };
            self.price_changes.remove(&(due, no));
            let Some(product) = self.table.get(no).map(|entry| entry.product()) else { continue };
            // A variant's launch may change the product's facets, and nothing else.
            let mut launches = product.variants.iter().filter_map(|variant| variant.launches_at);
            self.put_as(&product, launches.any(|at| (due..=now).contains(&at)));
        }
        true
    }

    /// Puts the settings in force. A product keeps only so many facets, the public ones first, so each must then
    /// choose again. This does that for a bounded number, and returns whether more are left.
    pub(crate) fn publish_facets(&mut self, settings: &Arc<FacetSettings>) -> bool {
        if self.table.interests.publish(settings) {
            self.outdated_from = Some(0);
        }
        let Some(start) = self.outdated_from else { return false };
        let end = start + PRODUCTS_AT_ONCE as u32;
        for no in (start..end).map(ProductNo) {
            if let Some(entry) = self.table.get(no) {
                self.put(&entry.product());
            }
        }
        self.outdated_from = Some(end).filter(|end| (*end as usize) < self.table.number_bound());
        self.table.revision += u64::from(self.outdated_from.is_none());
        self.outdated_from.is_some()
    }

    pub fn apply(&mut self, change: Change) {
        match change {
            Change::Numbers { products, .. } => {
                for key in products {
                    if self.number(key).is_none() {
                        self.table.numbers.set(key.0, Some(self.table.entries.next_number()));
                    }
                }
            }
            Change::Product(product) => {
                self.number(ProductKey::of(&product.id)).into_iter().for_each(|no| self.sightings.forget(no));
                self.put(&product);
            }
            Change::Sightings { block, sightings } => drop(self.sightings.0.insert(block, sightings)),
            Change::Stock { product, variant, observation } => {
                let former = self.table.stock_updates.set(variant.0, Some(observation));
                let Some(no) = self.number(product) else { return };
                let index = self.variant_indexes.get_mut(&no).filter(|_| self.table.markets.is_empty());
                if !index.is_some_and(|index| index.apply_update(variant, former, observation))
                    && let Some(entry) = self.table.get(no)
                {
                    self.put(&entry.product());
                }
                // A damaged product has no variants to go by.
                if !observation.in_stock
                    && self.is_damaged()
                    && self.product(no).is_none_or(|it| it.variants.is_empty())
                {
                    self.stock.set(no, false);
                }
            }
            Change::Collected { collector, key, item } => {
                let store = self.collected.entry(collector).or_default();
                self.table.revision += u64::from(store.set(key, item.map(Arc::from)));
            }
            Change::Polled { id, card } => {
                match card {
                    Some(card) => self.polled.insert(id, card),
                    None => self.polled.remove(&id),
                };
                self.table.revision += 1;
            }
            Change::PagesServed { day, pages } => drop(self.pages_served.insert(day, pages)),
            Change::Memo { key, value } => drop(self.memos.insert(key, value)),
            Change::Market { name, currency } => {
                let index = self.open_market(name);
                self.table.markets[index].currency = Some(currency);
                self.table.markets[index].revision += 1;
            }
            Change::Offer { market, product, variant, offer } => {
                self.set_offer(market, [product, variant], offer)
            }
            Change::MarketStock { market, product, variant, observation } => {
                self.set_market_stock(market, [product, variant], observation)
            }
            Change::Cleared => {
                // The `Stock` is emptied in place, since other services hold it and follow its position.
                self.stock.edit(|sellable| sellable.0.clear());
                let facet_settings = self.table.interests.settings().clone();
                *self = Self { stock: self.stock.clone(), clearings: self.clearings + 1, ..Self::default() };
                self.table.interests.publish(&facet_settings);
            }
            Change::Currency(currency) => {
                self.table.currency = Some(currency);
                self.table.revision += 1;
            }
            Change::Mixcard { slug, mixcard } => {
                match mixcard {
                    Some(mixcard) => self.mixcards.insert(slug, mixcard),
                    None => self.mixcards.remove(&slug),
                };
                self.table.revision += 1;
            }
        }
    }

    fn put(&mut self, product: &Product) {
        self.put_as(product, false);
    }

    /// `is_changed` gives the product a new revision even if it reads as it did.
    fn put_as(&mut self, product: &Product, is_changed: bool) {
        let key = ProductKey::of(&product.id);
        let Some(no) = self.number(key) else {
            return tracing::error!("a product in the catalogue log has no number, and is left out");
        };
        let launched = product.as_launched(self.priced_at);
        let published = launched.variants.iter().any(|variant| variant.published);
        let orderable: Vec<&Variant> = launched
            .variants
            .iter()
            .filter(|variant| variant.published && self.availability(variant).in_stock)
            .collect();
        self.stock_revision += u64::from(self.stock.set(no, !orderable.is_empty()));
        let (price, regular_price) = if orderable.is_empty() {
            cheapest(launched.variants.iter().filter(|it| it.published || !published), self.priced_at)
        } else {
            cheapest(orderable.iter().copied(), self.priced_at)
        };
        let dates =
            product.variants.iter().flat_map(|it| [it.sale_starts_at, it.sale_ends_at, it.launches_at]);
        let next_change =
            dates.chain([product.published_at]).flatten().filter(|date| *date > self.priced_at).min();
        self.price_changes.extend(next_change.map(|date| (date, no)));

        (0..self.table.markets.len()).for_each(|market| self.reprice(market, no, &launched));
        let descriptors = Descriptors::of(&launched, &orderable);
        let page = page_key(&product.url).filter(|_| !product.variants.is_empty());
        let mut revision = self.table.revision + 1;
        let mut text_hash = self.table.text_hash ^ hash_text(no, product, published);
        if let Some(old) = self.table.get(no) {
            let old_product = old.product();
            if (old.price(), old.regular_price(), old.published) == (price, regular_price, published)
                && same_but_for_stock(&old_product, product)
                && !is_changed
            {
                revision = old.revision;
            }
            text_hash ^= hash_text(no, &old_product, old.published);
            self.stock_revision += u64::from(old.descriptors != descriptors);
            let (fields, interests): (Fields, Vec<_>) = (*old, old.interests().collect());
            self.table.interests.remove_product(interests.into_iter(), fields.published);
            self.table.products -= u32::from(fields.variants > 0);
            self.table.variants -= fields.variants;
            self.table.collected -= u32::from(fields.collected);
            self.table.remove_aliases(no, &old_product, product);
            let old_page = page_key(&old_product.url).filter(|old| Some(*old) != page);
            if let Some(old_page) = old_page.filter(|old| self.table.pages.get(old.0) == Some(no)) {
                self.table.pages.set(old_page.0, None);
            }
        }
        self.table.revision = self.table.revision.max(revision);
        self.table.text_hash = text_hash;
        self.table.products += u32::from(!product.variants.is_empty());
        self.table.variants += product.variants.len() as u32;
        self.table.collected += u32::from(product.collected);
        self.table.add_aliases(no, product);
        if let Some(page) = page {
            self.table.pages.set(page.0, Some(no));
        }
        let settings = self.table.interests.settings();
        let product_facets = if product.variants.is_empty() {
            ProductFacets::default()
        } else {
            ProductFacets::of(&launched, price, settings)
        };
        let (interests, groups) = self.table.interests.add_product(&product_facets, published);
        let fields = Fields {
            key,
            revision,
            variants: product.variants.len() as u32,
            descriptors,
            collected: product.collected,
            published,
            has_more_facets: product_facets.has_more,
            price,
            regular_price,
            published_at: product.published_at,
            title_words: WordSketch::of(&product.title),
        };
        let entries = &mut self.table.entries;
        entries.put(no, entry::encode(product, fields, &interests, groups, &entries.compressions));
        if entries.get(no).is_some_and(|entry| entry.is_large()) {
            self.variant_indexes.insert(no, VariantIndex::new(&launched, &orderable, price, self.priced_at));
        } else {
            self.variant_indexes.remove(&no);
        }

        if self.table.products >= MIN_PRODUCTS_TO_COMPRESS.max(2 * self.trained_on_products) {
            self.trained_on_products = self.table.products;
            // The sample is chosen by hash, since an even stride can fall in step with the catalogue's own
            // order.
            let one_in = u64::from(self.table.products / COMPRESSION_SAMPLE);
            let entries = self.table.iter().map(|(_, entry)| entry);
            let sample = entries.filter(|entry| entry.key.0.is_multiple_of(one_in));
            let sample: Vec<_> = sample.map(|entry| format::encode(&entry.product())).collect();
            self.table.entries.compressions.push(Compression::train(&sample));
        }
    }
}

/// Returns the lowest selling price, and its regular price if that is higher.
pub(crate) fn cheapest<'a>(
    variants: impl IntoIterator<Item = &'a Variant>,
    at: Time,
) -> (Option<Amount>, Option<Amount>) {
    let priced = variants.into_iter().filter_map(|variant| offer(variant, at));
    priced
        .min()
        .map_or((None, None), |(price, regular)| (Some(price), regular.filter(|regular| *regular > price)))
}

fn hash_text(no: ProductNo, product: &Product, published: bool) -> u64 {
    let texts = [&product.title, &product.description, &product.brand]
        .into_iter()
        .chain(&product.category)
        .chain(product.choices());
    texts.fold(u64::from(no.0) << 1 | u64::from(published), |hash, text| {
        xxh3_64_with_seed(text.as_bytes(), hash)
    })
}

fn same_but_for_stock(old: &Product, new: &Product) -> bool {
    let mut old = old.clone();
    old.variants.iter_mut().zip(&new.variants).for_each(|(old, new)| old.stock = new.stock);
    old == *new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn products_are_compressed_in_whatever_order_the_log_has_them() {
        let product = |n: u32| {
            let stock = Observation { in_stock: true, at: Time(0) };
            let variant = Variant {
                id: n.to_string(),
                sku: String::new(),
                price: None,
                sale_price: None,
                sale_starts_at: None,
                sale_ends_at: None,
                cost: None,
                published: true,
                launches_at: None,
                stock,
                attributes: Vec::new(),
            };
            let url = format!("https://shop.example/collections/all/products/{n}");
            Product { id: n.to_string(), url, variants: vec![variant], ..Product::default() }
        };
        let mut catalog = Catalog::default();
        // Compaction has left the numbers first, and a feed has moved every other product to the end.
        let products = (0..40_000).map(|n: u32| ProductKey::of(&n.to_string())).collect();
        catalog.apply(Change::Numbers { nonce: 0, products });
        (1..3_000).step_by(2).for_each(|n| catalog.apply(Change::Product(product(n).into())));
        let last = catalog.table.get(ProductNo(2_999)).unwrap();
        assert!(last.body().len() < format::encode(&last.product()).len() / 2, "{}", last.body().len());
    }
}
