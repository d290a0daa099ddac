//! The MCP server: the read-only reports, as tools for a language model.

mod arguments;
mod rows;
mod tools;

use std::sync::Arc;

use http::{Request, Response};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use tonic::body::Body;

use self::tools::Tools;
use crate::call::Call;

const REQUEST_BYTES: usize = 64 << 10;

/// There are no sessions, so each request is judged by its own key, and any replica can answer it.
pub async fn answer(call: Call, request: Request<Body>) -> Response<Body> {
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true)
        .with_max_request_body_bytes(REQUEST_BYTES)
        // The listener has checked `Host` and `Origin`, against the operator's list.
        .disable_allowed_hosts();
    let tools = move || Ok(Tools(call.clone()));
    let service = StreamableHttpService::new(tools, Arc::new(NeverSessionManager::default()), config);
    service.handle(request).await.map(Body::new)
}
