//! A parsed webhook, and the readers of its required fields.

use serde_json::Value;
use vitrine_api::shopify::{CatalogWebhook, OrderWebhook};
use vitrine_domain::{Error, Result, Time};

use crate::json::LenientJson;

#[derive(Debug, PartialEq)]
pub enum Webhook {
    Catalog(CatalogWebhook),
    Order(OrderWebhook),
    /// The webhook changes nothing, for this reason.
    Ignored(&'static str),
}

pub fn number(body: &Value, name: &str) -> Result<u64> {
    body[name].text().parse().map_err(|_| Error::invalid(format!("{name} is not a whole number")))
}

pub fn time(body: &Value, name: &str) -> Result<Time> {
    body[name].time().ok_or_else(|| Error::invalid(format!("{name} is not a time with an offset")))
}
