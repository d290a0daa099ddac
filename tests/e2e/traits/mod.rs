//! Shoppers' traits: writing and reading them, and who may.

mod files;
mod pages;
mod summary;

use serde_json::{Value, json};

use crate::backups::{back_up, restore};
use crate::harness::{Folder, Shop, assert_says, catalog_csv, succeeded};
use crate::rules::with;

const BROWSER: &str = "5f0c9d1e77a04b2c";

/// `who` is a field and an id, as in `userId=7`.
fn try_write(shop: &Shop, method: &str, who: &str, traits: Value) -> (u16, Value) {
    let (field, id) = who.split_once('=').unwrap();
    shop.admin.send(method, "/v1/profile/traits", Some(shop.body(json!({ field: id, "traits": traits }))))
}

fn write(shop: &Shop, method: &str, who: &str, traits: Value) {
    assert_eq!(try_write(shop, method, who, traits), (200, json!({})));
}

/// Returns `null` for an unknown shopper.
fn profile(shop: &Shop, who: &str) -> Value {
    let (status, answer) = shop.admin.send("GET", &format!("/v1/profile?shop={}&{who}", shop.name), None);
    assert!([200, 404].contains(&status), "{answer}");
    answer["profile"].clone()
}

fn traits(shop: &Shop, who: &str) -> Value {
    profile(shop, who)["traits"].clone()
}

pub fn traits_are_written_read_followed_and_erased(shop: &Shop) {
    shop.import("traits", "user_id,country\n7,DE\n");
    let has = |who: &str, expected: Value| {
        shop.expect(&format!("{who} to have {expected}"), || traits(shop, who) == expected);
    };
    shop.settle();
    has("userId=7", json!({ "country": "DE" }));
    let all = json!({ "tier": "gold", "age": 41, "score": 0.5, "staff": false, "segments": ["vip", 3],
                      "address": { "city": "Köln" } });
    write(shop, "PUT", "userId=7", all.clone());
    has("userId=7", all);
    write(shop, "PATCH", "userId=7", json!({ "age": null, "address": null, "segments": [], "staff": null }));
    has("userId=7", json!({ "tier": "gold", "score": 0.5, "segments": [] }));

    let visitor = format!("visitorId={BROWSER}");
    write(shop, "PUT", &visitor, json!({ "tier": "guest", "size": "M" }));
    shop.send_with_key([json!({ "type": "EVENT_TYPE_SIGN_IN", "visitorId": BROWSER, "userId": "7" })]);
    let merged = json!({ "tier": "gold", "score": 0.5, "segments": [], "size": "M" });
    has("userId=7", merged.clone());
    has(&visitor, Value::Null);
    let export = shop.admin.get(&format!("/v1/profile/export?shop={}&userId=7", shop.name));
    assert_eq!(export["profile"]["traits"], merged);

    write(shop, "PUT", &visitor, json!({ "size": "L" }));
    shop.admin.call("DELETE", &format!("/v1/profile?shop={}&userId=7", shop.name), None);
    shop.import("traits", "user_id,country\n7,DE\n");
    shop.settle();
    has("userId=7", Value::Null);
    has(&visitor, Value::Null);
}

#[test]
fn a_write_past_a_limit_or_without_traits_is_refused_and_loses_nothing() {
    let folder = Folder::new();
    let server = folder.serve();
    let shop = server.shop("default");
    let numbered = |count: usize| Value::from_iter((0..count).map(|number| (format!("t{number}"), number)));
    write(&shop, "PUT", "userId=7", numbered(100));
    for (method, sent, says) in [
        ("PUT", numbered(101), "limit is 100"),
        ("PUT", json!({ "note": "x".repeat(20_000) }), "limit is 16384"),
        ("PUT", Value::Null, "traits is missing"),
        ("PUT", json!(["gold"]), "traits"),
        ("PATCH", json!({ "t0": "new", "one_more": 1 }), "limit of 100"),
    ] {
        let (status, answer) = try_write(&shop, method, "userId=7", sent);
        assert_eq!(status, 400, "{answer}");
        assert_says(answer, says);
    }
    assert_eq!(try_write(&server.shop("nowhere"), "PUT", "userId=7", json!({})).0, 404);
    assert_eq!(traits(&shop, "userId=7"), numbered(100));
    write(&shop, "PUT", "userId=7", json!({}));
    assert_eq!(profile(&shop, "userId=7"), Value::Null);
}

#[test]
fn only_a_service_key_writes_or_reads_traits_and_identify_needs_one_too() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(20)));
    let [_, service, merchandiser] = ["admin --all-shops", "service", "merchandiser"].map(|role| {
        succeeded(folder.command(&format!("keys issue test --role {role}")).output().unwrap())
            .trim()
            .to_owned()
    });
    let server = folder.serve();
    let calling = |admin| Shop { admin, ..server.shop("default") };
    let shop = calling(server.admin.with("authorization", &format!("Bearer {service}")));
    let identify = |key: &str, message: Value| {
        let batch = json!([with(json!({ "type": "identify" }), message)]);
        server.storefront.post("/v1/batch", json!({ "writeKey": key, "batch": batch }))
    };

    let sent = json!({ "tier": "gold", "email": "a@shop.example", "plan": "plus" });
    let answer = identify(&service, json!({ "anonymousId": BROWSER, "traits": sent }));
    assert_eq!(answer, json!({ "success": true, "accepted": 1, "refused": [] }));
    let answer = identify("default", json!({ "anonymousId": BROWSER, "traits": { "tier": "staff" } }));
    assert_eq!(answer["accepted"], 0);
    assert_says(&answer["refused"][0]["reason"], "need a key");
    identify(&service, json!({ "anonymousId": BROWSER, "userId": "7", "traits": { "size": "M" } }));
    identify(&service, json!({ "userId": "7", "traits": { "plan": null } }));
    identify(
        &service,
        json!({ "userId": "7", "timestamp": "2020-01-01T00:00:00Z", "traits": { "size": "S" } }),
    );

    for (listener, status) in [
        (server.admin.clone(), 401),
        (server.admin.with("authorization", &format!("Bearer {merchandiser}")), 403),
        (server.storefront.clone(), 404),
    ] {
        assert_eq!(listener.send("GET", "/v1/profile?userId=7", None).0, status);
        assert_eq!(listener.send("POST", "/v1/profiles/traits/import", None).0, status);
        for method in ["PUT", "PATCH"] {
            assert_eq!(
                try_write(&calling(listener.clone()), method, "userId=7", json!({ "a": 1 })).0,
                status
            );
        }
    }
    assert_eq!(traits(&shop, "userId=7"), json!({ "tier": "gold", "size": "M" }));
}

#[test]
fn traits_outlast_a_kill_and_are_in_a_backup() {
    let folder = Folder::new();
    let gold = json!({ "tier": "gold" });
    write(&folder.serve().shop("default"), "PUT", "userId=7", gold.clone());
    let server = folder.serve();
    let file = folder.path("backup");
    succeeded(back_up(&server.shop("default"), &file).output().unwrap());
    let restored = Folder::new();
    succeeded(restore(&file, &restored).output().unwrap());
    assert_eq!(traits(&restored.serve().shop("default"), "userId=7"), gold);
}
