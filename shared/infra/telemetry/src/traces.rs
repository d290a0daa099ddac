//! Sends spans to an OTLP receiver.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use opentelemetry::KeyValue;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithExportConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::trace::{Sampler, SdkTracer, SdkTracerProvider};

use crate::Settings;
use crate::sampling::Sampling;

/// The longest that a receiver which is down holds up the process's exit.
const FLUSH_TIMEOUT: Duration = Duration::from_secs(2);

/// It is set only if there is a receiver.
pub static TRACING: OnceLock<Tracing> = OnceLock::new();

pub struct Tracing {
    pub tracer: SdkTracer,
    pub sampling: Sampling,
}

#[must_use = "the last spans are lost unless it is flushed"]
pub struct Traces(Option<SdkTracerProvider>);

/// Call it inside the runtime, which carries the connection. Spans leave in batches from a bounded
/// queue, so a slow receiver loses spans and never holds up a page.
pub fn start_traces(settings: &Settings, service_name: &str) -> Result<Traces> {
    let sampling = Sampling::new(settings)?;
    let Some(endpoint) = settings.otlp_endpoint.as_ref().filter(|endpoint| !endpoint.is_empty()) else {
        return Ok(Traces(None));
    };
    ensure!(endpoint.starts_with("http://"), "telemetry.otlp_endpoint must be like http://127.0.0.1:4317");
    let exporter = SpanExporter::builder().with_tonic().with_endpoint(endpoint).build();
    let resource = Resource::builder()
        .with_service_name(service_name.to_owned())
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")));
    let provider = SdkTracerProvider::builder()
        .with_batch_exporter(exporter.context("telemetry.otlp_endpoint")?)
        // A request that is not traced never reaches the SDK.
        .with_sampler(Sampler::AlwaysOn)
        .with_resource(resource.build())
        .build();
    let tracing = Tracing { tracer: provider.tracer("vitrine"), sampling };
    ensure!(TRACING.set(tracing).is_ok(), "traces have been started already");
    Ok(Traces(Some(provider)))
}

impl Traces {
    /// Sends the last spans. It blocks, so call it outside the runtime, while the runtime still runs.
    pub fn flush(self) {
        if let Some(Err(error)) = self.0.map(|provider| provider.shutdown_with_timeout(FLUSH_TIMEOUT)) {
            tracing::warn!(%error, "the last spans were not sent");
        }
    }
}
