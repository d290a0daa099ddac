//! From a caller's rows and ids to changes of the catalogue.

use std::collections::BTreeMap;

use foldhash::HashSet;
use vitrine_api::Outcome;
use vitrine_catalog::{Catalog, Change, ShopCatalog};
use vitrine_domain::catalog::product::{CatalogRow, Observation, Product, StockUpdate, Variant};
use vitrine_domain::{Currency, Error, ProductKey, Result, Time, format, limits};

use crate::named::Names;
use crate::translate::{self, size_of_translation};

/// The bytes reserved in a stored product for everything but its variants and translations.
const SHARED_BYTES: usize = 100_000;

/// The products that a batch has touched so far.
#[derive(Default)]
pub struct Drafts {
    /// Products are in the order of their first rows, which becomes the order of their numbers.
    products: Vec<Draft>,
    places: BTreeMap<ProductKey, usize>,
    currency: Option<Currency>,
}

pub struct Draft {
    pub product: Product,
    stored: Option<Product>,
    /// An upper bound on the size of the product's variants and translations.
    bytes: usize,
}

impl Drafts {
    pub fn open(&mut self, catalog: &Catalog, id: &str) -> &mut Draft {
        let key = ProductKey::of(id);
        let place = *self.places.entry(key).or_insert_with(|| {
            let stored =
                catalog.number(key).and_then(|no| catalog.table.get(no)).map(|entry| entry.product());
            let product = stored.clone().unwrap_or_else(|| Product { id: id.into(), ..Product::default() });
            let translations = product.translations.iter().map(size_of_translation);
            let bytes = product.variants.iter().map(size_of_variant).chain(translations).sum();
            self.products.push(Draft { product, stored, bytes });
            self.products.len() - 1
        });
        &mut self.products[place]
    }

    pub fn take_row(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        row.check()?;
        if !row.locale.is_empty() {
            return self.take_translation(catalog, row);
        }
        let names = [&row.id, &row.group_id, &row.sku, &row.handle].map(|name| ProductKey::of(name));
        let named = names.into_iter().filter_map(|key| catalog.table.get(catalog.number(key)?));
        let collected: Vec<_> =
            named.chain(catalog.at_page(&row.url)).filter(|entry| entry.collected).collect();
        self.check_currency(catalog, &row)?;
        // A feed's product replaces a collected one with the same id or URL.
        collected.into_iter().for_each(|entry| self.drop_collected(catalog, entry.id()));
        self.take_variant(catalog, row, observed_at)
    }

    /// Adds the row of a collected product, which no feed has.
    pub fn take_collected(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        row.check()?;
        self.check_currency(catalog, &row)?;
        let id = row.product_id().to_owned();
        self.take_variant(catalog, row, observed_at)?;
        self.open(catalog, &id).product.collected = true;
        Ok(())
    }

    /// Removes a collected product. A feed's product is left as it is.
    pub fn drop_collected(&mut self, catalog: &Catalog, id: &str) {
        let product = &mut self.open(catalog, id).product;
        if std::mem::take(&mut product.collected) {
            product.variants.clear();
        }
    }

    fn check_currency(&self, catalog: &Catalog, row: &CatalogRow) -> Result<()> {
        let shops = catalog.table.currency.or(self.currency);
        if let Some((shops, rows)) = shops.zip(row.currency).filter(|(shops, rows)| shops != rows) {
            let (shops, rows) = (shops.code(), rows.code());
            return Err(Error::invalid(format!(
                "the price is in {rows}, and this shop's currency is {shops}"
            )));
        }
        Ok(())
    }

