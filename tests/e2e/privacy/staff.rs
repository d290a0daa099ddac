//! What keys that may not see costs get from the admin listener.

use serde_json::{Value, json};

use super::planted::{Planted, assert_no_marker, visitor};
use crate::harness::{Shop, assert_says, texts};
use crate::mcp;
use crate::rules::{read, save};

#[test]
fn private_columns_reach_no_merchandiser_as_interests() {
    let planted = Planted::new(8, "");
    let merchandiser = planted.as_role("MERCHANDISER");
    let audience = merchandiser.get("/v1/audience?limit=200");
    let profile = planted.as_role("SERVICE").get(&format!("/v1/profile?visitorId={}", visitor(0)));
    let tool = mcp::call(&merchandiser, "list_audience_interests", json!({})).unwrap();
    let ids = Vec::from_iter(planted.interests.iter().map(ToString::to_string));
    let find = |request: Value| merchandiser.post("/v1/interests/find", request)["interests"].take();
    let answers = [
        audience,
        profile["profile"]["interests"].clone(),
        tool,
        merchandiser.get("/v1/cards?limit=200"),
        find(json!({ "limit": 200 })),
        find(json!({ "limit": 200, "kind": "FACET_KIND_BRAND" })),
    ];
    for answer in &answers {
        assert_says(answer, "Brand");
        let text = answer.to_string().to_lowercase();
        assert!(planted.cells.iter().chain(&planted.tags).all(|value| !text.contains(value)), "{text:.2000}");
    }
    assert_no_marker("a search", &merchandiser.get(&format!("/v1/cards?text={}", planted.cells[0])));
    for request in
        [json!({ "ids": ids }), json!({ "text": "topsecret" }), json!({ "kind": "FACET_KIND_SELLER" })]
    {
        let text = find(request).to_string();
        assert!(planted.cells.iter().all(|value| !text.contains(value)), "{text:.2000}");
    }
    // A collection is made of a tag, so its editor offers them.
    let tags = texts(&find(json!({ "kind": "FACET_KIND_TAG" })), "/interest/facets/0/value");
    assert!(planted.tags.iter().all(|tag| tags.contains(tag)), "{tags:?}");
}

#[test]
fn a_feeds_report_quotes_cells_only_to_those_who_see_costs() {
    let planted = Planted::new(9, "");
    let header = "id,title,price,cost\n";
    // In the second row, a supplier's name has slipped into the price column.
    let skipped = "b,Mug,9,-3.417\nc,Mug,Shenzhen Acme,4\n";
    for file in [format!("{header}a,Mug,9,4\n{skipped}"), format!("{header}{skipped}")] {
        let path = "/v1/feeds/upload?kind=FEED_KIND_CATALOG&decimal=point";
        let (_, answer) = planted.as_role("SERVICE").send_bytes("POST", path, Some(file.as_bytes()));
        assert_says(answer, "-3.417");
    }
    for (role, sees_cells) in [("FINANCE", true), ("MERCHANDISER", false), ("SERVICE", false)] {
        let runs = planted.as_role(role).get("/v1/feeds/runs")["runs"].take();
        let text = runs.to_string();
        assert_eq!(["-3.417", "Shenzhen"].map(|cell| text.contains(cell)), [sees_cells; 2], "{text}");
        assert_says(&runs[1]["imports"][0]["report"], "line 3: cost");
        assert_says(&runs[0]["message"], "is negative");
    }
}

#[test]
fn a_merchandiser_can_neither_change_a_mixcard_that_weighs_margin_nor_bring_its_row_back() {
    let planted = Planted::new(10, "");
    let admin = &planted.shop;
    let merchandiser = Shop { admin: planted.as_role("MERCHANDISER"), ..admin.clone() };
    let put = |shop: &Shop, slug: &str, metric: &str| {
        let mixcard = json!({ "slug": slug, "title": "Best", "coefficients": { metric: 1 } });
        shop.admin.send("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard }))).0
    };
    let delete =
        |shop: &Shop, slug: &str| shop.admin.send("DELETE", &format!("/v1/mixcards?slug={slug}"), None).0;
    assert_eq!(put(admin, "rich", "margin"), 200);
    let saved = admin.admin.get("/v1/mixcards");
    assert_eq!([put(&merchandiser, "rich", "units"), delete(&merchandiser, "rich")], [403; 2]);
    assert_eq!(admin.admin.get("/v1/mixcards"), saved);
    let own = [
        put(&merchandiser, "own", "units"),
        put(&merchandiser, "own", "trend"),
        delete(&merchandiser, "own"),
    ];
    assert_eq!(own, [200; 3]);

    let with_row = save(admin, json!({ "layouts": [{ "id": "home", "rows": [{ "mixcard": "rich" }] }] }));
    save(admin, json!({}));
    let roll_back = |shop: &Shop| {
        let latest = read(shop)["revision"]["number"].take();
        let request = json!({ "revision": with_row["revision"]["number"], "baseRevision": latest });
        shop.admin.send("POST", "/v1/merchandising/rollback", Some(request)).0
    };
    assert_eq!([roll_back(&merchandiser), roll_back(admin), delete(admin, "rich")], [403, 200, 200]);
}
