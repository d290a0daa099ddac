//! Checks the invariants of a page under random layouts and rules.

use std::collections::BTreeSet;

use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::harness::{Folder, Shop, catalog_csv, texts};
use crate::rules::{cards, number, rows, rule, serve, shown, with};

const PAGES: u64 = 500;
const CATEGORIES: [&str; 8] = ["Shoes", "Hats", "Bags", "Lamps", "Mugs", "Tents", "Pens", "Rugs"];
const KINDS: [&str; 6] = ["DEALS", "COLLECTIONS", "RANGE", "INTEREST", "PICKED_FOR_YOU", "POPULAR"];
const SOLD_OUT: [usize; 3] = [1, 7, 20];

struct TestShop {
    shop: Shop,
    products: usize,
    cards: Vec<String>,
}

impl TestShop {
    fn new(shop: Shop, products: usize) -> Self {
        for no in SOLD_OUT.into_iter().filter(|no| *no < products) {
            shop.set_stock(&format!("p{no}"), false);
        }
        let cards = texts(&shop.admin.get(&format!("/v1/cards?limit=30&shop={}", shop.name))["cards"], "/id");
        Self { shop, products, cards }
    }

    fn rule(&self, place: usize, random: &mut Xoshiro256PlusPlus) -> Value {
        let target = match (random.random_range(0..7), self.cards.choose(random)) {
            (0, _) => targets_of(random.random_range(0..5))[1].take(),
            (1, _) => targets_of(random.random_range(0..8))[2].take(),
            (2 | 3, Some(card)) => json!({ "cardId": card }),
            (4, _) => targets_of(random.random_range(0..self.products))[0].take(),
            _ => targets_of(random.random_range(0..self.products.min(45)))[0].take(),
        };
        let action = ["PIN", "PIN", "BOOST", "BOOST", "BURY", "HIDE"].choose(random).unwrap();
        let [row, column, count] = [7, 12, 5].map(|end| random.random_range(0..end));
        with(
            rule(&format!("r{place}"), action, target),
            json!({ "row": row, "column": column, "count": count }),
        )
    }

    fn draft(&self, random: &mut Xoshiro256PlusPlus) -> Value {
        let rules = Vec::from_iter((0..random.random_range(0..12)).map(|place| self.rule(place, random)));
        let rows = Vec::from_iter((0..random.random_range(1..8)).map(|_| row(random)));
        let layouts = Vec::from_iter(random.random_bool(0.7).then(|| json!({ "id": "home", "rows": rows })));
        json!({ "rules": rules, "layouts": layouts, "banners": [{ "id": "hero", "title": "Hero", "url": "/" }] })
    }
}

fn row(random: &mut Xoshiro256PlusPlus) -> Value {
    match random.random_range(0..13) {
        0 => json!({ "banners": ["hero"] }),
        1..=6 => json!({ "kind": format!("CAROUSEL_KIND_{}", KINDS.choose(random).unwrap()) }),
        _ => json!({}),
    }
}

/// Returns the three rule targets that match a product: its id, its brand and its category.
fn targets_of(no: usize) -> [Value; 3] {
    [
        json!({ "productId": format!("p{no}") }),
        json!({ "brand": format!("Brand{}", no % 5) }),
        json!({ "category": format!("Shop > {}", CATEGORIES[no % 8]) }),
    ]
}

fn targets<'a>(draft: &'a Value, action: &str) -> Vec<&'a Value> {
    let rules = draft["rules"].as_array().unwrap().iter();
    rules
        .filter(|rule| rule["action"] == format!("RULE_ACTION_{action}"))
        .map(|rule| &rule["target"])
        .collect()
}

fn check(test_shop: &TestShop, draft: &Value, slots: usize, page: &Value) {
    let (hidden, pinned) = (targets(draft, "HIDE"), targets(draft, "PIN"));
    let is_allowed =
        |no: &usize| !SOLD_OUT.contains(no) && !targets_of(*no).iter().any(|it| hidden.contains(&it));
    let allowed: BTreeSet<usize> = (0..test_shop.products).filter(is_allowed).collect();
    assert!(shown(page).iter().all(|no| allowed.contains(no)), "a product is hidden or sold out");
    assert!(cards(page).all(|card| !hidden.contains(&&json!({ "cardId": card["id"] }))), "a card is hidden");

    // The pins of one draft always fit a whole automatic page.
    if draft["layouts"][0].is_null() && slots == 10 {
        let is_pinned = |no: &&usize| pinned.contains(&&targets_of(**no)[0]);
        assert!(allowed.iter().filter(is_pinned).all(|no| shown(page).contains(no)), "a pin is missing");
    }

    let wanted = draft["layouts"][0]["rows"].as_array().map_or(5, Vec::len);
    let is_plenty = allowed.len() >= 2 * wanted * slots;
    assert!(rows(page).len() == wanted || (rows(page).len() < wanted && !is_plenty), "the number of rows");
    for row in rows(page) {
        let cards = row["cards"].as_array().unwrap();
        let is_pin =
            |card: &Value| targets_of(number(&card["product"])).iter().any(|it| pinned.contains(&it));
        let may_be_short = cards.first().is_some_and(|card| card["kind"] != "CARD_KIND_PRODUCT")
            || allowed.len() < 4
            || (!is_plenty && cards.iter().any(is_pin));
        let shortest = if may_be_short { 1 } else { slots.min(4) };
        assert!((shortest..=slots).contains(&cards.len()), "{} has {} cards", row["title"], cards.len());
    }
}

#[test]
fn no_layout_or_rule_repeats_a_product_passes_the_gate_or_leaves_a_stub_of_a_row() {
    let folder = Folder::new();
    let server = serve(&folder, 600);
    let small = [("tiny", 6), ("small", 14)].map(|(name, products)| {
        let shop = server.shop(name);
        shop.import("catalog", &catalog_csv(products));
        TestShop::new(shop, products)
    });
    let large = TestShop::new(server.shop("default"), 600);
    for seed in 0..PAGES {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(seed);
        let test_shop = small.get(seed as usize % 5).unwrap_or(&large);
        let (draft, slots) = (test_shop.draft(random), *[1, 2, 4, 10, 10].choose(random).unwrap());
        let page =
            test_shop.shop.body(json!({ "visitorId": (["", "v3", "v9"].choose(random)), "slots": slots }));
        println!("seed {seed}: {page} under {draft}");
        let preview = test_shop.shop.admin.post("/v1/home/preview", json!({ "page": page, "draft": draft }));
        check(test_shop, &draft, slots, &preview["page"]);
    }
}