    fn take_variant(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        let (id, product_id, currency) =
            (row.id.trim().to_owned(), row.product_id().to_owned(), row.currency);
        let owners = [catalog.alias(ProductKey::of(&id)), catalog.number(ProductKey::of(&id))];
        let owners = owners
            .into_iter()
            .filter_map(|no| catalog.table.get(no?))
            .filter(|owner| owner.id() != product_id && !owner.collected);
        let former = owners.filter_map(|owner| {
            let product = owner.product();
            let variant = product.variants.iter().find(|variant| variant.id == id)?;
            Some((owner.id(), variant.stock))
        });
        let former: Vec<_> = former.collect();
        self.open(catalog, &product_id).put(row, observed_at, former.first().map(|(_, stock)| *stock))?;
        // The variant has moved here from another product.
        for (owner, _) in former {
            self.open(catalog, owner).product.variants.retain(|variant| variant.id != id);
        }
        self.currency = self.currency.or(currency);
        Ok(())
    }

    fn take_translation(&mut self, catalog: &Catalog, row: CatalogRow) -> Result<()> {
        let known =
            [row.id.trim(), row.product_id()].into_iter().find_map(|id| catalog.resolve(ProductKey::of(id)));
        let draft = self.open(catalog, known.map_or(row.product_id(), |(_, entry)| entry.id()));
        if draft.product.variants.is_empty() {
            return Err(Error::not_found(
                "a row with a locale only adds text, and no product has its id yet",
            ));
        }
        let translations = translate::with_row(&draft.product, row)?;
        let [old, new] = [&draft.product.translations, &translations]
            .map(|all| all.iter().map(size_of_translation).sum::<usize>());
        draft.bytes = draft.resized(old, new)?;
        draft.product.translations = translations;
        Ok(())
    }

    pub fn changes(self, catalog: &ShopCatalog) -> Vec<Change> {
        let changed = |draft: &Draft| {
            draft
                .stored
                .as_ref()
                .map_or(!draft.product.variants.is_empty(), |stored| *stored != draft.product)
        };
        let drafts: Vec<Draft> = self.products.into_iter().filter(changed).collect();
        let new = drafts.iter().filter(|draft| draft.stored.is_none());
        let products: Vec<ProductKey> = new.map(|draft| ProductKey::of(&draft.product.id)).collect();
        let numbers = (!products.is_empty()).then_some(Change::Numbers { nonce: rand::random(), products });
        let currency =
            self.currency.filter(|_| catalog.read().table.currency.is_none()).map(Change::Currency);
        let products = drafts.into_iter().map(|draft| Change::Product(draft.product.into()));
        currency.into_iter().chain(numbers).chain(products).collect()
    }
}

fn size_of_variant(variant: &Variant) -> usize {
    let attributes = variant.attributes.iter().map(|(name, value)| name.len() + value.len() + 6);
    variant.id.len() + variant.sku.len() + 80 + attributes.sum::<usize>()
}

impl Draft {
    fn resized(&self, old_part: usize, new_part: usize) -> Result<usize> {
        let bytes = self.bytes + new_part - old_part;
        limits::at_most("the product, in bytes,", bytes, limits::PRODUCT_BYTES - SHARED_BYTES).map(|()| bytes)
    }

