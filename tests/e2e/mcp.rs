//! The MCP server, spoken to as a client would.

use serde_json::{Value, json};

use crate::harness::{Listener, Server, texts, vitrine};

const KEY: &str = "a-key-only-for-this-test";
const TOOLS: [&str; 4] = ["get_engagement", "list_audience_interests", "list_contexts", "preview_page"];

fn demo() -> (Server, Listener) {
    let mut command = vitrine();
    command.args(["demo", "--products", "1000", "--shoppers", "300", "--events", "10000"]);
    let server = Server::start(command.env("VITRINE__SERVER__KEYS__TEST", KEY)).ready();
    let admin = server.admin.with("authorization", &format!("Bearer {KEY}"));
    (server, admin)
}

fn send(listener: &Listener, method: &str, params: Value) -> (u16, Value) {
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    (listener.with("content-type", "application/json"))
        .with("accept", "application/json, text/event-stream")
        .send("POST", "/mcp", Some(request))
}

/// Returns the tool's answer, or the text of its refusal.
pub fn call(listener: &Listener, tool: &str, arguments: Value) -> Result<Value, String> {
    let (status, mut answer) = send(listener, "tools/call", json!({ "name": tool, "arguments": arguments }));
    assert_eq!(status, 200, "{answer}");
    match answer["result"]["isError"].as_bool() {
        Some(false) => Ok(answer["result"]["structuredContent"].take()),
        _ => Err(answer.to_string()),
    }
}

/// Returns the rows of a report, or the cards of a preview.
fn rows(answer: &Value) -> Vec<Value> {
    let list = |list: &Value| list.as_array().cloned().unwrap_or_default();
    let cards = list(&answer["carousels"]).into_iter().flat_map(|row| list(&row["cards"]));
    list(&answer["rows"]).into_iter().chain(cards).collect()
}

#[test]
fn the_tools_give_the_reports_in_bounded_rows_and_without_margin() {
    let (_server, admin) = demo();
    let client = json!({ "name": "test", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    assert_eq!(send(&admin, "initialize", hello).1["result"]["serverInfo"]["name"], "vitrine");
    let tools = &send(&admin, "tools/list", json!({})).1["result"]["tools"];
    assert_eq!(texts(tools, "/name"), TOOLS);
    assert!(tools.as_array().unwrap().iter().all(|tool| tool["annotations"]["readOnlyHint"] == true));

    let before = admin.get("/v1/engagement?sort=revenue");
    assert!(before["totals"]["margin"].is_string());
    for tool in TOOLS {
        let (usual, most) = (call(&admin, tool, json!({})), call(&admin, tool, json!({ "limit": 50 })));
        let (usual, most) = (usual.unwrap(), most.unwrap());
        // A page's row of trending products may be short.
        let fewest = if tool == "preview_page" { 38 } else { 50 };
        assert_eq!(rows(&usual).len(), 10, "{tool}");
        assert!((fewest..=50).contains(&rows(&most).len()), "{tool}");
        assert!(!most.to_string().contains("margin") && !most.to_string().contains("cost"), "{most}");
        assert!(call(&admin, tool, json!({ "limit": 51 })).unwrap_err().contains("from 1 to 50"));
    }
    assert_eq!(admin.get("/v1/engagement?sort=revenue"), before, "a preview counts nothing");

    let (best, same) = (&before["products"][0], call(&admin, "get_engagement", json!({ "sort": "revenue" })));
    let same = &same.unwrap()["rows"][0];
    assert_eq!(same["productId"], best["productId"]);
    assert_eq!(same["revenue"], best["revenue"].as_str().unwrap().parse::<f64>().unwrap() / 100.0);
    assert!(call(&admin, "get_engagement", json!({ "sort": "margin" })).is_err());

    let contexts = call(&admin, "list_contexts", json!({ "sort": "impressions" })).unwrap();
    let busiest = &contexts["rows"][0];
    let report = call(&admin, "get_engagement", json!({ "context": busiest["context"] })).unwrap();
    assert!(busiest["context"].as_str().unwrap().starts_with("home:") && busiest["orders"] != 0);
    assert_eq!(report["totals"]["impressions"], busiest["impressions"]);
}

#[test]
fn a_preview_is_the_shoppers_page_but_for_a_row_that_margin_orders() {
    let (_server, admin) = demo();
    let preview = || call(&admin, "preview_page", json!({ "visitorId": "visitor-0", "limit": 50 })).unwrap();
    let page = admin.get("/v1/home?visitorId=visitor-0");
    assert_eq!(
        texts(&preview()["carousels"][0]["cards"], "/id"),
        texts(&page["carousels"][0]["cards"], "/id")
    );
    assert!(rows(&preview()).iter().all(|card| card["reason"].is_string()));

    let merchandising = json!({
        "layouts": [{ "id": "sale", "rows": [{ "kind": "CAROUSEL_KIND_DEALS" }] }],
        "campaigns": [{ "id": "later", "start": "2090-01-01T00:00", "layout": "sale" }],
    });
    let base = admin.get("/v1/merchandising")["revision"]["number"].take();
    admin.call(
        "PUT",
        "/v1/merchandising",
        Some(json!({ "merchandising": merchandising, "baseRevision": base })),
    );
    let later =
        call(&admin, "preview_page", json!({ "userId": "1042", "localTime": "2090-01-02T09:00" })).unwrap();
    assert_eq!((&later["layout"], &later["campaigns"]), (&json!("sale"), &json!(["later"])));

    for (metric, is_shown) in [("revenue", true), ("margin", false)] {
        let mixcard =
            json!({ "slug": "stars", "title": "Stars", "coefficients": { metric: 1 }, "homeRow": 1 });
        admin.call("PUT", "/v1/mixcards", Some(json!({ "mixcard": mixcard })));
        admin.post("/v1/pages/await", json!({}));
        let row = &preview()["carousels"][0];
        assert_eq!((&row["title"], row["cards"] != json!([])), (&json!("Stars"), is_shown));
    }
}

#[test]
fn the_listeners_guards_and_each_calls_roles_apply() {
    let (server, admin) = demo();
    let status = |listener: &Listener| send(listener, "tools/list", json!({})).0;
    assert_eq!(status(&server.admin), 401);
    assert_eq!(status(&admin.with("origin", "https://other.example")), 403);
    assert_eq!(status(&admin.with("host", "other.example")), 403);
    assert_eq!(status(&server.storefront), 404);

    admin.post("/v1/shops", json!({ "shop": "uk" }));
    let holder = |role: &str, shop: &str| {
        let issued = admin.post("/v1/keys", json!({ "name": "test", "role": role, "shop": shop }));
        server.admin.with("authorization", &format!("Bearer {}", issued["secret"].as_str().unwrap()))
    };
    let (service, finance) = (holder("ROLE_SERVICE", "default"), holder("ROLE_FINANCE", "uk"));
    assert!(call(&service, "list_audience_interests", json!({})).is_ok());
    assert!(call(&service, "get_engagement", json!({})).unwrap_err().contains("needs a key with the role"));
    assert!(call(&service, "preview_page", json!({})).is_err());
    assert!(call(&finance, "get_engagement", json!({ "shop": "uk" })).is_ok());
    let british = holder("ROLE_ADMIN", "uk");
    for tool in TOOLS {
        assert!(call(&british, tool, json!({ "shop": "default" })).is_err(), "{tool}");
    }
}
