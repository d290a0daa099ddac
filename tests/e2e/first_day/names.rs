//! The titles that catalogues of different languages and shapes are given.

use std::collections::BTreeSet;

use serde_json::json;

use super::{serve, titles};
use crate::harness::{Folder, texts};

const MODELS: [&str; 8] = ["Aurora", "Borea", "Calma", "Doria", "Elba", "Fiora", "Gaia", "Halden"];

/// Each line is a category and what its products are called. Returns the titles of a new visitor's page.
fn tour(lines: &[(&str, &str)]) -> BTreeSet<String> {
    let rows =
        lines.iter().flat_map(|(category, noun)| MODELS.map(|model| format!("{noun} {model},{category}")));
    let csv = String::from_iter(rows.enumerate().map(|(n, row)| format!("p{n},{row}\n")));
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &format!("id,title,category\n{csv}"));
    titles(&shop.page(json!({}))).into_iter().collect()
}

fn set(titles: &str) -> BTreeSet<String> {
    titles.split('|').map(String::from).collect()
}

#[test]
fn german_titles_without_a_sentence_or_a_category_are_named_by_their_nouns() {
    let nouns =
        ["Duftkerze", "Tasse", "Wolldecke", "Brotkorb", "Weinglas", "Teppich", "Kissen", "Geschirrtuch"];
    assert_eq!(
        tour(&nouns.map(|noun| ("", noun))),
        set(
            "Kollektionen entdecken|Duftkerzen|Tassen|Wolldecken|Brotkörbe|Weingläser|Teppiche|Kissen|Geschirrtücher"
        )
    );
}

#[test]
fn french_categories_in_capitals_are_written_as_french_headings_are() {
    let lines = [
        ("ROBE", "ROBE POUR LE SOIR"),
        ("SACS À MAIN", "SAC AVEC UNE ANSE"),
        ("LINGE DE LIT", "DRAP DE LA MAISON"),
        ("THÉ", "THÉ DU MATIN"),
        ("ÉCHARPE", "ÉCHARPE EN LAINE"),
        ("BIJOUX ET MONTRES", "COLLIER DES ÎLES"),
        ("CHAUSSURE DE SPORT", "CHAUSSURE POUR LA COURSE"),
        ("MANTEAU", "MANTEAU SUR MESURE"),
        ("NOUVEAUTÉS", "PULL DE SAISON"),
    ];
    let expected = "Collections à découvrir|Robes|Sacs à main|Linge de lit|Thé|Écharpes|Bijoux et montres|\
        Chaussures de sport|Manteaux";
    assert_eq!(tour(&lines), set(expected));
}

#[test]
fn a_category_of_goods_is_plural_and_says_whose_it_is_where_that_could_be_mistaken() {
    let categories = [
        "Road Bike",
        "Kitchen",
        "Mens Shirt",
        "Men > Tanks",
        "Women > Bras & Tanks",
        "Women > Dress",
        "Kids > Hats",
        "Yoga",
    ];
    let expected = "Road Bikes|Kitchen|Men's Shirts|Men's Tanks|Women's Bras & Tanks|Dresses|\
        Kids' Hats|Yoga";
    let rows = categories.iter().flat_map(|category| MODELS.map(|model| format!("{model},{category}")));
    let csv = String::from_iter(rows.enumerate().map(|(n, row)| format!("p{n},{row}\n")));
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &format!("id,title,category\n{csv}"));
    let names = texts(&shop.admin.get("/v1/facets?kind=FACET_KIND_CATEGORY")["facets"], "/name");
    let missing = Vec::from_iter(set(expected).into_iter().filter(|name| !names.contains(name)));
    assert!(missing.is_empty(), "{missing:?} are not among {names:?}");
}

#[test]
fn a_stray_category_with_capitals_is_written_as_the_shops_others_are() {
    let lower =
        ["summer dresses", "leather bags", "running shoes", "wool scarves", "straw hats", "silk ties"];
    let others = ["linen shirts", "Cargo Pants", "USB Cables"];
    let titles = tour(&Vec::from_iter(lower.into_iter().chain(others).map(|it| (it, "Item"))));
    assert!(titles.is_superset(&set("Cargo pants|USB cables|Summer dresses")), "{titles:?}");
}

#[test]
fn categories_in_a_script_without_capitals_take_none_from_the_others() {
    let categories = ["手袋", "帽子", "靴下", "時計", "財布", "眼鏡", "香水", "指輪", "Apple Watches"];
    let titles = tour(&categories.map(|it| (it, "Item")));
    assert!(titles.contains("Apple Watches"), "{titles:?}");
}
