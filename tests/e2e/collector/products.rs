//! From reports and sitemaps to the catalogue, and out of it again.

use std::io::Write;

use serde_json::{Value, json};

use super::site::{Site, article, product};
use super::{cards, latest, report, run, serve, sorted};
use crate::backups::{back_up, restore};
use crate::harness::{Folder, Shop, eventually, succeeded, texts, vitrine};

/// The period is so long that batches run only when a test asks.
const ON_REQUEST: &str = "[shops.default.collectors.goods]\nperiod = '1h'\n";

fn titles(shop: &Shop) -> Vec<String> {
    sorted(&cards(shop, "", "PRODUCT"), "title")
}

fn status(shop: &Shop) -> Value {
    shop.admin.get("/v1/collectors")["collectors"][0].take()
}

#[test]
fn many_reports_make_one_fetch_and_only_the_page_is_believed() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, ON_REQUEST);
    let shop = server.shop("default");
    let url = site.put("/kettle", product("K1", "Kettle", "InStock"));
    let seen =
        |hash| json!({"itemId": "made-up", "url": format!("{url}?email=a@b.example"), "contentHash": hash});
    report(&shop, 50, seen("first"));
    assert_eq!(status(&shop)["queued"], 1);
    assert_eq!(run(&shop, "goods", &[])["collected"], 1);
    assert_eq!(site.requests(), ["/kettle"]);
    let card = cards(&shop, "", "PRODUCT").remove(0);
    assert_eq!(json!([card["id"], card["url"], card["product"]["price"]]), json!(["K1", url, "1990"]));
    assert_eq!(shop.history("visitorId=reader0"), None);

    report(&shop, 50, seen("first"));
    run(&shop, "goods", &[]);
    assert!(site.requests().is_empty());
    assert_eq!(latest(&shop, "goods")["items"][0]["views"], "100");

    site.put("/kettle", product("K1", "Kettle", "SoldOut"));
    report(&shop, 1, seen("second"));
    run(&shop, "goods", &[]);
    assert!(titles(&shop).is_empty());
    assert_eq!(status(&shop)["health"], "COLLECTOR_HEALTH_HEALTHY");
}

#[test]
fn invented_hashes_and_urls_cost_little() {
    let (folder, site, elsewhere) = (Folder::new(), Site::start(), Site::start());
    let server = serve(&folder, &site, &format!("{ON_REQUEST}queue_size = 300"));
    let shop = server.shop("default");
    let url = site.put("/kettle", product("K1", "Kettle", "InStock"));
    for hash in 0..10 {
        report(&shop, 1, json!({"url": url, "contentHash": hash.to_string()}));
        run(&shop, "goods", &[]);
    }
    assert_eq!(site.requests().len(), 3);

    report(&shop, 1, json!({"url": elsewhere.url("/kettle")}));
    report(&shop, 2, json!({"url": site.put("/mug", product("M1", "Mug", "InStock"))}));
    report(&shop, 2, json!({"url": format!("{url}?id=invented")}));
    let view =
        |n| json!({"visitorId": "v", "type": "EVENT_TYPE_VIEW", "page": {"url": site.url(&format!("/{n}"))}});
    shop.storefront.post("/v1/events", json!({"events": (0..900).map(view).collect::<Vec<_>>()}));
    assert!((151..=301).contains(&status(&shop)["queued"].as_u64().unwrap()));
    run(&shop, "goods", &[]);
    run(&shop, "goods", &[]);
    assert!(site.requests().len() <= 120 && elsewhere.requests().is_empty());
    assert_eq!(sorted(&cards(&shop, "", "PRODUCT"), "url"), [url, site.url("/mug")]);
}

