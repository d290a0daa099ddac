//! Collection cards that a shop's own search decides.

use serde_json::{Value, json};

use super::site::Site;
use super::{cards, serve, sorted};
use crate::harness::{Folder, Shop, catalog_csv, eventually, texts};

/// The categories of the products `p0`, `p1`, … in the catalogue.
const CATEGORIES: [&str; 7] = ["shoes", "hats", "bags", "lamps", "mugs", "tents", "pens"];

fn settings(keep: &str) -> String {
    format!(
        "[shops.default.poller]
        queries.new = '{{site}}/search/{{category}}?sort={{theme}}'
        landing_url_path = '/link'
        count_path = '/hits/total'
        product_ids_path = '/hits/list/*/sku'
        keep = '{keep}'
        [cards.periods]
        new = '1s'"
    )
}

/// Sets the search's reply for a category, which leads with the category's first two products.
fn reply(site: &Site, category: usize, link: &str, total: u32) {
    let list = [category, category + 8].map(|n| json!({"sku": format!("p{n}")}));
    let reply = json!({"link": link, "hits": {"total": total, "list": list}});
    site.put(&format!("/search/shop-{}", CATEGORIES[category]), reply.to_string());
}

/// Stocks the shop, and gives each category more views than the next.
fn open(shop: &Shop, site: &Site) {
    for (n, name) in CATEGORIES.iter().enumerate() {
        reply(site, n, &format!("/{name}"), 30);
    }
    shop.import("catalog", &catalog_csv(200));
    for n in 0..CATEGORIES.len() {
        (n..CATEGORIES.len())
            .for_each(|visitor| shop.record(&format!("v{n}-{visitor}"), "VIEW", &format!("p{n}")));
    }
    await_cards(shop, &["/bags", "/hats", "/lamps", "/mugs", "/pens", "/shoes", "/tents"]);
}

fn await_cards(shop: &Shop, urls: &[&str]) {
    eventually(&format!("the cards {urls:?}"), || {
        (sorted(&cards(shop, "", "COLLECTION"), "url") == urls).then_some(())
    });
}

fn queries(shop: &Shop) -> Value {
    shop.admin.get("/v1/poller/queries")["queries"].take()
}

#[test]
fn the_search_decides_each_card_and_stock_gates_it() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, &settings("1h"));
    let shop = server.shop("default");
    open(&shop, &site);
    let listed = queries(&shop);
    let expected = CATEGORIES.map(|name| site.url(&format!("/search/shop-{name}?sort=new")));
    assert_eq!(texts(&listed, "/url")[1..], expected);
    assert_eq!(json!([listed[1]["theme"], listed[1]["productIds"]]), json!(["THEME_NEW", ["p0", "p8"]]));
    let shoes = || cards(&shop, "", "COLLECTION").into_iter().find(|card| card["url"] == "/shoes");
    let card = shoes().unwrap();
    assert_eq!(json!([card["title"], card["productCount"]]), json!(["New in Shoes", 30]));

    shop.set_stock("p0", false);
    assert_eq!(shoes().unwrap()["product"]["id"], "p8");
    shop.set_stock("p8", false);
    assert_eq!(shoes(), None);

    reply(&site, 1, "/hats", 0);
    reply(&site, 2, "javascript:alert(1)", 30);
    site.answer("/search/shop-lamps", 500, &[]);
    let has_failed = |at: usize| queries(&shop)[at]["error"] != "";
    eventually("two polls to fail", || (has_failed(3) && has_failed(4)).then_some(()));
    await_cards(&shop, &["/bags", "/lamps", "/mugs", "/pens", "/tents"]);
}

#[test]
fn a_card_whose_polls_fail_lapses() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, &settings("5s"));
    let shop = server.shop("default");
    open(&shop, &site);
    site.answer("/search/shop-shoes", 503, &[]);
    await_cards(&shop, &["/bags", "/hats", "/lamps", "/mugs", "/pens", "/tents"]);
    assert_eq!(queries(&shop)[1]["error"], "the search answers 503 Service Unavailable");
}

#[test]
fn a_poll_carries_its_authorization_which_is_never_shown() {
    let (folder, site) = (Folder::new(), Site::start());
    site.require_authorization("Bearer hunter2");
    let secret = folder.write("search-key", "Bearer hunter2\n");
    let header = format!("headers.authorization = {{ file = {secret:?} }}\nkeep =");
    let server = serve(&folder, &site, &settings("1h").replace("keep =", &header));
    let shop = server.shop("default");
    open(&shop, &site);
    assert!(!format!("{}{}", queries(&shop), server.log()).contains("hunter2"));
}
