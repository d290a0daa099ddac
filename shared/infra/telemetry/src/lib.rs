//! Logs, metrics and traces. Labels and spans hold only names from the code, and shop ids.

mod calls;
mod logs;
mod prometheus;
mod sampling;
mod span;
mod traces;

use serde::Deserialize;

pub use crate::calls::{Meter, Meters, Observation};
pub use crate::logs::{LogFormat, start_logs};
pub use crate::prometheus::start_metrics;
pub use crate::sampling::Source;
pub use crate::span::{Span, propagate};
pub use crate::traces::{Traces, start_traces};

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A `tracing` filter, such as `info` or `warn,vitrine_cards=debug`.
    pub log_level: String,
    pub log_format: LogFormat,
    /// An OTLP/gRPC receiver, such as `http://127.0.0.1:4317`. Without one, nothing is traced.
    pub otlp_endpoint: Option<String>,
    /// The share of requests without a `traceparent` that are traced.
    pub trace_ratio: f64,
    /// How many traces a second callers without a key can ask for.
    pub public_traces_per_second: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            log_level: "warn,vitrine=info".into(),
            log_format: LogFormat::Text,
            otlp_endpoint: None,
            trace_ratio: 0.01,
            public_traces_per_second: 10,
        }
    }
}
