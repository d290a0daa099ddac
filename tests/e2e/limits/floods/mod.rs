//! What one caller without a key can do to the others.

mod junk;
#[cfg(target_os = "linux")]
mod memory;
mod origins;
mod quota;
#[cfg(target_os = "linux")]
mod variants;

use serde_json::{Value, json};

use super::list;

/// Builds events of `each` items, every one by a visitor of its own. `item` is given a running number.
fn events(kind: &str, count: usize, each: usize, item: impl Fn(usize) -> Value) -> Value {
    let event = |nth: usize| {
        let visitor = format!("v{}", rand::random::<u64>());
        let items = list(each, |line| item(nth * each + line));
        json!({"visitorId": visitor, "type": format!("EVENT_TYPE_{kind}"), "items": items})
    };
    json!({"events": list(count, event)})
}

/// Returns the path and body of a view for each route that takes events. `key` is a key, or the shop's name.
fn view_by_each_route(key: &str) -> [(String, Value); 3] {
    let segment =
        json!({"writeKey": key, "anonymousId": "v", "event": "Product Viewed", "properties": {"sku": "p1"}});
    let ga4 = json!({"client_id": "v", "events": [{"name": "view_item", "params": {"items": [{"item_id": "p1"}]}}]});
    [
        ("/v1/events".into(), json!({"events": [crate::harness::event("v", "VIEW", "p1")]})),
        ("/v1/track".into(), segment),
        (format!("/mp/collect?api_secret={key}"), ga4),
    ]
}
