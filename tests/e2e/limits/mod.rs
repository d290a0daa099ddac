//! The limits of `docs/api.md`: input at each is taken, and input just past it is refused.

mod calls;
mod connections;
mod floods;
mod merchandising;
mod sources;

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use prost::Message;
use serde_json::{Value, json};
use vitrine_proto::v1::ComposeHomeRequest;

use self::calls::*;
use crate::harness::{Folder, Listener, Server, assert_says, catalog_csv, event, eventually};

fn stocked(settings: &[(&str, &str)]) -> (Server, Folder) {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    (folder.serve_with(settings), folder)
}

/// Checks that a request at the limit is taken and one past it is refused.
/// `request` builds one of a given size.
#[track_caller]
fn check(listener: &Listener, call: &Call, limit: usize, request: impl Fn(usize) -> Value) {
    for answer in call.both(listener, request(limit)) {
        assert_eq!(answer.err(), None, "at the limit of {limit}");
    }
    check_refusal(listener, call, limit, request(limit + 1));
}

#[track_caller]
fn check_refusal(listener: &Listener, call: &Call, limit: usize, request: Value) {
    for answer in call.both(listener, request) {
        let why = answer.map(drop).expect_err("past the limit");
        assert!(
            ["HTTP 400", "gRPC InvalidArgument", "{"].iter().any(|start| why.starts_with(start)),
            "{why}"
        );
        assert_says(why, &format!(" {limit}"));
    }
}

fn text(bytes: usize) -> String {
    "x".repeat(bytes)
}

fn list<T>(count: usize, element: impl Fn(usize) -> T) -> Vec<T> {
    (0..count).map(element).collect()
}

fn with(mut object: Value, field: &str, value: impl Into<Value>) -> Value {
    object[field] = value.into();
    object
}

#[test]
fn message_size() {
    let (server, _folder) = stocked(&[]);
    // Without a user, the token is not read.
    let padded = |bytes| json!({"userToken": text(bytes)});
    for (listener, limit) in [(&server.storefront, 2 << 20), (&server.admin, 16 << 20)] {
        let encoded = ComposeHomeRequest { user_token: text(limit - 8), ..Default::default() }.encoded_len();
        let [in_json, in_grpc] = [limit - padded(0).to_string().len(), 2 * limit - 8 - encoded];
        HOME.json(listener, padded(in_json)).unwrap();
        HOME.grpc(listener, padded(in_grpc)).unwrap();
        let refusals = [HOME.json(listener, padded(in_json + 1)), HOME.grpc(listener, padded(in_grpc + 1))];
        for (answer, code) in refusals.into_iter().zip(["HTTP 413", "gRPC OutOfRange"]) {
            let why = answer.unwrap_err();
            assert!(why.starts_with(code) && why.contains(&format!("{limit} bytes")), "{why}");
        }
    }
}

#[test]
fn pages_and_lists() {
    let (Server { storefront, admin, .. }, _folder) = &stocked(&[]);
    check(storefront, &HOME, 10, |n| json!({"carousels": n}));
    check(storefront, &HOME, 50, |n| json!({"slots": n}));
    for field in ["visitorId", "locale"] {
        check(storefront, &HOME, 256, |n| json!({field: text(n)}));
    }
    for (call, field) in [(HOME, "cart"), (HOME, "latestViews"), (HOME, "exclude"), (RELATED, "productIds")] {
        check(storefront, &call, 500, |n| json!({field: list(n, |n| format!("p{n}"))}));
        check(storefront, &call, 256, |n| json!({field: [text(n)]}));
    }
    let card = admin.get("/v1/cards")["cards"][0]["id"].take();
    check(storefront, &BROWSE, 200, |n| json!({"card": card, "pageSize": n}));
    check(storefront, &RELATED, 200, |n| json!({"productIds": ["p1"], "limit": n}));
    for (call, limit) in [(CARDS, 200), (AUDIENCE, 200), (REPORT, 10_000)] {
        check(admin, &call, limit, |n| json!({"limit": n}));
    }
    check(admin, &CARDS, 2_000, |n| json!({"text": text(n)}));
    check(admin, &FIND, 256, |n| json!({"text": text(n)}));
    check(admin, &FIND, 200, |n| json!({"ids": list(n, |n| format!("p{n}"))}));
    check(admin, &LISTING, 2_000, |n| json!({"search": text(n)}));
    check(admin, &LISTING, 10_000, |n| json!({"productIds": list(n, |n| format!("p{n}"))}));
    check(admin, &LISTING, 256, |n| json!({"productIds": [text(n)]}));
    check(admin, &PROFILES, 100, |n| json!({"shoppers": list(n, |n| json!({"visitorId": n.to_string()}))}));
}

