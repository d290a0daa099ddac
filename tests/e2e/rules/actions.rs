//! Pins, boosts, buries and hides on home pages.

use serde_json::{Value, json};

use super::{card_of, cards, number, product_rule, rows, rule, save, serve, shown, with};
use crate::harness::{Folder, texts};

#[test]
fn pins_and_boosts_reach_the_page_from_anywhere_but_never_pass_a_hide_or_the_stock_gate() {
    let folder = Folder::new();
    let server = serve(&folder, 3_000);
    let shop = server.shop("default");
    let usual = shop.page(json!({}));
    let favourite = rows(&usual)[0]["cards"][0]["id"].as_str().unwrap();
    shop.set_stock("p2993", false);
    let at = |row: u32, column: u32| json!({ "row": row, "column": column });
    let rules = [
        with(product_rule("PIN", "p2999"), at(1, 2)),
        product_rule("BURY", "p2999"),
        with(product_rule("PIN", "p2998"), at(1, 2)),
        with(rule("lamps", "PIN", json!({ "category": "shop > lamps" })), json!({ "row": 2, "count": 3 })),
        product_rule("PIN", "p2993"),
        product_rule("PIN", "p2992"),
        product_rule("HIDE", "p2992"),
        product_rule("BOOST", "p2990"),
        with(product_rule("BURY", favourite), json!({ "strength": 100 })),
        product_rule("HIDE", "gone"),
    ];
    let saved = save(&shop, json!({ "rules": rules }));
    // One pin is sold out, and another is hidden.
    assert_eq!(texts(&saved["warnings"], "/field"), ["rules[9].target.product_id", "rules[4]", "rules[5]"]);

    for visitor in ["", "v1-5f0c9d1e77a04b2c", "v7-5f0c9d1e77a04b2c", "v30-5f0c9d1e77a04b2c"] {
        let page = shop.admin.post("/v1/home", json!({ "visitorId": visitor, "explain": true }));
        let numbers = shown(&page);
        assert_eq!(texts(&rows(&page)[0]["cards"], "/id")[1..3], ["p2999", "p2998"]);
        assert!(rows(&page)[1]["cards"].as_array().unwrap()[..3].iter().all(|card| number(card) % 8 == 3));
        assert!(rows(&page).len() == 5 && !numbers.contains(&2993) && !numbers.contains(&2992));
        assert!(rows(&page).iter().all(|row| (4..=10).contains(&row["cards"].as_array().unwrap().len())));
        assert_eq!(card_of(&page, "p2999")["explanation"]["rules"], json!(["pin-p2999"]));
        let boosted =
            cards(&page).find(|card| card["product"]["id"] == "p2990").expect("the boosted product");
        assert_eq!(boosted["explanation"]["reason"], "The rule boost-p2990 boosts it");
        assert_ne!(rows(&page)[0]["cards"][0]["id"], favourite);
    }
    let why = shop.admin.post("/v1/home/why", json!({ "productId": "p2992" }));
    assert_eq!((&why["verdict"], &why["rule"]), (&json!("VERDICT_HIDDEN"), &json!("hide-p2992")));

    shop.set_stock("p2999", false);
    shop.set_stock("p2993", true);
    let numbers = shown(&shop.page(json!({ "exclude": ["p2998"] })));
    assert_eq!([2999, 2998, 2993].map(|no| numbers.contains(&no)), [false, false, true]);
}

#[test]
fn what_is_hidden_is_hidden_wherever_its_audience_looks() {
    let folder = Folder::new();
    let server = serve(&folder, 400);
    let shop = server.shop("default");
    let found = shop.admin.get("/v1/cards?text=hats&theme=all&limit=200");
    let id_of = |title: &str| {
        found["cards"].as_array().unwrap().iter().find(|it| it["title"] == title).unwrap()["id"].clone()
    };
    let (hats, branded) = (id_of("Hats"), id_of("Hats by Brand1"));
    let usual = shop.page(json!({}));
    let unwanted = &cards(&usual)
        .find(|card| card["kind"] == "CARD_KIND_COLLECTION" && card["id"] != hats)
        .unwrap()["id"];
    let rules = [
        rule("brand", "HIDE", json!({ "brand": "BRAND2" })),
        with(product_rule("HIDE", "p9"), json!({ "audience": { "shoppers": "SHOPPER_KIND_NEW" } })),
        with(product_rule("HIDE", "p25"), json!({ "audience": { "category": "Shop > Hats" } })),
        with(product_rule("HIDE", "p33"), json!({ "timing": { "end": "2020-01-01T00:00" } })),
        rule("card", "HIDE", json!({ "cardId": unwanted })),
        with(rule("pin", "PIN", json!({ "cardId": branded })), json!({ "row": 4, "column": 2 })),
    ];
    save(&shop, json!({ "rules": rules }));

    // v1 has looked at the hats p1, p9 and p17, long ago.
    for (visitor, hidden, allowed) in [("newcomer", 9, 25), ("v1-5f0c9d1e77a04b2c", 25, 9)] {
        let page = shop.page(json!({ "visitorId": visitor, "carousels": 10, "slots": 20 }));
        let list = shop
            .storefront
            .get(&format!("/v1/collection?card={}&pageSize=200&visitorId={visitor}", hats.as_str().unwrap()));
        let related =
            shop.storefront.get(&format!("/v1/related?productIds=p0&limit=200&visitorId={visitor}"));
        let numbers = |list: &Value| Vec::from_iter(list.as_array().unwrap().iter().map(number));
        let listed = numbers(&list["products"]);
        for products in [shown(&page), listed.clone(), numbers(&related["similar"])] {
            assert!(
                products.len() > 30 && products.iter().all(|no| no % 5 != 2 && *no != hidden),
                "{products:?}"
            );
        }
        assert!(listed.contains(&allowed) && listed.contains(&33) && list["productCount"] == listed.len());
        assert!(cards(&page).all(|card| card["id"] != *unwanted));
        assert!(!texts(&page["carousels"], "/title").contains(&"Because you viewed Product 17".into()));
        assert_eq!(rows(&page)[3]["cards"][1]["id"], branded);
    }
    assert_eq!(
        shop.storefront.send("GET", &format!("/v1/collection?card={}", unwanted.as_str().unwrap()), None).0,
        404
    );
}

