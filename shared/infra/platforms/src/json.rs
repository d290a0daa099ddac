//! Reads JSON whose senders may write numbers as text, and text as numbers.

use serde_json::Value;
use vitrine_domain::shopper::event::{EventKind, Item};
use vitrine_domain::{Amount, Time};

pub trait LenientJson {
    /// Returns a string or a number as text. Any other value gives an empty string.
    fn text(&self) -> String;

    /// Returns the text of the first of these members that has any.
    fn first_text(&self, names: &[&str]) -> String;

    fn list(&self) -> &[Value];

    fn integer<T: TryFrom<i64>>(&self) -> Option<T> {
        self.text().trim_end_matches(".0").parse::<i64>().ok()?.try_into().ok()
    }

    fn amount(&self) -> Option<Amount> {
        self.text().parse().ok()
    }

    fn time(&self) -> Option<Time> {
        self.text().parse::<jiff::Timestamp>().ok().map(Time::from)
    }
}

impl LenientJson for Value {
    fn text(&self) -> String {
        match self {
            Self::String(text) => text.trim().into(),
            Self::Number(number) => number.to_string(),
            _ => String::new(),
        }
    }

    fn first_text(&self, names: &[&str]) -> String {
        names.iter().map(|name| self[name].text()).find(|text| !text.is_empty()).unwrap_or_default()
    }

    fn list(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

/// Builds an item. An invalid quantity becomes 0 in an order, so that
/// the line is not counted, and 1 in other events.
pub fn item(kind: EventKind, product_id: String, quantity: &Value, price: &Value) -> Item {
    let quantity: u32 = if quantity.is_null() { 1 } else { quantity.integer().unwrap_or(0) };
    let quantity = if kind.is_of_an_order() { quantity } else { quantity.max(1) };
    Item { quantity, price: price.amount(), ..Item::of(product_id) }
}
