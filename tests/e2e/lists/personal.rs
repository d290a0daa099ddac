//! Lists in the shopper's own order, and paging that survives changing scores.

use std::collections::BTreeSet;

use serde_json::json;

use super::{all_pages, card_id, listed, serve};
use crate::harness::{event, texts};

const VISITOR: &str = "5f0c9d1e77a04b2c9d1e77a04b2c";

#[test]
fn a_shops_listing_and_a_landing_list_lead_with_what_the_shopper_likes() {
    let (_folder, _server, shop) = serve(400);
    // Product n is in category n % 8.
    shop.browse(["p3", "p11", "p19"].map(|id| event(VISITOR, "VIEW", id)));
    shop.settle();
    let is_a_lamp = |id: &String| id[1..].parse::<usize>().unwrap() % 8 == 3;
    let ids: Vec<String> = (100..164).map(|n| format!("p{n}")).chain(["unknown".into()]).collect();
    let rank = |visitor: &str| {
        shop.admin.post("/v1/listing/rank", json!({ "productIds": ids, "visitorId": visitor }))
    };
    let personal = rank(VISITOR);
    let order = texts(&personal["productIds"], "");
    assert!(
        order[..6].iter().all(is_a_lamp) && order.len() == ids.len() && order[64] == "unknown",
        "{personal}"
    );
    assert_eq!(json!([personal["personalized"], rank("stranger")["productIds"]]), json!([true, ids]));

    let landing = |visitor: &str| {
        let request = json!({ "card": card_id(&shop, "all"), "visitorId": visitor, "pageSize": 10 });
        listed(&shop.storefront.post("/v1/collection", request)).iter().filter(|id| is_a_lamp(id)).count()
    };
    assert!(landing(VISITOR) == 10 && landing("") < 7);
}

#[test]
fn a_long_list_shows_each_product_once_while_its_order_changes() {
    let (_folder, _server, shop) = serve(1_300);
    let mut request = json!({ "card": card_id(&shop, "all"), "visitorId": VISITOR, "pageSize": 150 });
    let mut shown = Vec::new();
    while request["pageToken"] != "" {
        let page = shop.storefront.post("/v1/collection", request.clone());
        shown.extend(listed(&page));
        request["pageToken"] = page["nextPageToken"].clone();
        let bought = (0..5).map(|n| format!("p{}", (shown.len() * 7 + n * 211) % 1_300));
        shop.send_with_key(bought.map(|id| event(VISITOR, "PURCHASE", &id)));
        shop.settle();
    }
    assert_eq!((shown.len(), shown.iter().collect::<BTreeSet<_>>().len()), (1_300, 1_300));
}

#[test]
fn a_hand_picked_order_stays_as_picked() {
    let (_folder, _server, shop) = serve(80);
    let picked = ["p40", "p7", "p22", "p3", "p61"];
    let collection = json!({ "slug": "picks", "name": "Picks", "productIds": picked });
    shop.admin.call("PUT", "/v1/collections", Some(json!({ "collection": collection })));
    shop.send_with_key(["p61", "p3"].map(|id| event(VISITOR, "PURCHASE", id)));
    shop.settle();
    let request = json!({ "card": card_id(&shop, "picks"), "visitorId": VISITOR, "pageSize": 2 });
    assert_eq!(
        all_pages(&shop, "/v1/collection", request).iter().flat_map(listed).collect::<Vec<_>>(),
        picked
    );
}

#[test]
fn a_click_on_a_related_list_reaches_its_report() {
    let (_folder, _server, shop) = serve(80);
    let related = shop.storefront.get("/v1/related?productIds=p3");
    assert_eq!(related["alsoViewedToken"], "");
    let product = related["similar"][0]["id"].as_str().unwrap();
    let mut click = event(VISITOR, "CLICK", product);
    click["attributionToken"] = related["similarToken"].clone();
    click["items"][0]["position"] = 1.into();
    shop.browse([click]);
    shop.settle();
    let report = shop.report("context=related:similar");
    assert_eq!(texts(&report["products"], "/productId"), [product], "{report}");
}
