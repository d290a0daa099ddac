//! What traits do to a page.

use serde_json::{Value, json};

use super::{BROWSER, write};
use crate::harness::{Folder, Shop, assert_says, catalog_csv, event, products, texts};
use crate::rules::{cards, read, rule, save, try_save, with};

fn page_with(shop: &Shop, traits: Value, request: Value) -> Value {
    write(shop, "PUT", &format!("visitorId={BROWSER}"), traits);
    shop.page(with(json!({ "visitorId": BROWSER }), request))
}

#[test]
fn an_audience_names_traits_and_a_guessed_id_opens_none() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(80)));
    let server = folder.serve();
    let shop = server.shop("default");
    let audience = json!({ "traits": [
        { "name": "tier", "values": ["gold", "platinum"] }, { "name": "segments", "values": ["vip"] },
    ] });
    let document = |audience: &Value| {
        json!({
            "layouts": [{ "id": "home", "rows": [{ "banners": ["lounge"] }, {}, {}] }],
            "banners": [{ "id": "lounge", "title": "Lounge", "url": "/lounge", "audience": audience }],
            "rules": [with(rule("hide", "HIDE", json!({ "brand": "Brand1" })), json!({ "audience": audience }))],
        })
    };
    let (status, answer) = try_save(&shop, document(&json!({ "traits": [{ "name": "tier" }] })));
    assert_eq!(status, 400);
    assert_says(answer, "audience.traits[0].values");
    save(&shop, document(&audience));
    assert_eq!(read(&shop)["merchandising"]["banners"][0]["audience"]["traits"], audience["traits"]);

    let has_banner = |page: &Value| cards(page).any(|card| card["title"] == "Lounge");
    let member = json!({ "Tier": "Platinum", "segments": ["new", "vip"] });
    for (traits, is_in) in [
        (json!({}), false),
        (json!({ "tier": "gold" }), false),
        (json!({ "tier": "silver", "segments": ["vip"] }), false),
        (member.clone(), true),
    ] {
        let page = page_with(&shop, traits, json!({ "explain": true }));
        let related = shop.storefront.get(&format!("/v1/related?productIds=p6&visitorId={BROWSER}"));
        let is_hidden = !texts(&related["similar"], "/brand").contains(&"Brand1".into());
        assert_eq!([has_banner(&page), is_hidden], [is_in; 2], "{page}");
        assert!(!page.to_string().to_lowercase().contains("platinum"));
    }

    write(&shop, "PUT", "visitorId=1042", member);
    let request = json!({ "visitorId": "1042" });
    assert!(!has_banner(&shop.page(request.clone())) && has_banner(&shop.admin.post("/v1/home", request)));
}

/// Each of four categories has 40 products, and each product is in stock in one of its two sizes. An id such as
/// `Men-Tops-3-L` says which.
fn clothes() -> String {
    let mut catalog = "id,group_id,title,category,price,size,availability\n".to_owned();
    for department in ["Women", "Men"] {
        for (kind, sizes) in [("Tops", ["S", "L"]), ("Shoes", ["38", "41"])] {
            for number in 0..40 {
                let id = format!("{department}-{kind}-{number}-{}", sizes[number % 2]);
                for (nth, size) in sizes.iter().enumerate() {
                    let stock = if nth == number % 2 { "in_stock" } else { "out_of_stock" };
                    catalog +=
                        &format!("{id}/{size},{id},Model {id},{department} > {kind},30,{size},{stock}\n");
                }
            }
        }
    }
    catalog
}

#[test]
fn a_declared_department_or_size_shapes_the_page() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", clothes()));
    let server = folder.serve();
    let shop = server.shop("default");
    let shown = |traits: Value| products(&page_with(&shop, traits, json!({ "carousels": 3, "slots": 4 })));
    let share = |shown: &[String], suits: fn(&str) -> bool| {
        assert!(shown.len() >= 8, "{shown:?}");
        shown.iter().filter(|id| suits(id)).count() as f32 / shown.len() as f32
    };
    let is_for_women = |id: &str| id.starts_with("Women");
    assert_eq!(share(&shown(json!({ "department": "Women's" })), is_for_women), 1.0);
    assert_eq!(share(&shown(json!({ "department": "men" })), is_for_women), 0.0);

    let is_small = |id: &str| id.ends_with("-S") || id.ends_with("-38");
    let [small, large] = [("small", 38), ("L", 41)].map(|(top, shoe)| {
        share(
            &shown(json!({ "size": top, "sizes": { "Women > Shoes": shoe, "Men > Shoes": shoe } })),
            is_small,
        )
    });
    assert!(small >= 0.75 && large <= 0.25, "{small} {large}");

    shop.send_with_key([event(BROWSER, "VIEW", "Men-Tops-0-S")]);
    assert!(share(&shown(json!({})), is_for_women) < 0.25);
    assert!(share(&shown(json!({ "department": "women" })), is_for_women) > 0.75);
}

#[test]
fn a_department_that_is_one_of_the_shops_categories_gets_the_first_row_of_products() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(160).replace("Shop > ", "")));
    let server = folder.serve();
    let shop = server.shop("default");
    for category in ["Tents", "Lamps", "Pens"] {
        let page = page_with(&shop, json!({ "department": category.to_lowercase() }), json!({}));
        let mut rows = page["carousels"].as_array().unwrap().iter();
        assert_says(&rows.find(|row| row["kind"] != "CAROUSEL_KIND_COLLECTIONS").unwrap()["title"], category);
    }
}
