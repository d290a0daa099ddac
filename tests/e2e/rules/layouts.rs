//! Layouts, banners and campaigns.

use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::MINUTE;

use super::{cards, number, read, rows, sale, save, serve, shown, with};
use crate::harness::{Folder, catalog_csv, event, eventually, texts};

#[test]
fn a_layout_fixes_rows_and_a_campaign_can_be_previewed_before_it_is_saved() {
    let folder = Folder::new();
    let server = serve(&folder, 3_000);
    let shop = server.shop("default");
    let mixcard =
        json!({ "slug": "best", "title": "Top sellers", "coefficients": { "units": 1 }, "brand": "Brand1" });
    shop.admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
    let preview = |when: Value| {
        let page = json!({ "userId": "anyone", "locale": "de-AT" });
        shop.admin.post("/v1/home/preview", with(json!({ "page": page, "draft": sale() }), when))
    };
    // The clocks go forward on the 29th.
    let layouts =
        ["2099-03-28T07:59:59Z", "2099-03-28T08:00:00Z", "2099-03-30T06:59:59Z", "2099-03-30T07:00:00Z"]
            .map(|time| preview(json!({ "time": time }))["layout"].take());
    assert_eq!(layouts, ["", "sale", "sale", ""]);
    let during = preview(json!({ "localTime": "2099-03-28T09:00" }));
    let page = &during["page"];
    assert_eq!((&during["campaigns"], &during["rules"]), (&json!(["spring"]), &json!(["pin-p2990"])));
    assert_eq!(texts(&rows(page)[0]["cards"], "/title"), ["Frühling"]);
    assert!(rows(page).len() == 4 && rows(page)[1]["title"] == "Cheap mugs" && shown(page).contains(&2990));
    let is_cheap_mug = |card: &Value| {
        number(card) % 8 == 4 && card["product"]["price"].as_str().unwrap().parse::<u32>().unwrap() <= 2_000
    };
    assert!(rows(page)[1]["cards"].as_array().unwrap().iter().all(is_cheap_mug));
    assert!(cards(page).any(|card| card["theme"] == "THEME_OFFER"), "{page}");
    assert!(cards(page).all(|card| card["explanation"]["reason"] != ""));
    let click = with(
        event("v1-5f0c9d1e77a04b2c", "CLICK", "p4"),
        json!({ "attributionToken": rows(page)[1]["attributionToken"] }),
    );
    assert_eq!(shop.storefront.post("/v1/events", json!({ "events": [click] }))["accepted"], 0);
    assert_eq!(read(&shop)["merchandising"]["campaigns"], json!([]));

    save(&shop, sale());
    assert_eq!(rows(&shop.page(json!({}))).len(), 5);
    let app = shop.page(json!({ "layout": "app", "locale": "de" }));
    let titles = texts(&app["carousels"], "/title");
    assert_eq!([0, 2, 3].map(|row| &titles[row]), ["Unsere Auswahl", "Top sellers", "Angebote"]);
    assert_eq!(texts(&rows(&app)[0]["cards"], "/id"), ["p2999", "p5", "p2991"]);
    assert!(rows(&app)[2]["cards"].as_array().unwrap().iter().all(|card| number(card) % 5 == 1));
    let lengths = Vec::from_iter(rows(&app).iter().map(|row| row["cards"].as_array().unwrap().len()));
    assert!(lengths[2..4] == [6, 6] && lengths[1..].iter().all(|it| (4..=6).contains(it)), "{lengths:?}");
    assert!(shown(&app).len() >= 27 && !titles.contains(&"Cheap mugs".into()), "{titles:?}");
    let viewed = shop.page(json!({ "layout": "app", "latestViews": ["p100", "p102", "p103", "p104"] }));
    assert_eq!(rows(&viewed)[1]["kind"], "CAROUSEL_KIND_KEEP_SHOPPING");
}

#[test]
fn a_campaign_switches_by_itself_on_the_minute() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    shop.import("catalog", &catalog_csv(200));
    let start = Time((Time::now() + MINUTE).0 / 60_000 * 60_000);
    let mut document = sale();
    document["campaigns"][0] = json!({ "id": "spring", "start": start.to_string()[..16], "layout": "sale" });
    save(&shop, document);
    eventually("the campaign", || {
        let (before, page, after) = (Time::now(), shop.page(json!({})), Time::now());
        let is_on = rows(&page)[0]["kind"] == "CAROUSEL_KIND_BANNERS";
        assert!(if is_on { after >= start } else { before < start }, "{before} {after} {start}");
        std::thread::sleep(MINUTE / 300);
        is_on.then(|| assert_eq!(rows(&page)[1]["title"], "Cheap mugs"))
    });
    let offers = || shop.admin.get("/v1/cards?theme=mugs")["cards"].as_array().unwrap().len();
    eventually("the collection's cards", || (offers() > 0).then_some(()));
}

#[test]
fn a_campaign_shows_the_built_in_layout_in_a_shop_without_layouts_or_rules() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let shop = server.shop("default");
    save(
        &shop,
        json!({ "campaigns": [{ "id": "cards", "start": "2020-01-01T00:00", "layout": "collections" }] }),
    );
    assert_eq!(rows(&shop.page(json!({})))[0]["kind"], "CAROUSEL_KIND_COLLECTIONS");
}