#[test]
fn events() {
    let (Server { storefront, admin, .. }, _folder) = &stocked(&[]);
    let views = |count| json!({"events": list(count, |n| event(&format!("v{n}"), "VIEW", "p1"))});
    let one =
        |field: &str, value: Value| json!({"events": [with(event("v", "PURCHASE", "p1"), field, value)]});
    for field in ["visitorId", "userId", "eventId", "orderId"] {
        check(admin, &EVENTS, 256, |n| one(field, text(n).into()));
    }
    check(storefront, &EVENTS, 256, |n| one("items", json!([{"productId": text(n)}])));
    check(storefront, &EVENTS, 1_000_000, |n| one("items", json!([{"productId": "p1", "quantity": n}])));
    check(storefront, &EVENTS, 2_000, |n| {
        one("items", list(n, |n| json!({"productId": n.to_string()})).into())
    });
    check(storefront, &EVENTS, 2_000, |n| with(views(1), "userAgent", text(n)));
    check(storefront, &EVENTS, 1_000, views);
    check(admin, &IMPORT, 10_000, views);
}

#[test]
fn events_of_one_shopper() {
    let (server, _folder) = stocked(&[]);
    for (visitor, send) in [("json", Call::json as fn(_, _, _) -> _), ("grpc", Call::grpc)] {
        let burst = || {
            let events = json!({"events": list(1_000, |_| event(visitor, "VIEW", "p1"))});
            send(&EVENTS, &server.storefront, events).unwrap()
        };
        assert_eq!(burst()["accepted"], 1_000);
        assert_says(&burst()["refused"][0]["reason"], "20 events a second, in bursts of 1000");
    }
    let events = list(2_001, |n| event("regular", "VIEW", &n.to_string()));
    assert_eq!(server.admin.post("/v1/events/import", json!({"events": events}))["accepted"], 2_001);
    let history =
        eventually("the import to be folded", || server.shop("default").history("visitorId=regular"));
    assert_eq!((history.len(), &*history[1_999]), (2_000, "1"));
}

#[test]
fn catalogue_rows() {
    let (Server { admin, .. }, _folder) = &stocked(&[]);
    let row = |id: &str| json!({"id": id, "title": "A title"});
    let one = |field: &str, value: Value| json!({"products": [with(row(field), field, value)]});
    let texts = [("title", 2_000), ("brand", 2_000), ("seller", 2_000), ("url", 4_096), ("imageUrl", 4_096)];
    for (field, limit) in ["id", "groupId", "sku", "handle"].map(|id| (id, 256)).into_iter().chain(texts) {
        check(admin, &UPSERT, limit, |n| one(field, field[..1].repeat(n).into()));
    }
    check(admin, &UPSERT, 2_000, |n| one("category", json!(["A", text(n - 2)])));
    check(admin, &UPSERT, 2_000, |n| one("tags", json!([text(n)])));
    check(admin, &UPSERT, 250, |n| one("tags", list(n, |n| format!("t{n}")).into()));
    check(admin, &UPSERT, 250, |n| {
        one("attributes", list(n, |n| json!({"name": format!("a{n}"), "value": "v"})).into())
    });
    // As stored, the list and each tag cost a few bytes more than their text.
    check(admin, &UPSERT, 50_000, |n| {
        one("tags", list(25, |nth| text(if nth == 0 { n - 48_052 } else { 2_000 })).into())
    });
    check(admin, &UPSERT, 800_000, |n| one("attributes", json!([{"name": "a", "value": text(n - 97)}])));
    let variant = |n: usize| with(row(&format!("size{n}")), "groupId", "tee");
    check(admin, &UPSERT, 2_500, |n| json!({"products": list(n, variant)}));
    check(
        admin,
        &UPSERT,
        50,
        |n| json!({"products": list(n, |n| with(row("p1"), "locale", format!("de-{n}")))}),
    );
}

