//! Reads JSON objects as rows, from the lines of a file or from a list.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use vitrine_domain::{Error, Result, limits};

use super::errors::not_json;
use super::ga4;
use super::json_list::{JsonList, is_usual_name};
use super::lines::{Line, Lines};
use super::schema::{RecordColumns, Schema};
use super::splitter::MAX_COLUMNS;
use crate::row::{Column, Field, Row};

pub enum Objects {
    Lines(Lines),
    List(JsonList),
}

impl Objects {
    pub fn read(&mut self, object: &mut Line) -> Result<bool> {
        match self {
            Self::Lines(lines) => lines.read_non_blank(object),
            Self::List(list) => list.read(object),
        }
    }
}

pub struct JsonLines {
    objects: Objects,
    line: Line,
    keeps_json: bool,
    columns: RecordColumns,
    /// The mapped values within an object's members, such as `price.amount`.
    paths: Vec<String>,
}

impl JsonLines {
    pub fn new(objects: Objects, schema: Schema) -> Self {
        Self {
            objects,
            line: Line::default(),
            paths: schema.rules.paths(),
            keeps_json: schema.layout.keeps_json,
            columns: RecordColumns::new(schema),
        }
    }

    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        if !self.objects.read(&mut self.line)? {
            return Ok(false);
        }
        row.start(self.line.number);
        row.defect = self.fill(row).err().map(|error| error.message);
        row.may_be_cut_short = row.defect.is_some() && !self.line.text.trim_end().ends_with('}');
        Ok(true)
    }

    fn fill(&mut self, row: &mut Row) -> Result<()> {
        let Object(mut members) = serde_json::from_str(&self.line.text).map_err(not_json)?;
        if !self.paths.is_empty() {
            let nested = Vec::from_iter(self.paths.iter().filter_map(|path| at_path(&members, path)));
            let is_entered = |key: &str| nested.iter().any(|(path, _)| path.0.split('.').next() == Some(key));
            members.retain(|(key, _)| !is_entered(&key.0));
            members.extend(nested);
        }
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
                row.has_comma_tags |= *column == Column::Own(Field::Tags);
                Ok(())
            }
            (b'[' | b'{', Column::Own(_)) => {
                let advice = "--map can name one within it, as in price=price.amount";
                Err(Error::invalid(format!("{:.40?} is not a single value; {advice}", key.0)))
            }
            _ => {
                row.set_number(column, value.get());
                Ok(())
            }
        })
    }
}

/// Follows a path such as `variants.price` through objects, and through the first value of each list.
fn at_path<'a>(members: &[(Text<'a>, &'a RawValue)], path: &'a str) -> Option<(Text<'a>, &'a RawValue)> {
    let member =
        |members: &[(Text, &'a RawValue)], key| members.iter().find(|it| it.0.0 == key).map(|it| it.1);
    let mut keys = path.split('.');
    let start = member(members, keys.next()?)?;
    let value = keys.try_fold(start, |value, key| {
        let first =
            serde_json::from_str::<Vec<&RawValue>>(value.get()).ok().and_then(|it| it.first().copied());
        member(&serde_json::from_str::<Object>(first.unwrap_or(value).get()).ok()?.0, key)
    })?;
    Some((Text(path.into()), value))
}

/// Whether the text is one object that is a row by itself, and not the wrapper of a list.
pub fn is_row(text: &str, schema: &Schema) -> Result<bool> {
    if is_from_ga4(text) {
        return Ok(true);
    }
    let Ok(object) = serde_json::from_str::<Members>(text) else { return Ok(false) };
    let outer = Likeness::of(&object, schema);
    if !outer.is_row {
        return Ok(false);
    }
    // A feed may have an id and a title of its own, but it has no price.
    let mut doubtful = None;
    for (name, first) in lists_of_objects(&object) {
        let inner = Likeness::of(first, schema);
        let is_usual = is_usual_name(name);
        if is_usual && !outer.has_price && (inner.is_row || schema.is_catalog()) {
            return Ok(false);
        }
        let is_of_variants = name.to_lowercase().contains("varia");
        if inner.is_row && (is_usual || inner.has_price && !outer.has_price && !is_of_variants) {
            doubtful = Some(name);
        }
    }
    doubtful.map_or(Ok(true), |name| {
        Err(Error::invalid(format!(
            "both the file's object and those in its list {name:.40?} look like rows; \
             name the list with --map row=NAME, or put [ and ] around the object"
        )))
    })
}

type Members = Map<String, Value>;

/// How much an object's keys are like those of a row.
struct Likeness {
    is_row: bool,
    has_price: bool,
}

impl Likeness {
    fn of(object: &Members, schema: &Schema) -> Self {
        let columns = schema.columns(&Vec::from_iter(object.keys().map(String::as_str))).unwrap_or_default();
        Self {
            is_row: !columns.is_empty() && schema.missing(&columns).is_empty(),
            has_price: columns.contains(&Column::Own(Field::Price)),
        }
    }
}

/// Returns the key and the first object of each list of objects that lies in no other list.
fn lists_of_objects(object: &Members) -> Vec<(&str, &Members)> {
    let mut lists = Vec::new();
    for (key, value) in object {
        match value {
            Value::Object(inner) => lists.extend(lists_of_objects(inner)),
            _ => lists.extend(value[0].as_object().map(|first| (key.as_str(), first))),
        }
    }
    lists
}

pub fn is_from_ga4(line: &str) -> bool {
    serde_json::from_str(line)
        .is_ok_and(|Object(members)| ga4::is_export(members.iter().map(|(key, _)| &*key.0)))
}

fn joined(list: &[Value], column: &Column) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), String::from);
    let text = |value| {
        if *column == Column::Own(Field::Tags) { text(value).replace(',', "\\,") } else { text(value) }
    };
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
