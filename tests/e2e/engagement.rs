//! From what a page shows to reports, mixcards and the next page.

use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::HOUR;

use crate::harness::{
    Folder, Listener, Server, Shop, catalog_csv, event, events_csv, products, texts, vitrine,
};
use crate::rules::with;

fn serve(folder: &Folder, settings: &[(&str, &str)]) -> (Server, Shop) {
    let mut command = vitrine();
    command.arg("serve").arg("--data").arg(folder.path("data")).envs(settings.iter().copied());
    let server = Server::start(&mut command).ready();
    let shop = server.shop("default");
    (server, shop)
}

fn stocked(settings: &[(&str, &str)]) -> (Folder, Server, Shop) {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    let (server, shop) = serve(&folder, settings);
    (folder, server, shop)
}

fn at(visitor: &str, kind: &str, (product, position): (&str, u32), token: &Value) -> Value {
    let items = json!([{ "productId": product, "position": position }]);
    with(event(visitor, kind, product), json!({ "attributionToken": token, "items": items }))
}

fn order(visitor: &str, product: &str, quantity: u32) -> Value {
    let items = json!([{ "productId": product, "quantity": quantity, "price": "5.00" }]);
    with(
        event(visitor, "PURCHASE", product),
        json!({ "orderId": format!("{visitor}-{product}"), "items": items }),
    )
}

/// Returns a report row's impressions, clicks, views, adds, orders, units and revenue.
fn figures(row: &Value) -> [i64; 7] {
    ["impressions", "clicks", "views", "addToCarts", "orders", "units", "revenue"]
        .map(|name| row[name].as_str().unwrap().parse().unwrap())
}

fn totals(shop: &Shop, context: &str) -> [i64; 7] {
    figures(&shop.admin.get(&format!("/v1/engagement?context={context}"))["totals"])
}

fn token(shop: &Shop, listing: Value) -> Value {
    shop.admin.post("/v1/listing/token", listing)["attributionToken"].take()
}

#[test]
fn an_order_is_credited_to_its_listing_taken_back_by_a_refund_and_survives_a_kill() {
    let (folder, server, shop) = stocked(&[]);
    let search = token(&shop, json!({ "category": "Shop > Hats", "search": " Red  HAT" }));
    shop.admin.post("/v1/attribution/rotate", json!({}));
    let steps =
        ["IMPRESSION", "CLICK", "VIEW", "VIEW", "ADD_TO_CART"].map(|kind| at("v", kind, ("p1", 14), &search));
    shop.browse(steps.into_iter().chain([order("v", "p1", 3), at("w", "VIEW", ("p1", 1), &json!("forged"))]));

    // A browser's price is not believed: p1 sells at 11.00, and costs 4.00.
    let report = shop.admin.get("/v1/engagement?context=q:red+hat");
    let row = &report["products"][0];
    assert_eq!((&row["productId"], figures(row)), (&json!("p1"), [1, 1, 2, 1, 1, 3, 3_300]));
    assert_eq!((&row["clicksByBand"], &row["margin"]), (&json!(["0", "0", "1", "0", "0"]), &json!("2100")));
    assert_eq!((totals(&shop, "all")[2], totals(&shop, "c:shop+%3E+hats")), (3, [0; 7]));
    assert_eq!(texts(&shop.admin.get("/v1/engagement/contexts")["contexts"], "/context"), ["q:red hat"]);

    shop.browse([with(
        order("v", "p1", 3),
        json!({ "type": "EVENT_TYPE_REFUND", "items": [{ "productId": "p1" }] }),
    )]);
    drop(server);
    let (_server, shop) = serve(&folder, &[]);
    assert_eq!(totals(&shop, "q:red+hat"), [1, 1, 2, 1, 1, 2, 2_200]);
    shop.browse([json!({ "visitorId": "v", "type": "EVENT_TYPE_CANCEL", "orderId": "v-p1" })]);
    assert_eq!(totals(&shop, "all"), [1, 1, 3, 1, 0, 0, 0]);
}

