//! The limits of a merchandising document.

use serde_json::{Value, json};

use super::calls::SAVE;
use super::{check, list, stocked, text, with};

fn tried(document: Value) -> Value {
    json!({"merchandising": document, "validateOnly": true})
}

/// Returns a valid member of the named list.
fn usual(list: &str, id: usize) -> Value {
    let member = match list {
        "layouts" => json!({"rows": [{}]}),
        "rules" => json!({"action": "RULE_ACTION_PIN", "target": {"productId": "p1"}}),
        "banners" => json!({"title": "Sale", "url": "/sale"}),
        "campaigns" => json!({"start": "2099-01-01T00:00"}),
        _ => json!({"arms": [{"id": "a"}, {"id": "b"}]}),
    };
    with(member, "id", id.to_string())
}

#[test]
fn lists() {
    let (server, _folder) = stocked(&[]);
    for (name, limit) in
        [("layouts", 50), ("rules", 5_000), ("banners", 500), ("campaigns", 200), ("experiments", 100)]
    {
        check(&server.admin, &SAVE, limit, |n| tried(json!({name: list(n, |id| usual(name, id))})));
    }
}

#[test]
fn fields() {
    let (server, _folder) = stocked(&[]);
    let field = |name: &str, field: &str, limit, value: &dyn Fn(usize) -> Value| {
        check(&server.admin, &SAVE, limit, |n| tried(json!({name: [with(usual(name, 0), field, value(n))]})));
    };
    let (words, number) = (|n| json!(text(n)), |n| json!(n));
    for name in ["layouts", "rules", "campaigns", "experiments"] {
        field(name, "id", 60, &words);
        field(name, "name", 256, &words);
    }
    field("layouts", "rows", 10, &|n| json!(list(n, |_| json!({}))));
    field("layouts", "slots", 50, &number);
    field("rules", "row", 10, &number);
    field("rules", "column", 50, &number);
    field("banners", "title", 256, &words);
    field("banners", "text", 2_000, &words);
    field("banners", "url", 4_096, &|n| json!(format!("/{}", text(n - 1))));
    field("banners", "titles", 50, &|n| Value::from_iter(list(n, |n| (format!("de-{n:03}"), "Angebot"))));
    field("experiments", "arms", 8, &|n| json!(list(n, |n| json!({"id": n.to_string()}))));
    field("experiments", "arms", 1_000, &|n| json!([{"id": "a", "weight": n}, {"id": "b"}]));
    let boost = with(usual("rules", 0), "action", "RULE_ACTION_BOOST");
    check(&server.admin, &SAVE, 100, |n| tried(json!({"rules": [with(boost.clone(), "strength", n)]})));
}
