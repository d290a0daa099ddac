//! A span per call, joined across processes by W3C Trace Context.
//!
//! A call outside any trace allocates nothing: its span has no context.

use std::future::poll_fn;
use std::net::SocketAddr;
use std::pin::Pin;

use http::{HeaderMap, HeaderValue, Response};
use opentelemetry::propagation::{Extractor, Injector, TextMapPropagator};
use opentelemetry::trace::{SpanContext, SpanKind, Status, TraceContextExt, Tracer};
use opentelemetry::{Context, ContextGuard, KeyValue, TraceFlags};
use opentelemetry_sdk::propagation::TraceContextPropagator;
use tonic::Code;

use crate::Source;
use crate::rpc::{self, Rpc};
use crate::traces::{TRACING, Tracing};

/// `tracestate` and `baggage` are a caller's free text, which could name a shopper, and are not read.
const TRACEPARENT: &str = "traceparent";

/// A span ends when it is dropped.
pub struct Span {
    context: Option<Context>,
    /// Only a call that crosses the network has it.
    rpc: Option<Rpc>,
}

impl Span {
    /// Starts the span of a request that has come in. One that is not sampled keeps its caller's ids, for the logs.
    pub fn request(headers: &HeaderMap, source: Source, service: &'static str, method: &'static str) -> Self {
        let parent = remote_parent(headers);
        let asked = parent.as_ref().map(is_sampled);
        let Some(tracing) = TRACING.get().filter(|tracing| tracing.sampling.admits(source, asked)) else {
            return Self { context: parent.map(unsampled), rpc: None };
        };
        let name = format!("{service}/{method}");
        let attributes = rpc::server_attributes(headers, source, &name);
        let context = start(tracing, &parent.unwrap_or_default(), SpanKind::Server, name, attributes);
        Self { context: Some(context), rpc: Some(Rpc::SERVER) }
    }

    /// Starts the span of a call to a service, wherever it runs, if the request behind it is sampled.
    pub fn call(service: &'static str, method: &'static str) -> Self {
        let start = |(tracing, parent)| {
            start(tracing, &parent, SpanKind::Internal, format!("{service}/{method}"), Vec::new())
        };
        Self { context: sampled_parent().map(start), rpc: None }
    }

    /// Starts the span of one try at a replica of another role, if the request behind it is sampled.
    pub fn outgoing(service: &'static str, method: &'static str, host: &str, replica: SocketAddr) -> Self {
        let start = |(tracing, parent)| {
            let name = format!("{service}/{method}");
            let attributes = rpc::client_attributes(&name, host, replica);
            start(tracing, &parent, SpanKind::Client, name, attributes)
        };
        let context = sampled_parent().map(start);
        Self { rpc: context.as_ref().map(|_| Rpc::CLIENT), context }
    }

    /// Returns the current span, for work that goes on in another task.
    pub fn current() -> Self {
        let context = Context::map_current(|current| current.has_active_span().then(|| current.clone()));
        Self { context, rpc: None }
    }

    /// Runs `work` in this span. It comes pinned, so that the caller's future holds it only once.
    pub fn around<F: Future>(&self, mut work: Pin<&mut F>) -> impl Future<Output = F::Output> {
        poll_fn(move |waker| {
            let _entered = self.enter();
            work.as_mut().poll(waker)
        })
    }

    pub(crate) fn enter(&self) -> Option<ContextGuard> {
        self.context.clone().map(Context::attach)
    }

    /// Notes the status with which a call over the network has ended. One that is given none was cancelled.
    pub fn set_code(&mut self, code: Code) {
        if let Some(rpc) = &mut self.rpc {
            rpc.code = code;
        }
    }

    /// Takes the code from a server's response, which carries its status if it tells of a failure.
    pub fn set_response<B>(&mut self, response: &Response<B>) {
        if self.rpc.is_some() {
            self.set_code(response.extensions().get::<tonic::Status>().map_or(Code::Ok, tonic::Status::code));
        }
    }

    /// Marks a call to a service as failed. A call over the network is judged by its code instead.
    pub(crate) fn fail(&self, kind: &str) {
        if let (Some(context), None) = (&self.context, &self.rpc) {
            set_error(context, kind);
        }
    }
}

impl Drop for Span {
    fn drop(&mut self) {
        if let (Some(context), Some(rpc)) = (&self.context, &self.rpc) {
            context.span().set_attribute(KeyValue::new("rpc.response.status_code", rpc.code_name()));
            if rpc.is_error() {
                set_error(context, rpc.code_name());
            }
        }
    }
}

fn set_error(context: &Context, kind: &str) {
    context.span().set_attribute(KeyValue::new("error.type", kind.to_owned()));
    context.span().set_status(Status::error(kind.to_owned()));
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
    name: String,
    attributes: Vec<KeyValue>,
) -> Context {
    let builder = tracing.tracer.span_builder(name).with_kind(kind).with_attributes(attributes);
    parent.with_span(builder.start_with_context(&tracing.tracer, parent))
}

fn sampled_parent() -> Option<(&'static Tracing, Context)> {
    Some((TRACING.get()?, Context::map_current(|current| is_sampled(current).then(|| current.clone()))?))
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
