//! What the storefront says of private facets, drafts, rules and campaigns that are not on.

use std::time::Duration;

use serde_json::{Value, json};
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::{CardId, Time};

use super::planted::{FUTURE_LAYOUT, KEY, PAST_LAYOUT, Planted, assert_no_marker, visitor, with_bearer};
use crate::harness::{Folder, Shop, event, eventually, products, texts};
use crate::rules::{cards, rows, rule, save, with};

/// Requests a page of many short rows, and removes its tokens, which differ each time.
fn page(shop: &Shop, request: Value) -> Value {
    let mut page = shop.page(with(json!({ "carousels": 10, "slots": 4 }), request));
    page["carousels"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|row| row["attributionToken"] = Value::Null);
    page
}

fn card_titles(shop: &Shop, words: &str) -> Vec<String> {
    texts(&shop.admin.get(&format!("/v1/cards?theme=all&limit=200&text={words}"))["cards"], "/title")
}

#[test]
fn cards_are_made_of_public_facets_and_a_private_one_is_as_unknown_as_any() {
    let planted = Planted::new(3, "");
    let shop = &planted.shop;
    let page = page(shop, json!({ "latestViews": ["p0", "p4"], "slots": 10 }));
    assert_no_marker("the page", &page);
    assert!(cards(&page).filter(|card| card["kind"] == "CARD_KIND_COLLECTION").count() >= 4, "{page}");
    assert!(card_titles(shop, "red").contains(&"Mugs in red".into()));
    let answer_for = |card: CardId| {
        let (status, answer) = shop.storefront.send("GET", &format!("/v1/collection?card={card}"), None);
        (status, answer.to_string().replace(&card.to_string(), "ID"))
    };
    for card in planted.private_cards() {
        assert_eq!(answer_for(card), answer_for(CardId(1)));
    }
}

/// Returns forty products that differ only in their private columns. Every fifth has the same ones.
fn plain_catalog() -> String {
    let row = |number: usize| {
        let name = ["Alder", "Birch", "Cedar", "Damson", "Elm"][number % 5];
        format!("p{number},{number},Mugs,{name} tag,{name} seller,{name} origin,{name} material\n")
    };
    "id,title,category,tags,seller,Origin,Material\n".to_owned() + &(0..40).map(row).collect::<String>()
}

#[test]
fn a_shop_publishes_and_withdraws_facets_in_its_settings() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", plain_catalog()));
    let titles_with = |settings: &str| {
        let file = folder.write("vitrine.toml", settings);
        let server = folder.serve_with(&[("VITRINE_CONFIG", file.to_str().unwrap())]);
        let mut titles = card_titles(&server.shop("default"), "alder");
        titles.sort();
        titles
    };
    assert_eq!(titles_with(""), ["Mugs in alder material"]);
    let settings = "[shops.default.facets]\npublic_attributes = ['origin']\nprivate_attributes = ['material']\n\
                    public_tags = ['alder tag']\npublic_sellers = true";
    assert_eq!(titles_with(settings), ["Alder tag", "More from Alder seller", "Mugs (Alder origin)"]);
}

#[test]
fn private_facets_still_rank_and_a_merchandiser_can_still_use_a_tag() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", plain_catalog().replace("Material", "Lieferant")));
    let server = folder.serve();
    let shop = server.shop("default");
    let are_elms = |ids: &[String]| ids.iter().all(|id| id.ends_with(['4', '9']));
    let similar = texts(&shop.storefront.get("/v1/related?productIds=p39&limit=7")["similar"], "/id");
    assert!(similar.len() == 7 && are_elms(&similar), "{similar:?}");
    let picked = products(&shop.page(json!({ "latestViews": ["p39"], "carousels": 1, "slots": 8 })));
    assert!(picked.len() == 8 && are_elms(&picked), "{picked:?}");

    let card = CardId::new("all", Facet::Tag("Alder tag".into()).id()).to_string();
    let landing = || shop.storefront.send("GET", &format!("/v1/collection?card={card}"), None).0;
    let document = |pin_starts: &str| {
        let pin = rule("pin", "PIN", json!({ "cardId": card }));
        json!({
            "layouts": [{ "id": "home", "rows": [{ "collection": "picks" }, {}, {}] }],
            "collections": [{ "slug": "picks", "name": "Our picks", "tag": "Elm tag" }],
            "rules": [with(pin, json!({ "timing": { "start": pin_starts } }))],
        })
    };
    for (pin_starts, is_on) in [("2020-01-01T00:00", true), ("2099-01-01T00:00", false)] {
        save(&shop, document(pin_starts));
        shop.admin.post("/v1/pages/await", json!({}));
        let page = shop.page(json!({}));
        assert!(rows(&page)[0]["title"] == "Our picks" && are_elms(&texts(&rows(&page)[0]["cards"], "/id")));
        assert_eq!(cards(&page).any(|it| it["title"] == "Alder tag"), is_on, "{page}");
        assert_eq!(landing(), if is_on { 200 } else { 404 });
    }
}

