//! Merging a batch's rows into the stored products, before they are written.

use foldhash::HashMap;
use vitrine_catalog::{Catalog, Change, ShopCatalog};
use vitrine_domain::catalog::product::{CatalogRow, DESCRIPTION, Observation, Product, Variant};
use vitrine_domain::{Currency, Error, ProductKey, ProductNo, Result, Time, format, limits};

use crate::translate::{self, size_of_translation};

/// The bytes reserved in a stored product for everything but its variants and translations.
const SHARED_BYTES: usize = 100_000;

/// The products that a batch has touched so far.
#[derive(Default)]
pub struct PendingProducts {
    /// Products are in the order of their first rows, which becomes the order of their numbers.
    products: Vec<PendingProduct>,
    indexes: HashMap<ProductKey, usize>,
    currency: Option<Currency>,
}

pub struct PendingProduct {
    pub product: Product,
    stored: Option<(ProductNo, Product)>,
    /// An upper bound on the size of the product's variants and translations.
    bytes: usize,
}

impl PendingProducts {
    pub fn open(&mut self, catalog: &Catalog, id: &str) -> &mut PendingProduct {
        let key = ProductKey::of(id);
        let index = *self.indexes.entry(key).or_insert_with(|| {
            let stored = catalog.number(key).and_then(|no| Some((no, catalog.product(no)?)));
            let product = stored
                .as_ref()
                .map_or_else(|| Product { id: id.into(), ..Product::default() }, |(_, it)| it.clone());
            let translations = product.translations.iter().map(size_of_translation);
            let bytes = product.variants.iter().map(size_of_variant).chain(translations).sum();
            self.products.push(PendingProduct { product, stored, bytes });
            self.products.len() - 1
        });
        &mut self.products[index]
    }

    pub fn add_row(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        row.check()?;
        if !row.locale.is_empty() {
            return self.add_translation(catalog, row);
        }
        self.check_currency(catalog, &row)?;
        // A feed's product replaces a collected one with the same id or URL.
        if catalog.table.collected > 0 {
            let keys = [&row.id, &row.group_id, &row.sku, &row.handle].map(|name| ProductKey::of(name));
            let named = keys.into_iter().filter_map(|key| catalog.table.get(catalog.number(key)?));
            let collected = named.chain(catalog.at_page(&row.url)).filter(|entry| entry.collected);
            collected.for_each(|entry| self.remove_collected(catalog, entry.id()));
        }
        self.add_variant(catalog, row, observed_at)
    }

    /// Adds the row of a collected product, which no feed has.
    pub fn add_collected(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        row.check()?;
        self.check_currency(catalog, &row)?;
        let id = row.product_id().to_owned();
        self.add_variant(catalog, row, observed_at)?;
        self.open(catalog, &id).product.collected = true;
        Ok(())
    }

    /// Removes a collected product. A feed's product is left as it is.
    pub fn remove_collected(&mut self, catalog: &Catalog, id: &str) {
        let product = &mut self.open(catalog, id).product;
        if std::mem::take(&mut product.collected) {
            product.variants.clear();
        }
    }

    fn check_currency(&self, catalog: &Catalog, row: &CatalogRow) -> Result<()> {
        let shops = catalog.table.currency.or(self.currency);
        if let Some((shops, rows)) = shops.zip(row.currency).filter(|(shops, rows)| shops != rows) {
            let shops = shops.code();
            let rows = rows.code();
            return Err(Error::invalid(format!(
                "the price is in {rows}, and this shop's currency is {shops}"
            )));
        }
        Ok(())
    }

