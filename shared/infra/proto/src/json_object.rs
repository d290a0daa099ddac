//! A JSON object in a message.

use std::collections::{BTreeMap, HashMap};

use serde::ser::Error;
use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Map, Value};

/// `google.protobuf.Struct`. The one in `pbjson_types` writes its members in a random order, and 3 as `3.0`,
/// which many clients will not read as an integer.
#[derive(Clone, PartialEq, prost::Message, Deserialize)]
#[serde(transparent)]
pub struct Struct {
    #[prost(btree_map = "string, message", tag = "1")]
    pub fields: BTreeMap<String, pbjson_types::Value>,
}

impl Struct {
    pub fn from_object(object: Map<String, Value>) -> Self {
        Self { fields: object.into_iter().map(member).collect() }
    }

    /// Fails for a number that is not finite.
    pub fn to_object(&self) -> serde_json::Result<Map<String, Value>> {
        let to_json = |(name, value): (&String, _)| {
            let mut value = serde_json::to_value(value)?;
            restore_integers(&mut value);
            Ok((name.clone(), value))
        };
        self.fields.iter().map(to_json).collect()
    }
}

impl Serialize for Struct {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.to_object().map_err(S::Error::custom)?.serialize(serializer)
    }
}

fn member((name, value): (String, Value)) -> (String, pbjson_types::Value) {
    (name, to_protobuf(value))
}

fn to_protobuf(value: Value) -> pbjson_types::Value {
    match value {
        Value::Null => ().into(),
        Value::Bool(it) => it.into(),
        Value::Number(it) => it.as_f64().unwrap_or_default().into(),
        Value::String(it) => it.into(),
        Value::Array(values) => Vec::from_iter(values.into_iter().map(to_protobuf)).into(),
        Value::Object(members) => HashMap::from_iter(members.into_iter().map(member)).into(),
    }
}

fn restore_integers(value: &mut Value) {
    let is_exact = |it: &f64| it.fract() == 0.0 && it.abs() < (1u64 << f64::MANTISSA_DIGITS) as f64;
    match value {
        Value::Array(values) => values.iter_mut().for_each(restore_integers),
        Value::Object(members) => members.values_mut().for_each(restore_integers),
        _ => {
            if let Some(whole) = value.as_f64().filter(is_exact) {
                *value = (whole as i64).into();
            }
        }
    }
}
