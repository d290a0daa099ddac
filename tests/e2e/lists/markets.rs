//! A market's own prices, stock and assortment.

use serde_json::{Value, json};

use super::{cards, put, serve};
use crate::harness::{Shop, assert_says, eventually, refusal, succeeded};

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
