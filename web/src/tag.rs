//! Serves the browser tag, which `tag/bundle` builds from the sources beside it.

use std::sync::LazyLock;

use axum::Router;
use axum::body::Bytes;
use axum::http::header::{
    ACCEPT_ENCODING, ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_TYPE, ETAG,
    IF_NONE_MATCH, VARY, X_CONTENT_TYPE_OPTIONS,
};
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::routing::get;
use xxhash_rust::xxh3::xxh3_64;

pub const PATH: &str = "/vitrine.js";
const SOURCE: &[u8] = include_bytes!("../tag/vitrine.min.js");
const GZIPPED: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/vitrine.js.gz"));

const HEADERS: [(HeaderName, &str); 6] = [
    (CONTENT_TYPE, "text/javascript; charset=utf-8"),
    (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (CACHE_CONTROL, "public, max-age=3600, stale-while-revalidate=86400, stale-if-error=604800"),
    (VARY, "accept-encoding"),
    // The script is public, and a page's `integrity` check needs this header.
    (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (HeaderName::from_static("cross-origin-resource-policy"), "cross-origin"),
];

static DIGEST: LazyLock<String> = LazyLock::new(|| format!("{:016x}", xxh3_64(SOURCE)));

pub fn router() -> Router {
    Router::new().route(PATH, get(script))
}

async fn script(request: HeaderMap) -> Response {
    let digest = &*DIGEST;
    let has_word = |name: HeaderName, word: &str| {
        request.get_all(name).iter().any(|value| value.to_str().is_ok_and(|value| value.contains(word)))
    };
    let (status, body, encoding) = if has_word(IF_NONE_MATCH, digest) {
        (StatusCode::NOT_MODIFIED, Bytes::new(), None)
    } else if has_word(ACCEPT_ENCODING, "gzip") {
        (StatusCode::OK, GZIPPED.into(), Some((CONTENT_ENCODING, "gzip")))
    } else {
        (StatusCode::OK, SOURCE.into(), None)
    };
    (status, HEADERS, AppendHeaders(encoding), [(ETAG, format!("W/\"{digest}\""))], body).into_response()
}
