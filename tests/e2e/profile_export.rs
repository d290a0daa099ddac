//! An export holds all that is kept about a shopper.

use serde_json::{Value, json};

use crate::harness::{Folder, catalog_csv, event, texts};

fn with(mut event: Value, field: &str, value: &Value) -> Value {
    event[field] = value.clone();
    event
}

#[test]
fn an_export_has_order_lines_refunds_cart_notes_and_passed_over_cards() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    let server = folder.serve();
    let admin = &server.admin;
    let home = server.storefront.get("/v1/home")["carousels"][0]["attributionToken"].take();
    let search = admin.post("/v1/listing/token", json!({"search": "hat"}))["attributionToken"].take();
    let events = [
        with(event("v", "ADD_TO_CART", "p1"), "attributionToken", &search),
        with(event("v", "ADD_TO_CART", "p2"), "attributionToken", &home),
        with(event("v", "PURCHASE", "p1"), "orderId", &json!("A-1")),
        with(event("v", "REFUND", "p1"), "orderId", &json!("A-1")),
        with(event("v", "IMPRESSION", "p3"), "attributionToken", &home),
        with(event("glance", "IMPRESSION", "p4"), "attributionToken", &home),
    ];
    assert_eq!(admin.post("/v1/events", json!({"events": events}))["refused"], json!([]));

    let export = admin.get("/v1/profile/export?visitorId=v");
    let (line, refund, note) = (&export["orderLines"][0], &export["reversals"][0], &export["cartNotes"][0]);
    assert_eq!([&line["productId"], &line["amount"], &line["listing"]], ["p1", "1100", "search"]);
    assert_eq!((&refund["orderHash"], &refund["quantity"]), (&line["orderHash"], &json!(1)));
    assert_eq!([&note["productId"], &note["listing"], &export["currency"]], ["p2", "home", "EUR"]);
    assert_eq!(texts(&export["passedOver"], "/productId"), ["p3"]);
    assert_eq!(texts(&export["profile"]["history"], "/productId"), ["p2", "p1"]);

    let glance = "/v1/profile/export?visitorId=glance";
    assert_eq!(texts(&admin.get(glance)["passedOver"], "/productId"), ["p4"]);
    admin.call("DELETE", "/v1/profile?visitorId=glance", None);
    assert_eq!(admin.send("GET", glance, None).0, 404);
}
