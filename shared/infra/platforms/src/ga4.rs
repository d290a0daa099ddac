//! Reads GA4's e-commerce events, whose names its Measurement Protocol and its BigQuery export share.

use serde_json::Value;
use vitrine_domain::shopper::event::{Event, EventKind, Item};
use vitrine_domain::{Error, Result, Time, limits};

use crate::analytics::{AnalyticsEvent, MESSAGES_PER_CALL};
use crate::json::{self, LenientJson};

pub const ORDER_ID: &str = "transaction_id";
pub const CURRENCY: &str = "currency";
pub const ITEM_ID: &str = "item_id";
pub const ITEM_PRICE: &str = "price";
pub const ITEM_QUANTITY: &str = "quantity";

pub fn kind(event_name: &str) -> Option<EventKind> {
    Some(match event_name {
        "view_item" => EventKind::View,
        "add_to_cart" => EventKind::AddToCart,
        "purchase" => EventKind::Purchase,
        "refund" => EventKind::Refund,
        "login" => EventKind::SignIn,
        _ => return None,
    })
}

/// Returns an entry for each event of a Measurement Protocol call, which is
/// `None` if Vitrine has no use for it.
pub fn read(body: &Value) -> Result<Vec<Option<AnalyticsEvent>>> {
    let events = body["events"].as_array().ok_or_else(|| Error::invalid("events must be a list"))?;
    limits::at_most("events", events.len(), MESSAGES_PER_CALL)?;
    // Every event gets a copy of these, so their length is limited.
    for name in ["client_id", "app_instance_id", "user_id", "user_agent"] {
        limits::text(name, &body[name].text(), limits::TEXT_BYTES)?;
    }
    let call = CallFields {
        visitor_id: body.first_text(&["client_id", "app_instance_id"]),
        user_id: body["user_id"].text(),
        user_agent: body["user_agent"].text(),
        micros: body["timestamp_micros"].integer(),
    };
    Ok(events.iter().map(|event| read_event(&call, event)).collect())
}

/// What a call says for all its events. It is read once, since the sender may have padded it.
struct CallFields {
    visitor_id: String,
    user_id: String,
    user_agent: String,
    micros: Option<i64>,
}

fn read_event(call: &CallFields, event: &Value) -> Option<AnalyticsEvent> {
    let kind = kind(event["name"].as_str()?)?;
    let params = &event["params"];
    let items = params["items"].list().iter().map(|given| item(kind, given)).collect();
    let micros = [event, params].into_iter().find_map(|it| it["timestamp_micros"].integer()).or(call.micros);
    let order_id = if kind.is_of_an_order() { params[ORDER_ID].text() } else { String::new() };
    // The protocol has no event ids, and a refund that is sent again would take back more.
    let refunded_at = micros.filter(|_| kind == EventKind::Refund);
    let event = Event {
        user_id: call.user_id.as_str().into(),
        event_id: refunded_at.map(|micros| format!("{order_id}/{micros}")).unwrap_or_default().into(),
        order_id: order_id.into(),
        time: micros.map(|micros| Time(micros / 1_000)),
        attribution_token: params["attribution_token"].text(),
        ..Event::new(kind, call.visitor_id.as_str(), items)
    };
    Some(AnalyticsEvent {
        event,
        user_token: params["user_token"].text(),
        user_agent: call.user_agent.clone(),
        currency: params[CURRENCY].text(),
    })
}

/// Reads an item, which needs only one of an id and a name. GA4's `price` already has the item's `discount` taken off.
fn item(kind: EventKind, given: &Value) -> Item {
    json::item(kind, given.first_text(&[ITEM_ID, "item_name"]), &given[ITEM_QUANTITY], &given[ITEM_PRICE])
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_event_takes_the_calls_ids_and_time_unless_it_has_its_own() {
        let item = json!({"item_id": 7, "price": 9.5, "quantity": "2"});
        let call = json!({"client_id": "12.34", "user_id": "u", "timestamp_micros": "5000999", "events": [
            {"name": "view_item", "params": {"items": [{"item_id": "a"}]}},
            {"name": "scroll"},
            {"name": "purchase", "timestamp_micros": 6_000_000, "params": {"transaction_id": 1, "items": [item]}},
        ]});
        let events: Vec<_> = read(&call).unwrap().into_iter().map(|it| it.map(|it| it.event)).collect();
        let of_user = |kind, item| Event { user_id: "u".into(), ..Event::new(kind, "12.34", vec![item]) };
        let view = Event { time: Some(Time(5_000)), ..of_user(EventKind::View, Item::of("a")) };
        let line = Item { quantity: 2, price: "9.5".parse().ok(), ..Item::of("7") };
        let order =
            Event { time: Some(Time(6_000)), order_id: "1".into(), ..of_user(EventKind::Purchase, line) };
        assert_eq!(events, [Some(view), None, Some(order)]);
        assert!(read(&json!({"client_id": "1"})).is_err());
    }
}
