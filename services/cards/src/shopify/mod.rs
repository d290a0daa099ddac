//! From Shopify's webhooks to changes of the catalogue.
//!
//! Deletions and inventory name only Shopify's numbers, which its exports lack. So each product's
//! webhook leaves memos of what its numbers stand for.

mod pile;

use vitrine_api::Outcome;
use vitrine_api::shopify::{CatalogWebhook, Inventory, ProductWebhook, VariantWebhook};
use vitrine_catalog::{Catalog, Change, ShopCatalog};
use vitrine_domain::catalog::product::{CatalogRow, Observation, Product};
use vitrine_domain::{Error, ProductKey, Result, Time};
use vitrine_records::{durable, message};

use self::pile::Pile;
use crate::edit::Drafts;

/// The change time of a deleted product. No webhook is later, and Shopify never uses its number again.
const FOR_GOOD: Time = Time(i64::MAX);

#[derive(Default)]
struct Link {
    handle: String,
    changed_at: Time,
    items: Vec<u64>,
}

durable!(Link => ShopifyProduct);
message!(Link => ShopifyProduct { handle, changed_at, items });

/// The product that has a handle.
struct Owner {
    product: u64,
}

durable!(Owner => ShopifyHandle);
message!(Owner => ShopifyHandle { product });

fn key(kind: &str, name: impl std::fmt::Display) -> String {
    format!("shopify/{kind}/{name}")
}

struct Follower<'a> {
    catalog: &'a Catalog,
    now: Time,
    drafts: Drafts,
    /// These changes are written before the products, so that a new variant is never on sale by mistake.
    changes: Vec<Change>,
    outcome: Outcome,
}

pub fn follow(catalog: &ShopCatalog, news: CatalogWebhook, now: Time) -> (Outcome, Vec<Change>) {
    let held = catalog.read();
    let (drafts, changes, outcome) = Default::default();
    let mut follower = Follower { catalog: &held, now, drafts, changes, outcome };
    match news {
        CatalogWebhook::Product(product) => follower.product(product),
        CatalogWebhook::Deletion { product } => follower.deletion(product),
        CatalogWebhook::Inventory { item, at, change } => follower.inventory(item, change, at),
    }
    let Follower { drafts, mut changes, outcome, .. } = follower;
    drop(held);
    changes.extend(drafts.changes(catalog));
    (outcome, changes)
}

