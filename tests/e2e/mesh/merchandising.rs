//! Rules and experiments across replicas.

use serde_json::json;
use vitrine_testing::needs;

use super::cluster::Cluster;
use crate::experiments::{arm_of, document, on_page, report};
use crate::harness::{catalog_csv, eventually, products};
use crate::rules::rule;

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn one_of_two_editors_wins_and_every_replica_serves_its_rules_and_experiment() {
    let (cluster, name) = (Cluster::on_shared_servers().started(), format!("ruled{}", rand::random::<u32>()));
    let shops = [0, 1].map(|nth| cluster.shop(nth, &name));
    shops[0].import("catalog", &catalog_csv(200));
    shops.iter().for_each(|shop| shop.expect("a page", || !shop.shown_to("v1").is_empty()));
    let save = |nth: usize| {
        let mut document = document();
        document["rules"] = json!([rule("pin", "PIN", json!({ "productId": format!("p19{nth}") }))]);
        let body = shops[nth].body(json!({ "merchandising": document }));
        shops[nth].admin.send("PUT", "/v1/merchandising", Some(body)).0
    };
    let statuses = std::thread::scope(|scope| {
        [0, 1].map(|nth| scope.spawn(move || save(nth))).map(|it| it.join().unwrap())
    });
    assert!([[200, 409], [409, 200]].contains(&statuses), "{statuses:?}");
    let winner = format!("p19{}", usize::from(statuses[1] == 200));
    let is_pinned = |shop: &crate::harness::Shop| {
        let page = shop.admin.post("/v1/home", shop.body(json!({ "explain": true })));
        let mut firsts = page["carousels"].as_array().unwrap().iter().map(|row| &row["cards"][0]);
        firsts.any(|card| card["id"] == winner && card["explanation"]["rules"] == json!(["pin"]))
    };
    shops.iter().for_each(|shop| shop.expect("the pin", || is_pinned(shop)));
    let draft = json!({
        "collections": [{ "slug": "one", "name": "One", "productIds": ["p150"] }],
        "layouts": [{ "id": "home", "rows": [{ "collection": "one" }] }],
    });
    let preview =
        shops[1].admin.post("/v1/home/preview", json!({ "page": { "shop": name }, "draft": draft }));
    assert_eq!(products(&preview["page"]), ["p150"]);

    shops[0].admin.post("/v1/experiments/start", shops[0].body(json!({ "id": "rows" })));
    let mut visitors = (0..).map(|n| format!("shopper{n}"));
    let (visitor, page) = eventually("a shopper in the second arm, on the other replica", || {
        let visitor = visitors.next()?;
        let page = shops[1].page(json!({ "visitorId": visitor }));
        (arm_of(&page) == 1).then_some((visitor, page))
    });
    assert_eq!(arm_of(&shops[0].page(json!({ "visitorId": visitor }))), 1);
    shops[0].expect("the click", || {
        shops[0]
            .storefront
            .post("/v1/events", shops[0].body(json!({ "events": [on_page(&visitor, "CLICK", &page)] })));
        let arm = report(&shops[1])["arms"][1].take();
        arm["shoppers"] == 1 && arm["clickThrough"]["value"] == 1.0
    });
}
