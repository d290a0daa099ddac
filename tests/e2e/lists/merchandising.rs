//! Rules on lists other than the home page, filters on rows and rules, pairings, and experiments on related lists.

use serde_json::{Value, json};

use super::{all_pages, card_id, cards, listed, serve};
use crate::harness::{Shop, assert_says, event, texts};
use crate::rules::{number, product_rule, rows, rule, save, try_save, with};

const VISITOR: &str = "5f0c9d1e77a04b2c9d1e77a04b2c";

fn on(lists: &[&str], rule: Value) -> Value {
    with(rule, json!({ "lists": lists }))
}

fn related(shop: &Shop, request: Value, list: &str) -> Vec<String> {
    texts(&shop.storefront.post("/v1/related", request)[list], "/id")
}

#[test]
fn a_rule_reorders_just_the_lists_that_it_names() {
    let (_folder, _server, shop) = serve(600);
    let card = card_id(&shop, "all");
    let landing = || listed(&shop.storefront.post("/v1/collection", json!({ "card": card, "pageSize": 12 })));
    let ids: Vec<String> = (100..160).map(|n| format!("p{n}")).collect();
    let rank = |listing: Value| {
        texts(
            &shop.admin.post("/v1/listing/rank", with(listing, json!({ "productIds": ids })))["productIds"],
            "",
        )
    };
    let similar = || related(&shop, json!({ "productIds": ["p3"], "limit": 8 }), "similar");
    let usual = all_pages(&shop, "/v1/collection", json!({ "card": card, "pageSize": 200 }));
    let usual: Vec<String> = usual.iter().flat_map(listed).collect();
    let similar_before = similar();

    shop.set_stock("p158", false);
    save(
        &shop,
        json!({ "rules": [
        on(&["landing"], with(product_rule("PIN", &usual[599]), json!({ "column": 2 }))),
        on(&[&format!("card:{}", card.as_str().unwrap())], product_rule("BOOST", &usual[598])),
        on(&["q:Red  Boots"], with(product_rule("BOOST", "p159"), json!({ "strength": 24 }))),
        on(&["search"], product_rule("PIN", "p158")),
        on(&["category"], with(product_rule("BURY", "p100"), json!({ "strength": 10 }))),
        on(&["related:similar"], with(product_rule("PIN", "p500"), json!({ "column": 3 }))),
    ] }),
    );

    let first = landing();
    assert_eq!([&first[0], &first[1], &first[4]], [&usual[0], &usual[599], &usual[598]], "{first:?}");
    let mut shown: Vec<String> = all_pages(&shop, "/v1/collection", json!({ "card": card, "pageSize": 50 }))
        .iter()
        .flat_map(listed)
        .collect();
    shown.sort();
    assert!(shown.len() == 599 && shown.is_sorted_by(|a, b| a < b));

    assert_eq!(rank(json!({ "search": "red boots", "category": "Shop" }))[..2], ["p159", "p100"]);
    assert_eq!(rank(json!({ "search": "hats" })), ids);
    assert_eq!(rank(json!({ "category": "Shop" })).iter().position(|id| id == "p100"), Some(9));

    assert_eq!(similar()[..4], [&similar_before[0], &similar_before[1], "p500", &similar_before[2]]);
    assert_eq!(related(&shop, json!({ "productIds": ["p3"] }), "alsoViewed"), [""; 0]);
    let home = shop.admin.post("/v1/home", json!({ "explain": true }));
    assert!(cards(&home).count() >= 40 && cards(&home).all(|card| card["explanation"]["rules"] == json!([])));

    for (bad, why) in [
        (on(&["cart"], product_rule("PIN", "p1")), "it must be home"),
        (on(&["search"], product_rule("HIDE", "p1")), "every list"),
    ] {
        assert_says(try_save(&shop, json!({ "rules": [bad] })).1, why);
    }
}

