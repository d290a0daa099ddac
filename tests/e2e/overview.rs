//! The calls that the console is built on, and its files.

use serde_json::{Value, json};

use crate::backups::{back_up, restore};
use crate::harness::{Folder, Listener, Server, Shop, catalog_csv, event, succeeded, texts};

fn stocked() -> (Folder, Server) {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    let server = folder.serve();
    (folder, server)
}

/// Sums a figure over all days, so that a test may run across midnight.
fn sum(overview: &Value, pointer: &str) -> i64 {
    texts(&overview["days"], pointer).iter().map(|figure| figure.parse::<i64>().unwrap()).sum()
}

pub fn pages_and_their_orders_show_in_the_overview(shop: &Shop) {
    shop.import("catalog", &catalog_csv(200));
    let get = |path: &str| shop.admin.get(&format!("{path}?shop={}", shop.name));
    let pages_before = sum(&get("/v1/overview"), "/pagesServed");
    shop.page(json!({ "preview": true }));
    shop.storefront.post("/v1/related", shop.body(json!({ "productIds": ["p1"] })));
    shop.page(json!({}));
    let token = shop.page(json!({ "visitorId": "v" }))["carousels"][1]["attributionToken"].take();
    let mut events = ["IMPRESSION", "CLICK", "ADD_TO_CART", "PURCHASE"].map(|kind| event("v", kind, "p1"));
    for event in &mut events[..3] {
        (event["attributionToken"], event["items"][0]["position"]) = (token.clone(), 10.into());
    }
    shop.storefront.post("/v1/events", shop.body(json!({ "events": events })));
    shop.record("other", "PURCHASE", "p2");

    shop.expect("both pages and both orders are counted", || {
        let overview = get("/v1/overview");
        ["/pagesServed", "/totals/revenue", "/attributed/revenue"].map(|figure| sum(&overview, figure))
            == [pages_before + 2, 2300, 1100]
    });
    assert_eq!(texts(&get("/v1/overview")["services"], "/problem"), [""; 5]);
    let slot = json!({ "row": 2, "firstPosition": 9, "lastPosition": 12, "impressions": "1", "clicks": "1" });
    shop.expect("the slot is counted", || get("/v1/engagement/slots")["slots"] == json!([slot]));
}

pub fn products_and_interests_are_found_by_their_words(shop: &Shop) {
    shop.import("catalog", &catalog_csv(200));
    shop.set_stock("p17", false);
    let find =
        |what: &str, request| shop.admin.post(&format!("/v1/{what}/find"), shop.body(request))[what].take();
    let ids = |request| texts(&find("products", request), "/product/id");
    let mut by_words = ids(json!({ "text": " 17 BRAND2 " }));
    by_words.sort();
    assert_eq!(by_words, ["p117", "p17", "p172", "p177"]);
    assert_eq!(ids(json!({ "text": "p17" })), ["p17"]);
    assert_eq!(ids(json!({ "ids": ["p9", "unheard-of", "p3"] })), ["p9", "p3"]);
    assert_eq!(ids(json!({ "limit": 3 })).len(), 3);
    shop.expect("it is sold out", || find("products", json!({ "ids": ["p17"] }))[0]["sellable"] == false);

    let hats = find("interests", json!({ "text": "hat", "kind": "FACET_KIND_CATEGORY" }));
    assert_eq!(
        (texts(&hats, "/interest/facets/0/value"), &hats[0]["products"]),
        (vec!["Shop > Hats".into()], &25.into())
    );
    assert_eq!(find("interests", json!({ "ids": [hats[0]["interest"]["id"]] })), hats);
    assert_eq!(
        texts(&find("interests", json!({ "text": "brand3 hats" })), "/interest/label")[0],
        "Brand3 Hats"
    );
}

#[test]
fn pages_served_outlast_a_restart_and_go_with_their_shop() {
    let (folder, server) = stocked();
    let served = |server: &Server| sum(&server.admin.get("/v1/overview"), "/pagesServed");
    server.storefront.get("/v1/home");
    assert_eq!(served(&server), 1);
    drop(server);
    let server = folder.serve();
    server.storefront.get("/v1/home");
    assert_eq!(served(&server), 2);
    server.admin.call("DELETE", "/v1/shops?shop=default", None);
    assert_eq!(served(&server), 0);
}

#[test]
fn pages_served_are_in_a_backup_even_of_a_shop_without_events() {
    let (folder, server) = stocked();
    let served = |server: &Server| sum(&server.admin.get("/v1/overview"), "/pagesServed");
    for pages in 1..=3 {
        server.storefront.get("/v1/home");
        assert_eq!(served(&server), pages);
    }
    let file = folder.path("backup");
    succeeded(back_up(&server.shop("default"), &file).output().unwrap());
    let restored = Folder::new();
    succeeded(restore(&file, &restored).output().unwrap());
    let server = restored.serve();
    server.storefront.get("/v1/home");
    assert_eq!(served(&server), 4);
}

#[test]
fn the_files_need_no_key_and_a_key_learns_only_what_its_role_may() {
    let (_folder, server) = stocked();
    server.shop("default").record("v", "PURCHASE", "p1");
    assert_eq!(server.admin.get("/v1/caller")["keyNeeded"], false);
    let issue = |by: &Listener, request: Value| {
        let secret = by.post("/v1/keys", request)["secret"].take();
        server.admin.with("authorization", &format!("Bearer {}", secret.as_str().unwrap()))
    };
    let root = issue(&server.admin, json!({ "name": "root", "role": "ROLE_ADMIN", "allShops": true }));
    root.post("/v1/shops", json!({ "shop": "other" }));
    let merchandiser = issue(&root, json!({ "name": "buyer", "role": "ROLE_MERCHANDISER" }));

    let statuses = ["/", "/console/main.js", "/console/none.js", "/v1/caller", "/v1/overview"];
    assert_eq!(statuses.map(|path| server.admin.send("GET", path, None).0), [200, 200, 404, 401, 401]);
    assert_eq!(server.storefront.send("GET", "/console/main.js", None).0, 404);
    let caller = merchandiser.get("/v1/caller");
    assert_eq!(
        (texts(&caller["shops"], "/shop"), &caller["seesCost"]),
        (vec!["default".into()], &false.into())
    );
    let routes = texts(&caller["routes"], "");
    assert!(routes.contains(&"PUT /v1/mixcards".into()) && !routes.contains(&"GET /v1/profile".into()));
    let has_margin = |key: &Listener| key.get("/v1/overview").to_string().contains("margin");
    assert_eq!([&root, &merchandiser].map(has_margin), [true, false]);
    for path in ["overview", "engagement/slots", "products/find", "interests/find"] {
        assert_eq!(merchandiser.send("GET", &format!("/v1/{path}?shop=other"), None).0, 403, "{path}");
    }
}
