//! Protobuf messages as the schemas of their JSON mapping.

use std::collections::BTreeMap;

use prost_reflect::{FieldDescriptor, FileDescriptor, Kind, MessageDescriptor, MethodDescriptor};
use serde_json::{Map, Value, json};

use crate::response::JSON;

/// A request may leave out any field, and an answer has nearly all. So a message that goes both ways has two schemas.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Direction {
    Request,
    Answer,
}

/// The messages that some calls take and give, by their full names.
#[derive(Default)]
pub struct Schemas(BTreeMap<(String, Direction), MessageDescriptor>);

impl Schemas {
    pub fn of<'a>(calls: impl Iterator<Item = &'a MethodDescriptor>) -> Self {
        let mut schemas = Self::default();
        for call in calls {
            schemas.add(call.input(), Direction::Request);
            schemas.add(call.output(), Direction::Answer);
        }
        schemas
    }

    fn add(&mut self, message: MessageDescriptor, direction: Direction) {
        let key = (message.full_name().to_owned(), direction);
        if well_known(&message).is_none() && self.0.insert(key, message.clone()).is_none() {
            for field in message.fields() {
                if let Kind::Message(inner) = element_kind(&field) {
                    self.add(inner, direction);
                }
            }
        }
    }

    pub fn components(&self) -> Map<String, Value> {
        let mut components = Map::new();
        for ((_, direction), message) in &self.0 {
            components.insert(self.name(message, *direction), self.message(message, *direction));
            for field in message.fields() {
                if let Kind::Enum(it) = element_kind(&field) {
                    let values = Vec::from_iter(it.values().map(|value| value.name().to_owned()));
                    let description = comment(&it.parent_file(), it.path());
                    let schema = json!({ "type": "string", "enum": values, "description": description });
                    components.insert(short_name(it.full_name()), schema);
                }
            }
        }
        components
    }

    fn name(&self, message: &MessageDescriptor, direction: Direction) -> String {
        let is_in_answers = self.0.contains_key(&(message.full_name().into(), Direction::Answer));
        let suffix = if direction == Direction::Request && is_in_answers { "Input" } else { "" };
        short_name(message.full_name()) + suffix
    }

    pub fn reference(&self, message: &MessageDescriptor, direction: Direction) -> Value {
        well_known(message).unwrap_or_else(|| reference_to(&self.name(message, direction)))
    }

    /// Returns a request's fields as a query has them. A message in it comes as JSON, or as fields such as
    /// `filter.brands`. A file's bytes go in the body.
    pub fn parameters(&self, message: &MessageDescriptor) -> Value {
        let parameter = |name: String, field: &FieldDescriptor| {
            let schema = self.field(field, Direction::Request);
            let description = comment(&field.parent_file(), field.path());
            let mut parameter = json!({ "name": name, "in": "query", "description": description });
            match inner_message(field) {
                Some(_) => parameter["content"] = json!({ JSON: { "schema": schema } }),
                None => parameter["schema"] = schema,
            }
            parameter
        };
        let mut parameters = Vec::new();
        for field in message.fields().filter(|field| field.kind() != Kind::Bytes) {
            parameters.push(parameter(field.json_name().into(), &field));
            let Some(inner) = inner_message(&field) else { continue };
            for flat in inner.fields().filter(|it| inner_message(it).is_none()) {
                parameters.push(parameter(format!("{}.{}", field.json_name(), flat.json_name()), &flat));
            }
        }
        parameters.into()
    }

    fn message(&self, message: &MessageDescriptor, direction: Direction) -> Value {
        let property = |field: FieldDescriptor| {
            let mut schema = self.field(&field, direction);
            // OpenAPI 3.0 ignores whatever stands beside a reference.
            if schema.get("$ref").is_some() {
                schema = json!({ "allOf": [schema] });
            }
            schema["description"] = comment(&field.parent_file(), field.path()).into();
            (field.json_name().to_owned(), schema)
        };
        let mut schema = json!({
            "type": "object",
            "description": comment(&message.parent_file(), message.path()),
            "properties": Map::from_iter(message.fields().map(property)),
        });
        let always_written = message.fields().filter(|field| !field.supports_presence());
        let required = Vec::from_iter(always_written.map(|field| field.json_name().to_owned()));
        match direction {
            Direction::Request => schema["additionalProperties"] = false.into(),
            Direction::Answer if !required.is_empty() => schema["required"] = required.into(),
            Direction::Answer => {}
        }
        schema
    }

    fn field(&self, field: &FieldDescriptor, direction: Direction) -> Value {
        let element = match element_kind(field) {
            Kind::Message(message) => self.reference(&message, direction),
            Kind::Enum(it) => reference_to(&short_name(it.full_name())),
            Kind::String => json!({ "type": "string" }),
            Kind::Bytes => json!({ "type": "string", "format": "byte" }),
            Kind::Bool => json!({ "type": "boolean" }),
            Kind::Float => json!({ "type": "number", "format": "float" }),
            Kind::Double => json!({ "type": "number", "format": "double" }),
            Kind::Int32 | Kind::Sint32 | Kind::Sfixed32 => json!({ "type": "integer", "format": "int32" }),
            Kind::Uint32 | Kind::Fixed32 => {
                json!({ "type": "integer", "format": "int64", "minimum": 0, "maximum": u32::MAX })
            }
            Kind::Int64 | Kind::Sint64 | Kind::Sfixed64 => {
                json!({ "type": "string", "pattern": "^-?[0-9]+$" })
            }
            Kind::Uint64 | Kind::Fixed64 => json!({ "type": "string", "pattern": "^[0-9]+$" }),
        };
        if field.is_map() {
            json!({ "type": "object", "additionalProperties": element })
        } else if field.is_list() {
            json!({ "type": "array", "items": element })
        } else {
            element
        }
    }
}

/// Returns the kind of a field, of a list's elements or of a map's values.
fn element_kind(field: &FieldDescriptor) -> Kind {
    match field.kind() {
        Kind::Message(entry) if entry.is_map_entry() => entry.map_entry_value_field().kind(),
        kind => kind,
    }
}

fn inner_message(field: &FieldDescriptor) -> Option<MessageDescriptor> {
    field.kind().as_message().filter(|message| well_known(message).is_none()).cloned()
}

/// The mapping writes these messages in forms of their own.
fn well_known(message: &MessageDescriptor) -> Option<Value> {
    Some(match message.full_name() {
        "google.protobuf.Timestamp" => json!({ "type": "string", "format": "date-time" }),
        "google.protobuf.Duration" => json!({ "type": "string", "pattern": r"^-?[0-9]+(\.[0-9]{1,9})?s$" }),
        "google.protobuf.Struct" => json!({ "type": "object", "additionalProperties": true }),
        _ => return None,
    })
}

fn short_name(full_name: &str) -> String {
    full_name.trim_start_matches("vitrine.v1.").replace('.', "")
}

fn reference_to(name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{name}") })
}

/// Returns the comment above what lies at `path` in the file, with each paragraph on one line.
pub fn comment(file: &FileDescriptor, path: &[i32]) -> String {
    let mut locations = file.file_descriptor_proto().source_code_info.iter().flat_map(|info| &info.location);
    let text = locations.find(|location| location.path == path).map_or("", |it| it.leading_comments());
    let on_one_line = |paragraph: &str| paragraph.split_whitespace().collect::<Vec<_>>().join(" ");
    text.split("\n\n").map(on_one_line).collect::<Vec<_>>().join("\n\n")
}
