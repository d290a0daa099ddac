//! Reading a search's reply by the shop's paths.

use serde_json::Value;
use vitrine_domain::catalog::poll::PollerSettings;
use vitrine_domain::page::is_web_link;
use vitrine_domain::{Error, Result, limits};

const LEADING_PRODUCTS: usize = 24;

#[derive(Debug, PartialEq)]
pub struct Landing {
    pub url: String,
    pub product_count: u32,
    pub product_ids: Vec<String>,
}

/// Reads a reply, and returns `None` if it states a count of zero. A reply without a count is a failure.
pub fn read(settings: &PollerSettings, body: &[u8]) -> Result<Option<Landing>> {
    let reply: Value = serde_json::from_slice(body)
        .map_err(|error| Error::invalid(format!("the reply is not JSON: {error}")))?;
    let lacks = |what: &str, path: &str| Error::invalid(format!("the reply has no {what} at {path}"));
    let PollerSettings { landing_url_path, count_path, product_ids_path, .. } = settings;

    let count = texts(&reply, count_path).first().and_then(|count| count.trim().parse().ok());
    let product_count = count.ok_or_else(|| lacks("whole number", count_path))?;
    if product_count == 0 {
        return Ok(None);
    }
    let url = texts(&reply, landing_url_path).into_iter().next().filter(|url| is_web_link(url));
    let url = url.ok_or_else(|| lacks("http(s) URL or path", landing_url_path))?;
    let ids = texts(&reply, product_ids_path).into_iter().filter(|id| limits::id("an id", id).is_ok());
    let product_ids: Vec<String> = ids.take(LEADING_PRODUCTS).collect();
    if product_ids.is_empty() {
        return Err(lacks("product ids", product_ids_path));
    }
    Ok(Some(Landing { url, product_count, product_ids }))
}

/// Returns the strings and numbers at a JSON pointer. A list at its end needs no `*`.
fn texts(value: &Value, path: &str) -> Vec<String> {
    let (pointer, rest) = path.split_once("/*").unwrap_or((path, ""));
    match value.pointer(pointer) {
        Some(Value::Array(list)) => list.iter().flat_map(|element| texts(element, rest)).collect(),
        Some(Value::String(text)) if rest.is_empty() => vec![text.clone()],
        Some(Value::Number(number)) if rest.is_empty() => vec![number.to_string()],
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn reading(reply: Value) -> Result<Option<Landing>> {
        read(&PollerSettings::default(), reply.to_string().as_bytes())
    }

    #[test]
    fn ids_and_counts_may_be_numbers_or_strings() {
        let reply = json!({"url": "/s", "count": "12", "products": [{"id": 7}, {}, {"id": "b"}]});
        let landing =
            Landing { url: "/s".into(), product_count: 12, product_ids: vec!["7".into(), "b".into()] };
        assert_eq!(reading(reply), Ok(Some(landing)));
        assert_eq!(texts(&json!({"a": [{"b": [1, 2]}, {"b": [3]}]}), "/a/*/b"), ["1", "2", "3"]);
    }

    #[test]
    fn only_a_stated_zero_drops_the_card() {
        assert_eq!(reading(json!({"count": 0})), Ok(None));
        for (reply, reason) in [
            (json!({"error": "busy"}), "no whole number at /count"),
            (json!({"count": -1}), "no whole number"),
            (json!({"count": 1, "url": "javascript:x()"}), "no http(s) URL or path at /url"),
            (json!({"count": 1, "url": "/s", "products": []}), "no product ids"),
        ] {
            assert!(reading(reply).unwrap_err().message.contains(reason), "{reason}");
        }
    }
}