impl Follower<'_> {
    fn owner(&self, handle: &str) -> Option<u64> {
        self.catalog.memo::<Owner>(&key("handle", handle)).map(|owner| owner.product)
    }

    fn link(&self, product: u64) -> Link {
        self.catalog.memo(&key("product", product)).unwrap_or_default()
    }

    fn stored(&self, handle: &str) -> Option<Product> {
        Some(self.catalog.table.get(self.catalog.number(ProductKey::of(handle))?)?.product())
    }

    fn product(&mut self, news: ProductWebhook) {
        let ProductWebhook { number, handle, changed_at, variants, has_all_variants, has_category } = news;
        let link = self.link(number);
        let owner = self.owner(&handle).filter(|owner| *owner != number);
        let rival = owner.map(|owner| self.link(owner)).filter(|rival| rival.handle == handle);
        if changed_at < link.changed_at.max(rival.map_or(Time(0), |rival| rival.changed_at)) {
            return self
                .outcome
                .note(0, Err(Error::invalid("a later version of the product has come already")));
        }
        let former = self.stored(&link.handle).or_else(|| self.stored(&handle)).unwrap_or_default();
        if link.handle != handle {
            self.withdraw(number, &link);
        }
        if has_all_variants {
            let kept = &mut self.drafts.open(self.catalog, &handle).product.variants;
            kept.retain(|variant| variants.iter().any(|news| news.row.id == variant.id));
        }
        let mut items: Vec<u64> = variants.iter().filter_map(|variant| variant.item).collect();
        for (index, variant) in variants.into_iter().enumerate() {
            self.total(number, &variant, changed_at, &former);
            let row = completed(variant.row, &former, has_category);
            let taken = self.drafts.take_row(self.catalog, row, changed_at);
            self.outcome.note(index, taken);
        }
        items.extend(link.items.into_iter().filter(|_| !has_all_variants));
        items.sort_unstable();
        items.dedup();
        self.changes.push(Change::memo(key("handle", &handle), &Owner { product: number }));
        self.changes.push(Change::memo(key("product", number), &Link { handle, changed_at, items }));
    }

    fn deletion(&mut self, number: u64) {
        let link = self.link(number);
        self.withdraw(number, &link);
        let is_known = !link.handle.is_empty() || link.changed_at == FOR_GOOD;
        self.outcome.note(0, if is_known { Ok(()) } else { Err(unnamed("product")) });
        self.changes
            .push(Change::memo(key("product", number), &Link { changed_at: FOR_GOOD, ..Link::default() }));
    }

    /// Removes a product from the catalogue, unless another product has taken its handle since.
    fn withdraw(&mut self, number: u64, link: &Link) {
        if self.owner(&link.handle) == Some(number) {
            self.drafts.open(self.catalog, &link.handle).product.variants.clear();
        }
    }

    fn total(&mut self, product: u64, news: &VariantWebhook, at: Time, former: &Product) {
        let memo = news.item.map(|item| key("item", item));
        let mut pile: Pile = memo.as_ref().and_then(|memo| self.catalog.memo(memo)).unwrap_or_default();
        pile.variant = Some((product, news.row.id.clone()));
        pile.takes_back_orders = news.takes_back_orders;
        if let Some(is_tracked) = news.is_tracked {
            pile.apply(Inventory::Tracked(is_tracked), at);
        }
        pile.total(news.quantity, at);
        // A new variant of which nothing is known to be left waits for its inventory's webhook.
        let is_new = former.variants.iter().all(|variant| variant.id != news.row.id);
        let unproven = (is_new && news.quantity.is_some()).then_some(Observation { in_stock: false, at });
        if let Some(seen) = pile.observation().or(unproven) {
            self.observe(&news.row.group_id, &news.row.id, seen, former);
        }
        self.changes.extend(memo.map(|memo| Change::memo(memo, &pile)));
    }

    /// Applies an inventory webhook. The count of an item that no product has named yet is kept until one
    /// does.
    fn inventory(&mut self, item: u64, change: Inventory, at: Time) {
        let mut pile: Pile = self.catalog.memo(&key("item", item)).unwrap_or_default();
        pile.apply(change, at);
        let observed = self.observe_pile(item, &pile);
        self.outcome.note(0, observed);
        self.changes.push(Change::memo(key("item", item), &pile));
    }

    fn observe_pile(&mut self, item: u64, pile: &Pile) -> Result<()> {
        let (product, variant) = pile.variant.as_ref().ok_or_else(|| unnamed("inventory item"))?;
        let link = self.link(*product);
        let product = self.stored(&link.handle).filter(|_| link.items.contains(&item));
        if let Some((product, seen)) = product.zip(pile.observation()) {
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

fn unnamed(what: &str) -> Error {
    Error::not_found(format!("no products/create or products/update has named this {what} yet"))
}

/// Copies from the stored product what only an export gives: the cost, the metafields and perhaps the
/// category.
fn completed(mut row: CatalogRow, former: &Product, has_category: bool) -> CatalogRow {
    let same = former.variants.iter().find(|variant| variant.id == row.id);
    let same = same.or_else(|| former.variants.iter().find(|variant| variant.sku == row.sku));
    row.cost = same.and_then(|variant| variant.cost);
    for attribute in same.or(former.variants.first()).into_iter().flat_map(|variant| &variant.attributes) {
        if row.attributes.iter().all(|(name, _)| *name != attribute.0) {
            row.attributes.push(attribute.clone());
        }
    }
    row.attributes.sort();
    if !has_category && former.category.len() > row.category.len() {
        row.category.clone_from(&former.category);
    }
    row
}
