//! Filters, markets, personal orders and paging, on every kind of list.

mod attributes;
mod filters;
mod markets;
mod merchandising;
mod personal;
mod picks;
mod property;

use serde_json::{Value, json};

use crate::harness::{Folder, Server, Shop, catalog_csv, texts};
use crate::rules::cards;

/// Serves the usual catalogue.
fn serve(products: usize) -> (Folder, Server, Shop) {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(products)));
    let server = folder.serve();
    let shop = server.shop("default");
    (folder, server, shop)
}

/// Returns every page of a list, following its tokens.
fn all_pages(shop: &Shop, path: &str, mut request: Value) -> Vec<Value> {
    let mut pages = Vec::new();
    loop {
        let page = shop.storefront.post(path, shop.body(request.clone()));
        request["pageToken"] = page["nextPageToken"].clone();
        pages.push(page);
        if request["pageToken"] == "" {
            return pages;
        }
        assert!(pages.len() < 200, "the pages do not end");
    }
}

fn card_id(shop: &Shop, theme: &str) -> Value {
    let found = shop.admin.get(&format!("/v1/cards?shop={}&theme={theme}&limit=200", shop.name));
    let cards = found["cards"].as_array().unwrap().iter();
    cards.max_by_key(|card| card["productCount"].as_u64()).unwrap()["id"].clone()
}

fn put(shop: &Shop, rows: Value) {
    assert_eq!(shop.admin.post("/v1/products", shop.body(json!({ "products": rows })))["refused"], json!([]));
}

fn listed(page: &Value) -> Vec<String> {
    texts(&page["products"], "/id")
}
