//! Registers handlers under their gRPC and JSON paths, and finds the endpoint of a request.

use std::collections::BTreeSet;
use std::pin::Pin;
use std::time::Duration;

use foldhash::HashMap;
use futures::FutureExt;
use http::{Method, Request, Response};
use tonic::body::Body;
use vitrine_domain::Result;
use vitrine_domain::shop::access::Role;
use vitrine_telemetry::Meter;

use crate::admission::in_background;
use crate::call::Call;
use crate::permissions::{Permission, Permissions};
use crate::transport::{Handler, Input, body_limit, grpc, json};

/// An error is a refusal that came before the call's own function, and has yet to be put in its protocol.
type ResponseFuture = Pin<Box<dyn Future<Output = Result<Response<Body>>> + Send>>;
type BoxedHandler = Box<dyn Fn(Call, Request<Body>) -> ResponseFuture + Send + Sync>;

/// These calls' messages take milliseconds to read or to write, so they are answered in the background.
const LONG_CALLS: [&str; 4] = [
    "CatalogService/UpsertProducts",
    "CatalogService/ListProductIds",
    "EventService/ImportEvents",
    "ProfileService/BatchGetProfiles",
];

fn start_call<F: Future<Output = Response<Body>> + Send + 'static>(
    is_long: bool,
    call: Call,
    request: Request<Body>,
    answer: impl FnOnce(Call, Request<Body>) -> F + Send + 'static,
) -> ResponseFuture {
    if is_long {
        return Box::pin(in_background(answer(call, request)));
    }
    let limit = body_limit(call.caller);
    Box::pin(call.with_body(request, limit, answer))
}

pub struct Endpoint {
    pub answer: BoxedHandler,
    /// The deadline of a call that brings none.
    pub timeout: Duration,
    pub meter: Meter,
    pub permission: Permission,
}

#[derive(Default)]
pub struct Router {
    grpc: HashMap<String, Endpoint>,
    json: HashMap<&'static str, Vec<(Method, Endpoint)>>,
    /// The calls that are added next get this timeout and this permission.
    timeout: Duration,
    permission: Permission,
}

impl Router {
    /// Anyone may make the calls that are added before the first `open_to`.
    pub fn new(timeout: Duration) -> Self {
        Self { timeout, ..Self::default() }
    }

    pub fn open_to(self, roles: &'static [Role]) -> Self {
        Self { permission: Permission::Roles(roles), ..self }
    }

    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    pub fn rpc<I: Input>(
        mut self,
        name: &'static str,
        methods: impl IntoIterator<Item = Method>,
        path: &'static str,
        handler: impl Handler<I>,
    ) -> Self {
        let is_long = LONG_CALLS.contains(&name);
        for method in methods {
            let answer = move |call, request| json::answer(handler, call, request);
            let answer = Box::new(move |call, request| start_call(is_long, call, request, answer));
            let endpoint = self.endpoint(name, answer);
            self.json.entry(path).or_default().push((method, endpoint));
        }
        let answer = move |call, request| grpc::answer(handler, call, request);
        self.grpc_only(name, move |call, request| start_call(is_long, call, request, answer))
    }

    /// Adds another platform's call, whose body may have `limit` bytes.
    pub fn platform<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        name: &'static str,
        path: &'static str,
        limit: usize,
        answer: impl Fn(Call, Request<Body>) -> F + Copy + Send + Sync + 'static,
    ) -> Self {
        self.add_post(
            name,
            path,
            Box::new(move |call, request| Box::pin(call.with_body(request, limit, answer))),
        )
    }

    /// Adds a call that reads its own body, which is not in the JSON mapping.
    pub fn post<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        name: &'static str,
        path: &'static str,
        answer: impl Fn(Call, Request<Body>) -> F + Send + Sync + 'static,
    ) -> Self {
        self.add_post(name, path, Box::new(move |call, request| Box::pin(answer(call, request).map(Ok))))
    }

    fn add_post(mut self, name: &'static str, path: &'static str, answer: BoxedHandler) -> Self {
        let endpoint = self.endpoint(name, answer);
        self.json.entry(path).or_default().push((Method::POST, endpoint));
        self
    }

    pub fn grpc_only(
        mut self,
        name: &'static str,
        answer: impl Fn(Call, Request<Body>) -> ResponseFuture + Send + Sync + 'static,
    ) -> Self {
        let endpoint = self.endpoint(name, Box::new(answer));
        self.grpc.insert(format!("/vitrine.v1.{name}"), endpoint);
        self
    }

    fn endpoint(&self, name: &'static str, answer: BoxedHandler) -> Endpoint {
        let Self { timeout, permission, .. } = *self;
        Endpoint { answer, timeout, meter: Meter::rpc(name), permission }
    }

    pub fn grpc(&self, path: &str) -> Option<&Endpoint> {
        self.grpc.get(path)
    }

    pub fn json(&self, method: &Method, path: &str) -> Option<&Endpoint> {
        self.json.get(path)?.iter().find(|(accepted, _)| accepted == method).map(|(_, endpoint)| endpoint)
    }

    /// Returns the methods that a JSON route takes, as an `Allow` header lists them.
    pub fn methods(&self, path: &str) -> Option<String> {
        Some(self.json.get(path)?.iter().map(|(method, _)| method.as_str()).collect::<Vec<_>>().join(", "))
    }

    pub fn permissions(&self) -> Permissions {
        let grpc = self.grpc.iter().map(|(path, endpoint)| (path.clone(), endpoint.permission));
        let json = self.json.iter().flat_map(|(path, endpoints)| {
            endpoints.iter().map(move |(method, endpoint)| (format!("{method} {path}"), endpoint.permission))
        });
        Permissions { grpc: grpc.collect(), json: json.collect() }
    }

    pub fn grpc_paths(&self) -> impl Iterator<Item = &str> {
        self.grpc.keys().map(String::as_str)
    }

    /// Returns the full names of the gRPC services.
    pub fn services(&self) -> Vec<&str> {
        self.grpc
            .keys()
            .filter_map(|path| path.split('/').nth(1))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect()
    }
}
