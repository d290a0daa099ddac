//! Segment's calls and GA4's Measurement Protocol.

use std::io::Write;

use flate2::write::GzEncoder;
use serde_json::{Value, json};
use vitrine_testing::needs;

use super::{node, sales};
use crate::harness::{Folder, Server, Shop, catalog_csv, texts};

/// Starts a server with the shop `uk`, and returns a service key for it.
fn open(folder: &Folder) -> (Server, Shop, String) {
    let server = folder.serve_with(&[("VITRINE__SERVER__ALLOWED_ORIGINS", "https://shop.example")]);
    let mut shop = server.shop("uk");
    shop.import("catalog", &catalog_csv(20));
    let issue = |shop: &Shop, key| shop.admin.post("/v1/keys", key)["secret"].as_str().unwrap().to_owned();
    let admin = issue(&shop, json!({ "name": "ops", "role": "ROLE_ADMIN", "allShops": true }));
    shop.admin = shop.admin.with("authorization", &format!("Bearer {admin}"));
    let key = issue(&shop, json!({ "name": "site", "role": "ROLE_SERVICE", "shop": "uk" }));
    (server, shop, key)
}

#[needs("VITRINE_TEST_NODE_MODULES")]
#[test]
fn segments_own_library_is_trusted_with_a_key_and_not_with_the_shops_name() {
    let folder = Folder::new();
    let (_server, shop, key) = open(&folder);
    let send = |key: &str, shopper: &str| node("segment.cjs", &[&shop.storefront.url, key, shopper]);

    assert_eq!(send("uk", "public").trim(), "0 failed");
    assert_eq!(shop.history("visitorId=public").unwrap(), ["p3", "p2", "p1"]);
    assert_eq!((shop.history("userId=user-public"), sales(&shop, "all")), (None, [1, 1, 1_300]));

    for _retry in 0..2 {
        assert_eq!(send(&key, "trusted").trim(), "0 failed");
    }
    assert_eq!(shop.history("userId=user-trusted").unwrap(), ["p3", "p2", "p1"]);
    assert_eq!(
        shop.admin.get("/v1/profile?shop=uk&userId=user-trusted")["profile"]["traits"]["plan"],
        "plus"
    );
    assert_eq!(sales(&shop, "all"), [2, 2, 1_300 + 900]);
    assert_eq!(send("mistyped", "nobody").trim(), "6 failed");
}

#[test]
fn a_segment_call_may_be_gzipped_and_a_browser_may_hold_no_key() {
    let folder = Folder::new();
    let (_server, shop, key) = open(&folder);
    let gzipped = |body: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(body).unwrap();
        let packed = encoder.finish().unwrap();
        shop.storefront.with("content-encoding", "gzip").send_bytes("POST", "/v1/batch", Some(&packed))
    };
    let view = |visitor: &str, agent: &str| {
        json!({ "type": "track", "event": "Product Viewed", "anonymousId": visitor,
                "context": { "userAgent": agent }, "properties": { "sku": "p1" } })
    };
    let batch = [json!({ "type": "page" }), view("v", ""), view("bot", "Googlebot/2.1"), view("", "")];
    let answer = gzipped(json!({ "writeKey": key, "batch": batch }).to_string().as_bytes()).1;
    let refused = [0, 1].map(|nth| answer["refused"][nth]["index"].clone());
    assert_eq!((&answer["accepted"], refused), (&json!(1), [json!(2), json!(3)]), "{answer}");
    assert_eq!(gzipped(&vec![b' '; 3 << 20]).0, 413);

    let from_browser = |key: &str| {
        let mut message = view("browser", "");
        message["writeKey"] = key.into();
        shop.storefront.with("origin", "https://shop.example").send("POST", "/v1/t", Some(message)).0
    };
    assert_eq!([from_browser(&key), from_browser(""), from_browser("uk")], [403, 401, 200]);
    assert_eq!(shop.history("visitorId=browser").unwrap(), ["p1"]);
}

