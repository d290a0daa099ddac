//! The rate, errors and latency of each kind of call.

use std::sync::OnceLock;
use std::time::Instant;

use metrics::{Counter, Histogram};
use vitrine_domain::ErrorKind::{self, DeadlineExceeded, Internal, Overloaded, Unavailable};

use crate::Span;

/// The failures that alerts watch, and that are therefore exported from zero.
const FAULTS: [ErrorKind; 4] = [Overloaded, Unavailable, DeadlineExceeded, Internal];

/// One method's metrics, looked up once.
pub struct Meter {
    service: &'static str,
    method: &'static str,
    seconds: Histogram,
    errors: &'static str,
}

impl Meter {
    /// Measures a method of the public API, such as `HomeService/ComposeHome`, as a listener answers it.
    pub fn rpc(name: &'static str) -> Self {
        let (service, method) = name.split_once('/').unwrap_or(("", name));
        Self::new("vitrine_rpc_seconds", "vitrine_rpc_errors_total", service, method)
    }

    /// Measures a call from one service to another, as the caller sees it.
    fn call(service: &'static str, method: &'static str) -> Self {
        Self::new("vitrine_call_seconds", "vitrine_call_errors_total", service, method)
    }

    fn new(seconds: &'static str, errors: &'static str, service: &'static str, method: &'static str) -> Self {
        let seconds = metrics::histogram!(seconds, "service" => service, "method" => method);
        let meter = Self { service, method, seconds, errors };
        FAULTS.iter().for_each(|kind| meter.errors(format!("{kind:?}")).increment(0));
        meter
    }

    fn errors(&self, kind: String) -> Counter {
        metrics::counter!(self.errors, "service" => self.service, "method" => self.method, "kind" => kind)
    }

    /// Starts to time a call. `span` is given the service and the method.
    pub fn observe(&self, span: impl FnOnce(&'static str, &'static str) -> Span) -> Observation<'_> {
        let span = span(self.service, self.method);
        Observation { meter: self, span, started: Instant::now(), outcome: Outcome::Cancelled }
    }
}

/// The meters of one service's methods: a list that only grows, and so is read without a lock.
#[derive(Default)]
pub struct Meters(OnceLock<Box<(Meter, Meters)>>);

impl Meters {
    pub fn of(&self, service: &'static str, method: &'static str) -> &Meter {
        let (meter, others) =
            &**self.0.get_or_init(|| Box::new((Meter::call(service, method), Self::default())));
        if meter.method == method { meter } else { others.of(service, method) }
    }
}

/// A call in flight. It is recorded when dropped, so a caller that gives up hides no slow call.
pub struct Observation<'a> {
    pub span: Span,
    meter: &'a Meter,
    started: Instant,
    outcome: Outcome,
}

enum Outcome {
    Answered,
    Failed(ErrorKind),
    Cancelled,
}

impl Observation<'_> {
    /// Takes only a failure's kind, since its message may quote the request.
    pub fn finish(mut self, failure: Option<ErrorKind>) {
        self.outcome = failure.map_or(Outcome::Answered, Outcome::Failed);
    }
}

impl Drop for Observation<'_> {
    fn drop(&mut self) {
        let Meter { service, method, seconds, .. } = self.meter;
        seconds.record(self.started.elapsed());
        let kind = match self.outcome {
            Outcome::Answered => return,
            Outcome::Failed(kind) => format!("{kind:?}"),
            Outcome::Cancelled => "Cancelled".into(),
        };
        let _entered = self.span.enter();
        tracing::debug!(service, method, kind, "a call was not answered");
        self.span.fail(&kind);
        self.meter.errors(kind).increment(1);
    }
}

#[cfg(test)]
mod tests {
    use metrics_exporter_prometheus::PrometheusBuilder;

    use super::*;

    #[test]
    fn every_call_is_counted_under_its_method_however_it_ends() {
        let recorder = PrometheusBuilder::new().build_recorder();
        metrics::with_local_recorder(&recorder, || {
            let meters = Meters::default();
            let observe = |method| meters.of("cards", method).observe(Span::call);
            observe("shelf").finish(None);
            observe("stock").finish(Some(Unavailable));
            drop(observe("shelf"));
        });
        let exported = recorder.handle().render();
        for line in [
            r#"vitrine_call_seconds_count{service="cards",method="shelf"} 2"#,
            r#"vitrine_call_seconds_count{service="cards",method="stock"} 1"#,
            r#"vitrine_call_errors_total{service="cards",method="shelf",kind="Cancelled"} 1"#,
            r#"vitrine_call_errors_total{service="cards",method="shelf",kind="Unavailable"} 0"#,
            r#"vitrine_call_errors_total{service="cards",method="stock",kind="Unavailable"} 1"#,
        ] {
            assert!(exported.contains(line), "{line} is not in {exported}");
        }
    }
}
