//! The recorder behind `/metrics`.

use std::time::Duration;

use anyhow::Result;
use metrics_exporter_prometheus::PrometheusBuilder;
use vitrine_runtime::Tasks;

/// The histograms' buckets range from a warm page to a large shop's harvest.
const SECONDS: [f64; 15] =
    [1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];
/// The gateway, ingest and the profile fold each drop events for some of these.
const DROP_REASONS: [&str; 6] = ["malformed", "invalid", "bot", "rate_limited", "duplicate", "erased"];

/// Returns a function that renders Prometheus's text format. Call this first: a metric's handle that was made
/// earlier records nothing.
pub fn start_metrics(tasks: &Tasks) -> Result<impl Fn() -> String + Send + Sync + use<>> {
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    // Prometheus sees no increase in a series that appears with its first count.
    for reason in DROP_REASONS {
        metrics::counter!("vitrine_events_dropped_total", "reason" => reason).increment(0);
    }
    metrics::counter!("vitrine_events_accepted_total").increment(0);
    metrics::counter!("vitrine_callers_refused_total").increment(0);
    metrics::counter!("vitrine_requests_evicted_total").increment(0);
    metrics::gauge!("vitrine_build_info", "version" => env!("CARGO_PKG_VERSION")).set(1);
    let drained = handle.clone();
    // Histograms keep every sample until they are drained, whether or not anyone scrapes them.
    tasks.every("draining histograms", Duration::from_secs(1), move || {
        drained.run_upkeep();
        async { Ok(()) }
    });
    let tasks = tasks.clone();
    Ok(move || {
        tasks.set_gauges();
        for (topic, stall) in tasks.stalls() {
            metrics::gauge!("vitrine_log_stalled", "topic" => topic).set(u8::from(stall.is_some()));
        }
        handle.render()
    })
}
