//! An experiment from its start to its report.

use serde_json::{Value, json};

use crate::harness::{Folder, Shop, assert_says, event, products};
use crate::rules::{read, save, serve, try_save};

pub fn document() -> Value {
    json!({
        "layouts": [{ "id": "short", "rows": [{ "kind": "CAROUSEL_KIND_DEALS" }, {}] }],
        "experiments": [{ "id": "rows", "arms": [{ "id": "usual" }, { "id": "short", "layout": "short" }] }],
    })
}

pub fn report(shop: &Shop) -> Value {
    shop.admin.get(&format!("/v1/experiments/report?shop={}&id=rows", shop.name))
}

pub fn arm_of(page: &Value) -> usize {
    usize::from(page["carousels"].as_array().unwrap().len() == 2)
}

pub fn on_page(visitor: &str, kind: &str, page: &Value) -> Value {
    let mut event = event(visitor, kind, &products(page)[0]);
    event["attributionToken"] = page["carousels"][0]["attributionToken"].clone();
    event
}

/// Returns an order event for one `p10`, which costs 20.00.
fn order(kind: &str, visitor: &str) -> Value {
    let mut order = event(visitor, kind, "p10");
    order["orderId"] = format!("order-{visitor}").into();
    order
}

#[test]
fn an_experiment_splits_shoppers_and_reports_what_each_arm_did() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    let send = |events: &[Value]| {
        assert_eq!(shop.admin.post("/v1/events", json!({ "events": events }))["accepted"], events.len())
    };
    let switch = |verb: &str| {
        shop.admin.send("POST", &format!("/v1/experiments/{verb}"), Some(json!({ "id": "rows" }))).0
    };
    save(&shop, document());
    assert_eq!(["stop", "start", "start"].map(switch), [409, 200, 409]);
    let mut changed = document();
    changed["experiments"][0]["arms"][1]["weight"] = 10.into();
    assert_eq!(try_save(&shop, changed).0, 400);
    let mut with_home = document();
    with_home["layouts"].as_array_mut().unwrap().push(json!({ "id": "home", "name": "Home", "rows": [{}] }));
    assert_says(
        try_save(&shop, with_home).1,
        "the layout “Home” cannot change while the experiment “rows” runs",
    );
    let mut with_sale = document();
    with_sale["campaigns"] = json!([{ "id": "sale", "start": "2099-01-01T00:00", "layout": "short" }]);
    assert_says(&try_save(&shop, with_sale).1["warnings"], "an arm of the experiment “rows”");
    save(&shop, document());

    // A tenth of the usual arm clicks and buys, and half of the other.
    let mut arms: [Vec<String>; 2] = Default::default();
    let mut events = Vec::new();
    for visitor in (0..900).map(|n| format!("shopper{n}")) {
        let page = shop.page(json!({ "visitorId": visitor, "slots": 4 }));
        let arm = arm_of(&page);
        events.push(on_page(&visitor, "IMPRESSION", &page));
        if arms[arm].len().is_multiple_of([10, 2][arm]) {
            events.extend([
                on_page(&visitor, "CLICK", &page),
                order("PURCHASE", &visitor),
                order("PURCHASE", &visitor),
            ]);
        }
        arms[arm].push(visitor);
    }
    events.push(order("PURCHASE", "never-saw-the-page"));
    events.chunks(1_000).for_each(send);
    let buyers = [arms[0].len().div_ceil(10), arms[1].len().div_ceil(2)];

    let results = report(&shop);
    let close = |value: &Value, expected: f64| (value.as_f64().unwrap() - expected).abs() < 1e-9;
    for (place, arm) in results["arms"].as_array().unwrap().iter().enumerate() {
        let share = buyers[place] as f64 / arms[place].len() as f64;
        assert_eq!(arm["shoppers"], arms[place].len());
        for (metric, value) in
            [("clickThrough", share), ("conversion", share), ("revenuePerShopper", 2_000.0 * share)]
        {
            assert!(
                close(&arm[metric]["value"], value)
                    && arm[metric]["interval"]["low"].as_f64().unwrap() < value,
                "{arm}"
            );
            assert_eq!(arm[metric]["finding"], ["FINDING_UNSPECIFIED", "FINDING_BETTER"][place]);
        }
    }
    assert_eq!((&results["splitWarning"], &results["currency"]), (&json!(""), &json!("EUR")));

    // A user keeps their first visitor's arm, on a device that the hash would put in the other.
    send(&[json!({ "type": "EVENT_TYPE_SIGN_IN", "visitorId": arms[1][1], "userId": "u1" })]);
    shop.admin.post("/v1/pages/await", json!({}));
    crate::harness::eventually("the sign-in", || {
        (arm_of(&shop.admin.post("/v1/home", json!({ "userId": "u1", "visitorId": arms[0][1] }))) == 1)
            .then_some(())
    });

    assert_eq!(["stop", "start"].map(switch), [200, 409]);
    assert_eq!(arm_of(&shop.page(json!({ "visitorId": arms[1][0] }))), 0);
    send(&[order("PURCHASE", &arms[1][3]), order("REFUND", &arms[1][0])]);
    shop.admin
        .post("/v1/merchandising/rollback", json!({ "baseRevision": read(&shop)["revision"]["number"] }));
    assert!(close(
        &report(&shop)["arms"][1]["conversion"]["value"],
        (buyers[1] - 1) as f64 / arms[1].len() as f64
    ));

    let before = report(&shop);
    save(&shop, json!({}));
    assert_eq!(report(&shop), before, "the history keeps a deleted experiment's results");
}

#[test]
fn a_holdout_is_not_personalised_and_an_arm_that_sends_no_impressions_is_noticed() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    let arms = json!([
        { "id": "usual" },
        { "id": "holdout", "unpersonalised": true },
        { "id": "plain", "ranking": { "collectionRow": false, "conversionWeight": 2 } },
    ]);
    save(&shop, json!({ "experiments": [{ "id": "rows", "arms": arms }] }));
    let (own, audiences) = (shop.shown_to("v1-5f0c9d1e77a04b2c"), shop.shown_to(""));
    let preview = |arm: &str| {
        let request =
            json!({ "page": { "visitorId": "v1-5f0c9d1e77a04b2c" }, "experiment": "rows", "arm": arm });
        shop.admin.post("/v1/home/preview", request)["page"].take()
    };
    let has_cards = |page: &Value| page.to_string().contains("CARD_KIND_COLLECTION");
    assert!(
        own != audiences && products(&preview("usual")) == own && products(&preview("holdout")) == audiences
    );
    assert!(has_cards(&preview("usual")) && !has_cards(&preview("plain")));

    shop.admin.post("/v1/experiments/start", json!({ "id": "rows" }));
    let seen = |visitor: String| {
        let page = shop.page(json!({ "visitorId": visitor, "slots": 4 }));
        has_cards(&page).then(|| on_page(&visitor, "IMPRESSION", &page))
    };
    let events: Vec<Value> = (0..600).map(|n| format!("shopper{n}")).filter_map(seen).collect();
    shop.admin.post("/v1/events", json!({ "events": events }));
    let results = report(&shop);
    assert!(results["splitWarning"].as_str().unwrap().contains("instead of 33.3%"), "{results}");
    assert_eq!(results["arms"][1]["conversion"]["finding"], "FINDING_TOO_EARLY");
}
