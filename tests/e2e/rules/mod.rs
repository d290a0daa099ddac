//! Layouts, rules, banners, campaigns and previews.

mod actions;
mod layouts;
mod saving;

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::harness::{Folder, Server, Shop, catalog_csv, events_csv, texts, vitrine};

/// Starts a server whose shelf holds few of its products.
pub fn serve(folder: &Folder, products: usize) -> Server {
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(products)));
    folder.import("events", &folder.write("events.csv", events_csv(120)));
    let mut command = vitrine();
    command.arg("serve").arg("--data").arg(folder.path("data"));
    command.envs([
        ("VITRINE__CARDS__SHELF_PRODUCTS", "100"),
        ("VITRINE__SHOPS__DEFAULT__TIME_ZONE", "Europe/Paris"),
    ]);
    Server::start(&mut command).ready()
}

pub fn read(shop: &Shop) -> Value {
    shop.admin.get(&format!("/v1/merchandising?shop={}", shop.name))
}

pub fn try_save(shop: &Shop, document: Value) -> (u16, Value) {
    let request = json!({ "merchandising": document, "baseRevision": read(shop)["revision"]["number"] });
    shop.admin.send("PUT", "/v1/merchandising", Some(shop.body(request)))
}

pub fn save(shop: &Shop, document: Value) -> Value {
    let (status, answer) = try_save(shop, document);
    assert_eq!(status, 200, "{answer}");
    answer
}

pub fn rule(id: &str, action: &str, target: Value) -> Value {
    json!({ "id": id, "action": format!("RULE_ACTION_{action}"), "target": target })
}

pub fn product_rule(action: &str, product: &str) -> Value {
    rule(&format!("{action}-{product}").to_lowercase(), action, json!({ "productId": product }))
}

pub fn with(mut value: Value, fields: Value) -> Value {
    value.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    value
}

pub fn rows(page: &Value) -> &Vec<Value> {
    page["carousels"].as_array().unwrap()
}

pub fn cards(page: &Value) -> impl Iterator<Item = &Value> {
    rows(page).iter().flat_map(|row| row["cards"].as_array().unwrap())
}

pub fn number(product: &Value) -> usize {
    product["id"].as_str().unwrap()[1..].parse().unwrap()
}

/// Returns the numbers of a page's products, and checks that they all differ and fit their rows' kinds.
pub fn shown(page: &Value) -> Vec<usize> {
    let numbers: Vec<usize> =
        cards(page).filter(|card| !card["product"].is_null()).map(|card| number(&card["product"])).collect();
    assert_eq!(BTreeSet::from_iter(&numbers).len(), numbers.len(), "{numbers:?}");
    let titles = Vec::from_iter(texts(&page["carousels"], "/title").into_iter().filter(|it| !it.is_empty()));
    assert_eq!(BTreeSet::from_iter(&titles).len(), titles.len(), "{titles:?}");
    for row in rows(page) {
        let is_true = |card: &Value| match row["kind"].as_str().unwrap() {
            "CAROUSEL_KIND_DEALS" => number(card).is_multiple_of(7),
            "CAROUSEL_KIND_BESTSELLERS" | "CAROUSEL_KIND_POPULAR" | "CAROUSEL_KIND_TRENDING" => {
                number(card) < 40
            }
            _ => true,
        };
        assert!(row["cards"].as_array().unwrap().iter().all(is_true), "{row}");
    }
    numbers
}

fn card_of<'a>(page: &'a Value, id: &str) -> &'a Value {
    cards(page).find(|card| card["id"] == id).unwrap_or_else(|| panic!("{id} is not among {:?}", shown(page)))
}

fn sale() -> Value {
    let during = json!({ "timing": { "campaign": "spring" } });
    let banner =
        json!({ "id": "hero", "title": "Spring sale", "titles": { "de": "Frühling" }, "url": "/sale" });
    json!({
        "layouts": [
            { "id": "app", "slots": 6, "rows": [
                { "collection": "picks", "title": "Our picks", "titles": { "de": "Unsere Auswahl" } },
                { "kind": "CAROUSEL_KIND_KEEP_SHOPPING" },
                { "mixcard": "best" },
                { "kind": "CAROUSEL_KIND_DEALS" },
                { "collection": "mugs" },
                {},
            ] },
            { "id": "sale", "rows": [{ "banners": ["hero"] }, { "collection": "mugs" }, {}, {}] },
        ],
        "collections": [
            { "slug": "picks", "name": "Picks", "productIds": ["p2999", "p5", "p2991"] },
            { "slug": "mugs", "name": "Cheap mugs", "category": "Shop > Mugs", "maxPrice": "20", "campaign": "spring" },
        ],
        "banners": [with(banner, during.clone())],
        "rules": [with(product_rule("PIN", "p2990"), during)],
        "campaigns": [{ "id": "spring", "start": "2099-03-28T09:00", "end": "2099-03-30T09:00", "layout": "sale" }],
    })
}
