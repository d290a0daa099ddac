//! Reads Segment's tracking API and its e-commerce events.

use std::slice;

use serde_json::Value;
use vitrine_domain::shopper::event::{Event, EventKind, Item};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, Result, Time, limits};

use crate::analytics::{AnalyticsEvent, MESSAGES_PER_CALL};
use crate::discount;
use crate::json::{self, LenientJson};

/// Each route, with the type of message that it takes. The short ones are the browser library's.
#[rustfmt::skip]
pub const ROUTES: [(&str, &str); 15] = [
    ("/v1/batch", BATCH), ("/v1/b", BATCH), ("/v1/import", BATCH), ("/v1/track", "track"), ("/v1/t", "track"),
    ("/v1/identify", "identify"), ("/v1/i", "identify"), ("/v1/alias", "alias"), ("/v1/a", "alias"),
    ("/v1/page", "page"), ("/v1/p", "page"), ("/v1/screen", "screen"), ("/v1/s", "screen"),
    ("/v1/group", "group"), ("/v1/g", "group"),
];
const BATCH: &str = "batch";

/// Returns an entry for each message, which is `None` if Vitrine has no use for
/// it. `route` is a type from [`ROUTES`].
pub fn read(route: &str, body: &Value, now: Time) -> Result<Vec<Option<AnalyticsEvent>>> {
    let messages = messages(route, body)?;
    // Every message may get a copy of these, so their length is checked once here.
    let mut shared = Value::Null;
    for name in ["userAgent", "userToken"] {
        let text = body["context"][name].text();
        limits::text(name, &text, limits::TEXT_BYTES)?;
        shared[name] = text.into();
    }
    let skew = skew(body, now);
    Ok(messages.iter().map(|message| read_event(route, message, &shared, skew)).collect())
}

pub(crate) fn messages<'a>(route: &str, body: &'a Value) -> Result<&'a [Value]> {
    let messages = match route {
        BATCH => body[BATCH].as_array().map(Vec::as_slice),
        _ => body.is_object().then(|| slice::from_ref(body)),
    };
    let messages =
        messages.ok_or_else(|| Error::invalid("the body is neither a message nor a batch of them"))?;
    limits::at_most(BATCH, messages.len(), MESSAGES_PER_CALL).map(|()| messages)
}

/// A wrong clock is corrected as Segment does it. A small skew is ignored, because it is only network
/// delay, and correcting it would reorder events.
pub(crate) fn skew(body: &Value, now: Time) -> i64 {
    let skew = body["sentAt"].time().map(|sent| now.0 - sent.0);
    skew.filter(|skew| u128::from(skew.unsigned_abs()) > MINUTE.as_millis()).unwrap_or(0)
}

pub(crate) fn time(message: &Value, skew: i64) -> Option<Time> {
    let time = message["timestamp"].time().or_else(|| message["originalTimestamp"].time());
    time.map(|time| Time(time.0 + skew))
}

fn read_event(route: &str, message: &Value, shared: &Value, skew: i64) -> Option<AnalyticsEvent> {
    let properties = &message["properties"];
    let user_id = message["userId"].text();
    let visitor_id = message.first_text(&["previousId", "anonymousId"]);
    let kind = match message["type"].as_str().unwrap_or(route) {
        "track" => kind(message["event"].as_str()?)?,
        "identify" | "alias" if !user_id.is_empty() && !visitor_id.is_empty() => EventKind::SignIn,
        _ => return None,
    };
    let event = Event {
        user_id: user_id.into(),
        event_id: message["messageId"].text().into(),
        order_id: properties.first_text(&["order_id", "orderId"]).into(),
        time: time(message, skew),
        attribution_token: properties.first_text(&["attribution_token", "attributionToken"]),
        ..Event::new(kind, visitor_id, items(kind, properties))
    };
    let context = |name| message["context"].get(name).unwrap_or(&shared[name]).text();
    let currency = properties["currency"].text();
    Some(AnalyticsEvent {
        event,
        user_token: context("userToken"),
        user_agent: context("userAgent"),
        currency,
    })
}

