//! Log lines, each with the trace that it belongs to.

use std::fmt;
use std::io::IsTerminal;

use anyhow::{Context as _, Result};
use opentelemetry::Context;
use opentelemetry::trace::TraceContextExt;
use tracing::{Event, Subscriber};
use tracing_subscriber::EnvFilter;
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields};
use tracing_subscriber::registry::LookupSpan;

use crate::settings::{LogFormat, Settings};

/// Logs go to standard error.
pub fn start_logs(settings: &Settings) -> Result<()> {
    let filter = EnvFilter::try_new(&settings.log_level).context("telemetry.log_level")?;
    let logs = tracing_subscriber::fmt().with_env_filter(filter).with_writer(std::io::stderr);
    match settings.log_format {
        LogFormat::Text => logs.with_ansi(std::io::stderr().is_terminal()).with_target(false).try_init(),
        LogFormat::Json => logs.json().map_event_format(WithTraceIds).try_init(),
    }
    .map_err(anyhow::Error::from_boxed)
}

/// Adds `trace_id` and `span_id` to the JSON object that the inner format writes.
struct WithTraceIds<F>(F);

impl<S, N, F> FormatEvent<S, N> for WithTraceIds<F>
where
    S: Subscriber + for<'a> LookupSpan<'a>,
    N: for<'a> FormatFields<'a> + 'static,
    F: FormatEvent<S, N>,
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut out: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let span = Context::map_current(|current| current.span().span_context().clone());
        if !span.is_valid() {
            return self.0.format_event(context, out, event);
        }
        let mut object = String::new();
        self.0.format_event(context, Writer::new(&mut object), event)?;
        let members = object.strip_prefix('{').ok_or(fmt::Error)?;
        write!(out, r#"{{"trace_id":"{}","span_id":"{}",{members}"#, span.trace_id(), span.span_id())
    }
}
