//! From Shopify's webhooks to changes of the catalogue.
//!
//! Deletions and inventory name only Shopify's numbers, which its exports lack. So each product's
//! webhook leaves memos of what its numbers stand for.

mod inventory;

use vitrine_api::Outcome;
use vitrine_api::shopify::{CatalogWebhook, Inventory, ProductWebhook, VariantWebhook};
use vitrine_catalog::{Catalog, Change, ShopCatalog};
use vitrine_domain::catalog::product::{CatalogRow, Observation, Product, Variant};
use vitrine_domain::shop::shopify::ShopifySettings;
use vitrine_domain::{Error, ProductKey, Result, Time};
use vitrine_platforms::shopify::TRACKED;
use vitrine_records::{durable, message};

use self::inventory::InventoryLevel;
use crate::pending::PendingProducts;

/// The change time of a deleted product. No webhook is later, and Shopify never uses its number again.
const DELETED_AT: Time = Time(i64::MAX);

#[derive(Default)]
struct ProductMemo {
    handle: String,
    changed_at: Time,
    items: Vec<u64>,
}

durable!(ProductMemo => ShopifyProduct);
message!(ProductMemo => ShopifyProduct { handle, changed_at, items });

/// The product that has a handle.
struct HandleMemo {
    product: u64,
}

durable!(HandleMemo => ShopifyHandle);
message!(HandleMemo => ShopifyHandle { product });

fn key(kind: &str, name: impl std::fmt::Display) -> String {
    format!("shopify/{kind}/{name}")
}

struct WebhookHandler<'a> {
    catalog: &'a Catalog,
    online_locations: &'a [u64],
    now: Time,
    pending: PendingProducts,
    /// These changes are written before the products, so that a new variant is never on sale by mistake.
    changes: Vec<Change>,
    outcome: Outcome,
}

pub fn follow(
    catalog: &ShopCatalog,
    settings: &ShopifySettings,
    webhook: CatalogWebhook,
    now: Time,
) -> (Outcome, Vec<Change>) {
    let guard = catalog.read();
    let mut handler = WebhookHandler {
        catalog: &guard,
        online_locations: &settings.online_locations,
        now,
        pending: PendingProducts::default(),
        changes: Vec::new(),
        outcome: Outcome::default(),
    };
    match webhook {
        CatalogWebhook::Product(product) => handler.product(product),
        CatalogWebhook::Deletion { product } => handler.deletion(product),
        CatalogWebhook::Inventory { item, at, change } => handler.inventory(item, change, at),
    }
    let WebhookHandler { pending, mut changes, outcome, .. } = handler;
    drop(guard);
    changes.extend(pending.changes(catalog));
    (outcome, changes)
}

