//! What Segment, GA4 and Shopify send, and the guide for a Shopify shop.

mod analytics;
mod guide;
pub mod shopify;
mod shopify_customers;
mod shopify_silence;
mod shopify_stock;

use std::process::Command;

use crate::harness::{Shop, succeeded};

/// Returns orders, units and revenue, once everything acknowledged has been counted.
fn sales(shop: &Shop, context: &str) -> [i64; 3] {
    shop.admin.post("/v1/pages/await", shop.body(serde_json::json!({})));
    let report = shop.admin.get(&format!("/v1/engagement?shop={}&context={context}", shop.name));
    ["orders", "units", "revenue"].map(|name| report["totals"][name].as_str().unwrap().parse().unwrap())
}

/// Runs a script of `tests/clients`, with the libraries in `VITRINE_TEST_NODE_MODULES`.
fn node(script: &str, arguments: &[&str]) -> String {
    let mut command = Command::new("node");
    command.arg(format!("{}/../../tests/clients/{script}", env!("CARGO_MANIFEST_DIR"))).args(arguments);
    succeeded(command.env("NODE_PATH", std::env::var("VITRINE_TEST_NODE_MODULES").unwrap()).output().unwrap())
}
