//! Reads Shopify's webhooks, and names products in the same way as imports of its exports.

mod catalog;
mod order;

use serde_json::Value;
use vitrine_api::shopify::{CatalogWebhook, OrderWebhook};
use vitrine_domain::{Error, Result, Time, limits};

use crate::json::LenientJson;

/// Shopify gives this option value to a product that has no options.
const NO_OPTION: &str = "Default Title";
pub const NO_OPTION_NAME: &str = "Title";
pub const NO_CATEGORY: &str = "Uncategorized";

#[derive(Debug, PartialEq)]
pub enum Webhook {
    Catalog(CatalogWebhook),
    Order(OrderWebhook),
    /// The webhook changes nothing, for this reason.
    Ignored(&'static str),
}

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

fn number(body: &Value, name: &str) -> Result<u64> {
    body[name].text().parse().map_err(|_| Error::invalid(format!("{name} is not a whole number")))
}

fn time(body: &Value, name: &str) -> Result<Time> {
    body[name].time().ok_or_else(|| Error::invalid(format!("{name} is not a time with an offset")))
}

fn real_options<'a>(values: &[&'a str]) -> Vec<&'a str> {
    values.iter().copied().filter(|value| !["", NO_OPTION].contains(value)).collect()
}

/// Builds an id from the handle and the options, since the export has no
/// ids and SKUs may be absent or shared.
pub fn variant_id(handle: &str, option_values: &[&str]) -> String {
    [vec![handle], real_options(option_values)].concat().join("/")
}

/// Returns the name by which orders refer to a variant without a SKU, or nothing if it is too long for an id.
pub fn name_in_orders(title: &str, option_values: &[&str]) -> String {
    let options = real_options(option_values).join(" / ");
    let name = if options.is_empty() { title.into() } else { format!("{title} - {options}") };
    if name.len() <= limits::ID_BYTES { name } else { String::new() }
}

pub fn product_url(handle: &str) -> String {
    format!("/products/{handle}")
}
