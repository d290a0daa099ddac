//! Logs and metrics.

use std::io::IsTerminal;
use std::time::Duration;

use anyhow::{Context, Result};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use serde::Deserialize;
use tracing_subscriber::EnvFilter;
use vitrine_tasks::Tasks;

/// From a warm page to a large shop's harvest.
const SECONDS: [f64; 15] =
    [1e-4, 2.5e-4, 5e-4, 1e-3, 2.5e-3, 5e-3, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 5.0, 30.0];

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// A `tracing` filter, such as `info` or `warn,vitrine_cards=debug`.
    pub log_level: String,
    pub log_format: LogFormat,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

impl Default for Settings {
    fn default() -> Self {
        Self { log_level: "warn,vitrine=info".into(), log_format: LogFormat::Text }
    }
}

/// Logs go to standard error.
pub fn start_logs(settings: &Settings) -> Result<()> {
    let filter = EnvFilter::try_new(&settings.log_level).context("telemetry.log_level")?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    match settings.log_format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).with_target(false).try_init(),
        LogFormat::Json => logs.json().try_init(),
    }
    .map_err(anyhow::Error::from_boxed)
}

/// The handle renders Prometheus's text format.
pub fn start_metrics(tasks: &Tasks) -> Result<PrometheusHandle> {
    let handle = PrometheusBuilder::new().set_buckets(&SECONDS)?.install_recorder()?;
    let upkept = handle.clone();
    // Histograms keep every sample until they are drained, whether or not anyone scrapes them.
    tasks.every("draining histograms", Duration::from_secs(1), move || {
        upkept.run_upkeep();
        async { Ok(()) }
    });
    Ok(handle)
}