#[test]
fn selectors_fill_fields_and_each_refusal_has_its_reason() {
    let (folder, site, elsewhere) = (Folder::new(), Site::start(), Site::start());
    let rules = "required = ['colour']\nselectors = { colour = '.swatch' }";
    let server = serve(&folder, &site, &format!("{ON_REQUEST}{rules}"));
    let shop = server.shop("default");
    let latin =
        [b"<meta charset=latin1>", product("K1", "Kettle", "").as_bytes(), b"<p class=swatch>Cr\xe8me"]
            .concat();
    site.answer("/away", 302, &[("location", &elsewhere.url("/"))]);
    site.answer("/leaflet", 200, &[("content-type", "application/pdf")]);
    let urls = [
        site.put("/kettle", latin),
        site.put("/plain", product("P1", "Plain", "InStock")),
        site.put("/story", article("Story", "2024-05-01", "", "")),
        site.url("/away"),
        site.url("/leaflet"),
    ];
    run(&shop, "goods", &urls);
    let found = latest(&shop, "goods");
    assert_eq!(texts(&found["items"], "/fields/colour"), ["Crème"]);
    assert_eq!(
        sorted(found["refusals"].as_array().unwrap(), "reason"),
        [
            &format!("{} is not among the shop's fetch.hosts", elsewhere.host),
            "colour is missing",
            "colour is missing; type is article, and the collector's is product",
            "the page is application/pdf, not HTML",
        ]
    );
    site.put("/kettle", product("K1", "Kettle", "InStock"));
    run(&shop, "goods", &urls[..1]);
    assert_eq!(titles(&shop), ["Kettle"]);
    site.put("/kettle", product("K1", "Kettle", "OutOfStock"));
    run(&shop, "goods", &urls[..1]);
    assert!(titles(&shop).is_empty());

    let ask = |body| shop.admin.send("POST", "/v1/collectors/run", Some(body)).0;
    assert_eq!(ask(json!({"collector": "goods", "urls": [elsewhere.url("/")]})), 400);
    assert_eq!(ask(json!({"collector": "other"})), 404);
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn an_item_goes_on_404_or_410_and_on_nothing_else() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, &format!("{ON_REQUEST}timeout = '3s'"));
    let shop = server.shop("default");
    let names = ["broken", "gone", "missing", "slow", "sorry"];
    let urls =
        names.map(|name| site.put(&format!("/{name}"), product(&format!("{name}-1"), name, "InStock")));
    assert_eq!(run(&shop, "goods", &urls)["collected"], 5);

    [("/broken", 500), ("/gone", 410), ("/missing", 404)].iter().for_each(|it| site.answer(it.0, it.1, &[]));
    site.hang("/slow");
    urls.iter().for_each(|url| report(&shop, 1, json!({"url": url, "looksNotFound": true})));
    let batch = run(&shop, "goods", &[]);
    assert_eq!(json!([batch["removed"], batch["failed"], batch["unchanged"]]), json!([2, 2, 1]));
    assert_eq!(titles(&shop), ["broken", "slow", "sorry"]);
}

#[test]
fn retry_after_holds_the_queue_back() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, ON_REQUEST);
    let shop = server.shop("default");
    site.answer("/busy", 429, &[("retry-after", "600")]);
    run(&shop, "goods", &[site.url("/busy")]);
    let batch = run(&shop, "goods", &[site.put("/kettle", product("K1", "Kettle", "InStock"))]);
    assert!(batch["error"].as_str().unwrap().contains("asked for a pause"), "{batch}");
    assert_eq!(site.requests(), ["/busy"]);
    assert_eq!(
        json!([status(&shop)["health"], status(&shop)["queued"]]),
        json!(["COLLECTOR_HEALTH_FAILING", 2])
    );
    let metrics = shop.admin.get("/metrics");
    assert!(
        metrics
            .as_str()
            .unwrap()
            .contains("vitrine_collector_failing{shop=\"default\",collector=\"goods\"} 1")
    );
}

