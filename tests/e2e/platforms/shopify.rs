//! Shopify's webhooks, beside its exports.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use sha2::Sha256;
use vitrine_domain::Time;
use vitrine_domain::time::MINUTE;

use super::sales;
use crate::harness::{Folder, Server, Shop, texts};

pub const SETTING: (&str, &str) = ("VITRINE__SERVER__SHOPIFY_SECRETS__DEFAULT", SECRET);
pub const SECRET: &str = "a-secret-only-for-tests";

pub(super) const PRODUCTS: &str = "\
Handle,Title,Type,Option1 Name,Option1 Value,Variant SKU,Variant Price,Cost per item,Variant Inventory Qty
tee,Tee,Shirts,Size,S,,20.00,8.00,
tee,,,,M,TEE-M,20.00,8.00,
mug,Mug,Cups,Title,Default Title,,10.00,,
";

pub fn deliver(shop: &Shop, secret: &str, topic: &str, payload: &Value) -> (u16, Value) {
    // Only the bytes as they were sent have this signature.
    let body = serde_json::to_vec_pretty(payload).unwrap();
    let signature = Hmac::<Sha256>::new_from_slice(secret.as_bytes()).unwrap().chain_update(&body).finalize();
    let signed = shop.storefront.with("x-shopify-hmac-sha256", &STANDARD.encode(signature.into_bytes()));
    signed.with("x-shopify-topic", topic).send_bytes("POST", "/v1/shopify", Some(&body))
}

pub(super) fn hook(shop: &Shop, topic: &str, payload: &Value) {
    let (status, answer) = deliver(shop, SECRET, topic, payload);
    assert_eq!(status, 200, "{topic}: {answer}");
}

pub(super) fn minutes_ago(minutes: u32) -> String {
    (Time::now() - MINUTE * minutes).to_string()
}

pub(super) fn open(folder: &Folder) -> (Server, Shop) {
    let server = folder.serve_with(&[SETTING]);
    let shop = server.shop("default");
    (server, shop)
}

/// Returns an order of two tees and a mug with 10% off, which comes to 45.00.
pub(super) fn order(number: u64, email: &str) -> Value {
    let line = |name: &str, quantity: u32, price: &str, off: &str| {
        json!({ "name": name, "sku": null, "quantity": quantity, "price": price, "total_discount": "0.00",
                "discount_allocations": [{ "amount": off }] })
    };
    json!({ "id": 820_982_911_946_154_000 + number, "name": format!("#{number}"), "email": email, "test": false,
            "created_at": minutes_ago(0), "cancelled_at": null, "financial_status": "paid", "refunds": [],
            "line_items": [line("Tee - S", 2, "20.00", "4.00"), line("Mug", 1, "10.00", "1.00")] })
}

fn exported(number: u64, email: &str) -> String {
    let time = minutes_ago(1);
    format!(
        "Name,Email,Subtotal,Discount Amount,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku\n\
         #{number},{email},45.00,5.00,{time},2,Tee - S,20.00,\n#{number},{email},,,{time},1,Mug,10.00,\n"
    )
}

/// Returns a refund of one of the order's tees.
pub(super) fn refund(order: &Value) -> Value {
    let lines = json!([{ "quantity": 1, "subtotal": 18.0, "line_item": order["line_items"][0] }]);
    json!({ "id": 5, "order_id": order["id"], "created_at": minutes_ago(0), "refund_line_items": lines })
}

/// Checks orders on the default shop of any deployment that has [`SETTING`].
pub fn counts_orders_once(shop: &Shop) {
    shop.import("catalog", PRODUCTS);
    shop.import("events", &exported(1, "ann@example.com"));
    assert_eq!(sales(shop, "all"), [2, 3, 4_500]);
    let (mut first, guests, mut third) =
        (order(1, "Ann@Example.com"), order(2, ""), order(3, "bo@example.com"));
    for (topic, order) in [("orders/create", &first), ("orders/create", &guests), ("orders/paid", &guests)] {
        hook(shop, topic, order);
    }
    shop.import("events", &exported(2, ""));
    assert_eq!(sales(shop, "all"), [4, 6, 9_000]);

    first["refunds"] = json!([refund(&first), { "id": 6, "order_id": first["id"], "refund_line_items": [] }]);
    first["email"] = "corrected@example.com".into();
    hook(shop, "refunds/create", &first["refunds"][0]);
    assert_eq!(sales(shop, "all"), [4, 5, 7_200]);
    hook(shop, "refunds/create", &first["refunds"][1]);
    hook(shop, "orders/updated", &first);
    assert_eq!(sales(shop, "all"), [4, 5, 7_200]);

    hook(shop, "refunds/create", &refund(&third));
    hook(shop, "orders/create", &third);
    assert_eq!(sales(shop, "all"), [6, 7, 9_900]);
    third["cancelled_at"] = minutes_ago(0).into();
    hook(shop, "orders/cancelled", &third);

    let mut late = order(4, "cy@example.com");
    let created = late.clone();
    late["cancelled_at"] = minutes_ago(0).into();
    hook(shop, "orders/cancelled", &late);
    hook(shop, "orders/create", &created);
    assert_eq!(deliver(shop, "another-secret-than-the-shops", "orders/create", &order(5, "")).0, 401);
    assert_eq!(sales(shop, "all"), [4, 5, 7_200]);
}

