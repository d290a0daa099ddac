//! Page collectors, article cards and the card poller, against a site on loopback.

pub mod articles;
mod poller;
mod products;
mod restarts;
pub mod setup;
pub mod site;

use serde_json::{Value, json};

use self::site::Site;
use crate::harness::{Folder, Server, Shop, vitrine};

/// The default shop's settings. `{site}` in `more` stands for the site's origin.
pub fn settings(site: &Site, more: &str) -> String {
    let more = more.replace("{site}", &site.url(""));
    format!(
        "\n[shops.default]\nfetch = {{ hosts = [{:?}], requests_per_second = 1000.0 }}\n{more}",
        site.host
    )
}

fn serve(folder: &Folder, site: &Site, more: &str) -> Server {
    let config = folder.write("vitrine.toml", settings(site, more));
    Server::start(vitrine().env("VITRINE_CONFIG", config).args(["serve", "--data"]).arg(folder.path("data")))
        .ready()
}

/// Reports a view of the page from each of `shoppers` shoppers.
fn report(shop: &Shop, shoppers: usize, page: Value) {
    let view = |n| json!({"visitorId": format!("reader{n}"), "type": "EVENT_TYPE_VIEW", "page": page});
    let events: Vec<Value> = (0..shoppers).map(view).collect();
    assert_eq!(shop.storefront.post("/v1/events", json!({ "events": events }))["accepted"], shoppers);
}

fn run(shop: &Shop, collector: &str, urls: &[String]) -> Value {
    shop.admin.post("/v1/collectors/run", json!({"collector": collector, "urls": urls}))["batch"].take()
}

fn latest(shop: &Shop, collector: &str) -> Value {
    shop.admin.get(&format!("/v1/collectors/items?collector={collector}&limit=200"))
}

/// Returns the cards of one kind on a visitor's page, once the page reflects every write.
fn cards(shop: &Shop, visitor: &str, kind: &str) -> Vec<Value> {
    shop.admin.post("/v1/pages/await", json!({}));
    let page = shop.page(json!({ "visitorId": visitor }));
    let all = page["carousels"].as_array().unwrap().iter().flat_map(|row| row["cards"].as_array().unwrap());
    all.filter(|card| card["kind"] == format!("CARD_KIND_{kind}")).cloned().collect()
}

fn sorted(list: &[Value], field: &str) -> Vec<String> {
    let mut texts: Vec<String> = list.iter().map(|element| element[field].as_str().unwrap().into()).collect();
    texts.sort();
    texts
}