#[test]
fn the_feed_wins_and_spares_what_it_never_had() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, ON_REQUEST);
    let shop = server.shop("default");
    let feed = |rows: &str| {
        let mut command = vitrine();
        command.args(["import", "catalog", "--full", "--to", &shop.admin.url]);
        succeeded(command.arg(folder.write("feed.csv", format!("id,title\n{rows}"))).output().unwrap())
    };
    feed("A1,Feed A\n");
    let urls = ["A1", "B1", "C1", "D1"].map(|id| site.put(&format!("/{id}"), product(id, "Page", "InStock")));
    run(&shop, "goods", &urls);
    assert_eq!(titles(&shop), ["Feed A", "Page", "Page", "Page"]);
    feed("A1,Feed A\nB1,Feed B\n");
    assert_eq!(titles(&shop), ["Feed A", "Feed B", "Page", "Page"]);
    let items = latest(&shop, "goods")["items"].take();
    assert_eq!(items.as_array().unwrap().iter().filter(|item| item["inFeed"] == true).count(), 2);

    ["/A1", "/B1", "/C1"].iter().for_each(|path| site.answer(path, 404, &[]));
    run(&shop, "goods", &urls);
    assert_eq!(titles(&shop), ["Feed A", "Feed B", "Page"]);
}

#[test]
fn a_nearly_full_store_evicts_its_least_viewed() {
    let (folder, site) = (Folder::new(), Site::start());
    let server = serve(&folder, &site, &format!("{ON_REQUEST}capacity = 20\nevict_after = '0s'"));
    let shop = server.shop("default");
    for n in 1..=21 {
        let url = site.put(&format!("/{n}"), product(&format!("P{n}"), "Thing", "InStock"));
        report(&shop, n, json!({ "url": url }));
    }
    let batch = run(&shop, "goods", &[]);
    assert_eq!(json!([batch["collected"], batch["refused"], batch["evicted"]]), json!([20, 1, 1]));
    let ids = texts(&latest(&shop, "goods")["items"], "/id");
    assert!((3..=21).all(|n| ids.contains(&format!("P{n}"))), "{ids:?}");
    assert_eq!(shop.admin.get("/v1/catalog")["products"], 19);
}

#[test]
fn sitemaps_seed_a_store_that_outlasts_a_restart_and_a_restore() {
    let (folder, restored, site) = (Folder::new(), Folder::new(), Site::start());
    let list = |root: &str, entry: &str, urls: &[String]| {
        let entries: String = urls.iter().map(|url| format!("<{entry}><loc>{url}</loc></{entry}>")).collect();
        format!("<{root} xmlns='http://www.sitemaps.org/schemas/sitemap/0.9'>{entries}</{root}>")
    };
    let [kettle, mug] =
        ["Kettle", "Mug"].map(|it| site.put(&format!("/p/{it}"), product(&format!("{it}1"), it, "")));
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(list("urlset", "url", &[mug, site.url("/about")]).as_bytes()).unwrap();
    let parts = [
        site.put("/a.xml", list("urlset", "url", &[kettle])),
        site.put("/b.xml.gz", packed.finish().unwrap()),
        site.url("/index.xml"),
    ];
    site.put("/index.xml", list("sitemapindex", "sitemap", &parts));
    let settings = format!("{ON_REQUEST}paths = ['/p/*']\nsitemaps = ['{{site}}/index.xml']");

    let server = serve(&folder, &site, &settings);
    let shop = server.shop("default");
    eventually("the first batch", || (status(&shop)["items"] == 2).then_some(()));
    assert_eq!(site.requests().len(), 5);
    succeeded(back_up(&shop, &folder.path("backup")).output().unwrap());
    succeeded(restore(&folder.path("backup"), &restored).output().unwrap());
    drop(server);

    let servers = [&folder, &restored].map(|folder| serve(folder, &site, &settings));
    let shops = servers.each_ref().map(|server| server.shop("default"));
    for shop in &shops {
        shop.admin.post("/v1/collectors/run", json!({"collector": "goods", "readSitemaps": true}));
        assert_eq!(json!([titles(shop), status(shop)["items"]]), json!([["Kettle", "Mug"], 2]));
    }
    assert!(site.requests().iter().all(|path| path.contains(".xml")));
    // A deleted shop of the settings file starts again, and so its collector must find nothing.
    site.put("/index.xml", list("sitemapindex", "sitemap", &[]));
    for shop in &shops {
        shop.admin.call("DELETE", "/v1/shops?shop=default", None);
        assert_eq!(status(shop)["items"], 0);
    }
}
