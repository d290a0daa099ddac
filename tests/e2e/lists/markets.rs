//! A market's own prices, stock and assortment.

use serde_json::{Value, json};

use super::{cards, listed, put, serve};
use crate::harness::{
    Folder, Shop, assert_says, catalog_csv, event, eventually, products, refusal, succeeded, texts,
};
use crate::rules::{product_rule, rows, rule, save, with};

fn prices(shop: &Shop, market: &str) -> Vec<String> {
    let page = shop.page(json!({ "market": market }));
    let price = |card: &Value| {
        ["id", "price", "currency"].map(|field| card["product"][field].as_str().unwrap()).join(" ")
    };
    let mut prices: Vec<String> = cards(&page).map(price).collect();
    prices.sort();
    prices
}

#[test]
fn a_file_creates_a_market_whose_stock_and_prices_are_its_own_and_outlast_a_restart() {
    let (folder, server, shop) = serve(40);
    folder.write(
        "jp.csv",
        "id,price,sale_price,availability\np1,1980,,\np2,3000,2500,in_stock\np3,900,,out_of_stock\n",
    );
    let import = |words: &str| {
        let mut command = crate::harness::vitrine();
        command.args(["import", "catalog", "--to", &server.admin.url]).args(words.split(' '));
        command.arg(folder.path("jp.csv")).output().unwrap()
    };
    let without_currency = import("--market jp");
    assert_says(String::from_utf8_lossy(&without_currency.stdout), "--currency");
    assert_says(refusal(without_currency), "3 of 3 rows");
    assert_says(succeeded(import("--market jp --currency JPY")), "3 stored");
    assert_eq!(prices(&shop, "jp"), ["p1 1980 JPY", "p2 2500 JPY"]);
    assert!(prices(&shop, "").len() > 20 && prices(&shop, "").iter().all(|price| price.ends_with(" EUR")));

    let update = |market: &str, id: &str, in_stock: bool| {
        let body = json!({ "market": market, "updates": [{ "productId": id, "inStock": in_stock }] });
        shop.admin.send("POST", "/v1/stock", Some(body)).0
    };
    // The first has no stock of its own there, and so follows the shop's. The second has.
    assert_eq!([update("", "p1", false), update("", "p2", false), update("jp", "p3", true)], [200; 3]);
    assert!(!prices(&shop, "jp").contains(&"p1 1980 JPY".into()));
    eventually("the restock", || (prices(&shop, "jp") == ["p2 2500 JPY", "p3 900 JPY"]).then_some(()));
    assert_eq!(
        [update("xx", "p1", false), shop.storefront.send("GET", "/v1/home?market=xx", None).0],
        [404; 2]
    );
    put(
        &shop,
        json!([{ "id": "p2", "market": "jp", "published": false }, { "id": "p3", "market": "jp", "price": "950" }]),
    );
    eventually("the new price", || (prices(&shop, "jp") == ["p3 950 JPY"]).then_some(()));
    drop(server);
    let server = folder.serve();
    assert_eq!(prices(&server.shop("default"), "jp"), ["p3 950 JPY"]);
}

#[test]
fn a_row_that_would_give_a_wrong_price_is_refused() {
    let (folder, server, shop) = serve(8);
    let rows = json!([
        { "id": "p1", "market": "se", "currency": "SEK", "price": "99" },
        { "id": "p2", "market": "se", "currency": "NOK", "price": "99" },
        { "id": "p3", "market": "se", "inStock": true },
        { "id": "nothing", "market": "se", "price": "1" },
        { "id": "p1", "market": "store-7", "currency": "EUR", "inStock": true },
    ]);
    let refused = shop.admin.post("/v1/products", json!({ "products": rows }))["refused"].take();
    for (refusal, cause) in
        refused.as_array().unwrap().iter().zip(["sells in SEK", "another currency", "no product"])
    {
        assert_says(refusal, cause);
    }
    shop.settle();
    assert_eq!([prices(&shop, "se"), prices(&shop, "store-7")], [["p1 9900 SEK"], ["p1 1100 EUR"]]);
    drop(server);
    let translations = folder.write("de.csv", "id,title,locale,price\np1,Schuh,de,12\n");
    assert_says(folder.import("catalog", &translations), "--market");
}

/// Opens the market `jp`, where product n costs 1,000, 3,000 or 7,000 yen by n modulo 3.
fn open_japan(shop: &Shop, products: usize) {
    let row = |n: usize| json!({ "id": format!("p{n}"), "market": "jp", "currency": "JPY", "price": (["1000", "3000", "7000"][n % 3]) });
    put(shop, (0..products).map(row).collect());
    shop.settle();
}

