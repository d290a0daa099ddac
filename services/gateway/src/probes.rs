//! The routes `/healthz`, `/readyz` and `/metrics`.

use std::sync::Arc;

use http::{Response, StatusCode};
use tokio::sync::watch;
use tonic::body::Body;

use crate::response::response;

/// Gives the body of `/metrics`.
pub type RenderMetrics = Arc<dyn Fn() -> String + Send + Sync>;

/// What `/readyz` and gRPC's health service say.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Readiness {
    /// The process has caught up, and is not draining.
    pub is_serving: bool,
    /// One of the stalls makes the process unfit for its role.
    pub is_failing: bool,
    /// A line for each piece of work that cannot go on.
    pub stalls: Vec<String>,
}

impl Readiness {
    pub fn is_ready(&self) -> bool {
        self.is_serving && !self.is_failing
    }

    fn text(&self) -> String {
        let verdict = if self.is_ready() { "ready" } else { "not ready" };
        self.stalls.iter().fold(format!("{verdict}\n"), |text, stall| text + stall + "\n")
    }
}

pub struct Probes {
    pub ready: watch::Receiver<Readiness>,
    pub metrics: RenderMetrics,
}

impl Probes {
    pub fn answer(&self, path: &str) -> Option<Response<Body>> {
        let text = |status, body| response(status, "text/plain; charset=utf-8", body);
        Some(match path {
            "/healthz" => text(StatusCode::OK, "ok\n".to_owned()),
            "/readyz" => {
                let readiness = self.ready.borrow();
                let status =
                    if readiness.is_ready() { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
                text(status, readiness.text())
            }
            "/metrics" => {
                response(StatusCode::OK, "text/plain; version=0.0.4; charset=utf-8", (self.metrics)())
            }
            _ => return None,
        })
    }
}
