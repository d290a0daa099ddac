//! Reads Shopify's webhooks, and names products in the same way as imports of its exports.

mod catalog;
mod names;
mod order;
mod webhook;

use serde_json::Value;
use vitrine_api::shopify::CatalogWebhook;
use vitrine_domain::{Result, Time};

pub use self::names::{NO_CATEGORY, NO_OPTION_NAME, name_in_orders, product_url, variant_id};
pub use self::webhook::Webhook;
use self::webhook::{number, time};
use crate::json::LenientJson;

/// Reads a webhook. `triggered_at` is the header `X-Shopify-Triggered-At`.
pub fn read(topic: &str, body: &Value, triggered_at: &str, now: Time) -> Result<Webhook> {
    let triggered_at = Value::from(triggered_at).time();
    let changed_at = || Ok(within_its_second(time(body, "updated_at")?, triggered_at));
    let webhook: Result<CatalogWebhook> = match topic.split_once('/').unwrap_or_default() {
        ("orders", "create" | "updated" | "paid" | "cancelled" | "fulfilled" | "partially_fulfilled") => {
            return order::order(body);
        }
        ("refunds", "create") => return order::refund(body),
        ("products", "create" | "update") => changed_at().and_then(|at| catalog::product(body, at)),
        ("products", "delete") => number(body, "id").map(|product| CatalogWebhook::Deletion { product }),
        ("inventory_levels", "update") => changed_at().and_then(|at| catalog::level(body, at)),
        ("inventory_levels", "disconnect") => catalog::count(body, 0, triggered_at.unwrap_or(now)),
        ("inventory_items", "create" | "update") => changed_at().and_then(|at| catalog::tracking(body, at)),
        _ => return Ok(Webhook::Ignored("Vitrine has no use for this topic")),
    };
    webhook.map(Webhook::Catalog)
}

/// Refines a payload's time with the header's, because payloads give whole
/// seconds and several changes can share one.
fn within_its_second(second: Time, triggered_at: Option<Time>) -> Time {
    let last = Time(second.0 + 999);
    triggered_at.map_or(last, |triggered_at| triggered_at.clamp(second, last))
}
