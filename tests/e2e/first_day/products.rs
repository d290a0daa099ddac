//! Departments, styles, sizes and the tour.

use std::collections::BTreeSet;

use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::days;

use super::{clothes_csv, rows, serve};
use crate::harness::{Folder, catalog_csv, event, products, texts};

const DRESSES: [&str; 3] =
    ["women-dresses-Alder-Navy", "women-dresses-Birch-Navy", "women-dresses-Ember-Navy"];

fn style(id: &str) -> &str {
    id.rsplit_once('-').unwrap().0
}

fn assert_one_of_each_style(ids: &[String]) {
    assert_eq!(BTreeSet::from_iter(ids.iter().map(|id| style(id))).len(), ids.len(), "{ids:?}");
}

#[test]
fn a_page_keeps_to_the_department_widens_within_it_and_has_each_style_once() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    let page = shop.page(json!({ "latestViews": DRESSES, "exclude": DRESSES, "slots": 6, "explain": true }));
    let shown = products(&page);
    assert!(shown.len() >= 24 && shown.iter().all(|id| id.starts_with("women-")), "{shown:?}");
    assert_one_of_each_style(&shown);
    assert!(
        shown[0].starts_with("women-dresses") && shown.contains(&"women-dresses-Fjord-Navy".into()),
        "{shown:?}"
    );
    assert!(rows(&page).iter().any(|row| row["kind"] == "CAROUSEL_KIND_INTEREST" && !row["title"].to_string().contains("dress")));
    for row in rows(&page).iter().filter(|row| row["kind"] == "CAROUSEL_KIND_PICKED_FOR_YOU") {
        let signals = texts(&row["cards"], "/explanation/signals/0/name");
        assert!(
            signals.iter().all(|it| ["similar", "affinity", "nearby"].contains(&it.as_str())),
            "{signals:?}"
        );
    }

    let related = shop.storefront.get(&format!("/v1/related?productIds={}&limit=10", DRESSES[0]));
    let similar = texts(&related["similar"], "/id");
    assert_eq!(similar.len(), 10);
    assert_one_of_each_style(&[similar, vec![DRESSES[0].into()]].concat());
}

#[test]
fn a_department_opens_once_shoppers_are_seen_to_cross_to_it() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    let visit = |n: usize| {
        let [from, to] = [("women", n), ("men", n / 8)]
            .map(|(it, n)| format!("{it}-hats-{}-{}", super::STYLES[n % 8], super::COLOURS[n % 4]));
        format!("2024-06-01T10:00:00Z,v{n},view,{from}\n2024-06-01T10:01:00Z,v{n},view,{to}\n")
    };
    let has_mens =
        || products(&shop.page(json!({ "latestViews": DRESSES }))).iter().any(|id| id.starts_with("men-"));
    assert!(!has_mens());
    shop.import(
        "events",
        &format!("timestamp,visitor_id,type,product_id\n{}", String::from_iter((0..64).map(visit))),
    );
    assert!(has_mens());
}

#[test]
fn a_purchase_does_not_lead_the_page_and_tells_the_shoppers_size() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    let bought = "women-coats-Birch-Navy";
    shop.record("ann", "PURCHASE", &format!("{bought}-L"));
    let first_row = || {
        shop.settle();
        texts(&shop.page(json!({ "visitorId": "ann" }))["carousels"][0]["cards"], "/product/id")
    };
    let before = first_row();
    assert!(before[0].starts_with("women-") && !before.contains(&bought.into()), "{before:?}");

    shop.set_stock(&format!("{}-S", before[0]), false);
    assert_eq!(first_row()[0], before[0]);
    shop.set_stock(&format!("{}-S", before[0]), true);
    shop.set_stock(&format!("{}-L", before[0]), false);
    assert!(!first_row()[..3].contains(&before[0]));
}

#[test]
fn a_style_is_shown_in_the_colour_that_has_more_sizes_left() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    // Neither colour of this style is that of the viewed dress, so only their sizes tell them apart.
    let after_a_view = || {
        let shown = products(&shop.page(json!({ "latestViews": ["women-dresses-Birch-Navy"] })));
        shown.into_iter().find(|id| id.starts_with("women-dresses-Dune-")).unwrap()
    };
    let best = after_a_view();
    for size in ["S", "M"] {
        shop.set_stock(&format!("{best}-{size}"), false);
    }
    shop.settle();
    assert_ne!(after_a_view(), best);
}

