//! Runs the commands and the Liquid of docs/shopify.md, as they stand there.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use vitrine_domain::Time;
use vitrine_domain::time::days;
use vitrine_testing::needs;

use super::node;
use super::shopify::deliver;
use crate::harness::{Folder, Server, products, succeeded};

const GUIDE: &str = include_str!("../../../docs/shopify.md");

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = GUIDE.split("```").skip(1).step_by(2);
    fenced.filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n')).collect()
}

fn write_exports(folder: &Folder) {
    let product = |n: usize| {
        format!("item-{n},Item {n},Fell,Kind {},TRUE,Title,Default Title,shopify,5,{}.00\n", n % 4, 10 + n)
    };
    let header = "Handle,Title,Vendor,Type,Published,Option1 Name,Option1 Value,Variant Inventory Tracker,\
                  Variant Inventory Qty,Variant Price\n";
    folder.write("products_export.csv", header.to_owned() + &(0..60).map(product).collect::<String>());
    let order = |n: usize| {
        format!(
            "#{},Shopper{n}@example.com,paid,USD,{},1,Item {n},{}.00,\n",
            1_001 + n,
            Time::now() - days(3),
            10 + n
        )
    };
    let header = "Name,Email,Financial Status,Currency,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku\n";
    folder.write("orders_export.csv", header.to_owned() + &(0..30).map(order).collect::<String>());
}

fn shell(folder: &Folder, script: &str) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_vitrine")).parent().unwrap().display().to_string();
    let mut command = Command::new("bash");
    command
        .env("PATH", format!("{programs}:{}", std::env::var("PATH").unwrap()))
        .env("NO_PROXY", "127.0.0.1");
    command.current_dir(folder.path("")).args(["-euo", "pipefail", "-c", script, "guide"]);
    command
}

/// Returns the server, and what each block after its start has printed. Only the ports differ from the guide's.
fn follow(folder: &Folder) -> (Server, Vec<String>) {
    write_exports(folder);
    let blocks = blocks("sh");
    let start = blocks.iter().position(|block| block.starts_with("vitrine serve")).unwrap();
    let run = |script: &str| succeeded(shell(folder, script).output().unwrap());
    blocks[..start].iter().for_each(|block| drop(run(block)));
    let server = Server::start(&mut shell(folder, &format!("exec {} \"$@\"", blocks[start].trim()))).ready();
    let here = |block: &&str| {
        run(&block
            .replace("localhost:8080", &server.storefront.url)
            .replace("http://localhost:8081", &server.admin.url))
    };
    let printed = blocks[start + 1..].iter().map(here).collect();
    (server, printed)
}

#[test]
fn the_guide_leads_from_exports_to_a_page_that_webhooks_keep_current() {
    let folder = Folder::new();
    let (server, printed) = follow(&folder);
    let page: Value = serde_json::from_str(&printed[0]).unwrap();
    assert!(products(&page).len() >= 30, "{page}");
    assert!(
        page.to_string().contains("\"/products/item-") && page.to_string().contains("\"/pages/picks?card=")
    );

    let (shop, secret) = (server.shop("default"), fs::read_to_string(folder.path("shopify-secret")).unwrap());
    let lines = json!([{ "name": "Item 40", "quantity": 1, "price": "50.00" }]);
    let order = json!({ "id": 1, "name": "#2001", "email": "shopper7@example.com", "line_items": lines,
                        "created_at": Time::now().to_string() });
    assert_eq!(deliver(&shop, secret.trim(), "orders/create", &order).1["accepted"], 1);
    assert_eq!(shop.history("userId=shopper7@example.com").unwrap(), ["item-40", "item-7"]);
}

#[needs("VITRINE_TEST_NODE_MODULES")]
#[test]
fn the_guides_liquid_signs_a_customer_in_to_the_orders_of_the_export() {
    let folder = Folder::new();
    let (server, _) = follow(&folder);
    let secret = fs::read_to_string(folder.path("token-secret")).unwrap();
    let theme = blocks("liquid").concat().replace("TOKEN_SECRET", secret.trim());
    let calls = |variables: Value| -> Value {
        serde_json::from_str(&node("theme.cjs", &[&theme, &variables.to_string()])).unwrap()
    };
    assert_eq!(calls(json!({})), json!({ "signIn": null }));
    let calls =
        calls(json!({ "customer": { "email": "Shopper7@example.com" }, "product": { "handle": "item-3" },
                              "request": { "page_type": "product" } }));

    let (shop, user) = (server.shop("default"), &calls["signIn"]);
    shop.record("browser", "VIEW", calls["view"]["productId"].as_str().unwrap());
    let sign_in = json!({ "type": "EVENT_TYPE_SIGN_IN", "visitorId": "browser", "userId": user["userId"] });
    let answer =
        shop.storefront.post("/v1/events", json!({ "userToken": user["userToken"], "events": [sign_in] }));
    assert_eq!(answer["accepted"], 1, "{answer}");
    assert_eq!(shop.history("userId=shopper7@example.com").unwrap(), ["item-3", "item-7"]);
    assert!(products(&shop.page(user.clone())).contains(&"item-3".into()));
}
