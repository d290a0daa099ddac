//! The settings that Segment's browser library asks for before it sends anything. They tell it to send here.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::routing::get;
use http::header::{CACHE_CONTROL, HOST, ORIGIN};
use http::request::Parts;
use http::{HeaderValue, Response};
use serde_json::{Value, json};
use tonic::body::Body;
use vitrine_domain::{Error, Result, ShopId};

use crate::call::Backend;
use crate::rpc::analytics::{public_status, reply};

pub fn router(backend: Arc<Backend>) -> axum::Router {
    axum::Router::new().route("/v1/projects/{write_key}/settings", get(answer)).with_state(backend)
}

async fn answer(
    State(backend): State<Arc<Backend>>,
    Path(write_key): Path<String>,
    head: Parts,
) -> Response<Body> {
    let mut response = reply(settings(&backend, &write_key, &head).map_err(public_status));
    // The answer depends on headers, so no cache may share it.
    response.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("private, no-store"));
    response
}

fn settings(backend: &Backend, write_key: &str, head: &Parts) -> Result<Value> {
    let shop =
        write_key.parse::<ShopId>().ok().filter(|shop| backend.credentials.directory().shop(shop).is_ok());
    // The error does not quote the write key, which may be a real key given by mistake.
    let shop = shop.ok_or_else(|| Error::not_found("in a browser, the write key must be a shop's name"))?;
    let host = header(head, "x-forwarded-host").or(header(head, HOST.as_str()));
    let host = host.or(head.uri.authority().map(|authority| authority.as_str()));
    // Without an `apiHost`, the library would send the shop's events to Segment.
    let host = host.ok_or_else(|| Error::invalid("the request names no host"))?;
    let destination =
        json!({ "apiKey": shop.as_str(), "apiHost": format!("{host}/v1"), "protocol": scheme(head) });
    Ok(json!({ "integrations": { "Segment.io": destination }, "metrics": { "sampleRate": 0 } }))
}

/// Returns the scheme by which the browser has come. A page on https can have used no other.
fn scheme(head: &Parts) -> &'static str {
    let is_plain_page = header(head, ORIGIN.as_str()).is_some_and(|origin| origin.starts_with("http://"));
    let named = header(head, "x-forwarded-proto").or(head.uri.scheme_str());
    if is_plain_page && named != Some("https") { "http" } else { "https" }
}

/// Returns a header's first value, which is that of the proxy nearest to the browser.
fn header<'a>(head: &'a Parts, name: &str) -> Option<&'a str> {
    head.headers.get(name)?.to_str().ok()?.split(',').next().map(str::trim)
}
