//! From an article's page to its card.

use serde_json::json;

use super::site::{Site, article};
use super::{cards, latest, report, serve};
use crate::harness::{Folder, Shop, catalog_csv, eventually, texts};
use crate::rules::rule;

pub const SETTINGS: &str = "titles.en.articles = 'From the journal'
    collectors.journal = { type = 'article', period = '100ms' }";

pub fn suit_each_shopper(shop: &Shop, site: &Site) {
    shop.import("catalog", &catalog_csv(200));
    // The audience likes mugs.
    (0..10).for_each(|n| shop.record(&format!("v{n}"), "VIEW", "p4"));
    for (visitor, product) in [("walker", "p0"), ("camper", "p5"), ("reader", "p3")] {
        shop.record(visitor, "VIEW", product);
    }
    let pages = [
        ("/shoes", article("Walking well", "2024-01-01", "Shoes", "")),
        ("/tents", article("A night out", "2024-01-02", "Trips", "tent, stars")),
        ("/lamps", article("How to hang a lamp", "2024-01-03", "Home", "")),
        ("/mugs", article("Our mugs", "2024-01-04", "Home", "")),
        ("/news", article("We have moved", "2024-06-01", "News", "")),
        ("/undated", article("Some day", "", "News", "")),
    ];
    pages.into_iter().for_each(|(path, page)| report(shop, 1, json!({"url": site.put(path, page)})));
    let count = |list: &str| latest(shop, "journal")[list].as_array().unwrap().len();
    eventually("the articles", || ((count("items"), count("refusals")) == (5, 1)).then_some(()));
    assert_eq!(texts(&latest(shop, "journal")["refusals"], "/reason"), ["published_at is missing"]);

    let titles = |visitor| texts(&cards(shop, visitor, "ARTICLE").into(), "/title");
    assert_eq!(
        ["walker", "camper", "reader", "stranger"].map(|visitor| titles(visitor).remove(0)),
        ["Walking well", "A night out", "How to hang a lamp", "Our mugs"]
    );
    assert_eq!(titles("stranger")[4..], ["We have moved"]);

    let rows = shop.page(json!({"visitorId": "walker"}))["carousels"].take();
    assert_eq!(
        json!([rows[4]["title"], rows[4]["kind"], rows[5]]),
        json!(["From the journal", "CAROUSEL_KIND_ARTICLES", null])
    );
    let card = &rows[4]["cards"][0];
    assert_eq!(
        json!([card["url"], card["imageUrl"], card["text"], card["product"]]),
        json!([site.url("/shoes"), site.url("/cover.jpg"), "All about: Walking well", null])
    );
    assert!(card["publishTime"].as_str().unwrap().starts_with("2024-01-01T00:00:00"));
    let click = json!({
        "visitorId": "walker", "type": "EVENT_TYPE_CLICK", "items": [{"cardId": card["id"], "position": 1}],
        "attributionToken": rows[4]["attributionToken"],
    });
    assert_eq!(shop.storefront.post("/v1/events", json!({"events": [click]}))["accepted"], 1);

    let hide = rule("article", "HIDE", json!({"cardId": card["id"]}));
    let request =
        json!({"page": shop.body(json!({"visitorId": "walker", "slots": 4})), "draft": {"rules": [hide]}});
    let left =
        texts(&shop.admin.post("/v1/home/preview", request)["page"]["carousels"][4]["cards"], "/title");
    assert!(left.len() == 4 && !left.contains(&"Walking well".into()), "{left:?}");

    site.answer("/shoes", 404, &[]);
    report(shop, 1, json!({"url": site.url("/shoes"), "looksNotFound": true}));
    eventually("the article to go", || (!titles("walker").contains(&"Walking well".into())).then_some(()));
}

#[test]
fn article_cards_suit_each_shopper() {
    let (folder, site) = (Folder::new(), Site::start());
    suit_each_shopper(&serve(&folder, &site, SETTINGS).shop("default"), &site);
}

#[test]
fn one_article_under_invented_urls_is_one_card() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, SETTINGS);
    let shop = server.shop("default");
    let url = site.put("/news", article("We have moved", "2024-06-01", "News", ""));
    let urls: Vec<String> = (0..5).map(|n| format!("{url}?id={n}")).collect();
    super::run(&shop, "journal", std::slice::from_ref(&url));
    super::run(&shop, "journal", &urls);
    assert_eq!(texts(&cards(&shop, "", "ARTICLE").into(), "/url"), [url]);
}
