//! Made-up ids and search terms do not push out real ones.

use serde_json::{Value, json};

use super::super::{list, stocked, with};
use super::events;
use crate::harness::{Server, event, texts};

fn report(server: &Server, query: &str) -> Value {
    server.admin.post("/v1/pages/await", json!({}));
    server.admin.get(&format!("/v1/engagement?limit=100&{query}"))
}

#[test]
fn real_cards_are_counted_after_a_flood_of_unknown_ids() {
    let (server, _folder) = stocked(&[]);
    let collection = json!({"slug": "gifts", "name": "Gifts", "productIds": ["p1", "p2", "p3", "p4", "p5"]});
    server.admin.call("PUT", "/v1/collections", Some(json!({"collection": collection})));
    server.admin.post("/v1/pages/await", json!({}));
    let mut cards = texts(&server.admin.get("/v1/cards?limit=20")["cards"], "/id");
    cards.extend(texts(&server.admin.get("/v1/cards?theme=gifts")["cards"], "/id"));
    cards.sort();
    cards.dedup();

    let of_products = events("IMPRESSION", 26, 2_000, |nth| json!({"productId": format!("junk{nth}")}));
    let of_cards = events("IMPRESSION", 26, 2_000, |nth| json!({"cardId": format!("{:016x}", nth + 1)}));
    for junk in [of_products, of_cards] {
        assert_eq!(server.storefront.post("/v1/events", junk)["accepted"], 26);
    }
    let real = events("IMPRESSION", 2, cards.len(), |nth| json!({"cardId": cards[nth % cards.len()]}));
    server.storefront.post("/v1/events", real);
    let more_junk = events("IMPRESSION", 26, 2_000, |nth| json!({"productId": format!("more{nth}")}));
    server.storefront.post("/v1/events", more_junk);

    let report = report(&server, "context=all&sort=impressions");
    let rows = report["cards"].as_array().unwrap().iter().filter(|row| row["impressions"] == "2");
    let mut counted: Vec<_> = rows.map(|row| row["cardId"].as_str().unwrap()).collect();
    counted.sort_unstable();
    assert_eq!(counted, cards);
}

#[test]
fn a_busy_search_term_outlasts_a_flood_of_short_ones() {
    let (server, _folder) = stocked(&[]);
    let view = |nth: usize, term: &str| {
        let token =
            server.admin.post("/v1/listing/token", json!({"search": term}))["attributionToken"].take();
        with(event(&format!("{term}{nth}"), "VIEW", "p1"), "attributionToken", token)
    };
    let send = |events: Vec<Value>| {
        assert_eq!(server.storefront.post("/v1/events", json!({"events": events}))["refused"], json!([]));
    };
    send(list(500, |nth| view(nth, "winter boots")));
    let short_term =
        |nth: usize| String::from_iter([1, 26, 676].map(|step| (b'a' + (nth / step % 26) as u8) as char));
    for batch in 0..13 {
        send(list(1_000, |nth| view(0, &short_term(batch * 1_000 + nth))));
    }
    assert_eq!(report(&server, "context=q:winter+boots")["totals"]["views"], "500");
}