/// Recognises the event names of both versions of Segment's specification, in any case and spacing.
fn kind(event: &str) -> Option<EventKind> {
    Some(match event.to_ascii_lowercase().replace([' ', '_'], "").as_str() {
        "productviewed" | "viewedproduct" => EventKind::View,
        "productadded" | "addedproduct" => EventKind::AddToCart,
        "ordercompleted" | "completedorder" => EventKind::Purchase,
        "productlistviewed" => EventKind::Impression,
        "productclicked" | "clickedproduct" => EventKind::Click,
        "ordercancelled" | "ordercanceled" => EventKind::Cancel,
        "orderrefunded" | "refundedorder" => EventKind::Refund,
        _ => return None,
    })
}

fn items(kind: EventKind, properties: &Value) -> Vec<Item> {
    let products = match kind {
        EventKind::SignIn | EventKind::Cancel | EventKind::Unpaid => &[],
        EventKind::View | EventKind::AddToCart | EventKind::Click => slice::from_ref(properties),
        EventKind::Purchase | EventKind::Refund | EventKind::Return | EventKind::Impression => {
            properties["products"].list()
        }
    };
    let item = |product: &Value| {
        let id = product.first_text(&["product_id", "productId", "id", "sku", "name"]);
        let position = product["position"].integer().unwrap_or(0);
        Item { position, ..json::item(kind, id, &product["quantity"], &product["price"]) }
    };
    let mut items: Vec<Item> = products.iter().map(item).collect();
    if let Some(off) = properties["discount"].amount().filter(|_| kind == EventKind::Purchase) {
        let paid = discount::total(&items) - i128::from(off.0);
        discount::apportion(&mut items, paid);
    }
    if kind == EventKind::Refund {
        // A refund's prices are list prices, so they are dropped. It then takes
        // back the units' share of what was paid.
        items.iter_mut().for_each(|item| item.price = None);
    }
    items
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    const NOON: Time = Time(1_800_014_400_000);

    fn events(route: &str, body: &Value) -> Vec<Option<Event>> {
        read(route, body, NOON).unwrap().into_iter().map(|it| it.map(|it| it.event)).collect()
    }

    #[test]
    fn an_orders_discount_is_shared_among_its_products() {
        let products = json!([{"product_id": "a", "price": 19}, {"sku": "b", "price": "3", "quantity": 2.0}]);
        let properties = json!({"order_id": 50, "discount": 2.5, "products": products});
        let order = json!({"event": "Order Completed", "userId": 7, "properties": properties});
        let event = events("track", &order).remove(0).unwrap();
        let lines =
            event.items.iter().map(|it| format!("{} {} {}", it.quantity, it.product_id, it.price.unwrap()));
        assert_eq!(lines.collect::<Vec<_>>(), ["1 a 17.1", "2 b 2.7"]);
        assert_eq!((event.kind, &*event.order_id, &*event.user_id), (EventKind::Purchase, "50", "7"));
    }

    #[test]
    fn only_commerce_and_sign_ins_are_events() {
        let batch = json!({"batch": [
            {"type": "page", "anonymousId": "v"},
            {"type": "identify", "userId": "u"},
            {"type": "track", "event": "Video Played", "anonymousId": "v"},
            7,
            {"type": "identify", "userId": "u", "anonymousId": "v"},
            {"type": "track", "event": "viewed_product", "anonymousId": "v", "properties": {"id": 1}},
        ]});
        let kinds: Vec<_> = events(BATCH, &batch).into_iter().map(|it| it.map(|it| it.kind)).collect();
        assert_eq!(kinds, [None, None, None, None, Some(EventKind::SignIn), Some(EventKind::View)]);
        assert!(read(BATCH, &json!({}), NOON).is_err());
    }

    #[test]
    fn a_wrong_clock_is_corrected_and_a_slow_network_is_not() {
        let time = |sent: Time| {
            let sent_at = sent.to_string();
            let timestamp = (sent - MINUTE).to_string();
            let view = json!({"event": "Product Viewed", "sentAt": sent_at, "timestamp": timestamp});
            NOON.0 - events("track", &view).remove(0).unwrap().time.unwrap().0
        };
        assert_eq!([time(NOON - MINUTE * 600), time(NOON - MINUTE / 30)], [60_000, 62_000]);
    }
}
