mod fields;
mod limits;
mod prices;
mod rules;

use serde_json::{Value, json};

use crate::{Extracted, Extractor, Rules};

const URL: &str = "https://shop.example/tea/kettle";

fn extractor(rules: Value) -> Extractor {
    Extractor::new(serde_json::from_value::<Rules>(rules).unwrap()).unwrap()
}

fn extract(html: &str) -> Extracted {
    extractor(json!({})).extract(html, URL).unwrap()
}

/// Returns a field's value, or an empty string if it has none.
fn column(item: &Extracted, name: &str) -> String {
    item.columns().get(name).and_then(Value::as_str).unwrap_or_default().into()
}

fn json_ld(json: Value) -> String {
    format!(r#"<script type="application/ld+json">{json}</script>"#)
}

fn kettle(offers: Value) -> String {
    json_ld(json!({"@type": "Product", "name": "Kettle", "sku": "K-1", "offers": offers}))
}
