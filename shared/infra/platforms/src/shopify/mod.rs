//! Reads Shopify's webhooks, and names products in the same way as imports of its exports.

mod catalog;
mod customer;
mod names;
mod order;
mod webhook;

use serde_json::Value;
use vitrine_api::shopify::CatalogWebhook;
use vitrine_domain::shop::shopify::WebhookKind;
use vitrine_domain::{Result, Time};

pub use self::names::{NO_CATEGORY, NO_OPTION_NAME, TRACKED, name_in_orders, product_url, variant_id};
pub use self::webhook::Webhook;
use self::webhook::{number, time};
use crate::json::LenientJson;

/// A webhook's `X-Shopify-` headers. One that is missing is empty.
#[derive(Clone, Copy)]
pub struct Headers<'a> {
    pub topic: &'a str,
    pub triggered_at: &'a str,
    pub test: &'a str,
}

/// Returns the kind of a topic that every sale brings.
pub fn kind(topic: &str) -> Option<WebhookKind> {
    match topic {
        "orders/create" | "orders/updated" | "orders/paid" => Some(WebhookKind::Orders),
        "products/update" => Some(WebhookKind::Products),
        "inventory_levels/update" => Some(WebhookKind::Stock),
        _ => None,
    }
}

pub fn read(Headers { topic, triggered_at, test }: Headers, body: &Value, now: Time) -> Result<Webhook> {
    // A proxy may drop the header. The product of a test was never saved, so it also has no time of creation.
    let is_unsaved = topic.starts_with("products/") && body.get("created_at").is_some_and(Value::is_null);
    if test.eq_ignore_ascii_case("true") || is_unsaved {
        return Ok(Webhook::Ignored("it is a test notification"));
    }
    let triggered_at = Value::from(triggered_at).time();
    let changed_at = || Ok(within_its_second(time(body, "updated_at")?, triggered_at));
    let webhook: Result<CatalogWebhook> = match topic.split_once('/').unwrap_or_default() {
        ("orders", "create" | "updated" | "paid" | "cancelled" | "fulfilled" | "partially_fulfilled") => {
            return order::order(body);
        }
        ("refunds", "create") => return order::refund(body),
        ("customers", "create" | "update") => return Ok(customer::change(body)),
        ("customers", "delete") => return customer::erasure(body),
        ("customers", "redact") => return customer::erasure(&body["customer"]),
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