#[test]
fn an_old_history_is_reported_by_the_shops_days_as_json_or_csv() {
    let (_folder, _server, shop) = stocked(&[("VITRINE__SHOPS__DEFAULT__TIME_ZONE", "Pacific/Kiritimati")]);
    shop.import("events", &events_csv(56));
    let orders = "timestamp,type,order_id,product_id,quantity,price\n\
        2024-06-20T12:00:00Z,purchase,A,p99,4,2.50\n2024-06-20T12:00:00Z,purchase,B,p99,9,2.50\n\
        2024-06-21T12:00:00Z,refund,A,p99,1,\n2024-06-21T12:00:00Z,cancel,B,,,\n";
    for _ in 0..2 {
        shop.import("events", orders);
    }
    // 10:00 UTC is midnight in the shop's time zone.
    let report = shop.admin.get("/v1/engagement?context=all");
    assert_eq!([&report["from"], &report["to"]], ["2024-06-02", "2024-06-29"]);
    assert_eq!(
        (&figures(&report["totals"])[2..6], report["products"].as_array().unwrap().len()),
        (&[168, 0, 57, 59][..], 25)
    );
    let day = shop.admin.get("/v1/engagement?from=2024-06-21&to=2024-06-21&sort=revenue&limit=3");
    assert_eq!(
        (&day["products"][2]["productId"], figures(&day["products"][2])),
        (&json!("p99"), [0, 0, 0, 0, 1, 3, 750])
    );
    let csv = shop.admin.get("/v1/engagement?format=csv&limit=2");
    assert!(
        csv.as_str()
            .unwrap()
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("\"total\",\"\",\"\",\"\",0,0,168,0,57,59,"),
        "{csv}"
    );

    for (query, named) in [
        ("from=June", "from"),
        ("to=2024-02-30", "to"),
        ("context=attic", "context"),
        ("sort=luck", "sort"),
        ("limit=10001", "limit"),
    ] {
        let (status, answer) = shop.admin.send("GET", &format!("/v1/engagement?{query}"), None);
        assert!(status == 400 && answer["error"]["message"].as_str().unwrap().starts_with(named), "{answer}");
    }
    assert_eq!(shop.storefront.send("GET", "/v1/engagement", None).0, 404);
}

#[test]
fn previews_bots_empty_listings_and_personal_searches_leave_no_trace() {
    let (_folder, _server, shop) = stocked(&[]);
    let preview = shop.page(json!({ "preview": true }))["carousels"][0]["attributionToken"].take();
    let events = json!([at("v", "IMPRESSION", ("p1", 1), &preview)]);
    assert_eq!(shop.storefront.post("/v1/events", json!({ "events": events }))["accepted"], 0);
    let from_a_bot = json!({ "events": [event("v", "VIEW", "p1")], "userAgent": "Googlebot/2.1" });
    assert_eq!(shop.storefront.post("/v1/events", from_a_bot)["accepted"], 0);
    assert_eq!(token(&shop, json!({ "search": "hat", "productCount": 0 })), "");
    shop.browse([at("v", "IMPRESSION", ("p1", 1), &token(&shop, json!({ "search": "jo@example.org" })))]);
    assert_eq!(totals(&shop, "all"), [1, 0, 0, 0, 0, 0, 0]);
    assert_eq!(shop.admin.get("/v1/engagement/contexts")["contexts"], json!([]));

    let (_folder, _server, shop) = stocked(&[("VITRINE__SHOPS__DEFAULT__RECORD_ENGAGEMENT", "false")]);
    shop.record("v", "VIEW", "p1");
    assert_eq!((totals(&shop, "all"), shop.history("visitorId=v").unwrap().len()), ([0; 7], 1));
    assert_eq!(shop.page(json!({}))["carousels"][0]["attributionToken"], "");
}