    fn add_variant(&mut self, catalog: &Catalog, row: CatalogRow, observed_at: Time) -> Result<()> {
        let id = row.id.trim().to_owned();
        let product_id = row.product_id().to_owned();
        let currency = row.currency;
        let key = ProductKey::of(&id);
        let owners = [catalog.table.alias(key), (id != product_id).then(|| catalog.number(key)).flatten()];
        let former = owners.into_iter().flatten().filter_map(|no| {
            let owner = catalog.table.get(no).filter(|owner| owner.id() != product_id && !owner.collected)?;
            let variant = catalog.product(no)?.variants.into_iter().find(|variant| variant.id == id)?;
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

    fn add_translation(&mut self, catalog: &Catalog, row: CatalogRow) -> Result<()> {
        let known =
            [row.id.trim(), row.product_id()].into_iter().find_map(|id| catalog.resolve(ProductKey::of(id)));
        let pending = self.open(catalog, known.map_or(row.product_id(), |(_, entry)| entry.id()));
        if pending.product.variants.is_empty() {
            return Err(Error::not_found(
                "a row with a locale only adds text, and no product has its id yet",
            ));
        }
        let translations = translate::with_row(&pending.product, row)?;
        let [old, new] = [&pending.product.translations, &translations]
            .map(|all| all.iter().map(size_of_translation).sum::<usize>());
        pending.bytes = pending.resized(old, new)?;
        pending.product.translations = translations;
        Ok(())
    }

    pub fn changes(self, catalog: &ShopCatalog) -> Vec<Change> {
        let mut new_keys = Vec::new();
        let mut written = Vec::new();
        let mut seen = Vec::new();
        let mut products = Vec::new();
        for PendingProduct { product, stored, .. } in self.products {
            match stored {
                None if product.variants.is_empty() => continue,
                None => new_keys.push(ProductKey::of(&product.id)),
                Some((_, stored)) if stored == product => continue,
                Some((no, mut stored)) => {
                    if let Some(at) = catalog.read().only_seen_again(&mut stored, &product) {
                        seen.push((no, at));
                        continue;
                    }
                    written.push(no);
                }
            }
            products.push(Change::Product(product.into()));
        }
        let catalog = catalog.read();
        let numbers =
            (!new_keys.is_empty()).then_some(Change::Numbers { nonce: rand::random(), products: new_keys });
        let currency = self.currency.filter(|_| catalog.table.currency.is_none()).map(Change::Currency);
        currency
            .into_iter()
            .chain(numbers)
            .chain(products)
            .chain(catalog.note_sightings(&seen, &written))
            .collect()
    }
}

fn size_of_variant(variant: &Variant) -> usize {
    let attributes = variant.attributes.iter().map(|(name, value)| name.len() + value.len() + 6);
    variant.id.len() + variant.sku.len() + 80 + attributes.sum::<usize>()
}

impl PendingProduct {
    fn resized(&self, old_part: usize, new_part: usize) -> Result<usize> {
        let bytes = self.bytes + new_part - old_part;
        limits::at_most("the product, in bytes,", bytes, limits::PRODUCT_BYTES - SHARED_BYTES).map(|()| bytes)
    }

    fn put(
        &mut self,
        mut row: CatalogRow,
        observed_at: Time,
        former_stock: Option<Observation>,
    ) -> Result<()> {
        let described =
            row.attributes.extract_if(.., |(name, _)| name.eq_ignore_ascii_case(DESCRIPTION)).last();
        let id = row.id.trim();
        let index = self.product.variants.iter().position(|variant| variant.id == id);
        let old = index.map(|index| &self.product.variants[index]);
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
            launches_at: row.published_at.filter(|launch| *launch > observed_at),
            stock: row
                .in_stock
                .map_or(known, |in_stock| known.or_later(Observation { in_stock, at: observed_at })),
            attributes: row.attributes,
        };
        let bytes = self.resized(old.map_or(0, size_of_variant), size_of_variant(&variant))?;
        let index = index.unwrap_or(self.product.variants.len());
        limits::at_most("the product's list of variants", index + 1, limits::VARIANTS_PER_PRODUCT)?;
        // The product's text is that of its first published variant among those that launch first. A draft gives
        // it only while no other variant is published.
        let mut other_published =
            self.product.variants.iter().enumerate().filter(|(at, it)| *at != index && it.published);
        let gives_text = match other_published.clone().next() {
            Some(_) => {
                row.published
                    && other_published.all(|(at, it)| (variant.launches_at, index) < (it.launches_at, at))
            }
            None => row.published || index == 0,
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
                description: described
                    .iter()
                    .flat_map(|(_, text)| text.chars())
                    .take(limits::DESCRIPTION_CHARS)
                    .collect(),
            };
        }
        match self.product.variants.get_mut(index) {
            Some(old) => *old = variant,
            None => self.product.variants.push(variant),
        }
        self.bytes = bytes;
        Ok(())
    }
}