impl WebhookHandler<'_> {
    fn owner(&self, handle: &str) -> Option<u64> {
        self.catalog.memo::<HandleMemo>(&key("handle", handle)).map(|owner| owner.product)
    }

    fn product_memo(&self, product: u64) -> ProductMemo {
        self.catalog.memo(&key("product", product)).unwrap_or_default()
    }

    fn stored(&self, handle: &str) -> Option<Product> {
        self.catalog.product(self.catalog.number(ProductKey::of(handle))?)
    }

    fn product(&mut self, webhook: ProductWebhook) {
        let ProductWebhook { number, handle, changed_at, variants, has_all_variants, has_category } = webhook;
        let product_memo = self.product_memo(number);
        let owner = self.owner(&handle).filter(|owner| *owner != number);
        let other = owner.map(|owner| self.product_memo(owner)).filter(|other| other.handle == handle);
        if changed_at < product_memo.changed_at.max(other.map_or(Time(0), |other| other.changed_at)) {
            return self
                .outcome
                .note(0, Err(Error::invalid("a later version of the product has come already")));
        }
        let former = self.stored(&product_memo.handle).or_else(|| self.stored(&handle)).unwrap_or_default();
        if product_memo.handle != handle {
            self.withdraw(number, &product_memo);
        }
        if has_all_variants {
            let kept = &mut self.pending.open(self.catalog, &handle).product.variants;
            kept.retain(|variant| variants.iter().any(|listed| listed.row.id == variant.id));
        }
        let mut items: Vec<u64> = variants.iter().filter_map(|variant| variant.item).collect();
        for (index, variant) in variants.into_iter().enumerate() {
            self.apply_total(number, &variant, changed_at, &former);
            let row = with_stored_fields(variant.row, &former, has_category);
            let added = self.pending.add_row(self.catalog, row, changed_at);
            self.outcome.note(index, added);
        }
        items.extend(product_memo.items.into_iter().filter(|_| !has_all_variants));
        items.sort_unstable();
        items.dedup();
        self.changes.push(Change::memo(key("handle", &handle), &HandleMemo { product: number }));
        self.changes.push(Change::memo(key("product", number), &ProductMemo { handle, changed_at, items }));
    }

    fn deletion(&mut self, number: u64) {
        let product_memo = self.product_memo(number);
        self.withdraw(number, &product_memo);
        let is_known = !product_memo.handle.is_empty() || product_memo.changed_at == DELETED_AT;
        self.outcome.note(0, if is_known { Ok(()) } else { Err(unnamed("product")) });
        self.changes.push(Change::memo(
            key("product", number),
            &ProductMemo { changed_at: DELETED_AT, ..ProductMemo::default() },
        ));
    }

    /// Removes a product from the catalogue, unless another product has taken its handle since.
    fn withdraw(&mut self, number: u64, product_memo: &ProductMemo) {
        if self.owner(&product_memo.handle) == Some(number) {
            self.pending.open(self.catalog, &product_memo.handle).product.variants.clear();
        }
    }

    fn apply_total(&mut self, product: u64, webhook: &VariantWebhook, at: Time, former: &Product) {
        let memo = webhook.item.map(|item| key("item", item));
        let mut level: InventoryLevel =
            memo.as_ref().and_then(|memo| self.catalog.memo(memo)).unwrap_or_default();
        level.variant = Some((product, webhook.row.id.clone()));
        level.takes_back_orders = webhook.takes_back_orders;
        let stored = former.variants.iter().find(|variant| variant.id == webhook.row.id);
        if let Some(is_tracked) = stored.and_then(is_tracked_in_export) {
            level.assume_tracked(is_tracked);
        }
        if let Some(is_tracked) = webhook.is_tracked {
            level.apply(Inventory::Tracked(is_tracked), at);
        }
        level.set_total(webhook.quantity, at);
        // A new variant of which nothing is known to be left waits for its inventory's webhook.
        let unconfirmed =
            (stored.is_none() && webhook.quantity.is_some()).then_some(Observation { in_stock: false, at });
        if let Some(seen) = level.observation(self.online_locations).or(unconfirmed) {
            self.observe(&webhook.row.group_id, &webhook.row.id, seen, former);
        }
        self.changes.extend(memo.map(|memo| Change::memo(memo, &level)));
    }

    /// Applies an inventory webhook. The count of an item that no product has named yet is kept until one
    /// does.
    fn inventory(&mut self, item: u64, change: Inventory, at: Time) {
        let mut level: InventoryLevel = self.catalog.memo(&key("item", item)).unwrap_or_default();
        level.apply(change, at);
        let observed = self.observe_level(item, &level);
        self.outcome.note(0, observed);
        self.changes.push(Change::memo(key("item", item), &level));
    }

    fn observe_level(&mut self, item: u64, level: &InventoryLevel) -> Result<()> {
        let (product, variant) = level.variant.as_ref().ok_or_else(|| unnamed("inventory item"))?;
        let product_memo = self.product_memo(*product);
        let product = self.stored(&product_memo.handle).filter(|_| product_memo.items.contains(&item));
        if let Some((product, seen)) = product.zip(level.observation(self.online_locations)) {
            self.observe(&product.id, variant, seen, &product);
        }
        Ok(())
    }

    /// Records a variant's stock, unless a feed or a stock update has given a later observation.
    fn observe(&mut self, handle: &str, variant: &str, seen: Observation, stored: &Product) {
        let observation = Observation { at: seen.at.min(self.now), ..seen };
        let known = stored.variants.iter().find(|known| known.id == variant);
        if known.is_none_or(|known| self.catalog.availability(known).at <= observation.at) {
            let [product, variant] = [handle, variant].map(ProductKey::of);
            self.changes.push(Change::Stock { product, variant, observation });
        }
    }
}

fn is_tracked_in_export(variant: &Variant) -> Option<bool> {
    variant.attributes.iter().find(|(name, _)| name == TRACKED)?.1.parse().ok()
}

fn unnamed(what: &str) -> Error {
    Error::not_found(format!("no products/create or products/update has named this {what} yet"))
}

/// Copies from the stored product what only an export gives: the cost, the metafields and perhaps the
/// category.
fn with_stored_fields(mut row: CatalogRow, former: &Product, has_category: bool) -> CatalogRow {
    let same = former.variants.iter().find(|variant| variant.id == row.id);
    let same = same.or_else(|| former.variants.iter().find(|variant| variant.sku == row.sku));
    row.cost = same.and_then(|variant| variant.cost);
    for attribute in same.or(former.variants.first()).into_iter().flat_map(|variant| &variant.attributes) {
        // Metafields belong to the product, but each variant is tracked or not by itself.
        let is_inherited = same.is_some() || attribute.0 != TRACKED;
        if is_inherited && row.attributes.iter().all(|(name, _)| *name != attribute.0) {
            row.attributes.push(attribute.clone());
        }
    }
    row.attributes.sort();
    if !has_category && former.category.len() > row.category.len() {
        row.category.clone_from(&former.category);
    }
    row
}
