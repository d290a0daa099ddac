//! `<script type="application/ld+json">`, each block on its own.

use std::collections::HashMap;

use serde_json::Value as Json;

use super::thing::{Thing, Value, local_name};
use crate::page::Page;

/// A block that would take a page past this much JSON is left out.
const JSON_BYTES: usize = 4 << 20;

pub fn read(page: &Page, things: &mut Vec<Thing>) {
    let mut room = JSON_BYTES;
    for (_, script) in page.tagged("script") {
        let is_json_ld =
            script.attr("type").is_some_and(|kind| kind.to_ascii_lowercase().contains("ld+json"));
        if is_json_ld && script.source().len() <= room {
            room -= script.source().len();
            parse(script.source()).into_iter().for_each(|json| add(json, None, things));
        }
    }
    resolve_references(things);
}

/// Parses a block, allowing for what templates often leave: a wrapper, a raw line break in a string, a last
/// comma.
fn parse(source: &str) -> Vec<Json> {
    let source =
        source.split_once("CDATA[").filter(|(before, _)| !before.contains('{')).map_or(source, |cut| cut.1);
    let source =
        source[source.find(['{', '[']).unwrap_or_default()..].replace(|letter: char| letter < ' ', " ");
    let source = pattern!(r#"("(?:[^"\\]|\\.)*(?:"|\\?$))|, *([}\]])"#).replace_all(&source, "$1$2");
    serde_json::Deserializer::from_str(&source).into_iter().map_while(Result::ok).collect()
}

/// Adds a JSON value's things to the list. The recursion is as deep as the JSON, which its parser limits to
/// 128 levels.
fn add(json: Json, parent: Option<(usize, &str)>, things: &mut Vec<Thing>) {
    let value = match json {
        Json::Array(list) => return list.into_iter().for_each(|json| add(json, parent, things)),
        Json::Object(mut object) => {
            if let Some(literal) = object.remove("@value") {
                return add(literal, parent, things);
            }
            let index = things.len();
            things.push(Thing { parent: parent.map(|(at, name)| (at, name.into())), ..Thing::default() });
            object.into_iter().for_each(|(name, json)| add(json, Some((index, &local_name(&name))), things));
            things[index].types =
                things[index].values("@type").filter_map(Value::text).take(8).map(local_name).collect();
            Value::Thing(index)
        }
        Json::String(text) => Value::Stated(text.trim().to_owned().into()),
        // A fourth decimal keeps 1.299 from being taken for a grouped 1299.
        Json::Number(number) => match number.to_string() {
            text if text.split_once('.').is_some_and(|(_, decimals)| decimals.len() == 3) => {
                Value::Stated((text + "0").into())
            }
            text => Value::Stated(text.into()),
        },
        Json::Bool(_) | Json::Null => return,
    };
    if let Some((index, property)) = parent {
        things[index].add(property.into(), value);
    }
}

/// Points each `{"@id": …}` at the thing that has this id.
fn resolve_references(things: &mut [Thing]) {
    let with_ids =
        || things.iter().enumerate().filter_map(|(index, thing)| Some((thing.text("@id")?, index, thing)));
    let is_reference = |thing: &Thing| thing.values.iter().all(|(name, _)| name == "@id" || name == "@type");
    let defined: HashMap<_, _> =
        with_ids().filter(|it| !is_reference(it.2)).map(|(id, index, _)| (id, index)).collect();
    let references = with_ids().filter(|it| is_reference(it.2));
    let targets: HashMap<_, _> =
        references.filter_map(|(id, index, _)| Some((index, *defined.get(id)?))).collect();
    for (_, value) in things.iter_mut().flat_map(|thing| &mut thing.values) {
        if let Value::Thing(index) = value {
            *index = targets.get(index).copied().unwrap_or(*index);
        }
    }
}
