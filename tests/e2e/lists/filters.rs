//! What a filter may name, and how it is given.

use serde_json::{Value, json};

use super::{cards, put, serve};
use crate::harness::{assert_says, products};

#[test]
fn a_query_takes_a_filter_as_fields_or_as_json_and_a_cards_link_keeps_it() {
    let (_folder, _server, shop) = serve(800);
    let posted = shop.page(json!({ "filter": { "brands": ["Brand1", "Brand2"], "maxPrice": "70" } }));
    let dotted =
        shop.storefront.get("/v1/home?filter.brands=Brand1&slots=10&filter.brands=Brand2&filter.maxPrice=70");
    assert_eq!(products(&dotted), products(&posted));
    let card = cards(&posted).find(|card| card["kind"] == "CARD_KIND_COLLECTION").unwrap();
    let (_, query) = card["url"].as_str().unwrap().split_once('?').unwrap();
    assert_eq!(shop.storefront.get(&format!("/v1/collection?{query}"))["productCount"], card["productCount"]);
    for (query, message) in [
        ("filter.colour=red", "colour"),
        ("filter.minPrice=9&filter.maxPrice=2", "min_price is above"),
        ("filter.maxPrice=cheap", "filter.max_price"),
        ("filter=%7B%7D&filter.onSale=true", "give filter once"),
        ("pageToken=nonsense", "page_token"),
    ] {
        let (status, answer) = shop.storefront.send("GET", &format!("/v1/home?{query}"), None);
        assert_eq!(status, 400, "{query}");
        assert_says(answer, message);
    }
}

#[test]
fn what_is_private_or_unpublished_reads_as_unknown_and_gives_a_warning() {
    let (_folder, _server, shop) = serve(80);
    let attributes = json!([{ "name": "Supplier", "value": "Zenith" }, { "name": "Size", "value": "42" }]);
    put(
        &shop,
        json!([
            { "id": "sourced", "title": "Sourced", "tags": ["internal"], "attributes": attributes },
            { "id": "draft", "title": "Draft", "brand": "Zenith", "category": ["Zenith"], "published": false },
        ]),
    );
    shop.settle();
    let filters = |value: &str, tag: &str| {
        [
            json!({ "brands": [value] }),
            json!({ "categories": [value] }),
            json!({ "tags": [tag] }),
            json!({ "attributes": [{ "name": "Supplier", "values": [value] }] }),
        ]
    };
    for (private, unknown) in filters("Zenith", "internal").into_iter().zip(filters("Nobody", "no-such")) {
        let [private, unknown] = [private, unknown].map(|filter| shop.page(json!({ "filter": filter })));
        assert_eq!(private["carousels"], json!([]));
        assert_says(&private["warnings"][0], "no product has the public");
        assert_eq!(
            private.to_string().replace("Zenith", "Nobody").replace("internal", "no-such"),
            unknown.to_string()
        );
    }
    let page = shop.page(json!({ "layout": "spring", "cart": ["p1", "draft"], "exclude": ["gone"] }));
    let warnings = page["warnings"].as_array().unwrap().iter().map(Value::to_string).collect::<Vec<_>>();
    ["cart[", "exclude[", "layout"]
        .iter()
        .zip(&warnings)
        .for_each(|(name, warning)| assert_says(warning, name));
    assert_eq!((warnings.len(), shop.page(json!({ "cart": ["p1"] }))["warnings"].take()), (3, json!([])));
}

#[test]
fn a_product_is_found_by_any_of_its_many_colours_and_by_a_brand_of_digits() {
    let (_folder, _server, shop) = serve(80);
    let colours = "Red Green Blue Black White Grey Pink Brown Navy Olive Teal Coral".split(' ');
    let variant = |colour: &str| {
        let attributes = json!([{ "name": "Farbe", "value": colour }]);
        json!({ "id": colour, "groupId": "tee", "title": "Tee", "brand": "1901", "category": ["Tees"], "attributes": attributes })
    };
    put(&shop, colours.map(variant).collect());
    shop.settle();
    for filter in
        [json!({ "attributes": [{ "name": "color", "values": ["CORAL"] }] }), json!({ "brands": ["1901"] })]
    {
        let page = shop.page(json!({ "filter": filter }));
        assert_eq!((products(&page), &page["warnings"]), (vec!["tee".into()], &json!([])));
    }
}
