//! What a caller without a key can do to the figures, beside what a real crowd can.

use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::days;

use super::{ago, members, open, order, totals};
use crate::experiments::{self, on_page};
use crate::harness::{Folder, Shop, assert_says, event, events_csv, products, texts};
use crate::rules::{save, with};

/// No imported event names this product.
const OBSCURE: &str = "p150";

fn fresh(kind: &str, number: usize) -> Value {
    with(event(&format!("fresh{number}"), kind, OBSCURE), json!({ "orderId": format!("{kind}{number}") }))
}

fn forge(shop: &Shop, events: impl Iterator<Item = Value>) {
    let body = json!({ "events": Vec::from_iter(events) });
    assert_eq!(shop.storefront.on_network("forger").post("/v1/events", body)["refused"], json!([]));
    shop.settle();
}

/// Returns the first product of the Bestsellers row.
fn leader(shop: &Shop) -> String {
    save(shop, json!({ "layouts": [{ "id": "home", "rows": [{ "kind": "CAROUSEL_KIND_BESTSELLERS" }] }] }));
    shop.settle();
    products(&shop.page(json!({}))).remove(0)
}

#[test]
fn one_order_without_a_key_counts_ten_units_at_the_catalogues_price_and_not_on_a_closed_day() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let item = json!({ "productId": "p1", "quantity": 1_000_000, "price": "999.00" });
    let closed = Time::now() - days(40);
    let who = json!({ "visitorId": "v", "time": closed.to_string() });
    forge(&shop, [order(who, "PURCHASE", "A", json!([item, item]))].into_iter());
    assert_eq!(totals(&shop, ""), [1, 10, 11_000, 11_000]);
    assert_eq!(totals(&shop, &format!("to={:.10}", (Time::now() - days(2)).to_string())), [0; 4]);
    let overview = shop.admin.get("/v1/overview");
    assert_eq!(texts(&overview["days"], "/totals/unconfirmedRevenue"), ["11000"]);
}

#[test]
fn one_source_makes_no_bestseller_and_a_real_crowd_does() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    shop.import("events", &events_csv(400));
    let warnings = || shop.admin.get("/v1/overview")["warnings"].to_string();
    for kind in ["VIEW", "ADD_TO_CART", "PURCHASE"] {
        forge(&shop, (0..1_000).map(|number| fresh(kind, number)));
    }
    let each = |n: usize| event(&format!("w{n}"), "PURCHASE", &format!("p{n}"));
    forge(&shop, (160..200).map(each));
    assert!(leader(&shop)[1..].parse::<usize>().unwrap() < 40);
    assert!(!members(&shop, "trending").contains(OBSCURE));
    assert_eq!(shop.report("")["recentOrders"], "42");
    assert_says(warnings(), "X-Forwarded-For");
    assert_says(server.log(), "X-Forwarded-For");
    assert_says(shop.admin.get("/metrics"), "vitrine_events_from_one_address 1");

    std::thread::scope(|threads| {
        for part in 1..=10 {
            let shop = &shop;
            threads
                .spawn(move || shop.browse((0..100).map(|number| fresh("PURCHASE", 1_000 * part + number))));
        }
    });
    assert_eq!((leader(&shop).as_str(), warnings().as_str()), (OBSCURE, "[]"));
    assert!(members(&shop, "trending").contains(OBSCURE));
}

#[test]
fn one_source_leads_no_mixcard() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.browse((0..5).map(|number| event(&format!("real{number}"), "PURCHASE", "p60")));
    forge(&shop, (0..1_000).map(|number| fresh("PURCHASE", number)));
    let ranked = shop.admin.post("/v1/mixcards/rank", json!({ "coefficients": { "units": 1 }, "limit": 2 }));
    assert_eq!(texts(&ranked["results"], "/productId"), ["p60", OBSCURE]);
}

#[test]
fn one_source_brings_few_shoppers_and_units_to_an_experiment() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    save(&shop, experiments::document());
    shop.admin.post("/v1/experiments/start", json!({ "id": "rows" }));
    shop.settle();
    let page = shop.page(json!({ "visitorId": "fresh0" }));
    let visit = |number: usize| {
        let visitor = format!("fresh{number}");
        let items = json!([{ "productId": "p10", "quantity": 10 }]);
        [
            on_page(&visitor, "CLICK", &page),
            order(json!({ "visitorId": visitor }), "PURCHASE", &visitor, items),
        ]
    };
    forge(&shop, (0..500).flat_map(visit));
    let arm = &experiments::report(&shop)["arms"][experiments::arm_of(&page)];
    assert_eq!((&arm["shoppers"], &arm["conversion"]["value"]), (&json!(20), &json!(0.25)));
}

#[test]
fn a_guessed_order_id_moves_no_old_revenue_to_a_listing() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let items = json!([{ "productId": "p1" }]);
    shop.send_with_key([order(json!({ "userId": "u", "time": ago(40) }), "PURCHASE", "A", items.clone())]);
    let token = shop.admin.post("/v1/listing/token", json!({ "search": "hat" }))["attributionToken"].take();
    let add = with(event("v", "ADD_TO_CART", "p1"), json!({ "attributionToken": token }));
    forge(&shop, [add, order(json!({ "visitorId": "v" }), "PURCHASE", "A", items)].into_iter());
    assert_eq!(["", "context=q:hat"].map(|query| totals(&shop, query)), [[1, 1, 1_100, 0], [0; 4]]);
}

#[test]
fn one_source_does_not_lead_the_page_after_an_old_history() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let rows = (0..2_000).map(|nth| format!("2010-12-01,{nth},c{nth},p{}\n", nth % 100));
    shop.import("events", &format!("timestamp,order_id,customer_id,product_id\n{}", String::from_iter(rows)));
    for kind in ["VIEW", "ADD_TO_CART", "PURCHASE"] {
        forge(&shop, (0..1_000).map(|number| fresh(kind, number)));
    }
    assert!(!products(&shop.page(json!({})))[..10].contains(&OBSCURE.into()));
}
