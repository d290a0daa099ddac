//! How long an admin's or a merchandiser's change takes, and how soon pages reflect it.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use vitrine_proto::v1::*;

use crate::shop::Shop;
use crate::timer::Timer;
use crate::vitrine::Server;

/// It leaves the shop with rules and keys, so give it a copy.
pub async fn measure(shop: &Shop) -> Result<()> {
    let server = Server::start(shop, &[]).await?;
    let mut timer = Timer::of(&server);
    println!("changes: until the answer, until pages reflect it, and the server's CPU");
    to_the_catalogue(&timer).await?;
    to_merchandising(&timer).await?;
    to_experiments(&timer, shop).await?;
    timer.change("POST shops", json!({"shop": "timed"})).await?;
    timer.change("DELETE shops", json!({"shop": "timed"})).await?;
    to_keys(&mut timer, shop).await
}

async fn to_the_catalogue(it: &Timer<'_>) -> Result<()> {
    it.change("POST products", json!({"products": [{"id": "new", "title": "New", "price": "9"}]})).await?;
    it.change("POST stock", json!({"updates": [{"productId": "p2", "inStock": false}]})).await?;
    it.change("POST products/unpublish", json!({"ids": ["new"]})).await?;
    it.change("POST products/remove", json!({"ids": ["new"]})).await?;
    let collection = json!({"slug": "cheap", "name": "Cheap", "maxPrice": "20"});
    it.change("PUT collections", json!({"collection": collection})).await?;
    let mixcard = json!({"slug": "stars", "title": "Stars", "coefficients": {"conversion": 1}, "homeRow": 2});
    it.change("PUT mixcards", json!({"mixcard": mixcard})).await.map(drop)
}

/// Saves the shop's merchandising with another list in one field, and returns the revision that it was based on.
async fn save(it: &Timer<'_>, field: &str, list: Value) -> Result<Value> {
    let mut current = it.call("GET merchandising", json!({})).await?;
    let base = current["revision"]["number"].take();
    current["merchandising"][field] = list;
    let request = json!({"merchandising": current["merchandising"], "baseRevision": base, "note": field});
    it.change_named(&format!("saving {field}"), "PUT merchandising", request).await?;
    Ok(base)
}

async fn to_merchandising(it: &Timer<'_>) -> Result<()> {
    let hide = |n| json!({"id": format!("r{n}"), "action": "RULE_ACTION_HIDE", "target": {"productId": format!("p{n}")}});
    let bury = json!({"id": "dear", "action": "RULE_ACTION_BURY", "target": {"filter": {"minPrice": "200"}}});
    let first = save(it, "rules", (0..100).map(hide).chain([bury]).collect()).await?;
    save(it, "titles", json!([{"id": "deals_in", "text": "Save on {}"}])).await?;
    let last = save(it, "facets", json!([{"id": "attribute:origin", "public": true}])).await?;
    let base = last.as_u64().context("no revision")? + 1;
    it.change("POST merchandising/rollback", json!({"revision": first, "baseRevision": base})).await.map(drop)
}

async fn to_experiments(it: &Timer<'_>, shop: &Shop) -> Result<()> {
    let arms = json!([{"id": "usual", "weight": 90}, {"id": "plain", "weight": 10, "unpersonalised": true}]);
    save(it, "experiments", json!([{"id": "timed", "arms": arms}])).await?;
    let id = || json!({"id": "timed"});
    it.change("POST experiments/start", id()).await?;
    println!("  in an experiment, as the other calls are timed:");
    let page = json!({"visitorId": shop.visitors.nth(1)});
    it.time::<ComposeHomeRequest>("HomeService/ComposeHome", "POST home", page).await?;
    let method = "ExperimentService/GetExperimentReport";
    it.time::<GetExperimentReportRequest>(method, "GET experiments/report", id()).await?;
    it.change("POST experiments/stop", id()).await.map(drop)
}

async fn to_keys(it: &mut Timer<'_>, shop: &Shop) -> Result<()> {
    let first =
        it.call("POST keys", json!({"name": "first", "role": "ROLE_ADMIN", "allShops": true})).await?;
    it.key = Some(first["secret"].as_str().context("no secret")?.into());
    let issue = json!({"name": "second", "role": "ROLE_SERVICE", "shop": "default"});
    let second = json!({"id": it.change("POST keys", issue).await?["key"]["id"]});
    it.change("POST keys/rotate", second.clone()).await?;
    it.change("DELETE keys", second).await?;
    println!("  with a key, as the other calls are timed:");
    it.time::<ListKeysRequest>("AdminService/ListKeys", "GET keys", json!({})).await?;
    let shopper = json!({"visitorId": shop.visitors.nth(1)});
    it.time::<GetProfileRequest>("ProfileService/GetProfile", "GET profile", shopper).await
}
