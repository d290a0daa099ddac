//! Lists for product and cart pages.

use serde_json::{Value, json};

use crate::harness::{Folder, catalog_csv, texts};

/// Ten shoppers view `p1` and then `p2`, and ten others order `p1` with `p3`, and `p4` with `p5`.
fn history() -> String {
    let shopper = |n: usize| {
        format!(
            "2024-06-01T10:00:00Z,v{n},view,p1,\n2024-06-01T10:01:00Z,v{n},view,p2,\n\
             2024-06-01T11:00:00Z,b{n},purchase,p1,a{n}\n2024-06-01T11:00:00Z,b{n},purchase,p3,a{n}\n\
             2024-06-02T11:00:00Z,c{n},purchase,p4,b{n}\n2024-06-02T11:00:00Z,c{n},purchase,p5,b{n}\n"
        )
    };
    "timestamp,visitor_id,type,product_id,order_id\n".to_owned() + &(0..10).map(shopper).collect::<String>()
}

fn ids(answer: &Value, list: &str) -> Vec<String> {
    texts(&answer[list], "/id")
}

#[test]
fn related_products_come_from_views_orders_and_the_catalogue_and_pass_the_stock_gate() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(80)));
    folder.import("events", &folder.write("events.csv", history()));
    let server = folder.serve();
    let shop = server.shop("default");
    let teapots = json!({ "products": [
        { "id": "pot-s", "groupId": "pot", "sku": "POT-1", "handle": "iron-teapot", "title": "Cast iron teapot" },
        { "id": "big", "title": "Large cast iron teapot" },
        { "id": "big", "title": "Große Teekanne", "locale": "de" },
    ]});
    assert_eq!(shop.admin.post("/v1/products", teapots)["accepted"], 3);
    shop.admin.post("/v1/pages/await", json!({}));
    let related = |query: &str| shop.storefront.get(&format!("/v1/related?{query}"));

    let one = related("productIds=p1&limit=3");
    assert_eq!([ids(&one, "alsoViewed"), ids(&one, "boughtTogether")], [["p2"], ["p3"]]);
    // Only p41 has both the category and the brand of p1.
    let similar = ids(&one, "similar");
    assert!(
        similar.len() == 3 && similar.contains(&"p41".into()) && !similar.contains(&"p1".into()),
        "{one}"
    );

    assert_eq!(ids(&related("productIds=p1&productIds=p3&productIds=p4"), "boughtTogether"), ["p5"]);
    for name in ["pot", "pot-s", "POT-1", "iron-teapot"] {
        let answer = related(&format!("productIds={name}&locale=de"));
        assert_eq!(answer["similar"][0]["title"], "Große Teekanne", "{name}");
        assert!(!ids(&answer, "similar").contains(&"pot".into()), "{name}");
    }

    shop.set_stock("p3", false);
    let gated = related("productIds=p1&exclude=p2");
    assert_eq!([&gated["alsoViewed"], &gated["boughtTogether"]], [&json!([]); 2]);
    assert_eq!(related("productIds=nothing")["similar"], json!([]));
    for (query, status) in [("", 400), ("productIds=p1&limit=201", 400), ("productIds=p1&shop=other", 404)] {
        assert_eq!(shop.storefront.send("GET", &format!("/v1/related?{query}"), None).0, status, "{query}");
    }
}