#[test]
fn an_order_counts_once_at_what_was_paid_however_it_comes() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    counts_orders_once(&shop);
}

#[test]
fn an_exports_partial_refund_waits_for_its_lines_and_a_full_one_needs_none() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    let export =
        exported(1, "ann@example.com").replacen("Name,", "Financial Status,Refunded Amount,Name,", 1);
    shop.import("events", &export.replacen("\n#", "\npartially_refunded,18.00,#", 1).replace("\n#", "\n,,#"));
    assert_eq!(sales(&shop, "all"), [2, 3, 4_500]);
    let mut order = order(1, "ann@example.com");
    (order["refunds"], order["financial_status"]) = (json!([refund(&order)]), "partially_refunded".into());
    hook(&shop, "orders/updated", &order);
    assert_eq!(sales(&shop, "all"), [2, 2, 2_700]);
    order["financial_status"] = "refunded".into();
    hook(&shop, "orders/updated", &order);
    assert_eq!(sales(&shop, "all"), [0, 0, 0]);
}

#[test]
fn an_erased_buyers_orders_lead_to_them_no_more() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    let (anns, bos) = (order(1, "ann@example.com"), order(2, "bo@example.com"));
    hook(&shop, "orders/create", &anns);
    hook(&shop, "orders/create", &bos);
    shop.admin.call("DELETE", "/v1/profile?userId=ann@example.com", None);

    drop(server);
    let (_server, shop) = open(&folder);
    hook(&shop, "refunds/create", &refund(&anns));
    hook(&shop, "orders/updated", &anns);
    assert_eq!((shop.history("userId=ann@example.com"), sales(&shop, "all")), (None, [4, 5, 7_200]));
    hook(&shop, "orders/create", &later(order(3, "ann@example.com")));
    assert_eq!(shop.history("userId=ann@example.com").unwrap().len(), 2);
}

fn later(mut order: Value) -> Value {
    order["created_at"] = (Time::now() + MINUTE).to_string().into();
    order
}

#[test]
fn an_edit_adds_units_or_exchanges_a_variant_in_whatever_order_its_webhooks_come() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    let tees = |number, lines: &[(&str, u32)]| {
        let mut order = order(number, "ann@example.com");
        order["line_items"] = lines
            .iter()
            .map(|(sku, units)| json!({ "sku": sku, "quantity": units, "price": "20.00" }))
            .collect();
        order
    };
    let (created, added) = (tees(1, &[("TEE-M", 1)]), tees(1, &[("TEE-M", 1), ("TEE-M", 2)]));
    for order in [&created, &added, &created] {
        hook(&shop, "orders/updated", order);
    }
    assert_eq!(sales(&shop, "all"), [1, 3, 6_000]);

    let (created, mut exchanged) = (tees(2, &[("TEE-M", 1)]), tees(2, &[("TEE-M", 1), ("Tee - S", 1)]));
    let removed = json!([{ "quantity": 1, "subtotal": 20.0, "line_item": created["line_items"][0] }]);
    exchanged["refunds"] = json!([{ "id": 6, "order_id": created["id"], "refund_line_items": removed }]);
    hook(&shop, "refunds/create", &exchanged["refunds"][0]);
    hook(&shop, "orders/updated", &exchanged);
    hook(&shop, "orders/create", &created);
    assert_eq!(sales(&shop, "all"), [2, 4, 8_000]);
}

#[test]
fn the_cart_carries_the_listing_to_credit_and_the_browser_keeps_its_history() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    shop.record("v", "VIEW", "mug");
    let token = shop.admin.post("/v1/listing/token", json!({ "search": "tee" }))["attributionToken"].take();
    let mut order = order(1, "ann@example.com");
    order["note_attributes"] = json!([
        { "name": "_vitrine_visitor", "value": "outdated" },
        { "name": "__vitrine_visitor", "value": "v" },
        { "name": "__vitrine_tokens", "value": json!({ "tee": token, "mug": "forged" }).to_string() },
    ]);
    hook(&shop, "orders/create", &order);
    hook(&shop, "orders/create", &order);
    assert_eq!((sales(&shop, "q:tee"), sales(&shop, "all")), ([1, 2, 3_600], [2, 3, 4_500]));
    let lengths =
        || ["visitorId=v", "userId=ann@example.com"].map(|who| shop.history(who).unwrap_or_default().len());
    assert_eq!(lengths(), [3, 2]);

    let sign_in = json!({ "type": "EVENT_TYPE_SIGN_IN", "visitorId": "v", "userId": "ann@example.com" });
    shop.admin.post("/v1/events", json!({ "events": [sign_in] }));
    assert_eq!(lengths(), [0, 3]);
}

