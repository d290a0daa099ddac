//! Why a product is, or is not, on a page.

use std::collections::BTreeSet;

use serde_json::json;

use crate::harness::{Folder, catalog_csv, events_csv, products};
use crate::rules::{rule, serve, with};

#[test]
fn every_products_verdict_agrees_with_the_page() {
    let folder = Folder::new();
    folder.import("catalog", &folder.write("catalog.csv", catalog_csv(200)));
    folder.import("events", &folder.write("events.csv", events_csv(120)));
    let server = folder.serve();
    let shop = server.shop("default");
    shop.set_stock("p1", false);
    shop.admin.post("/v1/pages/await", json!({}));
    let request = json!({ "visitorId": "v7-5f0c9d1e77a04b2c", "carousels": 3, "slots": 4, "cart": ["p2"], "exclude": ["p3"] });
    let question = |id: &str| json!({ "productId": id, "page": request });
    let why = |id: &str| shop.admin.post("/v1/home/why", question(id));

    assert_eq!(
        ["nothing", "p1", "p2", "p3"].map(|id| why(id)["verdict"].take()),
        ["VERDICT_UNKNOWN_PRODUCT", "VERDICT_NOT_SELLABLE", "VERDICT_EXCLUDED", "VERDICT_EXCLUDED"]
    );
    let (page, mut verdicts) = (shop.page(request.clone()), BTreeSet::new());
    let shown = products(&page);
    for id in (4..200).map(|n| format!("p{n}")) {
        let answer = why(&id);
        let number = |pointer| answer.pointer(pointer).and_then(|number| number.as_f64()).unwrap();
        let verdict = answer["verdict"].as_str().unwrap();
        assert_eq!(verdict == "VERDICT_ON_THE_PAGE", shown.contains(&id), "{answer}");
        match verdict {
            "VERDICT_ON_THE_PAGE" => {
                let row = &page["carousels"][number("/row") as usize - 1];
                assert_eq!(row["cards"][number("/column") as usize - 1]["product"]["id"], id);
            }
            "VERDICT_OUTSCORED" => {
                assert!(number("/product/rank") > number("/weakest/rank"));
                assert!(number("/product/explanation/score") <= number("/weakest/explanation/score"));
            }
            "VERDICT_NO_FITTING_ROW" => assert!(number("/product/rank") < number("/weakest/rank")),
            _ => assert!(verdict == "VERDICT_NOT_A_CANDIDATE" && answer["product"].is_null(), "{answer}"),
        }
        verdicts.insert(verdict.to_owned());
    }
    for verdict in ["VERDICT_ON_THE_PAGE", "VERDICT_OUTSCORED", "VERDICT_NOT_A_CANDIDATE"] {
        assert!(verdicts.contains(verdict), "{verdicts:?}");
    }
    assert_eq!(shop.admin.send("POST", "/v1/home/why", Some(question(" "))).0, 400);
    assert_eq!(shop.storefront.send("POST", "/v1/home/why", Some(question("p4"))).0, 404);
}

#[test]
fn the_verdict_follows_a_previews_draft_date_and_arm() {
    let folder = Folder::new();
    let server = serve(&folder, 200);
    let admin = &server.admin;
    let later = json!({ "name": "Recall", "timing": { "start": "2099-01-01T00:00" } });
    let draft = json!({
        "collections": [
            { "slug": "one", "name": "One", "productIds": ["p199"] },
            { "slug": "two", "name": "Two", "productIds": ["p0"] },
        ],
        "layouts": [
            { "id": "picked", "rows": [{ "collection": "one" }] },
            { "id": "other", "rows": [{ "collection": "two" }] },
        ],
        "experiments": [{ "id": "test", "arms": [{ "id": "a", "layout": "other" }, { "id": "b", "layout": "picked" }] }],
        "rules": [with(rule("recall-x1", "HIDE", json!({ "productId": "p199" })), later)],
    });
    let in_arm = json!({ "productId": "p199", "draft": draft, "experiment": "test", "arm": "b" });
    let why = |more| admin.post("/v1/home/why", with(in_arm.clone(), more));
    assert_eq!(why(json!({}))["verdict"], "VERDICT_ON_THE_PAGE");
    assert_ne!(why(json!({ "arm": "a" }))["verdict"], "VERDICT_ON_THE_PAGE");
    let hidden = why(json!({ "localTime": "2099-01-01T00:00" }));
    assert_eq!([&hidden["rule"], &hidden["reason"]], ["recall-x1", "A rule hides it: Recall"]);

    let issue = |issuer: &crate::harness::Listener, role: &str| {
        let key = issuer.post("/v1/keys", json!({ "name": role, "role": role, "allShops": true }));
        admin.with("authorization", &format!("Bearer {}", key["secret"].as_str().unwrap()))
    };
    let service = issue(&issue(admin, "ROLE_ADMIN"), "ROLE_SERVICE");
    let statuses =
        [json!({ "productId": "p199" }), in_arm].map(|it| service.send("POST", "/v1/home/why", Some(it)).0);
    assert_eq!(statuses, [200, 403]);
}