    fn put(&mut self, row: CatalogRow, observed_at: Time, former_stock: Option<Observation>) -> Result<()> {
        let id = row.id.trim();
        let place = self.product.variants.iter().position(|variant| variant.id == id);
        let old = place.map(|place| &self.product.variants[place]);
        let known =
            old.map(|old| old.stock).or(former_stock).unwrap_or(Observation { in_stock: true, at: Time(0) });
        let variant = Variant {
            id: id.into(),
            sku: row.sku.trim().into(),
            price: row.price,
            sale_price: row.sale_price,
            sale_starts_at: row.sale_starts_at,
            sale_ends_at: row.sale_ends_at,
            cost: row.cost,
            published: row.published,
            stock: row
                .in_stock
                .map_or(known, |in_stock| known.or_later(Observation { in_stock, at: observed_at })),
            attributes: row.attributes,
        };
        let bytes = self.resized(old.map_or(0, size_of_variant), size_of_variant(&variant))?;
        let place = place.unwrap_or(self.product.variants.len());
        limits::at_most("the product's list of variants", place + 1, limits::VARIANTS_PER_PRODUCT)?;
        // The product's text is that of its first published variant. A draft gives it only while no other
        // variant is published.
        let mut others_on_show =
            self.product.variants.iter().enumerate().filter(|(at, it)| *at != place && it.published);
        let gives_text = match others_on_show.next() {
            Some((first, _)) => row.published && place < first,
            None => row.published || place == 0,
        };
        if gives_text {
            limits::at_most(
                "the list of tags, in bytes,",
                format::encode(&row.tags).len(),
                SHARED_BYTES / 2,
            )?;
            let CatalogRow {
                handle, title, category, brand, seller, published_at, url, image_url, tags, ..
            } = row;
            let Product { id, variants, translations, collected, .. } = std::mem::take(&mut self.product);
            self.product = Product {
                id,
                handle,
                title,
                category,
                brand,
                seller,
                published_at,
                url,
                image_url,
                tags,
                variants,
                translations,
                collected,
            };
        }
        match self.product.variants.get_mut(place) {
            Some(old) => *old = variant,
            None => self.product.variants.push(variant),
        }
        self.bytes = bytes;
        Ok(())
    }
}

pub fn upsert(catalog: &ShopCatalog, rows: Vec<CatalogRow>, observed_at: Time) -> (Outcome, Vec<Change>) {
    let (mut outcome, mut drafts) = (Outcome::default(), Drafts::default());
    for (index, row) in rows.into_iter().enumerate() {
        outcome.note(index, drafts.take_row(&catalog.read(), row, observed_at));
    }
    (outcome, drafts.changes(catalog))
}

pub fn remove(catalog: &ShopCatalog, ids: &[String]) -> (Outcome, Vec<Change>) {
    let (mut outcome, mut drafts, mut names) = (Outcome::default(), Drafts::default(), Names::default());
    for (index, id) in ids.iter().enumerate() {
        let catalog = catalog.read();
        let removed = names.find(&catalog, id).map(|named| {
            let gone: HashSet<&str> = named.variants.iter().map(|variant| variant.id.as_str()).collect();
            drafts
                .open(&catalog, named.product_id)
                .product
                .variants
                .retain(|it| !gone.contains(it.id.as_str()));
        });
        outcome.note(index, removed);
    }
    (outcome, drafts.changes(catalog))
}

pub fn unpublish(catalog: &ShopCatalog, variant_ids: &[String]) -> (Outcome, Vec<Change>) {
    let (mut outcome, mut drafts) = (Outcome::default(), Drafts::default());
    for (index, id) in variant_ids.iter().map(|id| id.trim()).enumerate() {
        let (catalog, key) = (catalog.read(), ProductKey::of(id));
        let mut owners =
            [catalog.number(key), catalog.alias(key)].into_iter().filter_map(|no| catalog.table.get(no?));
        let found = owners.find_map(|owner| {
            let mut variants = drafts.open(&catalog, owner.id()).product.variants.iter_mut();
            variants.find(|variant| variant.id == id).map(|variant| variant.published = false)
        });
        outcome.note(index, found.ok_or_else(|| Error::not_found("no variant has this id")));
    }
    (outcome, drafts.changes(catalog))
}

