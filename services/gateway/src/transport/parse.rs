//! Parses a JSON body or a query string, with errors that name the field at fault.

use std::fmt::Display;

use http::request::Parts;
use serde::Deserializer;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

/// Errors are cut to this length, because serde quotes the value that it could not read, however long.
const ERROR_CHARS: usize = 600;
/// This is pbjson's message for a bad number. All of a request's numbers are `uint32`, except coefficients.
const PBJSON_BAD_NUMBER: &str = "data did not match any variant of untagged enum Content";

/// A query is flat, so a request's filter comes as `filter=JSON`, or as fields such as `filter.brands=Acme`.
pub fn query<T: DeserializeOwned + Serialize>(head: &Parts) -> Result<T> {
    let query = head.uri.query().unwrap_or_default();
    let flat = |query: &str| fields::<T>(serde_html_form::Deserializer::from_bytes(query.as_bytes()));
    if !query.contains("filter") {
        return flat(query);
    }
    let (dotted, others): (Vec<&str>, Vec<&str>) =
        query.split('&').partition(|pair| pair.starts_with("filter."));
    let (whole, others): (Vec<&str>, Vec<&str>) =
        others.into_iter().partition(|pair| pair.starts_with("filter="));
    let filter = match (&whole[..], &dotted[..]) {
        ([], []) => return flat(query),
        ([pair], []) => {
            let pairs: Vec<(String, String)> = serde_html_form::from_str(pair).map_err(malformed)?;
            pairs.iter().map(|(_, text)| json(text.as_bytes())).next().transpose()?.unwrap_or_default()
        }
        ([], _) => {
            let pairs: Vec<&str> = dotted.iter().map(|pair| pair.trim_start_matches("filter.")).collect();
            fields::<pb::ListFilter>(serde_html_form::Deserializer::from_bytes(pairs.join("&").as_bytes()))?
        }
        _ => return Err(Error::invalid("give filter once as JSON, or as fields such as filter.brands")),
    };
    let mut request = serde_json::to_value(flat(&others.join("&"))?).map_err(Error::internal)?;
    request["filter"] = serde_json::to_value(filter).map_err(Error::internal)?;
    fields(request)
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