#[test]
fn no_route_tells_a_draft_from_an_unknown_product() {
    let planted = Planted::new(4, "");
    let shop = &planted.shop;
    let answers = |id: &str| {
        let related = |query: String| {
            let mut lists = shop.storefront.get(&format!("/v1/related?{query}"));
            lists.as_object_mut().unwrap().retain(|field, _| !field.ends_with("Token"));
            lists
        };
        json!([
            page(shop, json!({ "latestViews": [id], "explain": true })),
            page(shop, json!({ "cart": [id] })),
            page(shop, json!({ "exclude": [id] })),
            related(format!("productIds={id}")),
            related(format!("productIds=p0&productIds={id}")),
        ])
    };
    for draft in &planted.drafts {
        assert!(answers(draft) == answers("unknown"), "{draft}");
    }

    // Each visitor has a tour of their own, so one visitor tries both ids.
    let visitor = visitor(100);
    let [after_unknown, after_draft] = ["unknown", &planted.drafts[2]].map(|id| {
        let events = ["VIEW", "ADD_TO_CART", "PURCHASE"].map(|kind| event(&visitor, kind, id));
        let receipt = shop.storefront.post("/v1/events", json!({ "events": events }));
        planted.settle();
        (receipt, products(&page(shop, json!({ "visitorId": visitor }))))
    });
    assert_eq!(after_draft, after_unknown);

    let verdict = |id: &str| shop.admin.post("/v1/home/why", json!({ "productId": id }))["verdict"].take();
    assert_eq!(
        [&planted.drafts[2], "unknown"].map(verdict),
        ["VERDICT_NOT_SELLABLE", "VERDICT_UNKNOWN_PRODUCT"]
    );
}

#[test]
fn a_title_goes_with_its_product_at_once_but_outlasts_its_stock() {
    let planted = Planted::new(5, "");
    let shop = &planted.shop;
    let names = |number: usize| {
        let titles =
            texts(&page(shop, json!({ "latestViews": [format!("p{number}")] }))["carousels"], "/title");
        titles.contains(&format!("Because you viewed Product {number}"))
    };
    shop.set_stock("p80", false);
    planted.settle();
    assert!(names(80) && names(84));
    shop.admin.post("/v1/products/unpublish", json!({ "ids": ["p84"] }));
    assert!(!names(84));
}

#[test]
fn explanations_name_rules_only_on_the_admin_listener() {
    let planted = Planted::new(6, "");
    let request = json!({ "layout": "app", "explain": true });
    let pinned = |page: &Value| cards(page).find(|card| card["id"] == "p100").unwrap()["explanation"].clone();
    for storefront in [planted.shop.storefront.clone(), with_bearer(&planted.shop.storefront, KEY)] {
        let page = storefront.post("/v1/home", request.clone());
        assert!(cards(&page).all(|card| card["explanation"]["rules"] == json!([])), "{page}");
        assert_no_marker("an explanation", &page);
        assert_eq!(pinned(&page)["reason"], "The shop features it");
    }
    assert_eq!(
        pinned(&planted.as_role("MERCHANDISER").post("/v1/home", request))["rules"],
        json!(["topsecret-pin"])
    );
}

#[test]
fn the_layout_of_a_campaign_that_is_not_on_needs_a_preview() {
    let planted = Planted::new(7, "");
    let shop = &planted.shop;
    for layout in [FUTURE_LAYOUT, PAST_LAYOUT] {
        let named = |layout: &str| page(shop, json!({ "layout": layout, "preview": true, "carousels": 0 }));
        assert!(named(layout) == named("unknown"), "{}", named(layout));
        let preview = shop.admin.post("/v1/home/preview", json!({ "page": { "layout": layout } }));
        assert_eq!(rows(&preview["page"])[0]["cards"][0]["title"], "Topsecret banner");
    }

    let layout = |id: &str| json!({ "id": id, "rows": [{ "kind": "CAROUSEL_KIND_RANGE", "title": id }] });
    let campaigns = json!([
        { "id": "on", "start": "2020-01-01T00:00", "layout": "sale", "replaces": "app" },
        { "id": "again", "start": "2099-01-01T00:00", "layout": "sale" },
        { "id": "later", "start": "2099-01-01T00:00", "layout": "home", "replaces": "app" },
    ]);
    save(shop, json!({ "layouts": [layout("home"), layout("sale")], "campaigns": campaigns }));
    let first_title = |layout: &str| rows(&shop.page(json!({ "layout": layout })))[0]["title"].clone();
    assert_eq!(["", "app", "sale"].map(first_title), ["home", "sale", "sale"]);
}

#[test]
fn a_product_reaches_pages_at_its_launch_with_no_other_write() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    let launch = Time(Time::now().0 / 1_000 * 1_000) + Duration::from_secs(3);
    let rows = (0..8).map(|nth| format!("p{nth},Mug {nth},9.00,EUR,{launch}\n"));
    shop.import("catalog", &format!("id,title,price,currency,published_at\n{}", String::from_iter(rows)));
    eventually("the launch", || (!products(&shop.page(json!({}))).is_empty()).then_some(()));
    assert!(Time::now() >= launch);
}