#[test]
fn a_market_has_price_bands_of_its_own_whose_cards_count_what_their_lists_show() {
    let (_folder, _server, shop) = serve(400);
    open_japan(&shop, 400);
    save(&shop, json!({ "rules": [rule("brand", "HIDE", json!({ "brand": "Brand2" }))] }));
    shop.settle();
    let mut bands = 0;
    for (viewed, filter) in [("p3", json!({})), ("p4", json!({ "brands": ["Brand1", "Brand2", "Brand4"] }))] {
        let request =
            json!({ "market": "jp", "filter": filter, "layout": "collections", "latestViews": [viewed] });
        for card in cards(&shop.page(request)).filter(|card| card["kind"] == "CARD_KIND_COLLECTION") {
            let request = json!({ "card": card["id"], "market": "jp", "filter": filter, "pageSize": 200 });
            let list = shop.storefront.post("/v1/collection", request);
            assert_eq!([&card["title"], &card["productCount"]], [&list["title"], &list["productCount"]]);
            let title = card["title"].as_str().unwrap().replace(',', "");
            assert!(!title.contains('€'), "{title}");
            let band = [("2000", "1000"), ("5000", "3000"), ("10000", "7000")]
                .into_iter()
                .find(|(end, _)| title.ends_with(end));
            if let Some((_, price)) = band {
                bands += 1;
                let prices = texts(&list["products"], "/price");
                assert!(
                    card["product"]["price"] == price && prices.iter().all(|own| own == price),
                    "{title} {prices:?}"
                );
                let at_home = format!("/v1/collection?card={}", card["id"].as_str().unwrap());
                assert_eq!(shop.storefront.send("GET", &at_home, None).0, 404);
            }
        }
    }
    assert!(bands >= 2, "{bands}");
}

#[test]
fn rules_and_campaigns_keep_to_their_markets_and_to_each_markets_clock() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    let server = folder.serve_with(&[("VITRINE__SHOPS__DEFAULT__MARKETS__JP__TIME_ZONE", "Asia/Tokyo")]);
    let shop = server.shop("default");
    open_japan(&shop, 200);
    let only_in = |market: &str| json!({ "audience": { "markets": [market] } });
    let saved = save(
        &shop,
        json!({
            "rules": [
                with(rule("brand", "HIDE", json!({ "brand": "Brand2" })), only_in("JP")),
                with(product_rule("PIN", "p199"), only_in("")),
                with(product_rule("PIN", "p198"), only_in("mars")),
            ],
            "layouts": [{ "id": "picks", "rows": [{ "collection": "picks" }, {}] }, { "id": "later", "rows": [{}] }],
            "collections": [{ "slug": "picks", "name": "Picks", "productIds": ["p1", "p3", "p4", "p5"], "campaign": "now" }],
            "campaigns": [
                { "id": "now", "start": "2020-01-01T00:00", "layout": "picks", "markets": ["jp"] },
                { "id": "later", "start": "2099-01-02T00:00", "layout": "later" },
            ],
        }),
    );
    assert_eq!(texts(&saved["warnings"], "/field"), ["rules[2].audience.markets"]);
    shop.settle();

    let [own, japan] = ["", "jp"].map(|market| shop.page(json!({ "market": market })));
    assert!(rows(&own).len() == 5 && products(&own).contains(&"p199".into()));
    assert!(cards(&own).all(|card| card["theme"] != "THEME_COLLECTION"));
    assert!(rows(&japan).len() == 2 && rows(&japan)[0]["title"] == "Picks");
    let list = |theme: &str, market: &str| {
        shop.storefront.send(
            "POST",
            "/v1/collection",
            Some(json!({ "card": super::card_id(&shop, theme), "market": market, "pageSize": 200 })),
        )
    };
    assert_eq!([list("picks", "").0, list("picks", "jp").0], [404, 200]);
    assert_eq!(["", "jp"].map(|market| listed(&list("all", market).1).len()), [200, 160]);

    // Midnight comes to Tokyo nine hours before it does to the shop.
    let layout = |market: &str| {
        shop.admin
            .post("/v1/home/preview", json!({ "page": { "market": market }, "time": "2099-01-01T15:00:00Z" }))
            ["layout"]
            .take()
    };
    assert_eq!([layout(""), layout("jp")], ["", "later"]);
    let evening = |market: &str| {
        with(
            event(market, "VIEW", "p1"),
            json!({ "visitorId": "ann", "market": market, "time": "2026-01-01T20:00:00Z" }),
        )
    };
    shop.admin.post("/v1/events/import", json!({ "events": [evening("jp")] }));
    shop.settle();
    assert_eq!(shop.report("market=jp&from=2026-01-02&to=2026-01-02")["totals"]["views"], "1");
}

#[test]
fn a_sale_price_alone_reduces_the_shops_price_and_needs_the_shops_currency() {
    let (_folder, _server, shop) = serve(40);
    let send = |row: Value| shop.admin.post("/v1/products", json!({ "products": [row] }))["refused"].take();
    assert_eq!(send(json!({ "id": "p1", "title": "One", "price": "45", "currency": "EUR" })), json!([]));
    let reduce = |market, currency| {
        send(json!({ "id": "p1", "market": market, "currency": currency, "salePrice": "7" }))
    };
    assert_says(reduce("se", "SEK").to_string(), "price is missing");
    assert_eq!(reduce("de", "EUR"), json!([]));
    shop.settle();
    let page = shop.page(json!({ "market": "de", "filter": { "onSale": true } }));
    let product = &cards(&page).next().unwrap()["product"];
    assert_eq!([&product["price"], &product["regularPrice"]], ["700", "4500"]);
}