#[test]
fn what_shoppers_buy_again_does_lead() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &catalog_csv(200));
    let orders = (0..40).flat_map(|n| {
        [15, 8].map(|ago| format!("{},v{n},purchase,p{}\n", Time::now() - days(ago), 4 + 8 * (n % 5)))
    });
    shop.import("events", &format!("timestamp,visitor_id,type,product_id\n{}", String::from_iter(orders)));
    shop.send_with_key([event("ann", "PURCHASE", "p100")]);
    shop.settle();
    assert!(shop.shown_to("ann")[..3].contains(&"p100".into()));
}

#[test]
fn new_visitors_get_different_tours_that_owe_nothing_to_the_order_of_the_file() {
    let csv = clothes_csv();
    let (header, body) = csv.split_once('\n').unwrap();
    let reversed = format!("{header}\n{}\n", Vec::from_iter(body.lines().rev()).join("\n"));
    for (csv, first_category) in [(&csv, "women-dresses"), (&reversed, "men-bags")] {
        let folder = Folder::new();
        let (_server, shop) = serve(&folder, csv);
        let pages: Vec<Value> =
            (0..30).map(|n| shop.page(json!({ "visitorId": format!("v{n}"), "slots": 6 }))).collect();
        for page in &pages {
            assert!(
                rows(page).len() == 5 && rows(page).iter().all(|row| row["kind"] != "CAROUSEL_KIND_RANGE"),
                "{page}"
            );
            assert_one_of_each_style(&products(page));
        }
        let shown: Vec<String> = pages.iter().flat_map(products).collect();
        assert!(BTreeSet::from_iter(&shown).len() > 100);
        // The category has a twelfth of the products.
        assert!(shown.iter().filter(|id| id.starts_with(first_category)).count() < shown.len() / 4);
    }
}

#[test]
fn a_small_shop_gets_fewer_rows_and_no_padding_unless_it_asks_for_more() {
    let folder = Folder::new();
    let row = |n: usize| format!("p{n},Item p{n},{}\n", ["Mugs", "Mugs", "Plates", "Bowls"][n % 4]);
    let (_server, shop) =
        serve(&folder, &format!("id,title,category\n{}", String::from_iter((0..20).map(row))));
    let mut titles = texts(&shop.page(json!({}))["carousels"], "/title");
    titles.sort();
    assert_eq!(titles, ["Bowls", "Mugs", "Plates"]);
    assert_eq!(rows(&shop.page(json!({ "carousels": 5 }))).len(), 5);
}

#[test]
fn viewed_products_lead_no_row_of_picks_and_get_their_own_once_there_are_four() {
    let folder = Folder::new();
    let (_server, shop) = serve(&folder, &clothes_csv());
    let is_viewed = |id: &String| DRESSES.contains(&id.as_str());
    let page = shop.page(json!({ "latestViews": DRESSES }));
    assert_eq!(rows(&page)[0]["title"], "Picked for you");
    assert!(!texts(&rows(&page)[0]["cards"], "/product/id").iter().any(is_viewed));
    for row in rows(&page).iter().filter(|row| row["kind"] != "CAROUSEL_KIND_COLLECTIONS") {
        assert!(texts(&row["cards"], "/product/id").iter().is_sorted_by_key(is_viewed), "{row}");
    }
    let only_row = products(&shop.page(json!({ "latestViews": DRESSES, "carousels": 1 })));
    assert!(only_row.iter().is_sorted_by_key(is_viewed) && !is_viewed(&only_row[0]), "{only_row:?}");

    let four = [&DRESSES[..], &["women-dresses-Dune-Red"]].concat();
    let page = shop.page(json!({ "latestViews": four }));
    let own = rows(&page).iter().find(|row| row["title"] == "Keep shopping").unwrap();
    assert_eq!(own["cards"].as_array().unwrap().len(), 4);
}

#[test]
fn a_small_shop_keeps_to_the_shoppers_department_though_its_page_is_then_shorter() {
    let folder = Folder::new();
    let row = |n: usize| format!("p{n},Item p{n},{}\n", if n < 12 { "Women" } else { "Men" });
    let (_server, shop) =
        serve(&folder, &format!("id,title,category\n{}", String::from_iter((0..24).map(row))));
    let shown = products(&shop.page(json!({ "latestViews": ["p0"] })));
    assert!(shown.len() >= 10 && shown.iter().all(|id| id[1..].parse::<usize>().unwrap() < 12), "{shown:?}");
}
