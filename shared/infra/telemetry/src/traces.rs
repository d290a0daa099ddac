//! Sends spans to an OTLP receiver.

use std::sync::OnceLock;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use opentelemetry::KeyValue;
use opentelemetry::trace::TracerProvider;
use opentelemetry_otlp::{SpanExporter, WithTonicConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::resource::EnvResourceDetector;
use opentelemetry_sdk::trace::{Sampler, SdkTracer, SdkTracerProvider};
use tonic::transport::Channel;

use crate::sampling::Sampling;
use crate::{Receiver, Settings};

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
pub fn start_traces(
    settings: &Settings,
    service_name: &str,
    connect: impl FnOnce(&Receiver) -> Result<Channel>,
) -> Result<Traces> {
    let sampling = Sampling::new(settings)?;
    let Some(receiver) = Receiver::find(settings)? else { return Ok(Traces(None)) };
    let channel = connect(&receiver).context("the OTLP receiver")?;
    let exporter = SpanExporter::builder().with_tonic().with_channel(channel).build()?;
    // Each of these overrides those before it.
    let resource = Resource::builder()
        .with_service_name(service_name.to_owned())
        .with_attribute(KeyValue::new("service.version", env!("CARGO_PKG_VERSION")))
        .with_detector(Box::new(EnvResourceDetector::new()))
        .with_attributes(named_service());
    let provider = SdkTracerProvider::builder()
        .with_batch_exporter(exporter)
        // A request that is not traced never reaches the SDK.
        .with_sampler(Sampler::AlwaysOn)
        .with_resource(resource.build())
        .build();
    let tracing = Tracing { tracer: provider.tracer("vitrine"), sampling };
    ensure!(TRACING.set(tracing).is_ok(), "traces have been started already");
    Ok(Traces(Some(provider)))
}

fn named_service() -> Option<KeyValue> {
    let name = std::env::var("OTEL_SERVICE_NAME").ok().filter(|name| !name.is_empty())?;
    Some(KeyValue::new("service.name", name))
}

impl Traces {
    /// Sends the last spans. It blocks, so call it outside the runtime, while the runtime still runs.
    pub fn flush(self) {
        if let Some(Err(error)) = self.0.map(|provider| provider.shutdown_with_timeout(FLUSH_TIMEOUT)) {
            tracing::warn!(%error, "the last spans were not sent");
        }
    }
}
