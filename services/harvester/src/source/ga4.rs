//! Reads GA4's BigQuery export. Each line is an event, which gives a row for each of its items.

use std::collections::HashSet;

use serde::Deserialize;
use serde_json::{Map, Value};
use vitrine_domain::Result;
use vitrine_domain::shopper::event::EventKind;
use vitrine_platforms::ga4;
use xxhash_rust::xxh3::xxh3_64;

use super::errors::not_json;
use super::json_lines::Objects;
use super::lines::Line;
use crate::row::{Column, Field, Row};

/// The export's columns that [`Record`] reads.
pub const COLUMNS: [&str; 7] =
    ["event_name", "event_timestamp", "user_pseudo_id", "user_id", "event_params", "ecommerce", "items"];

const CATEGORY_LEVELS: [&str; 5] =
    ["item_category", "item_category2", "item_category3", "item_category4", "item_category5"];

pub fn is_export<'a>(names: impl Iterator<Item = &'a str>) -> bool {
    names.filter(|name| COLUMNS[..3].contains(name)).count() == 3
}

/// One line of the export. The types are loose, because BigQuery writes integers as strings and omits nulls.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record {
    event_name: String,
    event_timestamp: Value,
    user_pseudo_id: Value,
    user_id: Value,
    event_params: Value,
    ecommerce: Value,
    items: Option<Vec<Map<String, Value>>>,
}

impl Record {
    fn parameter(&self, key: &str) -> &Value {
        let found = self.event_params.as_array().into_iter().flatten().find(|pair| pair["key"] == key);
        let of_any_type = found.and_then(|pair| pair["value"].as_object()?.values().find(|it| !it.is_null()));
        of_any_type.unwrap_or(&Value::Null)
    }
}

pub struct Ga4 {
    objects: Objects,
    line: Line,
    /// The values that all rows of the current event share. `items` has its items that are still unread.
    event: Row,
    items: std::vec::IntoIter<Map<String, Value>>,
    /// The purchases seen so far, because a reloaded confirmation page sends its purchase again.
    orders: HashSet<[u64; 2]>,
}

impl Ga4 {
    pub fn new(objects: Objects) -> Self {
        Self {
            objects,
            line: Line::default(),
            event: Row::default(),
            items: Vec::new().into_iter(),
            orders: HashSet::new(),
        }
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        if self.items.len() == 0 {
            if !self.objects.read(&mut self.line)? {
                return Ok(false);
            }
            self.event.start(self.line.number);
            self.event.defect = self.start_event().err();
        }
        row.start_from(&self.event);
        if let Some(item) = self.items.next() {
            set_item(row, &item);
        }
        Ok(true)
    }

    fn start_event(&mut self) -> Result<(), String> {
        let record: Record =
            serde_json::from_str(&self.line.text).map_err(|error| not_json(error).message)?;
        let name = &record.event_name;
        let kind = ga4::kind(name).ok_or_else(|| {
            self.event.is_ignored = true;
            format!("the event {name:.40?} is not a view, a cart, a purchase, a refund or a login")
        })?;
        let event = &mut self.event;
        event.put(Field::Type, kind.name());
        set(event, Field::Timestamp, &record.event_timestamp);
        set(event, Field::VisitorId, &record.user_pseudo_id);
        set(event, Field::UserId, &record.user_id);
        set(event, Field::Currency, record.parameter(ga4::CURRENCY));
        if kind.is_of_an_order() {
            // A later value replaces an earlier one, unless it is empty.
            set(event, Field::OrderId, record.parameter(ga4::ORDER_ID));
            set(event, Field::OrderId, &record.ecommerce[ga4::ORDER_ID]);
            let order = [Field::VisitorId, Field::OrderId].map(|field| xxh3_64(event.get(field).as_bytes()));
            if kind == EventKind::Purchase && event.has(Field::OrderId) && !self.orders.insert(order) {
                event.is_ignored = true;
                return Err("it repeats an earlier purchase with the same transaction_id".into());
            }
        }
        self.items = record.items.filter(|_| kind != EventKind::SignIn).unwrap_or_default().into_iter();
        Ok(())
    }
}

fn set_item(row: &mut Row, item: &Map<String, Value>) {
    for (field, name) in [
        (Field::ProductId, ga4::ITEM_ID),
        (Field::Title, "item_name"),
        (Field::Brand, "item_brand"),
        (Field::Price, ga4::ITEM_PRICE),
        (Field::Quantity, ga4::ITEM_QUANTITY),
    ] {
        set(row, field, item.get(name).unwrap_or(&Value::Null));
    }
    // GA4 asks for only one of an id and a name, and live events fall back to the name too.
    if !row.has(Field::ProductId) {
        row.copy(Field::Title, Field::ProductId);
    }
    let levels = CATEGORY_LEVELS.iter().filter_map(|level| item.get(*level)?.as_str());
    row.put(Field::Category, &levels.filter(|level| *level != "(not set)").collect::<Vec<_>>().join(">"));
}

fn set(row: &mut Row, field: Field, value: &Value) {
    match value {
        Value::String(text) => row.set_number(&Column::Own(field), text),
        Value::Number(number) => row.set_number(&Column::Own(field), &number.to_string()),
        _ => {}
    }
}
