//! Collectors that an admin sets up while the server runs.

use serde_json::{Value, json};

use super::site::{Site, article, product};
use super::{cards, latest, report, run, serve, sorted};
use crate::harness::{Folder, Shop, assert_says, catalog_csv, eventually, texts};

fn put(shop: &Shop, name: &str, setup: Value) -> (u16, Value) {
    shop.admin.send("PUT", "/v1/collectors", Some(json!({ "collector": name, "setup": setup })))
}

fn statuses(shop: &Shop) -> Value {
    shop.admin.get("/v1/collectors")["collectors"].take()
}

#[test]
fn a_collector_is_set_up_changed_and_deleted_and_outlasts_a_restart() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, "");
    let shop = server.shop("default");
    let [kettle, mug, pan] =
        ["Kettle", "Mug", "Pan"].map(|it| site.put(&format!("/p/{it}"), product(it, it, "InStock")));
    shop.import("catalog", &format!("id,title,url\nfed,Mug of the feed,{mug}\n"));
    let entries = format!("<url><loc>{kettle}</loc></url><url><loc>{mug}</loc></url>");
    let sitemaps = [site.put("/sitemap.xml", format!("<urlset>{entries}</urlset>"))];
    let setup = json!({ "paths": ["/p/*"], "sitemaps": sitemaps, "periodSeconds": 3_600 });
    assert_eq!(put(&shop, "goods", setup).0, 200);
    eventually("the first batch", || (statuses(&shop)[0]["lastBatch"]["collected"] == 2).then_some(()));
    assert_eq!(sorted(&cards(&shop, "", "PRODUCT"), "title"), ["Kettle", "Mug of the feed"]);

    report(&shop, 1, json!({ "url": pan }));
    let mut setup = statuses(&shop)[0]["setup"].take();
    setup["capacity"] = 50.into();
    assert_eq!(put(&shop, "goods", setup).0, 200);
    eventually("the page that was queued before", || (statuses(&shop)[0]["items"] == 3).then_some(()));

    drop(server);
    let server = serve(&folder, &site, "");
    let shop = server.shop("default");
    assert_eq!(json!([statuses(&shop)[0]["capacity"], statuses(&shop)[0]["items"]]), json!([50, 3]));
    shop.admin.call("DELETE", "/v1/collectors?collector=goods", None);
    assert_eq!(sorted(&cards(&shop, "", "PRODUCT"), "title"), ["Mug of the feed"]);
    assert_eq!(
        (statuses(&shop), shop.admin.send("DELETE", "/v1/collectors?collector=goods", None).0),
        (json!([]), 404)
    );
}

/// Checks a collector of articles on the default shop of any deployment that lists the site.
pub fn brings_and_takes_its_articles(shop: &Shop, site: &Site) {
    shop.import("catalog", &catalog_csv(200));
    assert_eq!(put(shop, "journal", json!({ "type": "ITEM_TYPE_ARTICLE" })).0, 200);
    let page =
        |n| site.put(&format!("/blog/{n}"), article(&format!("Shoes, part {n}"), "2026-01-01", "Shoes", ""));
    run(shop, "journal", &Vec::from_iter((0..6).map(page)));
    assert_eq!(latest(shop, "journal")["items"].as_array().unwrap().len(), 6);
    assert!(!cards(shop, "", "ARTICLE").is_empty());
    assert_says(put(shop, "journal", json!({ "type": "ITEM_TYPE_PRODUCT" })).1, "type cannot change");
    shop.admin.call("DELETE", "/v1/collectors?collector=journal", None);
    assert!(cards(shop, "", "ARTICLE").is_empty());
}

#[test]
fn an_admins_collector_brings_its_articles_to_the_page_and_takes_them_away() {
    let (folder, site) = (Folder::new(), Site::start());
    brings_and_takes_its_articles(&serve(&folder, &site, "").shop("default"), &site);
}

#[test]
fn a_wrong_setup_is_refused_and_the_settings_file_wins() {
    let (folder, site, elsewhere) = (Folder::new(), Site::start(), Site::start());
    let server = serve(&folder, &site, "collectors.fixed = {}");
    let shop = server.shop("default");
    for (name, setup, reason) in [
        ("new", json!({ "sitemaps": [elsewhere.url("/sitemap.xml")] }), "fetch.hosts"),
        ("new", json!({ "selectors": { "id": "p[" } }), "selector"),
        ("new", json!({ "periodSeconds": 0 }), "period must be"),
        ("new", json!({ "paths": ["/".repeat(70_000)] }), "limit"),
        ("New/one", json!({}), "name must be"),
        ("fixed", json!({}), "settings file"),
    ] {
        assert_says(put(&shop, name, setup).1["error"]["message"].take(), reason);
    }
    assert_says(shop.admin.send("DELETE", "/v1/collectors?collector=fixed", None).1, "settings file");
    assert_eq!(texts(&statuses(&shop), "/name"), ["fixed"]);
    assert!(elsewhere.requests().is_empty());
}