#[test]
fn a_boosted_product_that_stands_for_a_pinned_card_is_not_shown_again() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    let card = shop.admin.get("/v1/cards?text=hats")["cards"][0].take();
    let picture = card["product"]["id"].as_str().unwrap();
    let pin = rule("card", "PIN", json!({ "cardId": card["id"] }));
    save(&shop, json!({ "rules": [pin, with(product_rule("BOOST", picture), json!({ "strength": 100 }))] }));
    let page = shop.page(json!({}));
    assert_eq!(card_of(&page, card["id"].as_str().unwrap())["product"]["id"], picture);
    assert!(shown(&page).contains(&number(&card["product"])));
}

#[test]
fn fixed_rows_leave_a_pinned_card_a_product_for_its_picture() {
    let folder = Folder::new();
    let server = serve(&folder, 600);
    let shop = server.shop("default");
    let found = shop.admin.get("/v1/cards?text=brand1&theme=all&limit=200");
    let range = json!({ "kind": "CAROUSEL_KIND_RANGE" });
    let layout =
        json!({ "id": "home", "slots": 30, "rows": [{ "kind": "CAROUSEL_KIND_POPULAR" }, range, range, {}] });
    let ids = texts(&found["cards"], "/id");
    assert!(ids.len() >= 8, "{found}");
    for id in ids {
        let pin = with(rule("card", "PIN", json!({ "cardId": id })), json!({ "row": 4 }));
        let draft = json!({ "layouts": [layout], "rules": [pin] });
        let preview = shop.admin.post("/v1/home/preview", json!({ "draft": draft }));
        assert_eq!(rows(&preview["page"])[3]["cards"][0]["id"], id);
    }
}

#[test]
fn a_cards_count_is_that_of_its_landing_list_whatever_is_hidden() {
    let folder = Folder::new();
    let server = serve(&folder, 400);
    let shop = server.shop("default");
    let for_returning = json!({ "audience": { "shoppers": "SHOPPER_KIND_RETURNING" } });
    let rules = [
        rule("brand", "HIDE", json!({ "brand": "Brand2" })),
        product_rule("HIDE", "p2"),
        product_rule("HIDE", "p399"),
        with(rule("other", "HIDE", json!({ "brand": "Brand3" })), for_returning),
    ];
    save(&shop, json!({ "rules": rules }));
    let listed = |card: &Value, visitor: &str| {
        let id = card["id"].as_str().unwrap();
        shop.storefront.get(&format!("/v1/collection?card={id}&visitorId={visitor}"))["productCount"].take()
    };
    for visitor in ["newcomer", "v1-5f0c9d1e77a04b2c"] {
        let page = shop.page(json!({ "visitorId": visitor, "layout": "collections" }));
        let collections = Vec::from_iter(cards(&page).filter(|card| card["kind"] == "CARD_KIND_COLLECTION"));
        assert!(collections.len() >= 8, "{page}");
        for card in collections {
            assert_eq!(card["productCount"], listed(card, visitor), "{}", card["title"]);
        }
    }
    let found = shop.admin.get("/v1/cards?text=rugs&theme=all")["cards"].take();
    let rugs = found.as_array().unwrap().iter().find(|card| card["title"] == "Rugs").unwrap();
    // Of 50 rugs, 10 are by Brand2 and one is p399.
    assert_eq!([&rugs["productCount"], &listed(rugs, "newcomer")], [39; 2]);
}
