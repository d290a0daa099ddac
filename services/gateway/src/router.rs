//! Registers handlers under their gRPC and JSON paths, and finds the endpoint of a request.

use std::collections::BTreeSet;
use std::time::Duration;

use foldhash::HashMap;
use http::{Method, Request, Response};
use tonic::body::Body;
use vitrine_domain::Result;
use vitrine_domain::shop::access::Role;
use vitrine_telemetry::Meter;

use crate::admission::in_background;
use crate::call::{Call, Responder, responder};
use crate::permissions::{Permission, Permissions};
use crate::transport::{Handler, Input, body_limit, grpc, json};

/// The one call with a role that is as brief and as frequent as a page. The others are answered in the background.
const GET_PROFILE: &str = "ProfileService/GetProfile";

pub struct Endpoint {
    /// The service and the method, such as `HomeService/ComposeHome`.
    pub name: &'static str,
    /// Whether the call takes and gives its messages in the proto3 JSON mapping.
    pub is_in_mapping: bool,
    respond: Responder,
    pub is_in_background: bool,
    /// Another platform's call has a limit of its own.
    body_limit: Option<usize>,
    /// The deadline of a call that brings none.
    pub timeout: Duration,
    pub meter: Meter,
    pub permission: Permission,
}

impl Endpoint {
    /// An error is a refusal that came before the call's own function, and has yet to be put in its protocol.
    pub async fn answer(&self, call: Call, request: Request<Body>) -> Result<Response<Body>> {
        if self.is_in_background {
            return in_background((self.respond)(call, request)).await;
        }
        let limit = self.body_limit.unwrap_or(body_limit(call.caller));
        call.with_body(request, limit, &self.respond).await
    }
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
        for method in methods {
            let endpoint =
                self.endpoint(name, responder(move |call, request| json::answer(handler, call, request)));
            self.json.entry(path).or_default().push((method, Endpoint { is_in_mapping: true, ..endpoint }));
        }
        self.grpc_only(name, grpc::unary(handler))
    }

    /// Adds another platform's call, whose body may have `limit` bytes.
    pub fn platform<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        name: &'static str,
        path: &'static str,
        limit: usize,
        answer: impl Fn(Call, Request<Body>) -> F + Send + Sync + 'static,
    ) -> Self {
        let endpoint = Endpoint { body_limit: Some(limit), ..self.endpoint(name, responder(answer)) };
        self.add_post(path, endpoint)
    }

    /// Adds a call that is not in the JSON mapping.
    pub fn post<F: Future<Output = Response<Body>> + Send + 'static>(
        self,
        name: &'static str,
        path: &'static str,
        answer: impl Fn(Call, Request<Body>) -> F + Send + Sync + 'static,
    ) -> Self {
        let endpoint = self.endpoint(name, responder(answer));
        self.add_post(path, endpoint)
    }

    /// Adds a document that is not in the JSON mapping.
    pub fn get<F: Future<Output = Response<Body>> + Send + 'static>(
        mut self,
        name: &'static str,
        path: &'static str,
        answer: impl Fn(Call) -> F + Send + Sync + 'static,
    ) -> Self {
        let endpoint = self.endpoint(name, responder(move |call, _| answer(call)));
        self.json.entry(path).or_default().push((Method::GET, endpoint));
        self
    }

    fn add_post(mut self, path: &'static str, endpoint: Endpoint) -> Self {
        self.json.entry(path).or_default().push((Method::POST, endpoint));
        self
    }

    pub fn grpc_only(mut self, name: &'static str, respond: Responder) -> Self {
        let endpoint = self.endpoint(name, respond);
        self.grpc.insert(format!("/vitrine.v1.{name}"), endpoint);
        self
    }

    fn endpoint(&self, name: &'static str, respond: Responder) -> Endpoint {
        let Self { timeout, permission, .. } = *self;
        let is_in_background = matches!(permission, Permission::Roles(_)) && name != GET_PROFILE;
        Endpoint {
            name,
            is_in_mapping: false,
            respond,
            is_in_background,
            body_limit: None,
            timeout,
            meter: Meter::rpc(name),
            permission,
        }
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

    /// Returns each JSON route's method, path and endpoint, in no order.
    pub fn json_routes(&self) -> impl Iterator<Item = (&Method, &str, &Endpoint)> {
        self.json
            .iter()
            .flat_map(|(path, all)| all.iter().map(move |(method, endpoint)| (method, *path, endpoint)))
    }

    pub fn permissions(&self) -> Permissions {
        let grpc = self.grpc.iter().map(|(path, endpoint)| (path.clone(), endpoint.permission));
        let json = self.json_routes().map(|(method, path, it)| (format!("{method} {path}"), it.permission));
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
