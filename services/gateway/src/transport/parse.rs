//! Parses a JSON body or a query string, with errors that name the field at fault.

use std::fmt::Display;

use http::request::Parts;
use serde::Deserializer;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vitrine_domain::{Error, Result};

/// Errors are cut to this length, because serde quotes the value that it could not read, however long.
const ERROR_CHARS: usize = 600;
/// This is pbjson's message for a bad number. All of a request's numbers are `uint32`, except coefficients.
const PBJSON_BAD_NUMBER: &str = "data did not match any variant of untagged enum Content";

pub fn query<T: DeserializeOwned>(head: &Parts) -> Result<T> {
    fields(serde_html_form::Deserializer::from_bytes(head.uri.query().unwrap_or_default().as_bytes()))
}

pub fn json<T: DeserializeOwned>(json: &[u8]) -> Result<T> {
    let mut value = serde_json::from_slice(json).map_err(malformed)?;
    drop_nulls(&mut value);
    fields(value)
}

pub fn malformed(error: impl Display) -> Error {
    let message = error.to_string().replace(
        PBJSON_BAD_NUMBER,
        "expected a whole number from 0 to 4294967295, or for a coefficient any number",
    );
    Error::invalid(format!("{message:.ERROR_CHARS$}"))
}

/// An error starts with the path of the field at fault.
fn fields<'de, T: DeserializeOwned>(source: impl Deserializer<'de>) -> Result<T> {
    serde_path_to_error::deserialize(source).map_err(malformed)
}

/// The mapping says that `null` is a field left out, but pbjson refuses it for most types.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            // In a shopper's traits, which are any JSON object, it is a value.
            let typed = fields.iter_mut().filter(|(name, field)| !(*name == "traits" && field.is_object()));
            typed.for_each(|(_, field)| drop_nulls(field));
        }
        Value::Array(elements) => elements.iter_mut().for_each(drop_nulls),
        _ => {}
    }
}