#[test]
fn a_rows_filter_and_a_rules_filter_hold_on_every_list() {
    let (_folder, _server, shop) = serve(2_000);
    shop.send_with_key([event(VISITOR, "PURCHASE", "p91")]);
    // Product n is in category n % 8, is of brand n % 5, and costs 10 + n % 90, or 9.50 if n is a multiple of 7.
    let gifts = json!({ "categories": ["Shop > Lamps"], "brands": ["Brand1"], "maxPrice": "15", "excludePurchased": true });
    let saved = save(
        &shop,
        json!({
            "layouts": [{ "id": "home", "rows": [
                { "title": "Small gifts", "filter": gifts },
                { "kind": "CAROUSEL_KIND_DEALS", "title": "Hats on sale", "filter": { "categories": ["Shop > Hats"] } },
                { "title": "Nothing", "filter": { "brands": ["Nobody"] } },
                {},
                {},
            ] }],
            "rules": [
                rule("dear", "HIDE", json!({ "filter": { "minPrice": "60" } })),
                with(rule("rugs", "PIN", json!({ "filter": { "categories": ["Shop > Rugs"], "onSale": true } })), json!({ "row": 4, "count": 2 })),
            ],
        }),
    );
    assert_eq!(texts(&saved["warnings"], "/field"), ["layouts[0].rows[2].filter"]);
    shop.settle();

    let cents = |product: &Value| product["price"].as_str().unwrap().parse::<u32>().unwrap();
    let page = shop.page(json!({ "visitorId": VISITOR }));
    let row = |place: usize| {
        Vec::from_iter(rows(&page)[place]["cards"].as_array().unwrap().iter().map(|card| &card["product"]))
    };
    assert_eq!(texts(&page["carousels"], "/title")[..2], ["Small gifts", "Hats on sale"]);
    assert!(rows(&page).len() == 5 && rows(&page)[2]["title"] != "Nothing");
    assert!(
        row(0).len() == 10
            && row(0).iter().all(|it| number(it) % 40 == 11 && number(it) != 91 && cents(it) <= 1_500),
        "{:?}",
        row(0)
    );
    assert!(row(1).len() == 10 && row(1).iter().all(|it| number(it) % 56 == 49), "{:?}", row(1));
    assert!(row(3)[..2].iter().all(|it| number(it) % 56 == 7), "{:?}", row(3));

    let card = shop.admin.get("/v1/cards?text=mugs&theme=all")["cards"][0].take();
    let list = shop.storefront.post("/v1/collection", json!({ "card": card["id"], "pageSize": 200 }));
    assert_eq!(card["productCount"], list["productCount"]);
    let similar = shop.storefront.get("/v1/related?productIds=p59&limit=50")["similar"].take();
    let shown = cards(&page)
        .map(|card| &card["product"])
        .chain(list["products"].as_array().unwrap())
        .chain(similar.as_array().unwrap());
    assert!(shown.map(cents).max().is_some_and(|dearest| (5_000..6_000).contains(&dearest)));

    let untitled = json!({ "layouts": [{ "id": "home", "rows": [{ "filter": { "onSale": true } }] }] });
    assert_says(try_save(&shop, untitled).1, "layouts[0].rows[0].title");
}

#[test]
fn pairings_start_what_is_bought_together_and_orders_add_to_it() {
    let (_folder, _server, shop) = serve(200);
    let together = |ids: &[&str]| related(&shop, json!({ "productIds": ids, "limit": 8 }), "boughtTogether");
    assert_eq!(together(&["p5"]), [""; 0]);
    let saved = save(
        &shop,
        json!({ "pairings": [
        { "id": "tents", "category": "shop > tents", "relatedProductIds": ["p40", "p7"], "relatedCategories": ["Shop > Lamps"] },
        { "id": "own", "productId": "p5", "relatedProductIds": ["p22", "p7", "gone", "p9"] },
    ] }),
    );
    assert_eq!(texts(&saved["warnings"], "/field"), ["pairings[1].related_product_ids[2]"]);
    shop.set_stock("p9", false);
    let is_a_lamp = |id: &String| id[1..].parse::<usize>().unwrap() % 8 == 3;
    let list = together(&["p5"]);
    assert!(
        list[..3] == ["p22", "p7", "p40"] && list.len() == 8 && list[3..].iter().all(is_a_lamp),
        "{list:?}"
    );
    assert_eq!(together(&["p13", "p40"])[0], "p7");
    assert_eq!(together(&["p6"]), [""; 0]);

    let items = json!([{ "productId": "p5" }, { "productId": "p100" }]);
    shop.send_with_key((0..8).map(|n| {
        with(
            event(&format!("buyer{n}"), "PURCHASE", ""),
            json!({ "items": items, "orderId": format!("o{n}") }),
        )
    }));
    shop.settle();
    assert_eq!(together(&["p5"])[..4], ["p22", "p7", "p40", "p100"]);
    assert_says(
        try_save(&shop, json!({ "pairings": [{ "id": "bare", "productId": "p5" }] })).1,
        "needs related products",
    );
}

#[test]
fn an_experiment_on_related_lists_leaves_home_pages_alone_and_counts_its_own_clicks() {
    let (_folder, _server, shop) = serve(400);
    let visitors: Vec<String> = (0..16).map(|n| format!("v{n}-{VISITOR}")).collect();
    shop.send_with_key(
        visitors.iter().flat_map(|visitor| ["p10", "p12", "p17"].map(|id| event(visitor, "VIEW", id))),
    );
    let arms = json!([{ "id": "personal" }, { "id": "plain", "ranking": { "personalWeight": 0 } }]);
    save(&shop, json!({ "experiments": [{ "id": "related", "lists": ["related"], "arms": arms }] }));
    shop.admin.post("/v1/experiments/start", json!({ "id": "related" }));
    shop.settle();

    let ask = |visitor: &str| {
        shop.storefront.post("/v1/related", json!({ "productIds": ["p3"], "visitorId": visitor }))
    };
    let plain = ask("")["similar"].take();
    let answers: Vec<Value> = visitors.iter().map(|visitor| ask(visitor)).collect();
    let in_plain_arm = answers.iter().filter(|answer| answer["similar"] == plain).count();
    let click = |visitor: &str, token: &Value| {
        with(event(visitor, "CLICK", "p11"), json!({ "attributionToken": token }))
    };
    let home = shop.page(json!({ "visitorId": "passer-by" }));
    shop.send_with_key([click("passer-by", &home["carousels"][0]["attributionToken"])]);
    shop.send_with_key(
        visitors.iter().zip(&answers).map(|(visitor, answer)| click(visitor, &answer["similarToken"])),
    );
    shop.settle();
    let arms = shop.admin.get("/v1/experiments/report?id=related")["arms"].take();
    assert_eq!([&arms[0]["shoppers"], &arms[1]["shoppers"]], [16 - in_plain_arm, in_plain_arm]);
}
