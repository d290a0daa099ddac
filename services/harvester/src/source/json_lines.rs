//! Reads JSON Lines, which has an object on each line.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::Value;
use serde_json::value::RawValue;
use vitrine_domain::{Error, Result, limits};

use super::errors::not_json;
use super::ga4;
use super::lines::{Line, Lines};
use super::schema::{RecordColumns, Schema};
use super::splitter::MAX_COLUMNS;
use crate::row::{Column, Field, Row};

pub struct JsonLines {
    lines: Lines,
    line: Line,
    keeps_json: bool,
    columns: RecordColumns,
}

impl JsonLines {
    pub fn new(lines: Lines, schema: Schema) -> Self {
        Self {
            lines,
            line: Line::default(),
            keeps_json: schema.layout.keeps_json,
            columns: RecordColumns::new(schema),
        }
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        if !self.lines.read_non_blank(&mut self.line)? {
            return Ok(false);
        }
        row.start(self.line.number);
        row.defect = self.fill(row).err().map(|error| error.message);
        row.may_be_cut_short = row.defect.is_some() && !self.line.text.trim_end().ends_with('}');
        Ok(true)
    }

    fn fill(&mut self, row: &mut Row) -> Result<()> {
        let Object(members) = serde_json::from_str(&self.line.text).map_err(not_json)?;
        limits::at_most("the object's list of keys", members.len(), MAX_COLUMNS)?;
        let columns = self.columns.of(members.iter().map(|(key, _)| key.0.as_ref()))?;
        let mut cells = columns.iter().zip(&members);
        cells.try_for_each(|(column, (key, value))| match (value.get().as_bytes()[0], column) {
            (_, Column::Other(_)) if self.keeps_json => {
                // In brackets, a `null` is not taken for an empty cell.
                row.set(column, &format!("[{value}]"));
                Ok(())
            }
            (b'"', _) => {
                serde_json::from_str(value.get()).map(|Text(text)| row.set(column, &text)).map_err(not_json)
            }
            (b'[', Column::Own(Field::Tags | Field::Category) | Column::Other(_)) => {
                let list: Vec<Value> = serde_json::from_str(value.get()).map_err(not_json)?;
                row.set(column, &joined(&list, column));
                Ok(())
            }
            (b'[' | b'{', Column::Own(_)) => {
                Err(Error::invalid(format!("{:.40?} is not a single value", key.0)))
            }
            _ => {
                row.set_number(column, value.get());
                Ok(())
            }
        })
    }
}

pub fn is_from_ga4(line: &str) -> bool {
    serde_json::from_str(line)
        .is_ok_and(|Object(members)| ga4::is_export(members.iter().map(|(key, _)| &*key.0)))
}

fn joined(list: &[Value], column: &Column) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let separator = if *column == Column::Own(Field::Category) { " > " } else { ", " };
    list.iter().filter(|value| !value.is_null()).map(text).collect::<Vec<_>>().join(separator)
}

#[derive(Deserialize)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

/// A JSON object that, unlike a map, keeps repeated keys and the digits of numbers as they were written.
struct Object<'a>(Vec<(Text<'a>, &'a RawValue)>);

impl<'de> Deserialize<'de> for Object<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(Vec::with_capacity(16)))
    }
}

impl<'de> Visitor<'de> for Object<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}