#[test]
fn listings_go_by_capped_units_until_there_are_enough_orders() {
    let (_folder, _server, shop) = stocked(&[("VITRINE__RANKING__ENGAGEMENT__ENOUGH_ORDERS", "10")]);
    let ranked = || {
        shop.settle();
        let answer = shop.admin.post("/v1/listing/rank", json!({ "productIds": ["p25", "p1", "p9", "p17"] }));
        assert_eq!(answer["listingOrder"], shop.admin.get("/v1/engagement")["listingOrder"]);
        (texts(&answer["productIds"], "").join(" "), answer["listingOrder"].as_str().unwrap().to_owned())
    };
    shop.browse([order("whale", "p1", 900_000), order("a", "p9", 6), order("b", "p9", 6)]);
    shop.browse((0..6).map(|n| order(&format!("v{n}-5f0c9d1e77a04b2c"), "p17", 1)));
    shop.browse(
        (0..60).flat_map(|n| {
            ["p1", "p9"].map(|product| event(&format!("v{n}-5f0c9d1e77a04b2c"), "VIEW", product))
        }),
    );
    assert_eq!(ranked(), ("p9 p1 p17 p25".into(), "LISTING_ORDER_UNITS_SOLD".into()));
    let card = shop.admin.get("/v1/cards?text=Hats&theme=all&limit=50")["cards"].take();
    let card = card.as_array().unwrap().iter().find(|card| card["title"] == "Hats").unwrap();
    let browse =
        || shop.storefront.get(&format!("/v1/collection?card={}&pageSize=3", card["id"].as_str().unwrap()));
    assert_eq!(texts(&browse()["products"], "/id"), ["p9", "p1", "p17"]);

    shop.browse([order("v6-5f0c9d1e77a04b2c", "p17", 1)]);
    assert_eq!(ranked(), ("p17 p25 p9 p1".into(), "LISTING_ORDER_PERFORMANCE".into()));
    let list = browse();
    shop.browse([at("v", "IMPRESSION", ("p17", 1), &list["attributionToken"])]);
    assert_eq!(
        (&list["products"][0]["id"], totals(&shop, &format!("card:{}", card["id"].as_str().unwrap()))[0]),
        (&json!("p17"), 1)
    );
}

#[test]
fn a_mixcard_ranks_what_is_in_stock_and_fills_its_row() {
    let (_folder, _server, shop) = stocked(&[]);
    shop.browse((1..=6).map(|n| order("v", &format!("p{}", 8 * n + 1), n)));
    shop.set_stock("p41", false);
    let mixcard =
        json!({ "slug": "movers", "title": "Fast movers", "coefficients": { "units": 1.5 }, "homeRow": 2 });
    shop.admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
    shop.settle();

    let top = |request| texts(&shop.admin.post("/v1/mixcards/rank", request)["results"], "/productId");
    assert_eq!(top(json!({ "slug": "movers", "limit": 6 })), ["p49", "p33", "p25", "p17", "p9", "p0"]);
    assert_eq!(
        top(json!({ "slug": "movers", "limit": 3, "brand": "brand4", "category": "Shop>Hats" })),
        ["p49", "p9", "p89"]
    );
    assert_eq!(
        top(json!({ "coefficients": { "revenue": -1 }, "limit": 2, "category": "Shop > Hats" })),
        ["p1", "p57"]
    );

    let page = shop.page(json!({ "visitorId": "w", "slots": 5, "exclude": ["p25"] }));
    let row = &page["carousels"][1];
    assert_eq!(
        (&row["title"], texts(&row["cards"], "/id").join(" ")),
        (&json!("Fast movers"), "p49 p33 p17 p9 p0".into())
    );
    assert_eq!(products(&page).into_iter().collect::<std::collections::BTreeSet<_>>().len(), 25);
    shop.browse([at("w", "CLICK", ("p49", 1), &row["attributionToken"])]);
    assert_eq!(totals(&shop, "mixcard:movers")[1], 1);

    shop.admin.call("DELETE", "/v1/mixcards?slug=movers", None);
    shop.settle();
    assert!(!texts(&shop.page(json!({}))["carousels"], "/title").contains(&"Fast movers".into()));
}

