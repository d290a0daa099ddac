//! Picks for many shoppers, by call and by command.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{put, serve};
use crate::harness::{
    Folder, assert_says, catalog_csv, event, events_csv, refusal, succeeded, texts, vitrine,
};
use crate::rules::{number, product_rule, save, with};

#[test]
fn each_shopper_gets_their_own_picks_and_an_order_from_a_link_is_the_campaigns() {
    let (_folder, _server, shop) = serve(400);
    put(&shop, json!([{ "id": "card", "title": "Gift card", "price": "25", "url": "/card?v=1#top" }]));
    let of_user = |kind: &str, id: &str| with(event("", kind, id), json!({ "userId": "ann" }));
    shop.send_with_key([of_user("VIEW", "p3"), of_user("VIEW", "p11"), of_user("PURCHASE", "p19")]);
    let pin = with(product_rule("PIN", "card"), json!({ "lists": ["campaign:spring"], "column": 2 }));
    save(&shop, json!({ "rules": [pin, product_rule("HIDE", "p11"), product_rule("PIN", "p398")] }));
    shop.settle();

    let shoppers = json!([{ "userId": "ann" }, { "visitorId": "stranger" }]);
    let request = json!({ "campaign": "spring", "shoppers": shoppers, "count": 6, "filter": { "excludePurchased": true } });
    let picks = shop.admin.post("/v1/picks", request.clone())["picks"].take();
    let (ann, stranger) = (&picks[0], &picks[1]);
    assert_eq!(
        json!([ann["userId"], ann["personalized"], stranger["visitorId"], stranger["personalized"]]),
        json!(["ann", true, "stranger", false])
    );
    let ids = texts(&ann["products"], "/id");
    assert!(
        ids.len() == 6
            && ids[1] == "card"
            && ["p11", "p19", "p398"].iter().all(|id| !ids.contains(&(*id).into())),
        "{ids:?}"
    );
    assert!([0, 2].iter().all(|place| number(&ann["products"][place]) % 8 == 3), "{ids:?}");
    assert_eq!(texts(&stranger["products"], "/id").len(), 6);

    let token = ann["attributionToken"].as_str().unwrap();
    assert_eq!(ann["products"][1]["url"], format!("/card?v=1&_vitrine={token}.2#top"));
    let followed = |kind| with(of_user(kind, "card"), json!({ "attributionToken": token }));
    shop.send_with_key(["VIEW", "ADD_TO_CART", "PURCHASE"].map(followed));
    shop.settle();
    let totals = shop.report("context=campaign:spring")["totals"].take();
    assert_eq!([&totals["clicks"], &totals["orders"], &totals["revenue"]], ["1", "1", "2500"]);

    assert_ne!(shop.storefront.send("POST", "/v1/picks", Some(request.clone())).0, 200);
    let too_many = json!({ "count": 50, "shoppers": vec![json!({ "userId": "ann" }); 201] });
    for (change, why) in [
        (json!({ "campaign": "" }), "campaign"),
        (json!({ "allShoppers": true }), "not both"),
        (too_many, "the limit is 200"),
    ] {
        assert_says(shop.admin.send("POST", "/v1/picks", Some(with(request.clone(), change))).1, why);
    }
}

#[test]
fn the_command_picks_for_all_in_pages_or_for_a_list_as_a_spreadsheet_saves_it() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    folder.import("events", &folder.write("events.csv", events_csv(230)));
    let read = |name: &str| -> Vec<Value> {
        std::fs::read_to_string(folder.path(name))
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str(line).unwrap())
            .collect()
    };
    // At this count a page has 200 shoppers.
    assert_says(
        succeeded(folder.command("picks all.jsonl --campaign may --all --count 50").output().unwrap()),
        "11500 picks for 230 shoppers",
    );
    let all = read("all.jsonl");
    assert_eq!(
        BTreeSet::from_iter(
            all.iter().map(|row| [&row["shopper"], &row["product_id"]].map(Value::to_string))
        )
        .len(),
        11_500
    );
    assert_says(refusal(folder.command("picks all.jsonl --campaign may --all").output().unwrap()), "exists");

    let server = folder.serve();
    let visitor = "v7-5f0c9d1e77a04b2c";
    folder.write(
        "list.csv",
        format!("\u{feff}Name;Visitor ID\r\nAnn;{visitor}\r\nAnn again;{visitor}\r\nNobody;\r\n"),
    );
    let mut command = vitrine();
    command.args([
        "picks",
        "list.jsonl",
        "--campaign",
        "may",
        "--shoppers",
        "list.csv",
        "--to",
        &server.admin.url,
    ]);
    let output =
        command.args(["--filter", r#"{"onSale": true}"#]).current_dir(folder.path("")).output().unwrap();
    assert_says(String::from_utf8_lossy(&output.stderr), "1 of its 3 rows");
    assert_says(succeeded(output), "10 picks for 1 shopper ");
    let pseudonym =
        server.admin.post("/v1/export/pseudonyms", json!({ "visitorIds": [visitor] }))["visitors"][0].take();
    assert!(all.iter().any(|row| row["shopper"] == pseudonym));
    for (row, position) in read("list.jsonl").iter().zip(1..) {
        let own = json!([row["shopper"], row["visitor_id"], row["position"], row["price"], row["currency"]]);
        assert_eq!(own, json!([pseudonym, visitor, position, 9.5, "EUR"]));
    }
}
