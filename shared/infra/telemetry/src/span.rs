//! A span per call, joined across processes by W3C Trace Context.
//!
//! A call outside any trace allocates nothing: its span is `None`.

use std::future::poll_fn;
use std::pin::Pin;

use http::{HeaderMap, HeaderValue};
use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry::trace::{SpanContext, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, ContextGuard, KeyValue, TraceFlags};
use opentelemetry_sdk::propagation::TraceContextPropagator;

use crate::Source;
use crate::traces::{TRACING, Tracing};

/// `tracestate` and `baggage` are a caller's free text, which could name a shopper, and are not read.
const TRACEPARENT: &str = "traceparent";

/// A span ends when it is dropped.
pub struct Span(Option<Context>);

impl Span {
    /// Starts the span of a request that has come in. One that is not sampled keeps its caller's ids, for the logs.
    pub fn request(headers: &HeaderMap, source: Source, service: &'static str, method: &'static str) -> Self {
        let parent = remote_parent(headers);
        let asked = parent.as_ref().map(is_sampled);
        Self(match TRACING.get().filter(|tracing| tracing.sampling.admits(source, asked)) {
            Some(tracing) => {
                Some(start(tracing, &parent.unwrap_or_default(), SpanKind::Server, service, method))
            }
            None => parent.map(unsampled),
        })
    }

    /// Starts the span of a call to a service, if the request behind it is sampled.
    pub fn call(service: &'static str, method: &'static str) -> Self {
        Self(TRACING.get().and_then(|tracing| {
            let parent = Context::map_current(|current| is_sampled(current).then(|| current.clone()))?;
            Some(start(tracing, &parent, SpanKind::Client, service, method))
        }))
    }

    /// Returns the current span, for work that goes on in another task.
    pub fn current() -> Self {
        Self(Context::map_current(|current| current.has_active_span().then(|| current.clone())))
    }

    /// Runs `work` in this span. It comes pinned, so that the caller's future holds it only once.
    pub fn around<F: Future>(&self, mut work: Pin<&mut F>) -> impl Future<Output = F::Output> {
        poll_fn(move |waker| {
            let _entered = self.enter();
            work.as_mut().poll(waker)
        })
    }

    pub(crate) fn enter(&self) -> Option<ContextGuard> {
        self.0.clone().map(Context::attach)
    }

    pub fn fail(&self, kind: &str) {
        if let Some(context) = &self.0 {
            context.span().set_attribute(KeyValue::new("error.type", kind.to_owned()));
            context.span().set_status(Status::error(kind.to_owned()));
        }
    }
}

/// Names the current span, if there is one, in the headers of a request to another role.
pub fn propagate(headers: &mut HeaderMap) {
    Context::map_current(|current| {
        TraceContextPropagator::new().inject_context(current, &mut Outgoing(headers))
    });
}

fn start(
    tracing: &Tracing,
    parent: &Context,
    kind: SpanKind,
    service: &'static str,
    method: &'static str,
) -> Context {
    let attributes = [KeyValue::new("rpc.service", service), KeyValue::new("rpc.method", method)];
    let builder = tracing.tracer.span_builder(format!("{service}/{method}"));
    parent.with_span(
        builder.with_kind(kind).with_attributes(attributes).start_with_context(&tracing.tracer, parent),
    )
}

fn is_sampled(context: &Context) -> bool {
    context.has_active_span() && context.span().span_context().is_sampled()
}

fn remote_parent(headers: &HeaderMap) -> Option<Context> {
    let incoming = Incoming(headers.get(TRACEPARENT)?.to_str().ok()?);
    Some(TraceContextPropagator::new().extract_with_context(&Context::new(), &incoming))
        .filter(Context::has_active_span)
}

/// Clears the sampled flag. Otherwise the calls behind a request that was refused its trace would record one.
fn unsampled(parent: Context) -> Context {
    let span = parent.span();
    let trace = span.span_context().trace_id();
    let span = span.span_context().span_id();
    let ids = SpanContext::new(trace, span, TraceFlags::NOT_SAMPLED, true, Default::default());
    Context::new().with_remote_span_context(ids)
}

struct Incoming<'a>(&'a str);

impl Extractor for Incoming<'_> {
    fn get(&self, key: &str) -> Option<&str> {
        (key == TRACEPARENT).then_some(self.0)
    }

    fn keys(&self) -> Vec<&str> {
        vec![TRACEPARENT]
    }
}

struct Outgoing<'a>(&'a mut HeaderMap);

impl Injector for Outgoing<'_> {
    fn set(&mut self, key: &str, value: String) {
        if let (TRACEPARENT, Ok(value)) = (key, HeaderValue::try_from(value)) {
            self.0.insert(TRACEPARENT, value);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const IDS: &str = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331";

    fn propagated(traceparent: &str) -> HeaderMap {
        let mut incoming = HeaderMap::new();
        let mut outgoing = HeaderMap::new();
        incoming.insert(TRACEPARENT, traceparent.parse().unwrap());
        incoming.insert("tracestate", "shop=visitor-7".parse().unwrap());
        let _entered = Span::request(&incoming, Source::Public, "HomeService", "ComposeHome").enter();
        propagate(&mut outgoing);
        outgoing
    }

    #[test]
    fn a_request_that_is_not_traced_passes_on_its_ids_and_nothing_else() {
        let headers = propagated(&format!("{IDS}-01"));
        assert_eq!((headers.len(), headers[TRACEPARENT].to_str().unwrap()), (1, &*format!("{IDS}-00")));
    }

    #[test]
    fn a_malformed_traceparent_is_ignored() {
        for text in ["", "visitor-7", IDS, &format!("00-{:032}-{:016}-01", 0, 0)] {
            assert!(propagated(text).is_empty(), "{text}");
        }
    }
}
