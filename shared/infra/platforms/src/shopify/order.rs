//! Reads orders and refunds, under the ids that the order export gives them.

use std::collections::BTreeMap;
use std::time::Duration;

use serde_json::Value;
use vitrine_api::shopify::{Order, OrderWebhook};
use vitrine_domain::shopper::event::{Event, EventKind, Item};
use vitrine_domain::{Result, limits};

use super::webhook::{Webhook, number, time};
use crate::discount;
use crate::json::LenientJson;

/// Two underscores hide a cart's attribute from themes. Carts that an earlier tag has filled have one.
const VISITOR: [&str; 2] = ["__vitrine_visitor", "_vitrine_visitor"];
const TOKENS: [&str; 2] = ["__vitrine_tokens", "_vitrine_tokens"];

/// Reads an order. Every topic carries the whole order in its current state, so any one delivery is enough.
pub fn order(body: &Value) -> Result<Webhook> {
    if body["test"] == true {
        return Ok(Webhook::Ignored("it is a test order"));
    }
    let customer = number(&body["customer"], "id").ok();
    let number = number(body, "id")?;
    let name = body["name"].text();
    limits::id("name", &name)?;
    let cancelled_at = body["cancelled_at"].time();
    // A full refund undoes the order even if it names no product, as it does in the export.
    let is_unpaid = matches!(body["financial_status"].as_str(), Some("voided" | "expired" | "refunded"));
    let is_void = cancelled_at.is_some() || is_unpaid;
    let first = if is_void {
        let event_id = format!("shopify/cancel/{number}");
        Event {
            event_id: event_id.into(),
            time: cancelled_at,
            ..Event::new(EventKind::Cancel, "", Vec::new())
        }
    } else {
        let lines = body["line_items"].list().iter().filter_map(purchased_item).collect();
        Event { time: Some(time(body, "created_at")?), ..Event::new(EventKind::Purchase, "", lines) }
    };
    // Shopify's clock has whole seconds. An edit only ever adds units, so they order the versions within one.
    let units = first.items.iter().map(|item| u64::from(item.quantity)).sum::<u64>().min(999);
    let updated_at = body["updated_at"].time().max(first.time).unwrap_or_default();
    let attribute = |names: [&str; 2]| {
        let attributes = body["note_attributes"].list();
        let found =
            names.iter().find_map(|name| attributes.iter().find(|attribute| attribute["name"] == *name));
        found.map(|attribute| attribute["value"].text()).unwrap_or_default()
    };
    let tokens: BTreeMap<String, String> = serde_json::from_str(&attribute(TOKENS)).unwrap_or_default();
    Ok(Webhook::Order(OrderWebhook::Order(Order {
        number,
        name,
        revised_at: updated_at + Duration::from_millis(units),
        email: body.first_text(&["email", "contact_email"]).to_ascii_lowercase(),
        customer,
        events: [first].into_iter().chain(body["refunds"].list().iter().filter_map(refunded)).collect(),
        // A shopper can write anything into a cart, so a bad value is dropped and the order is kept.
        visitor_id: Some(attribute(VISITOR)).filter(|id| id.len() <= limits::ID_BYTES).unwrap_or_default(),
        tokens: tokens.into_iter().take(limits::ITEMS_PER_EVENT).collect(),
    })))
}

pub fn refund(body: &Value) -> Result<Webhook> {
    let order = number(body, "order_id")?;
    let webhook = refunded(body).map(|refund| Webhook::Order(OrderWebhook::Refund { order, refund }));
    Ok(webhook.unwrap_or(Webhook::Ignored("it refunds no product")))
}

fn purchased_item(line: &Value) -> Option<Item> {
    let quantity: u32 = line["quantity"].integer().filter(|quantity| *quantity > 0)?;
    let amount = |value: &Value| i128::from(value.amount().unwrap_or_default().0);
    let off: i128 = match line["discount_allocations"].list() {
        [] => amount(&line["total_discount"]),
        shares => shares.iter().map(|share| amount(&share["amount"])).sum(),
    };
    let paid = line["price"].amount().map(|price| i128::from(price.0) * i128::from(quantity) - off);
    Some(Item { quantity, price: paid.and_then(|paid| discount::unit_price(paid, quantity)), ..item(line)? })
}

/// Returns `None` for a refund of shipping or money alone, since an event
/// without items takes back the whole order.
fn refunded(refund: &Value) -> Option<Event> {
    let line = |line: &Value| {
        let quantity: u32 = line["quantity"].integer().filter(|quantity| *quantity > 0)?;
        let price = line["subtotal"].amount().and_then(|paid| discount::unit_price(paid.0.into(), quantity));
        Some(Item { quantity, price, ..item(&line["line_item"])? })
    };
    let items: Vec<Item> = refund["refund_line_items"].list().iter().filter_map(line).collect();
    let event_id = format!("shopify/refund/{}", refund["id"].text());
    let time = refund["created_at"].time();
    (!items.is_empty()).then(|| Event {
        event_id: event_id.into(),
        time,
        ..Event::new(EventKind::Refund, "", items)
    })
}

/// Returns `None` for a line without a usable id. Only that line is left
/// out, as an import would skip its row.
fn item(line: &Value) -> Option<Item> {
    let id = line.first_text(&["sku", "name", "title"]);
    limits::id("sku", &id).is_ok().then(|| Item::of(id))
}
