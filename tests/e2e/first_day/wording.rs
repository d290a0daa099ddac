//! A merchandiser's changes to facets and templates.

use serde_json::{Value, json};

use super::clothes_csv;
use crate::harness::{Shop, assert_says, eventually, texts};

pub fn a_merchandiser_publishes_renames_and_translates_facets(shop: &Shop) {
    shop.import("catalog", &clothes_csv());
    let get = |path: &str| shop.admin.get(&format!("{path}&shop={}", shop.name));
    let facet = |id: &str| {
        get("/v1/facets?limit=200")["facets"].as_array().unwrap().iter().find(|it| it["id"] == id).cloned()
    };
    let cards = |query: &str| texts(&get(&format!("/v1/cards?limit=200&{query}"))["cards"], "/title");
    let has = |query: &str, title: &str| cards(query).contains(&title.into());
    let save = |base: u32, document: Value| {
        let body = shop.body(json!({ "baseRevision": base, "merchandising": document }));
        shop.admin.send("PUT", "/v1/merchandising", Some(body))
    };

    let organic =
        eventually("the whole catalogue", || facet("tag:organic").filter(|it| it["products"] == 120));
    assert_eq!(organic["public"], false);
    assert_eq!(facet("category:women > dresses").unwrap()["name"], "Women's dresses");
    assert_eq!(
        facet("attribute:color").map(|it| (it["public"].clone(), it["values"].clone())),
        Some((json!(true), json!(4)))
    );
    eventually("the first cards", || has("text=dresses", "Women's dresses in navy").then_some(()));
    assert!(cards("text=organic").is_empty());

    let edits = json!({
        "facets": [
            { "id": "tag:Organic", "public": true, "name": "Organic cotton", "names": { "de": "Bio-Baumwolle" } },
            { "id": "brand:Fleet", "public": false },
            { "id": "attribute:color:navy", "names": { "de": "Marineblau" } },
        ],
        "titles": [{ "id": "range_from", "text": "All of {}" }],
    });
    assert_eq!(save(0, edits).0, 200);
    eventually("the edits to reach the cards", || {
        let is_published =
            has("text=organic", "Organic cotton") && has("text=organic&locale=de", "Bio-Baumwolle");
        (is_published && cards("text=fleet").is_empty() && has("text=quill", "All of Quill")).then_some(())
    });
    assert!(has("text=dresses&locale=de", "Dresses für Damen in Marineblau"));
    eventually("the edits to reach the page", || {
        let page = shop.page(json!({ "layout": "collections" }));
        let titles = super::titles(&page).join("\n");
        (titles.contains("All of ") && !titles.contains("Fleet")).then_some(())
    });

    let faulty = [
        (
            json!({ "titles": [{ "id": "deals_in", "text": "Deals" }] }),
            "titles[0].text: it needs the placeholder {}",
        ),
        (json!({ "titles": [{ "id": "deals", "text": " " }] }), "titles[0].text: a title is blank"),
        (json!({ "facets": [{ "id": "brand:", "public": false }] }), "facets[0].id: a value must follow"),
        (json!({ "facets": [{ "id": "colour:red" }] }), "facets[0].id: it must start with"),
    ];
    faulty.into_iter().for_each(|(document, problem)| assert_says(save(1, document).1, problem));
    shop.admin.post("/v1/merchandising/rollback", shop.body(json!({ "revision": 0, "baseRevision": 1 })));
    eventually("the rollback", || {
        (cards("text=organic").is_empty() && has("text=fleet", "More from Fleet")).then_some(())
    });

    let templates = get("/v1/titles?locale=fr");
    assert_eq!(
        (&templates["templates"][0]["text"], &templates["shopLocale"]),
        (&json!("Sélectionné pour vous"), &json!("en"))
    );
}

pub fn a_parent_category_is_named_as_merchandisers_want_and_synonyms_are_one_card(shop: &Shop) {
    let categories = ["Wholesale > Bags", "Camera > Bags", "Travel > Bags", "Mugs", "Cups"];
    let rows = (0..50).map(|no| format!("p{no},Article {no},{},10 EUR\n", categories[no % 5]));
    shop.import("catalog", &format!("id,title,category,price\n{}", rows.collect::<String>()));
    let facets = json!([
        { "id": "category:Wholesale", "public": false },
        { "id": "category:Wholesale > Bags", "public": true },
        { "id": "category:Camera", "name": "Photo" },
        { "id": "category:Mugs", "name": "Drinkware" },
        { "id": "category:Cups", "name": "Drinkware" },
    ]);
    let body = shop.body(json!({ "baseRevision": 0, "merchandising": { "facets": facets } }));
    assert_eq!(shop.admin.send("PUT", "/v1/merchandising", Some(body)).0, 200);

    let names = |text: &str| {
        texts(&shop.admin.get(&format!("/v1/facets?text={text}&shop={}", shop.name))["facets"], "/name")
    };
    eventually("the new names", || {
        (names("bags") == ["Bags (Photo)", "Bags (Travel)", "Bags"]).then_some(())
    });
    assert_eq!(names("drinkware"), ["Cups", "Mugs"]);
    eventually("one card for both synonyms", || {
        let page = shop.page(json!({ "layout": "collections" }));
        let cards = texts(&super::rows_of_cards(&page).first()?["cards"], "/title");
        (cards.iter().filter(|title| *title == "Drinkware").count() == 1).then_some(())
    });
}
