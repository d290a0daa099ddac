//! Reads the webhooks about customers.

use serde_json::Value;
use vitrine_api::shopify::{Customer, OrderWebhook};
use vitrine_domain::{Error, Result};

use super::webhook::{Webhook, number};
use crate::json::LenientJson;

fn customer(body: &Value) -> Customer {
    Customer { number: number(body, "id").ok(), email: body["email"].text() }
}

pub fn change(body: &Value) -> Webhook {
    Webhook::Order(OrderWebhook::Customer(customer(body)))
}

pub fn erasure(body: &Value) -> Result<Webhook> {
    let customer = customer(body);
    if customer.number.is_none() && customer.email.is_empty() {
        return Err(Error::invalid("the customer has neither an id nor an email"));
    }
    Ok(Webhook::Order(OrderWebhook::Erasure(customer)))
}