#[test]
fn the_measurement_protocol_counts_an_order_once_and_in_the_shops_currency() {
    let folder = Folder::new();
    let (_server, shop, key) = open(&folder);
    let send = |path: &str, secret: &str, events: Value| {
        let body = json!({ "client_id": "12.34", "user_id": "u", "events": events });
        shop.storefront.send("POST", &format!("{path}?measurement_id=G-1&api_secret={secret}"), Some(body))
    };
    let order = |id: &str, currency: &str| {
        let items = json!([{ "item_id": "p2", "price": 5.5, "quantity": 2 }]);
        json!([{ "name": "purchase", "params": { "transaction_id": id, "currency": currency, "items": items } }])
    };
    let view =
        json!([{ "name": "view_item", "params": { "items": [{ "item_id": "p1" }] } }, { "name": "login" }]);
    assert_eq!(send("/mp/collect", "uk", view).0, 204);
    assert_eq!(
        (shop.history("visitorId=12.34").unwrap(), shop.history("userId=u")),
        (vec!["p1".into()], None)
    );

    for events in [json!([{ "name": "login" }]), order("1", "EUR"), order("1", "EUR"), order("2", "JPY")] {
        assert_eq!(send("/mp/collect", &key, events).0, 204);
    }
    assert_eq!(shop.history("userId=u").unwrap(), ["p2", "p2", "p1"]);
    assert_eq!(sales(&shop, "all"), [2, 4, 1_100 + 2_400]);

    send("/mp/collect", &key, json!([{ "name": "refund", "params": { "transaction_id": "2" } }]));
    let validated = send("/debug/mp/collect", &key, json!([order("3", "EUR")[0], { "name": "view_item" }])).1;
    assert_eq!(validated["validationMessages"][0]["fieldPath"], "events[1]");
    assert_eq!(
        (sales(&shop, "all"), send("/mp/collect", "wrong", order("4", "EUR")).0),
        ([1, 2, 1_100], 401)
    );
}

#[test]
fn an_item_counts_by_its_name_and_a_faulty_one_costs_only_itself() {
    let folder = Folder::new();
    let (_server, shop, key) = open(&folder);
    let ga4 = |path: &str, name: &str, items: &Value| {
        let events = json!([{ "name": name, "params": { "transaction_id": "1", "items": items } }]);
        let body = json!({ "client_id": "12.34", "events": events });
        shop.storefront.send("POST", &format!("{path}?api_secret={key}"), Some(body)).1
    };
    let items = json!([
        { "item_id": "p2", "price": 5 },
        { "item_name": "Gift wrap", "price": 2, "quantity": 2 },
        { "price": 100 },
        { "item_id": "p3", "quantity": 0 },
    ]);
    let paths = texts(&ga4("/debug/mp/collect", "purchase", &items)["validationMessages"], "/fieldPath");
    assert_eq!(paths, ["events[0].params.items[2]", "events[0].params.items[3]"]);
    ga4("/mp/collect", "purchase", &items);
    assert_eq!(sales(&shop, "all"), [2, 3, 900]);
    // Without its one item, this refund would take back the whole order.
    ga4("/mp/collect", "refund", &json!([{ "price": 5 }]));
    assert_eq!(sales(&shop, "all"), [2, 3, 900]);

    let products = json!([{ "product_id": "p4", "price": 7 }, { "name": "Engraving", "price": 3 }, {}]);
    let order = json!({ "writeKey": key, "event": "Order Completed", "anonymousId": "v",
                        "properties": { "order_id": "2", "products": products } });
    assert_eq!(shop.storefront.post("/v1/track", order)["accepted"], 1);
    assert_eq!(sales(&shop, "all"), [4, 5, 1_900]);
}

#[test]
fn the_browser_librarys_settings_point_at_the_address_that_the_browser_used() {
    let folder = Folder::new();
    let (_server, shop, key) = open(&folder);
    let browser = shop.storefront.with("origin", "https://shop.example");
    let settings = browser.with("x-forwarded-host", "vitrine.shop.example").get("/v1/projects/uk/settings");
    assert_eq!(
        settings["integrations"],
        json!({ "Segment.io": { "apiKey": "uk", "apiHost": "vitrine.shop.example/v1", "protocol": "https" } })
    );
    let (status, answer) = browser.send("GET", &format!("/v1/projects/{key}/settings"), None);
    assert!(status == 404 && !answer.to_string().contains(&key), "{answer}");
}
