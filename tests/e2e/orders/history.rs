//! Reports keep an old history, and page through all of it.

use std::collections::BTreeSet;

use serde_json::json;
use vitrine_domain::engagement::Day;

use super::{open, totals};
use crate::harness::{Folder, assert_says, event, texts};
use crate::rules::with;

/// Returns an order of one product for each of `days` days up to the end of 2021.
fn old_orders(days: i32) -> String {
    let line = |n: i32| format!("{},o{n},p{},1.00\n", Day(18_992 - n), n % 150);
    "timestamp,order_id,product_id,price\n".to_owned() + &String::from_iter((0..days).map(line))
}

#[test]
fn no_later_event_pushes_an_old_history_out_of_the_reports() {
    let folder = Folder::new();
    let (server, shop) = open(&folder);
    shop.import("events", &old_orders(390));
    shop.record("v", "VIEW", "p1");
    shop.import("events", "timestamp,visitor_id,type,product_id\n2099-01-01,w,view,p1\n");
    let backdated =
        |n| with(event("x", "VIEW", "p1"), json!({ "time": format!("{}T12:00:00Z", Day(19_000 + n)) }));
    shop.browse((0..500).map(backdated));
    assert_eq!(totals(&shop, ""), [390, 390, 39_000, 0]);
    drop(server);
    let (_server, shop) = open(&folder);
    assert_eq!(totals(&shop, "from=2021-01-01&to=2021-01-31"), [31, 31, 3_100, 0]);
}

#[test]
fn a_report_pages_through_every_product_and_its_spreadsheet_has_them_all() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("events", &old_orders(200));
    let card = shop.admin.get("/v1/cards?theme=all&text=Hats")["cards"][0].take();
    shop.browse([with(event("v", "IMPRESSION", ""), json!({ "items": [{ "cardId": card["id"] }] }))]);
    let mut ids = Vec::new();
    let mut token = String::new();
    while ids.is_empty() || !token.is_empty() {
        let page = shop.report(&format!("sort=revenue&limit=40&pageToken={token}"));
        ids.extend(texts(&page["products"], "/productId"));
        token = page["nextPageToken"].as_str().unwrap().into();
    }
    assert_eq!((ids.len(), BTreeSet::from_iter(&ids).len()), (150, 150));
    assert_eq!(ids, texts(&shop.report("sort=revenue&limit=1000")["products"], "/productId"));

    let sheet = shop.report("format=spreadsheet");
    let sheet = sheet.as_str().unwrap();
    assert_eq!(
        sheet.lines().filter(|line| line.starts_with("\"product\"") && line.ends_with("\"EUR\"")).count(),
        150
    );
    assert_says(sheet, "\"total\",\"\",\"\",\"\",1,0,0,0,200,200,200.00,");
    assert_says(sheet, &format!("\"card\",\"\",{},", card["title"]));
}

#[test]
fn an_unknown_cost_gives_no_margin() {
    let folder = Folder::new();
    let (_server, shop) = open(&folder);
    shop.import("catalog", "id,title,price,currency\nfree-hand,Sketch,30.00,EUR\n");
    shop.import("events", "timestamp,order_id,product_id\n2024-06-01,A,free-hand\n2024-06-01,A,p1\n");
    let report = shop.report("sort=revenue");
    let margins =
        [&report["products"][0], &report["products"][1], &report["totals"]].map(|row| row["margin"].as_str());
    assert_eq!(margins, [None, Some("700"), Some("700")]);
}
