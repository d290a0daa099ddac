//! The browser tag: the script that `tag/bundle` makes of the sources beside it.

use std::io::Read;
use std::sync::LazyLock;

use bytes::Bytes;
use flate2::Compression;
use flate2::read::GzEncoder;
use http::header::{
    ACCEPT_ENCODING, ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, CONTENT_ENCODING, ETAG, IF_NONE_MATCH, VARY,
};
use http::{HeaderMap, HeaderName, HeaderValue, Response, StatusCode};
use sha2::{Digest, Sha256};
use tonic::body::Body;

use crate::transport;

const SOURCE: &[u8] = include_bytes!("../tag/vitrine.min.js");

const HEADERS: [(HeaderName, &str); 4] = [
    (CACHE_CONTROL, "public, max-age=3600, stale-while-revalidate=86400"),
    (VARY, "accept-encoding"),
    // The script is no secret, and `integrity` needs this.
    (ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
    (HeaderName::from_static("cross-origin-resource-policy"), "cross-origin"),
];

struct Script {
    gzipped: Bytes,
    digest: String,
}

static SCRIPT: LazyLock<Script> = LazyLock::new(|| {
    let mut gzipped = Vec::new();
    GzEncoder::new(SOURCE, Compression::best()).read_to_end(&mut gzipped).expect("it is all in memory");
    Script { gzipped: gzipped.into(), digest: hex::encode(&Sha256::digest(SOURCE)[..8]) }
});

pub async fn script(request: HeaderMap) -> Response<Body> {
    let Script { gzipped, digest } = &*SCRIPT;
    let holds = |name: HeaderName, word: &str| {
        request.get_all(name).iter().any(|value| value.to_str().is_ok_and(|value| value.contains(word)))
    };
    let (status, body, encoding) = if holds(IF_NONE_MATCH, digest) {
        (StatusCode::NOT_MODIFIED, Bytes::new(), None)
    } else if holds(ACCEPT_ENCODING, "gzip") {
        (StatusCode::OK, gzipped.clone(), Some((CONTENT_ENCODING, "gzip")))
    } else {
        (StatusCode::OK, SOURCE.into(), None)
    };
    let mut response = transport::response(status, "text/javascript; charset=utf-8", body);
    let fixed = HEADERS.into_iter().chain(encoding);
    response.headers_mut().extend(fixed.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response.headers_mut().extend(format!("W/\"{digest}\"").parse().map(|tag: HeaderValue| (ETAG, tag)));
    response
}
