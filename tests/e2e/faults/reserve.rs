//! A disk with less free than the reserve, but not yet full.

use serde_json::json;

use crate::harness::{Folder, Shop, assert_says, catalog_csv, event, eventually, succeeded};

/// Four pebibytes, which is more than any disk has free.
const RESERVE_MIB: &str = "4294967295";

#[test]
fn stock_erasures_and_revocations_use_it_and_the_refusal_of_the_rest_shows() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(20)));
    let issue = |words| succeeded(folder.command(words).output().unwrap()).trim().to_owned();
    let admin_key = issue("keys issue ops --role admin --all-shops");
    let leaked_key = issue("keys issue leaked --role admin --all-shops");
    let serve = |settings| {
        let server = folder.serve_with(settings);
        let admin = server.admin.with("authorization", &format!("Bearer {admin_key}"));
        let shop = Shop { admin, ..server.shop("default") };
        (server, shop)
    };
    let (server, shop) = serve(&[]);
    shop.record("ann", "VIEW", "p1");
    assert_says(shop.admin.get("/metrics"), "vitrine_writes_refused 0");
    drop(server);

    let (server, shop) = serve(&[("VITRINE__STORAGE__RESERVE_MIB", RESERVE_MIB)]);
    let events = json!({"events": [event("bo", "VIEW", "p1")]});
    assert_eq!(shop.storefront.send("POST", "/v1/events", Some(events)).0, 503);
    shop.set_stock("p2", false);
    assert_eq!(shop.admin.get("/v1/catalog")["sellable"], 19);
    shop.admin.call("DELETE", "/v1/profile?visitorId=ann", None);
    assert_eq!(shop.history("visitorId=ann"), None);
    let leaked_id = leaked_key.split('_').nth(1).unwrap();
    shop.admin.call("DELETE", &format!("/v1/keys?id={leaked_id}"), None);
    let leaked = server.admin.with("authorization", &format!("Bearer {leaked_key}"));
    assert_eq!(leaked.send("GET", "/v1/keys", None).0, 401);

    let overview = shop.admin.get("/v1/overview");
    let services = overview["services"].as_array().unwrap();
    let ingest = services.iter().find(|health| health["service"] == "ingest").unwrap();
    assert_says(&ingest["problem"], "writes are refused");
    eventually("the gauge", || {
        shop.admin.get("/metrics").to_string().contains("vitrine_writes_refused 1").then_some(())
    });
}
