//! The settings under `[telemetry]`.

use serde::Deserialize;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A `tracing` filter, such as `info` or `warn,vitrine_cards=debug`.
    pub log_level: String,
    pub log_format: LogFormat,
    /// An OTLP/gRPC receiver, such as `http://127.0.0.1:4317`. The default is `OTEL_EXPORTER_OTLP_ENDPOINT`.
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

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}
