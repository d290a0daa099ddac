use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::days;

use super::Site;
use crate::harness::{Shop, event, texts};

const RANDOM: &str = "5f0c9d1e77a04b2c9e3d6a1b8c4f2e90";
const GUESSABLE: [&str; 4] = ["10023", "C-10023", "ann@example.com", "CUST000000000000010023"];

/// Builds a shop in which each visitor has bought the same six products three times.
fn site() -> Site {
    let mut events = String::from("timestamp,visitor_id,type,product_id,order_id\n");
    for (number, visitor) in GUESSABLE.into_iter().chain([RANDOM]).enumerate() {
        for (order, product) in (1..4).flat_map(|order| (0..6).map(move |product| (order, product))) {
            let time = Time::now() - days(20 * order);
            events += &format!("{time},{visitor},purchase,p{product},o{number}-{order}\n");
        }
    }
    Site::with_history(&events)
}

/// Whether the page says that the visitor has met any product before.
fn shows_a_history(shop: &Shop, visitor: &str) -> bool {
    let page: Value =
        shop.page(json!({ "visitorId": visitor, "carousels": 10, "slots": 4, "explain": true }));
    let titles = texts(&page["carousels"], "/title");
    titles.iter().any(|title| ["Buy again", "Picked for you", "Keep shopping"].contains(&title.as_str()))
}

#[test]
fn history_imported_under_a_guessable_id_serves_only_callers_with_a_key() {
    let site = site();
    assert!(shows_a_history(&site.shop, RANDOM));
    for visitor in GUESSABLE {
        assert!(shows_a_history(&site.with_key, visitor), "{visitor}");
        assert!(!shows_a_history(&site.shop, visitor), "{visitor}");
    }

    site.shop.record("10023", "VIEW", "p50");
    let page = site.shop.page(json!({ "visitorId": "10023", "carousels": 10, "slots": 4, "explain": true }));
    assert!(shows_a_history(&site.shop, "10023"), "a visitor's own events still shape their page");
    assert!(!page.to_string().contains("Buy again") && !page.to_string().contains("ou bought"), "{page}");
}

#[test]
fn what_a_shops_server_sends_under_a_customer_number_serves_only_callers_with_a_key() {
    let site = site();
    site.with_key.record("20077", "PURCHASE", "p9");
    assert!(shows_a_history(&site.with_key, "20077") && !shows_a_history(&site.shop, "20077"));
}

#[test]
fn a_user_who_guesses_an_id_can_neither_take_nor_erase_its_imported_history() {
    let site = site();
    site.shop.record("10023", "VIEW", "p50");
    site.sign_in("10023", "mallory");
    assert_eq!(site.shop.history("userId=mallory").unwrap(), ["p50"]);
    assert_eq!(site.shop.admin.get("/v1/profile/export?userId=mallory")["orderLines"], json!([]));

    site.send_as("mallory", event("C-10023", "VIEW", "p51"));
    site.erase("userId=mallory");
    for visitor in ["10023", "C-10023"] {
        assert_eq!(site.shop.history(&format!("visitorId={visitor}")).unwrap().len(), 18);
    }

    let sign_in = json!({ "visitorId": "10023", "userId": "owner", "type": "EVENT_TYPE_SIGN_IN" });
    site.with_key.storefront.post("/v1/events", json!({ "events": [sign_in] }));
    site.sign_in(RANDOM, "other");
    for user in ["owner", "other"] {
        assert_eq!(site.shop.history(&format!("userId={user}")).unwrap().len(), 18);
    }
}

#[test]
fn a_stranger_can_neither_crowd_out_a_customers_history_nor_keep_it_from_being_imported() {
    let site = site();
    let items: Vec<Value> = (0..2_000).map(|n| json!({ "productId": format!("junk{n}") })).collect();
    let flood = json!({ "visitorId": "10023", "type": "EVENT_TYPE_VIEW", "items": items });
    site.shop.storefront.post("/v1/events", json!({ "events": [flood] }));
    let history = site.shop.history("visitorId=10023").unwrap();
    assert_eq!((history.len(), history.iter().filter(|id| id.starts_with('p')).count()), (2_000, 18));

    site.send_as("mallory", event("2002", "VIEW", "p1"));
    site.erase("userId=mallory");
    site.import("timestamp,visitor_id,type,product_id\n2024-06-01T10:00:00Z,2002,purchase,p2\n");
    assert_eq!(site.shop.history("visitorId=2002").unwrap(), ["p2"]);
}