#[test]
fn catalogue_batches() {
    let (Server { admin, .. }, _folder) = &stocked(&[]);
    check(admin, &UPSERT, 10_000, |n| json!({"products": list(n, |_| json!({"id": "p1", "title": "A"}))}));
    check(
        admin,
        &STOCK,
        10_000,
        |n| json!({"updates": list(n, |_| json!({"productId": "p1", "inStock": true}))}),
    );
    check(admin, &UNPUBLISH, 10_000, |n| json!({"ids": list(n, |_| "p1")}));
    for (id, send) in [("p2", Call::json as fn(_, _, _) -> _), ("p3", Call::grpc)] {
        assert_eq!(send(&REMOVE, admin, json!({"ids": list(10_000, |_| id)})).unwrap()["accepted"], 10_000);
    }
    check_refusal(admin, &REMOVE, 10_000, json!({"ids": list(10_001, |_| "p4")}));
    check_refusal(admin, &REMOVE, 256, json!({"ids": [text(257)]}));
}

#[test]
fn collections_and_mixcards() {
    let (Server { admin, .. }, _folder) = &stocked(&[]);
    let collection = |field: &str, value: Value| json!({"collection": with(json!({"slug": "0", "name": "Gifts", "tag": "gift"}), field, value)});
    let mixcard = |field: &str, value: Value| json!({"mixcard": with(json!({"slug": "0", "coefficients": {"units": 1}}), field, value)});
    check(admin, &COLLECTION, 256, |n| collection("name", text(n).into()));
    check(admin, &COLLECTION, 10_000, |n| collection("productIds", list(n, |n| n.to_string()).into()));
    let of_long_ids = |count| collection("productIds", list(count, |_| text(100)).into());
    COLLECTION.json(admin, of_long_ids(9_600)).unwrap();
    check_refusal(admin, &COLLECTION, 980_000, of_long_ids(9_610));
    COLLECTION.json(admin, of_long_ids(1)).unwrap();
    check(admin, &MIXCARD, 256, |n| mixcard("title", text(n).into()));
    type Request<'a> = &'a dyn Fn(&str, Value) -> Value;
    for (call, request, limit) in [(COLLECTION, &collection as Request, 500), (MIXCARD, &mixcard, 100)] {
        check(admin, &call, 60, |n| request("slug", text(n).into()));
        for slug in 1..limit - 2 {
            call.json(admin, request("slug", slug.to_string().into())).unwrap();
        }
        check(admin, &call, limit, |n| request("slug", n.to_string().into()));
    }
}

#[test]
fn keys() {
    let folder = Folder::new();
    let server = folder.serve_with(&[("VITRINE__SERVER__KEYS__FIRST", "a-key-from-the-settings")]);
    let admin = &server.admin.with("authorization", "Bearer a-key-from-the-settings");
    let key = |name: String| json!({"name": name, "role": "ROLE_SERVICE"});
    check(admin, &KEY, 256, |n| key(text(n)));
    for n in 2..1_000 {
        KEY.json(admin, key(n.to_string())).unwrap();
    }
    check_refusal(admin, &KEY, 1_000, key("one more".into()));
}

#[test]
fn calls_in_flight() {
    let (Server { storefront, .. }, _folder) = &stocked(&[("VITRINE__SERVER__MAX_IN_FLIGHT", "1")]);
    let (view, stop) = (|| json!({"events": [event("v", "VIEW", "p1")]}), AtomicBool::new(false));
    let refusals = std::thread::scope(|scope| {
        for _ in 0..2 {
            scope.spawn(|| {
                (0..20_000)
                    .take_while(|_| !stop.load(Relaxed))
                    .for_each(|_| drop(EVENTS.json(storefront, view())))
            });
        }
        let refusals = [Call::json, Call::grpc]
            .map(|send| eventually("a refusal", || send(&EVENTS, storefront, view()).err()));
        // Each service has its own limit.
        HOME.json(storefront, json!({})).unwrap();
        stop.store(true, Relaxed);
        refusals
    });
    assert_says(&refusals[0], "HTTP 429");
    assert_says(&refusals[0], "too many calls waiting");
    assert_says(&refusals[1], "gRPC ResourceExhausted");
    EVENTS.json(storefront, view()).unwrap();
}