fn collection_row(shop: &Shop, visitor: &str) -> Value {
    let page = shop.page(json!({ "visitorId": visitor }));
    page["carousels"]
        .as_array()
        .unwrap()
        .iter()
        .find(|row| row["kind"] == "CAROUSEL_KIND_COLLECTIONS")
        .unwrap()
        .clone()
}

#[test]
fn a_card_that_is_clicked_rises_and_one_that_is_passed_over_fades() {
    let (_folder, _server, shop) = stocked(&[]);
    let first = shop.shown_to("bored")[0].clone();
    let of_another = shop.shown_to("fresh");
    let visit = |hours| json!({ "time": jiff::Timestamp::from_millisecond((Time::now() - HOUR * hours).0).unwrap().to_string() });
    shop.browse((1..=8).rev().map(|hours| with(event("bored", "IMPRESSION", &first), visit(hours))));
    assert_eq!((shop.shown_to("bored")[0] == first, shop.shown_to("fresh") == of_another), (false, true));

    let row = collection_row(&shop, "fresh");
    let cards = texts(&row["cards"], "/id");
    let good = &cards[cards.len() - 2];
    for n in 0..100 {
        let exposure = |kind: &str, cards: &[String]| {
            let items: Vec<_> = cards.iter().map(|card| json!({ "cardId": card })).collect();
            with(
                event(&format!("v{n}-5f0c9d1e77a04b2c"), kind, ""),
                json!({ "items": items, "attributionToken": row["attributionToken"] }),
            )
        };
        shop.browse([exposure("IMPRESSION", &cards), exposure("CLICK", std::slice::from_ref(good))]);
    }
    shop.settle();
    assert_eq!(&collection_row(&shop, "fresh")["cards"][0]["id"], good);
    assert_eq!(shop.shown_to("fresh"), shop.shown_to("fresh"));
    assert_eq!(
        &shop.admin.get("/v1/engagement?context=home:collections&sort=clicks")["cards"][0]["cardId"],
        good
    );
    let top =
        shop.admin.post("/v1/mixcards/rank", json!({ "coefficients": { "clickThrough": 1 }, "cards": true }));
    assert_eq!(&top["results"][0]["cardId"], good);
}

#[test]
fn margin_and_whatever_would_tell_it_are_for_admin_and_finance() {
    let (_folder, _server, shop) = stocked(&[]);
    shop.browse([
        order("v", "p1", 1),
        at("v", "VIEW", ("p1", 1), &token(&shop, json!({ "category": "Hats" }))),
    ]);
    let mixcard = json!({ "mixcard": { "slug": "rich", "coefficients": { "units": 1, "margin": 0.001 } } });
    shop.admin.call("PUT", "/v1/mixcards", Some(mixcard.clone()));
    let holder = |issuer: &Listener, role: &str| {
        let key = issuer.post("/v1/keys", json!({ "name": role, "role": role, "allShops": true }));
        shop.admin.with("authorization", &format!("Bearer {}", key["secret"].as_str().unwrap()))
    };
    let admin = holder(&shop.admin, "ROLE_ADMIN");
    for (role, sees_margin) in [("ROLE_FINANCE", true), ("ROLE_MERCHANDISER", false)] {
        let caller = holder(&admin, role);
        let reports =
            ["", "?format=csv", "/contexts"].map(|rest| caller.get(&format!("/v1/engagement{rest}")));
        let scores = caller.post("/v1/mixcards/rank", json!({ "coefficients": { "units": 1 } }));
        for answer in reports.into_iter().chain([scores]) {
            assert_eq!(answer.to_string().contains("margin"), sees_margin, "{answer}");
        }
        for request in [json!({ "slug": "rich" }), json!({ "coefficients": { "margin": -1 }, "cards": true })]
        {
            assert_eq!(
                caller.send("POST", "/v1/mixcards/rank", Some(request)).0,
                if sees_margin { 200 } else { 403 }
            );
        }
        assert_eq!(caller.send("PUT", "/v1/mixcards", Some(mixcard.clone())).0, 403);
    }
}
