//! The storefront and admin listeners. Each speaks gRPC, gRPC-Web and JSON on one port.
//!
//! A request passes through `connections` (HTTP and TLS), `listener` (guards and protocol), `router` (which finds it in
//! the table of `routes`), `admission` (what it may cost) and `transport` (bytes to messages). A function in `rpc`
//! answers it.

mod activity;
mod admission;
mod auth;
pub mod batch;
mod call;
mod connections;
pub mod convert;
mod cors;
mod forwarding;
mod gateway;
mod grpc_health;
mod hosts;
mod listener;
mod mcp;
mod open_files;
mod openapi;
mod permissions;
mod placement;
mod probe_listener;
mod probes;
mod profile_role;
mod response;
mod router;
mod routes;
mod rpc;
mod segment_settings;
mod settings;
mod sign_in;
mod socket;
pub mod status;
mod tls;
mod token;
mod transport;
mod webhook_silence;

pub use auth::Caller;
pub use call::Dependencies;
pub use forwarding::Forwarding;
pub use gateway::Gateway;
pub use probe_listener::ProbeListener;
pub use probes::{Readiness, RenderMetrics};
pub use routes::storefront_routes;
pub use settings::Settings;
pub use sign_in::OidcSettings;
pub use tls::TlsSettings;
pub use vitrine_runtime::Secret;
