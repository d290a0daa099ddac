//! Reads Shopify's product and inventory webhooks.

use serde_json::Value;
use vitrine_api::shopify::{CatalogWebhook, Inventory, ProductWebhook, VariantWebhook};
use vitrine_domain::catalog::product::{CatalogRow, DESCRIPTION, category_levels};
use vitrine_domain::{Result, Time, limits};

use super::names::{NO_CATEGORY, NO_OPTION_NAME, name_in_orders, product_url, variant_id};
use super::webhook::number;
use crate::json::LenientJson;
use crate::markup;

pub fn product(body: &Value, changed_at: Time) -> Result<CatalogWebhook> {
    let shared = shared_row(body);
    let listed = body["variants"].list();
    limits::id("handle", &shared.handle)?;
    limits::at_most("the list of variants", listed.len(), limits::VARIANTS_PER_PRODUCT)?;
    let variants = listed.iter().map(|given| variant(given, &shared, body["options"].list())).collect();
    Ok(CatalogWebhook::Product(ProductWebhook {
        number: number(body, "id")?,
        handle: shared.handle,
        changed_at,
        variants,
        has_all_variants: !listed.is_empty() && body["variant_gids"].list().len() <= listed.len(),
        has_category: body.get("category").is_some(),
    }))
}

/// Builds the part of a row that all variants share, with the values that the product export would give.
fn shared_row(body: &Value) -> CatalogRow {
    let handle = body["handle"].text();
    let kind = body["product_type"].text();
    let (category, mut attributes) = match body["category"]["full_name"].text() {
        path if path.is_empty() || path == NO_CATEGORY => (kind, Vec::new()),
        path if kind.is_empty() => (path, Vec::new()),
        path => (path, vec![("type".into(), kind)]),
    };
    let description = markup::description(&body["body_html"].text());
    attributes.extend((!description.is_empty()).then(|| (DESCRIPTION.into(), description)));
    let tags = body["tags"].text();
    let published_at = body["published_at"].time();
    let image = [&body["image"], &body["images"][0]].into_iter().find_map(|image| image["src"].as_str());
    CatalogRow {
        url: product_url(&handle),
        group_id: handle.clone(),
        handle,
        category: category_levels(&category),
        brand: body["vendor"].text(),
        published: published_at.is_some() && body["status"].as_str().is_none_or(|status| status == "active"),
        published_at,
        image_url: image.unwrap_or_default().into(),
        tags: tags.split(',').map(str::trim).filter(|tag| !tag.is_empty()).map(String::from).collect(),
        attributes,
        ..CatalogRow::new("", body["title"].text())
    }
}

fn variant(given: &Value, shared: &CatalogRow, options: &[Value]) -> VariantWebhook {
    let values = ["option1", "option2", "option3"].map(|option| given[option].text());
    let values = values.each_ref().map(String::as_str);
    let price = given["price"].amount();
    let compare_at = given["compare_at_price"].amount();
    let is_reduced = price.is_some_and(|price| price.0 > 0) && compare_at > price;
    let sku = Some(given["sku"].text()).filter(|sku| !sku.is_empty());
    let mut row = CatalogRow {
        id: variant_id(&shared.handle, &values),
        sku: sku.unwrap_or_else(|| name_in_orders(&shared.title, &values)),
        price: if is_reduced { compare_at } else { price },
        sale_price: price.filter(|_| is_reduced),
        ..shared.clone()
    };
    for (name, value) in options.iter().map(|option| option["name"].text()).zip(values) {
        if name != NO_OPTION_NAME && !value.is_empty() {
            row.attributes
                .push((name.split_whitespace().collect::<Vec<_>>().join("_").to_lowercase(), value.into()));
        }
    }
    VariantWebhook {
        row,
        item: number(given, "inventory_item_id").ok(),
        quantity: given["inventory_quantity"].integer(),
        // Later versions of the API leave this out, and report it on the inventory item instead.
        is_tracked: given.get("inventory_management").map(|tracker| !tracker.is_null()),
        takes_back_orders: given["inventory_policy"] == "continue",
    }
}

/// Reads an inventory level. One without a count means that the item is not tracked.
pub fn level(body: &Value, at: Time) -> Result<CatalogWebhook> {
    let Some(available) = body["available"].integer() else {
        let item = number(body, "inventory_item_id")?;
        return Ok(CatalogWebhook::Inventory { item, at, change: Inventory::Tracked(false) });
    };
    count(body, available, at)
}

pub fn count(body: &Value, available: i32, at: Time) -> Result<CatalogWebhook> {
    let change = Inventory::Count { location: number(body, "location_id")?, available };
    Ok(CatalogWebhook::Inventory { item: number(body, "inventory_item_id")?, at, change })
}

pub fn tracking(body: &Value, at: Time) -> Result<CatalogWebhook> {
    let change = Inventory::Tracked(body["tracked"] != false);
    Ok(CatalogWebhook::Inventory { item: number(body, "id")?, at, change })
}
