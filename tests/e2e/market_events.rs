//! Events in markets: their money in reports, exports, rankings and profiles.

use serde_json::{Value, json};

use crate::exports::export;
use crate::harness::{Folder, Shop, assert_says, catalog_csv, event, texts};
use crate::orders::sales;
use crate::rules::with;

const RATE: (&str, &str) = ("VITRINE__SHOPS__DEFAULT__EXCHANGE_RATES__USD", "0.5");
const ORDERS: &str = "timestamp,type,user_id,order_id,product_id,quantity,price,currency,Market\n\
    2024-06-01T12:00:00Z,purchase,ann,A,p1,1,10.00,EUR,\n\
    2024-06-01T12:00:00Z,purchase,bo,B,p1,2,12.00,EUR,de\n\
    2024-06-02T12:00:00Z,purchase,cy,C,p2,1,100.00,USD,US\n\
    2024-06-03T12:00:00Z,purchase,di,D,p3,3,1500,JPY,jp\n\
    2024-06-03T12:00:00Z,view,di,,p3,,,,jp\n";

fn stocked() -> Folder {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(20)));
    folder
}

/// Returns a report's currency, orders, revenue and the markets whose money it leaves out.
fn money(shop: &Shop, query: &str) -> Value {
    let report = shop.report(query);
    let [orders, _, revenue, _] = sales(&report["totals"]);
    json!([report["currency"], orders, revenue, report["marketsWithoutRate"]])
}

#[test]
fn reports_and_exports_go_by_market_and_add_currencies_only_at_a_stated_rate() {
    let folder = stocked();
    folder.import("events", &folder.write("orders.csv", ORDERS));
    let server = folder.serve();
    let shop = server.shop("default");
    assert_eq!(money(&shop, ""), json!(["EUR", 4, 3_400, ["jp", "us"]]));
    assert_eq!(money(&shop, "to=2024-06-02"), json!(["EUR", 3, 3_400, ["us"]]));
    assert_eq!(money(&shop, "market="), json!(["EUR", 1, 1_000, []]));
    assert_eq!(money(&shop, "market=us"), json!(["USD", 1, 10_000, []]));
    assert_eq!(money(&shop, "market=jp"), json!(["JPY", 1, 4_500, []]));
    assert_eq!(money(&shop, "market=fr"), json!(["", 0, 0, []]));
    assert_eq!(sales(&shop.report("sort=revenue")["products"][0]), [2, 3, 3_400, 0]);
    assert_says(&shop.admin.get("/v1/overview")["warnings"], "jp, us");
    assert_says(shop.report("format=spreadsheet"), "jp us");
    assert_says(shop.admin.send("GET", "/v1/engagement?market=D+E", None).1, "market must be");

    for table in ["events", "engagement"] {
        let rows = |options: &[&str]| {
            let sold = export(&shop, &folder, table, options).into_iter().filter(|row| row["orders"] == 1);
            let text = |row: Value| json!([row["market"], row["revenue"], row["currency"]]).to_string();
            let mut rows = Vec::from_iter(sold.map(text));
            rows.sort();
            rows.join(" ").replace('"', "")
        };
        assert_eq!(rows(&[]), "[de,24,EUR] [jp,4500,JPY] [us,100,USD] [null,10,EUR]");
        assert_eq!([rows(&["--market", "jp"]), rows(&["--market", ""])], ["[jp,4500,JPY]", "[null,10,EUR]"]);
    }

    // A rate applies to what has been counted before it was stated.
    drop(server);
    let server = folder.serve_with(&[RATE]);
    let shop = server.shop("default");
    assert_eq!(money(&shop, ""), json!(["EUR", 4, 8_400, ["jp"]]));
    assert_eq!(shop.report("sort=revenue")["products"][0]["productId"], "p2");
    assert_eq!(money(&shop, "market=us"), json!(["USD", 1, 10_000, []]));
}

#[test]
fn an_order_stays_in_one_market_and_rankings_take_its_money_at_the_rate() {
    let folder = stocked();
    let server = folder.serve_with(&[RATE]);
    let shop = server.shop("default");
    let item = |product: &str, quantity: u32, price: &str| json!([{ "productId": product, "quantity": quantity, "price": price }]);
    let send = |event: Value| {
        shop.send_with_key([with(json!({ "type": "EVENT_TYPE_PURCHASE", "userId": "u" }), event)]);
        shop.settle();
    };
    shop.browse([with(event("v", "PURCHASE", "p1"), json!({ "orderId": "A" }))]);
    assert_eq!(money(&shop, "market="), json!(["EUR", 1, 1_100, []]));

    // The server's word moves the order, and its refund need not name the market.
    send(json!({ "orderId": "A", "market": "us", "currency": "USD", "items": item("p1", 3, "20") }));
    send(json!({ "type": "EVENT_TYPE_REFUND", "orderId": "A", "items": item("p1", 1, "15") }));
    assert_eq!(
        [money(&shop, "market="), money(&shop, "market=us")],
        [json!(["EUR", 0, 0, []]), json!(["USD", 1, 4_500, []])]
    );
    // Each of the two units cost 4 EUR, which is 8 USD.
    assert_eq!(
        [&shop.report("market=us")["totals"]["margin"], &shop.report("")["totals"]["margin"]],
        ["2900", "1450"]
    );
    assert_eq!(shop.admin.get("/v1/profile/export?userId=u")["orderLines"][0]["amount"], "3000");

    // In the shop's currency, p2 has earned 30, p1 22.50, and p3 nothing that can be compared.
    send(json!({ "orderId": "B", "items": item("p2", 1, "30") }));
    send(json!({ "orderId": "C", "market": "jp", "currency": "JPY", "items": item("p3", 1, "9000") }));
    let ranked =
        shop.admin.post("/v1/mixcards/rank", json!({ "coefficients": { "revenue": 1 }, "limit": 2 }));
    assert_eq!(texts(&ranked["results"], "/productId"), ["p2", "p1"]);

    assert_says(shop.admin.get("/v1/profile?userId=u"), r#""spend":"5250""#);

    // A later report in another market replaces all of the order.
    send(json!({ "orderId": "C", "market": "us", "currency": "USD", "items": item("p4", 1, "60") }));
    assert_eq!(
        [money(&shop, "market=jp"), money(&shop, "")],
        [json!(["JPY", 0, 0, []]), json!(["EUR", 3, 8_250, []])]
    );
}

#[test]
fn a_made_up_market_or_a_wrong_currency_is_refused_with_its_cause() {
    let folder = stocked();
    let server = folder.serve();
    let shop = server.shop("default");
    for (listener, fields, cause) in [
        (&shop.storefront, json!({ "market": "mars" }), "no market mars"),
        (&shop.admin, json!({ "market": "D E" }), "market must be"),
        (&shop.admin, json!({ "currency": "USD" }), "sells in EUR"),
        (&shop.admin, json!({ "market": "us", "currency": "dollars" }), "ISO 4217"),
    ] {
        let events = [with(event("v", "PURCHASE", "p1"), fields)];
        assert_says(&listener.post("/v1/events", json!({ "events": events }))["refused"], cause);
    }
    assert_eq!(money(&shop, ""), json!(["EUR", 0, 0, []]));
}