/// Turns stock updates into changes. An update older than what is known is accepted, and changes nothing.
pub fn update_stock(catalog: &ShopCatalog, updates: &[StockUpdate], now: Time) -> (Outcome, Vec<Change>) {
    let mut outcome = Outcome::default();
    let mut names = Names::default();
    let mut latest: BTreeMap<ProductKey, (ProductKey, Observation)> = BTreeMap::new();
    for (index, update) in updates.iter().enumerate() {
        let catalog = catalog.read();
        let observed = names.find(&catalog, &update.product_id).map(|named| {
            for variant in named.variants {
                let key = ProductKey::of(&variant.id);
                let known =
                    latest.get(&key).map_or_else(|| catalog.availability(variant), |(_, known)| *known);
                // An undated update always wins, even if another machine's clock is ahead.
                let at = update.observed_at.map_or(now.max(known.at), |at| at.min(now));
                if at >= known.at {
                    latest.insert(
                        key,
                        (ProductKey::of(named.product_id), Observation { in_stock: update.in_stock, at }),
                    );
                }
            }
        });
        outcome.note(index, observed);
    }
    let change = |(variant, (product, observation))| Change::Stock { product, variant, observation };
    (outcome, latest.into_iter().map(change).collect())
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn apply(catalog: &ShopCatalog, (outcome, changes): (Outcome, Vec<Change>)) -> Outcome {
        changes.into_iter().for_each(|change| catalog.write().apply(change));
        outcome
    }

    fn size(id: &str, price: &str) -> CatalogRow {
        let price = price.parse().ok();
        CatalogRow {
            group_id: "tee".into(),
            sku: format!("SKU-{id}"),
            price,
            in_stock: Some(true),
            ..CatalogRow::new(id, "Tee")
        }
    }

    fn set_stock(catalog: &ShopCatalog, id: &str, in_stock: bool, now: i64) -> Outcome {
        let update = StockUpdate { product_id: id.into(), in_stock, observed_at: None };
        apply(catalog, update_stock(catalog, &[update], Time(now)))
    }

    /// Returns the displayed price, if the product is sellable.
    fn offer(catalog: &ShopCatalog, id: &str) -> Option<String> {
        let catalog = catalog.read();
        let (no, entry) = catalog.resolve(ProductKey::of(id))?;
        entry.price().filter(|_| catalog.stock.read().contains(no)).map(|price| price.to_string())
    }

    #[test]
    fn a_product_sells_at_its_cheapest_variant_in_stock_until_the_last_is_gone() {
        let catalog = ShopCatalog::default();
        apply(&catalog, upsert(&catalog, vec![size("s", "10"), size("xl", "14")], Time(1)));
        assert_eq!(offer(&catalog, "xl").unwrap(), "10");
        set_stock(&catalog, "SKU-s", false, 2);
        assert_eq!(offer(&catalog, "tee").unwrap(), "14");
        set_stock(&catalog, "xl", false, 3);
        assert_eq!(offer(&catalog, "tee"), None);
        set_stock(&catalog, "tee", true, 3);
        assert_eq!(offer(&catalog, "tee").unwrap(), "10");
        assert_eq!(set_stock(&catalog, "hat", true, 4).refused.len(), 1);
    }

    #[test]
    fn a_draft_variant_gives_no_text_to_a_product_that_is_on_show() {
        let catalog = ShopCatalog::default();
        let draft = CatalogRow { title: "Next season's tee".into(), published: false, ..size("s", "10") };
        apply(&catalog, upsert(&catalog, vec![draft.clone(), size("xl", "14")], Time(1)));
        apply(&catalog, upsert(&catalog, vec![draft], Time(2)));
        assert_eq!(catalog.read().resolve(ProductKey::of("tee")).unwrap().1.title(), "Tee");
    }

    #[test]
    fn an_old_feed_revives_nothing_and_the_same_feed_changes_nothing() {
        let catalog = ShopCatalog::default();
        apply(&catalog, upsert(&catalog, vec![size("s", "10")], Time(1)));
        set_stock(&catalog, "s", false, 5);
        assert_eq!(upsert(&catalog, vec![size("s", "10")], Time(1)).1, []);
        apply(&catalog, upsert(&catalog, vec![size("s", "9")], Time(4)));
        assert_eq!(offer(&catalog, "s"), None);
        apply(&catalog, upsert(&catalog, vec![size("s", "9")], Time(6)));
        assert_eq!(offer(&catalog, "s").unwrap(), "9");
    }

    #[test]
    fn a_partial_file_keeps_other_variants_and_a_variant_can_move_or_go() {
        let catalog = ShopCatalog::default();
        let counts = || (catalog.read().table.products, catalog.read().table.variants);
        apply(&catalog, upsert(&catalog, vec![size("s", "10"), CatalogRow::new("xl", "Large tee")], Time(1)));
        assert_eq!(counts(), (2, 2));
        apply(&catalog, upsert(&catalog, vec![size("xl", "14")], Time(2)));
        assert_eq!(counts(), (1, 2));
        apply(&catalog, remove(&catalog, &["s".into()]));
        assert_eq!((counts(), offer(&catalog, "xl").unwrap().as_str()), ((1, 1), "14"));
    }

    #[test]
    fn a_sale_starts_and_ends_on_its_own() {
        let catalog = ShopCatalog::default();
        let dates =
            CatalogRow { sale_starts_at: Some(Time(10)), sale_ends_at: Some(Time(20)), ..size("s", "10") };
        apply(
            &catalog,
            upsert(&catalog, vec![CatalogRow { sale_price: "7".parse().ok(), ..dates }], Time(1)),
        );
        let at = |now| {
            catalog.write().advance(Time(now));
            let revision = catalog.read().table.revision;
            (offer(&catalog, "s").unwrap(), revision)
        };
        let first = at(9).1;
        assert_eq!(
            [at(9), at(10), at(19), at(20)].map(|(price, revision)| format!("{price} {}", revision - first)),
            ["10 0", "7 1", "7 1", "10 2"]
        );
    }

    #[test]
    fn an_unpublished_variant_stays_off_sale_until_a_row_brings_it_back() {
        let catalog = ShopCatalog::default();
        apply(&catalog, upsert(&catalog, vec![size("s", "10"), size("xl", "14")], Time(1)));
        let outcome = apply(&catalog, unpublish(&catalog, &["s".into(), "tee".into(), "SKU-xl".into()]));
        set_stock(&catalog, "s", true, 2);
        assert_eq!((outcome.accepted, offer(&catalog, "tee").unwrap().as_str()), (1, "14"));
        apply(&catalog, upsert(&catalog, vec![size("s", "10")], Time(1)));
        assert_eq!(offer(&catalog, "tee").unwrap(), "10");
    }

    #[test]
    fn a_translation_changes_only_text_and_outlasts_the_next_feed() {
        let catalog = ShopCatalog::default();
        let feed = || apply(&catalog, upsert(&catalog, vec![size("s", "10"), size("xl", "14")], Time(1)));
        let german = |(id, title)| CatalogRow { locale: "de".into(), ..CatalogRow::new(id, title) };
        feed();
        let rows = [("s", "Hemd"), ("xl", "Hemd XL"), ("hat", "Hut")].map(german);
        assert_eq!(apply(&catalog, upsert(&catalog, rows.into(), Time(2))).refused[0].index, 2);
        feed();
        let catalog = catalog.read();
        let summary = catalog.table.summary(catalog.resolve(ProductKey::of("tee")).unwrap().1);
        assert_eq!((summary.title(), summary.in_locale("de").title()), ("Tee", "Hemd"));
        assert_eq!((summary.price, catalog.table.products), (Some(1_000), 1));
    }

    #[test]
    fn a_row_in_another_currency_is_refused_alone() {
        let catalog = ShopCatalog::default();
        let priced = |id, code: &str| CatalogRow { currency: code.parse().ok(), ..size(id, "10") };
        let outcome = apply(
            &catalog,
            upsert(&catalog, vec![priced("s", "EUR"), priced("m", "USD"), priced("l", "")], Time(1)),
        );
        assert_eq!((outcome.accepted, outcome.refused[0].index), (2, 1));
        assert_eq!(outcome.refused[0].reason, "the price is in USD, and this shop's currency is EUR");
    }
}
