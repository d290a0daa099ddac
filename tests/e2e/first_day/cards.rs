//! Rows of collection cards, and the page that has only those.

use std::collections::BTreeSet;

use serde_json::json;

use super::{clothes_csv, rows, rows_of_cards, serve, titles};
use crate::harness::{Folder, assert_says, catalog_csv, products, texts};

#[test]
fn the_page_of_cards_runs_from_the_shoppers_interests_to_the_whole_shop() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    let page = shop
        .page(json!({ "layout": "collections", "slots": 5, "latestViews": ["women-dresses-Birch-Navy"] }));
    let row_titles = texts(&page["carousels"], "/title");
    assert_eq!((rows_of_cards(&page).len(), &page["warnings"]), (5, &json!([])), "{row_titles:?}");
    assert_eq!(row_titles[0], "Explore Women's dresses");
    assert!(row_titles.contains(&"Shop by brand".into()), "{row_titles:?}");
    let all = titles(&page);
    assert_eq!(BTreeSet::from_iter(&all).len(), all.len(), "{all:?}");

    let mut liked = 0;
    for (row, title) in rows(&page).iter().zip(&row_titles) {
        let Some(subject) =
            ["Explore ", "Because you like "].iter().find_map(|start| title.strip_prefix(start))
        else {
            continue;
        };
        liked += usize::from(title.starts_with("Because"));
        assert!(
            texts(&row["cards"], "/title")
                .iter()
                .all(|card| card.to_lowercase().contains(&subject.to_lowercase())),
            "{row}"
        );
    }
    assert!(liked > 0, "{row_titles:?}");
}

#[test]
fn a_layout_with_more_rows_of_cards_than_the_shop_can_fill_is_warned_of() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &catalog_csv(40));
    let page = shop.page(json!({ "layout": "collections" }));
    assert!(rows_of_cards(&page).len() < rows(&page).len());
    assert_says(&page["warnings"][0], "asks for 5 rows of collection cards");
}

#[test]
fn a_row_of_cards_has_no_category_more_than_twice_and_nothing_private() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    for views in
        [&[][..], &["women-dresses-Birch-Navy", "women-dresses-Dune-Red", "women-dresses-Grove-Ochre"]]
    {
        let page = shop.page(json!({ "latestViews": views }));
        let cards = texts(&rows_of_cards(&page)[0]["cards"], "/title");
        for kind in super::KINDS {
            assert!(
                cards.iter().filter(|title| title.contains(&format!("Women's {kind}"))).count() <= 2,
                "{cards:?}"
            );
        }
        let all = titles(&page).join("\n");
        assert!(
            ["F14", "isible", "Winter", "NORDHAVN", "Explore"].iter().all(|word| !all.contains(word)),
            "{all}"
        );
    }
}

#[test]
fn a_shop_without_categories_is_named_by_what_its_products_are_in_its_own_language() {
    let nouns = ["Bougie", "Coussin", "Miroir", "Panier", "Tapis", "Lampe", "Vase", "Plateau", "Cadre"];
    let details = [
        "en lin",
        "de la mer",
        "pour le jardin",
        "avec un motif",
        "du marché",
        "et sa housse",
        "à poser",
        "des îles",
    ];
    let names = nouns.iter().flat_map(|noun| details.map(|detail| format!("{noun} {detail}")));
    let csv = String::from_iter(names.enumerate().map(|(n, title)| format!("p{n},{title}\n")));
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &format!("id,title\n{csv}"));
    let page = shop.page(json!({}));
    let kinds =
        ["Bougies", "Coussins", "Miroirs", "Paniers", "Tapis", "Lampes", "Vases", "Plateaux", "Cadres"];
    let (named, others): (Vec<String>, Vec<String>) =
        titles(&page).into_iter().partition(|it| kinds.contains(&it.as_str()));
    assert!(named.len() >= 8, "{named:?}");
    assert_eq!(others, ["Collections à découvrir"]);
    assert!(titles(&shop.page(json!({ "locale": "nl-BE" }))).contains(&"Collecties om te ontdekken".into()));
}

#[test]
fn a_card_of_products_like_one_leads_to_them_while_that_one_may_be_shown() {
    let kinds = ["mug", "lamp", "candle", "basket", "mirror", "vase", "tray", "clock", "bowl", "jug"];
    let motifs = ["Amber", "Coral", "Fern", "Lotus", "Maple", "Otter", "Poppy", "Wren"];
    let common = kinds.iter().flat_map(|kind| motifs.map(|motif| format!("{motif} {kind}")));
    // No noun heads enough of these to be a kind.
    let odd = (0..60).map(|n| {
        format!("Tidal Reach Voyager {}{}", ["ka", "lo", "mi", "nu", "po", "ri"][n % 6], kinds[n / 6])
    });
    let csv = String::from_iter(common.chain(odd).enumerate().map(|(n, title)| format!("p{n},{title}\n")));
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &format!("id,title\n{csv}"));
    let page = shop.page(json!({ "latestViews": ["p90", "p100"], "carousels": 3, "slots": 5 }));
    let cards = rows_of_cards(&page)[0]["cards"].as_array().unwrap();
    let card = cards
        .iter()
        .find(|card| card["title"] == format!("More like {}", card["product"]["title"].as_str().unwrap()));
    let card = card.unwrap_or_else(|| panic!("{:?} {:?}", titles(&page), products(&page)));

    let path = format!("/v1/collection?card={}&pageSize=200", card["id"].as_str().unwrap());
    let list = shop.storefront.get(&path);
    assert_eq!((&list["title"], &list["url"]), (&card["title"], &card["url"]));
    let listed = texts(&list["products"], "/title");
    assert!(
        card["productCount"] == listed.len() && listed.iter().all(|title| title.starts_with("Tidal")),
        "{listed:?}"
    );
    shop.admin.post("/v1/products/unpublish", json!({ "ids": [card["product"]["id"]] }));
    assert_eq!(shop.storefront.send("GET", &path, None).0, 404);
}

#[test]
fn no_card_is_a_part_of_another_or_of_a_new_visitors_row() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    let is_within = |part: &String, whole: &String| part.starts_with(&format!("{whole} "));
    for visitor in 0..10 {
        let all = titles(&shop.page(json!({ "visitorId": format!("v{visitor}") })));
        assert!(!all.iter().any(|part| all.iter().any(|whole| is_within(part, whole))), "{all:?}");
    }
    let page = shop.page(json!({ "latestViews": ["women-dresses-Birch-Navy", "women-dresses-Dune-Red"] }));
    let cards = texts(&rows_of_cards(&page)[0]["cards"], "/title");
    assert!(!cards.iter().any(|part| cards.iter().any(|whole| is_within(part, whole))), "{cards:?}");
}