#[test]
fn a_cart_that_the_released_tag_has_filled_still_credits_its_listing() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    let token = shop.admin.post("/v1/listing/token", json!({ "search": "tee" }))["attributionToken"].take();
    let mut order = order(1, "ann@example.com");
    order["note_attributes"] =
        json!([{ "name": "_vitrine_tokens", "value": json!({ "tee": token }).to_string() }]);
    hook(&shop, "orders/create", &order);
    assert_eq!(sales(&shop, "q:tee"), [1, 2, 3_600]);
}

#[test]
fn a_test_notification_changes_nothing() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    hook(&shop, "orders/create", &order(1, "ann@example.com"));
    let tester = Shop { storefront: shop.storefront.with("x-shopify-test", "true"), ..shop.clone() };
    let mut unsaved = tee("example", 0, &["S"]);
    unsaved["created_at"] = Value::Null;
    for (sender, topic, payload) in [
        (&tester, "products/update", tee("example", 0, &["S"])),
        (&tester, "orders/create", order(2, "")),
        (&tester, "refunds/create", refund(&order(3, ""))),
        (&tester, "customers/redact", json!({ "customer": { "email": "ann@example.com" } })),
        (&shop, "products/create", unsaved),
    ] {
        let (status, answer) = deliver(sender, SECRET, topic, &payload);
        assert_eq!((status, &answer["ignored"]), (200, &json!("it is a test notification")), "{topic}");
    }
    assert_eq!(texts(&shop.admin.get("/v1/products/ids")["products"], "/id"), ["tee", "mug"]);
    assert_eq!(sales(&shop, "all"), [2, 3, 4_500]);
    assert_eq!(shop.admin.get("/v1/overview")["waitingRefunds"], "0");
    assert!(shop.history("userId=ann@example.com").is_some());
}

#[test]
fn erasing_a_buyer_erases_the_copy_of_the_order_in_their_browser() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    let mut order = order(1, "ann@example.com");
    order["note_attributes"] = json!([{ "name": "_vitrine_visitor", "value": "v" }]);
    hook(&shop, "orders/create", &order);
    assert_eq!(shop.history("visitorId=v").unwrap().len(), 2);

    shop.admin.call("DELETE", "/v1/profile?userId=ann@example.com", None);
    hook(&shop, "orders/updated", &order);
    assert_eq!(["visitorId=v", "userId=ann@example.com"].map(|who| shop.history(who)), [None, None]);
}

/// Returns a product webhook whose variants have the inventory items 10, 11 and so on.
pub(super) fn tee(handle: &str, minutes: u32, sizes: &[&str]) -> Value {
    let variant = |(item, size): (u64, &&str)| {
        json!({ "option1": size, "sku": "", "price": "15.00", "compare_at_price": "20.00",
                "inventory_item_id": item, "inventory_quantity": 3, "inventory_policy": "deny" })
    };
    json!({ "id": 7, "handle": handle, "title": "Tee", "product_type": "Shirts", "status": "active", "tags": "a, b",
            "published_at": minutes_ago(900), "updated_at": minutes_ago(minutes), "options": [{ "name": "Size" }],
            "variants": Vec::from_iter((10..).zip(sizes).map(variant)) })
}

#[test]
fn products_and_inventory_follow_the_latest_word_across_a_restart() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    shop.import("catalog", PRODUCTS);
    let counts = |shop: &Shop| {
        ["products", "variants", "sellable"].map(|name| shop.admin.get("/v1/catalog")[name].take())
    };
    let count = |shop: &Shop, minutes, location: u64, available: i32| {
        let level = json!({ "inventory_item_id": 10, "location_id": location, "available": available,
                            "updated_at": minutes_ago(minutes) });
        hook(shop, "inventory_levels/update", &level);
        counts(shop)[2].clone()
    };
    count(&shop, 55, 1, 1);
    hook(&shop, "products/update", &tee("tee", 50, &["S"]));
    hook(&shop, "products/create", &tee("tee", 60, &["S", "M", "L"]));
    assert_eq!(counts(&shop), [2, 2, 2]);
    hook(&shop, "orders/create", &order(1, ""));
    sales(&shop, "all");
    let report = shop.admin.get("/v1/engagement?context=all");
    assert_eq!(report["totals"]["margin"], "2000", "the export's cost stays: {report}");

    drop(server);
    let (_server, shop) = open(&folder);
    let steps = [(40, 2, 2), (30, 1, 0), (20, 2, 0), (25, 2, 9), (10, 1, 1)];
    assert_eq!(
        steps.map(|(minutes, location, available)| count(&shop, minutes, location, available)),
        [2, 2, 1, 1, 2]
    );

    hook(&shop, "products/update", &tee("shirt", 5, &["S"]));
    assert_eq!(texts(&shop.admin.get("/v1/products/ids")["products"], "/id"), ["mug", "shirt"]);
    hook(&shop, "products/delete", &json!({ "id": 7 }));
    hook(&shop, "products/update", &tee("shirt", 1, &["S"]));
    assert_eq!(counts(&shop), [1, 1, 1]);
}
