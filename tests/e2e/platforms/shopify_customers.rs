//! Shopify's customers, whose deletion names only their number.

use serde_json::{Value, json};

use super::sales;
use super::shopify::{PRODUCTS, SECRET, deliver, hook, open, order};
use crate::harness::{Folder, Shop};

fn order_of(customer: u64, number: u64, email: &str) -> Value {
    let mut order = order(number, email);
    order["customer"] = json!({ "id": customer });
    order["note_attributes"] = json!([{ "name": "__vitrine_visitor", "value": format!("browser-{number}") }]);
    order
}

fn delete(shop: &Shop, customer: u64) -> Value {
    deliver(shop, SECRET, "customers/delete", &json!({ "id": customer, "tax_exemptions": [] })).1
}

fn view(shop: &Shop, user: &str) {
    shop.send_with_key([
        json!({ "userId": user, "type": "EVENT_TYPE_VIEW", "items": [{ "productId": "mug" }] }),
    ]);
}

#[test]
fn a_deletion_erases_every_address_and_browser_of_the_customer_after_a_restart() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    hook(&shop, "orders/create", &order_of(7, 1, "ann@example.com"));
    hook(&shop, "orders/create", &order_of(7, 2, ""));
    hook(&shop, "customers/update", &json!({ "id": 7, "email": "Ann@new.example" }));
    view(&shop, "ann@new.example");
    hook(&shop, "orders/create", &order_of(8, 3, "bo@example.com"));

    drop(server);
    let (_server, shop) = open(&folder);
    let anns =
        ["userId=ann@example.com", "userId=ann@new.example", "visitorId=browser-1", "visitorId=browser-2"];
    assert!(anns.iter().all(|who| shop.history(who).is_some()));
    for _delivery in 0..2 {
        assert_eq!(delete(&shop, 7)["accepted"], 1);
    }
    assert_eq!(anns.map(|who| shop.history(who)), [None, None, None, None]);
    assert!(shop.history("userId=bo@example.com").is_some() && shop.history("visitorId=browser-3").is_some());
    assert_eq!(sales(&shop, "all"), [6, 9, 13_500]);
}

#[test]
fn a_customer_without_orders_is_known_by_their_own_webhook_and_a_stranger_is_reported() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    view(&shop, "ann@example.com");
    let answer = delete(&shop, 7);
    assert_eq!(
        (&answer["accepted"], answer["refused"].as_array().unwrap().len()),
        (&json!(0), 1),
        "{answer}"
    );
    assert!(shop.history("userId=ann@example.com").is_some());

    hook(&shop, "customers/create", &json!({ "id": 7, "email": "ann@example.com" }));
    delete(&shop, 7);
    assert_eq!(shop.history("userId=ann@example.com"), None);
}

#[test]
fn a_redaction_erases_by_address_and_by_number() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    view(&shop, "ann@example.com");
    hook(&shop, "orders/create", &order_of(8, 1, "bo@example.com"));
    let redaction = |customer: Value| json!({ "shop_id": 1, "customer": customer, "orders_to_redact": [] });
    hook(&shop, "customers/redact", &redaction(json!({ "email": "Ann@Example.com" })));
    assert_eq!(shop.history("userId=ann@example.com"), None);
    assert!(shop.history("userId=bo@example.com").is_some());
    hook(&shop, "customers/redact", &redaction(json!({ "id": 8, "email": null, "phone": "555-0100" })));
    assert_eq!(shop.history("userId=bo@example.com"), None);
    assert_eq!(deliver(&shop, SECRET, "customers/redact", &redaction(json!({}))).0, 400);
}
