//! Tells a caller of the storefront how much of its `X-Forwarded-For` was believed, and no address.

use std::sync::Arc;

use axum::Extension;
use axum::extract::State;
use axum::routing::get;
use http::header::CACHE_CONTROL;
use http::{HeaderMap, StatusCode};
use serde::{Deserialize, Serialize};

use crate::admission::Peer;
use crate::call::Backend;
use crate::response::{JSON, response};

#[derive(Debug, Serialize, Deserialize)]
pub struct Forwarding {
    /// The number of entries in the header.
    pub named: usize,
    /// The number of those that trusted proxies wrote.
    pub believed: usize,
}

impl Forwarding {
    pub const PATH: &str = "/proxyz";
}

pub fn router(backend: Arc<Backend>) -> axum::Router {
    let answer = async |State(backend): State<Arc<Backend>>, Extension(Peer(peer)), headers: HeaderMap| {
        let forwarding = backend.admission.proxies.forwarding(peer, &headers);
        let body = serde_json::json!(forwarding).to_string();
        ([(CACHE_CONTROL, "private, no-store")], response(StatusCode::OK, JSON, body))
    };
    axum::Router::new().route(Forwarding::PATH, get(answer)).with_state(backend)
}
