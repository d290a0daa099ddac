//! The ledger of orders: each counts once, refunds reach everything, and a stranger can forge little.

mod forgery;
mod history;
mod imports;
pub mod property;
mod variants;

use std::collections::BTreeSet;

use serde_json::{Value, json};
use vitrine_domain::time::days;
use vitrine_domain::{CardId, InterestId, Time};

use crate::harness::{Folder, Server, Shop, catalog_csv, event, texts};
use crate::rules::with;

fn open(folder: &Folder) -> (Server, Shop) {
    let server = folder.serve();
    let shop = server.shop("default");
    shop.import("catalog", &catalog_csv(200));
    (server, shop)
}

/// Returns a row's orders, units, revenue and unconfirmed revenue.
pub fn sales(row: &Value) -> [i64; 4] {
    ["orders", "units", "revenue", "unconfirmedRevenue"]
        .map(|name| row[name].as_str().unwrap().parse().unwrap())
}

fn totals(shop: &Shop, query: &str) -> [i64; 4] {
    sales(&shop.report(query)["totals"])
}

fn members(shop: &Shop, theme: &str) -> BTreeSet<String> {
    shop.settle();
    let card = CardId::new(theme, InterestId::EVERYTHING);
    let (status, list) = shop.storefront.send(
        "GET",
        &format!("/v1/collection?shop={}&card={card}&pageSize=200", shop.name),
        None,
    );
    if status == 404 { BTreeSet::new() } else { texts(&list["products"], "/id").into_iter().collect() }
}

fn ago(count: u64) -> String {
    (Time::now() - days(count)).to_string()
}

fn order(who: Value, kind: &str, id: &str, items: Value) -> Value {
    with(who, json!({ "type": format!("EVENT_TYPE_{kind}"), "orderId": id, "items": items }))
}

#[test]
fn an_order_from_the_tag_and_the_server_has_the_servers_figures_and_the_browsers_listing() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let token = shop.admin.post("/v1/listing/token", json!({ "search": "hat" }))["attributionToken"].take();
    let of_tag = json!([{ "productId": "p1", "quantity": 2 }, { "productId": "p2" }]);
    shop.browse([
        with(event("v", "ADD_TO_CART", "p1"), json!({ "attributionToken": token })),
        order(json!({ "visitorId": "v" }), "PURCHASE", "A", of_tag),
    ]);
    assert_eq!(totals(&shop, ""), [2, 3, 3_400, 3_400]);
    let of_server = json!([{ "productId": "p1", "quantity": 3, "price": "5.00" }]);
    for who in [json!({ "userId": "u" }), json!({ "userId": "u@example.com" }), json!({})] {
        shop.send_with_key([order(who, "PURCHASE", "A", of_server.clone())]);
        assert_eq!(["", "context=q:hat"].map(|query| totals(&shop, query)), [[1, 3, 1_500, 0]; 2]);
    }
}

#[test]
fn a_refund_that_matches_no_order_is_shown_until_its_order_comes() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    let refund = order(json!({ "eventId": "r" }), "REFUND", "A", json!([{ "productId": "p1" }]));
    shop.send_with_key([refund.clone(), refund]);
    drop(server);
    let (_server, shop) = open(&folder);
    let waiting = || [shop.report(""), shop.admin.get("/v1/overview")].map(|it| it["waitingRefunds"].clone());
    assert_eq!(waiting(), ["1", "1"]);
    shop.send_with_key([order(json!({}), "PURCHASE", "A", json!([{ "productId": "p1", "quantity": 3 }]))]);
    assert_eq!((waiting(), totals(&shop, "")), (["0", "0"].map(Value::from), [1, 2, 2_200, 0]));
}

#[test]
fn a_cancelled_order_leaves_the_audience_and_its_buyers_page() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.send_with_key([order(json!({ "userId": "u" }), "PURCHASE", "A", json!([{ "productId": "p1" }]))]);
    let traces = || {
        let trending = members(&shop, "trending").len();
        let audience = shop.admin.get("/v1/audience")["interests"].as_array().unwrap().len();
        [trending > 0, audience > 0, shop.history("userId=u").is_some()]
    };
    assert_eq!(traces(), [true; 3]);
    shop.send_with_key([order(json!({}), "CANCEL", "A", json!([]))]);
    assert_eq!(traces(), [false; 3]);
}

#[test]
fn an_edit_after_an_erasure_counts_and_brings_no_history_back() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let lines = json!([{ "productId": "p1" }, { "productId": "p2" }]);
    shop.send_with_key([order(json!({ "userId": "u", "time": ago(20) }), "PURCHASE", "A", lines)]);
    shop.admin.call("DELETE", "/v1/profile?userId=u", None);
    let edit = json!([{ "productId": "p1", "quantity": 2 }]);
    shop.send_with_key([order(json!({ "userId": "u" }), "PURCHASE", "A", edit)]);
    assert_eq!((totals(&shop, "")[1], shop.history("userId=u")), (3, None));
}

#[test]
fn a_refund_counts_once_however_its_lines_come() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let lines = |ids: [&str; 2], units| json!(ids.map(|id| json!({ "productId": id, "quantity": units })));
    let refund = |ids| order(json!({ "eventId": "R" }), "REFUND", "A", lines(ids, 1));
    shop.send_with_key([order(json!({}), "PURCHASE", "A", lines(["p1", "p2"], 5))]);
    shop.send_with_key([refund(["p1", "p2"]), refund(["p2", "p1"])]);
    let rows = ["p1", "p2"].map(|id| format!("{},refund,A,R,{id}\n", ago(0))).concat();
    shop.import("events", &format!("timestamp,type,order_id,event_id,product_id\n{rows}"));
    assert_eq!(totals(&shop, "")[1], 8);
    shop.send_with_key([order(json!({}), "REFUND", "A", lines(["p3", "typo"], 1))]);
    assert_eq!(shop.report("")["waitingRefunds"], "1");
}

#[test]
fn what_is_not_paid_back_stays_and_a_credit_note_counts_in_full() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    let send = |kind, id, units, price| {
        let items = json!([{ "productId": "p1", "quantity": units, "price": price }]);
        shop.send_with_key([order(json!({}), kind, id, items)]);
        totals(&shop, "")
    };
    send("PURCHASE", "A", 1, "10.00");
    assert_eq!(send("REFUND", "A", 1, "2.00"), [0, 0, 800, 0]);
    assert_eq!(send("CANCEL", "A", 1, "10.00"), [0; 4]);
    send("PURCHASE", "B", 2, "10.00");
    assert_eq!(send("RETURN", "B", 3, "10.00"), [0, 0, -1_000, 0]);
}
