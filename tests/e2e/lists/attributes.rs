//! Public attributes on cards, and numeric ones in mixcards.

use serde_json::{Value, json};

use super::{card_id, cards, put};
use crate::harness::{Folder, Server, Shop, assert_says, texts};
use crate::rules::rows;

/// Each of twelve shirts has three sizes, and a rating that rises with its number. The last has none.
fn serve_shirts() -> (Folder, Server, Shop) {
    let row = |n: usize, size: &str| {
        let rating = if n == 11 { String::new() } else { format!("\"{},{}\"", 3 + n / 10, n % 10) };
        format!("s{n}-{size},s{n},Shirt {n},Shirts,20,EUR,Red,{size},{rating},Acme Mills\n")
    };
    let rows: String = (0..12).flat_map(|n| ["S", "M", "L"].map(|size| row(n, size))).collect();
    let folder = Folder::new();
    let header = "id,group_id,title,category,price,currency,Colour,size,rating,supplier\n";
    folder.import("catalog", &folder.write("catalog.csv", header.to_owned() + &rows));
    let settings = folder.write("settings.toml", "shops.default.facets.public_attributes = ['size']");
    let server = folder.serve_with(&[("VITRINE_CONFIG", settings.to_str().unwrap())]);
    let shop = server.shop("default");
    (folder, server, shop)
}

#[test]
fn cards_carry_the_public_attributes_that_are_named_with_the_values_that_can_be_ordered() {
    let (_folder, _server, shop) = serve_shirts();
    put(&shop, json!([{ "id": "s1-S", "market": "uk", "currency": "GBP", "price": "18" }]));
    shop.settle();
    shop.set_stock("s1-M", false);
    let names = json!(["size", "color", "supplier", "rating"]);
    let of_shirt =
        |list: Vec<&Value>| list.into_iter().find(|it| it["id"] == "s1").unwrap()["attributes"].clone();
    let on_page = |page: &Value| of_shirt(cards(page).map(|card| &card["product"]).collect());
    let with_sizes =
        |sizes: &[&str]| json!([{ "name": "size", "values": sizes }, { "name": "color", "values": ["Red"] }]);

    let page = shop.page(json!({ "attributes": names, "carousels": 1, "slots": 12 }));
    assert_eq!(on_page(&page), with_sizes(&["S", "L"]));
    assert_eq!(
        Vec::from_iter(texts(&page["warnings"], "").iter().map(|it| &it[..13])),
        ["attributes[2]", "attributes[3]"]
    );
    assert_eq!(on_page(&shop.page(json!({ "attributes": names, "market": "uk" }))), with_sizes(&["S"]));
    assert_eq!(on_page(&shop.page(json!({ "carousels": 1, "slots": 12 }))), json!([]));

    let landing =
        shop.storefront.post("/v1/collection", json!({ "card": card_id(&shop, "all"), "attributes": names }));
    let related = shop.storefront.get("/v1/related?productIds=s0&attributes=size&attributes=color");
    for list in [&landing["products"], &related["similar"]] {
        assert_eq!(of_shirt(list.as_array().unwrap().iter().collect()), with_sizes(&["S", "L"]));
    }
}

#[test]
fn a_mixcard_weighs_a_private_number_and_only_those_who_see_costs_may() {
    let (_folder, _server, shop) = serve_shirts();
    let by_rating = json!([{ "name": "Rating", "coefficient": 1 }]);
    let top = || {
        texts(
            &shop.admin.post("/v1/mixcards/rank", json!({ "attributes": by_rating, "limit": 3 }))["results"],
            "/productId",
        )
    };
    assert_eq!(top(), ["s10", "s9", "s8"]);
    let attributes = json!([{ "name": "rating", "value": "4.9" }]);
    put(
        &shop,
        json!([{ "id": "s0-S", "groupId": "s0", "title": "Shirt 0", "price": "20", "attributes": attributes }]),
    );
    assert_eq!(top(), ["s0", "s10", "s9"]);

    let mixcard = json!({ "slug": "rated", "title": "Best rated", "homeRow": 1, "attributes": by_rating });
    shop.admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
    shop.settle();
    let page = shop.page(json!({ "explain": true, "carousels": 2, "slots": 4 }));
    assert_eq!(texts(&rows(&page)[0]["cards"], "/id"), ["s0", "s10", "s9", "s8"]);
    assert!(!page.to_string().to_lowercase().contains("rating"));

    let issue = |admin: &crate::harness::Listener, role: &str| {
        let key = admin.post("/v1/keys", json!({ "name": role, "role": role, "allShops": true }));
        shop.admin.with("authorization", &format!("Bearer {}", key["secret"].as_str().unwrap()))
    };
    let editor = issue(&issue(&shop.admin, "ROLE_ADMIN"), "ROLE_MERCHANDISER");
    for request in [json!({ "attributes": by_rating }), json!({ "slug": "rated" })] {
        assert_says(editor.send("POST", "/v1/mixcards/rank", Some(request)).1, "admin or finance");
    }
    assert_eq!(editor.send("DELETE", "/v1/mixcards?slug=rated", None).0, 403);
}
