//! Takes a request to its endpoint: finds the protocol, applies the guards, routes it and sets the deadline.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use http::header::{ALLOW, CACHE_CONTROL, ORIGIN, USER_AGENT};
use http::{HeaderValue, Request, Response, StatusCode};
use tokio::time::timeout;
use tonic::Status;
use tonic::body::Body;
use tonic_web::GrpcWebLayer;
use tower::{Layer, Service, ServiceExt, service_fn};
use vitrine_api::Deadline;
use vitrine_domain::shop::access::Scope;
use vitrine_telemetry::{Source, Span};

use crate::admission::Budget;
use crate::auth::Caller;
use crate::call::{Backend, Call};
use crate::connections::Responder;
use crate::cors::Cors;
use crate::grpc_health::HealthAndReflection;
use crate::hosts::Hosts;
use crate::permissions::Permission;
use crate::probes::Probes;
use crate::router::{Endpoint, Router};
use crate::status;
use crate::transport::{Protocol, grpc};

pub struct Listener {
    pub side: Side,
    pub router: Router,
    pub health_and_reflection: HealthAndReflection,
    pub backend: Arc<Backend>,
}

pub enum Side {
    Storefront { cors: Box<Cors>, extra: axum::Router },
    Admin { hosts: Hosts, probes: Probes, console: axum::Router },
}

// A layer is entered only by the requests that need it. Its future is boxed, so that plain gRPC
// and JSON calls do not carry its size either.
impl Responder for Listener {
    async fn answer(&self, request: Request<Body>) -> Response<Body> {
        match &self.side {
            Side::Storefront { cors, .. } if request.headers().contains_key(ORIGIN) => {
                let inner = service_fn(|request| async { Ok(self.translate(request).await) });
                Box::pin(through(cors.of(request.uri().path()).layer(inner), request)).await
            }
            _ => self.translate(request).await,
        }
    }

    fn answers_in_background(&self, request: &Request<Body>) -> bool {
        self.endpoint(Protocol::of(request), request).is_some_and(|endpoint| endpoint.is_in_background)
    }

    fn budget(&self) -> Option<Arc<Budget>> {
        matches!(self.side, Side::Storefront { .. }).then(|| self.backend.admission.memory.clone())
    }
}

impl Listener {
    fn endpoint(&self, protocol: Protocol, request: &Request<Body>) -> Option<&Endpoint> {
        match protocol {
            Protocol::Json => self.router.json(request.method(), request.uri().path()),
            _ => self.router.grpc(request.uri().path()),
        }
    }

    async fn translate(&self, request: Request<Body>) -> Response<Body> {
        let protocol = Protocol::of(&request);
        if protocol == Protocol::GrpcWeb {
            let inner = service_fn(|request| async { Ok(self.dispatch(Protocol::Grpc, request).await) });
            return Box::pin(through(GrpcWebLayer::new().layer(inner), request)).await;
        }
        self.dispatch(protocol, request).await
    }

    async fn dispatch(&self, protocol: Protocol, request: Request<Body>) -> Response<Body> {
        let credentials = &self.backend.credentials;
        let identified = match &self.side {
            Side::Storefront { .. } => credentials.storefront_caller(request.headers()),
            Side::Admin { hosts, probes, console } => {
                match hosts.check(&request).map(|()| probes.answer(request.uri().path())) {
                    Ok(Some(response)) => return response,
                    Ok(None) if is_console_path(request.uri().path()) => {
                        return Box::pin(through(console.clone(), request)).await.map(Body::new);
                    }
                    Ok(None) => credentials.admin_caller(request.headers()),
                    Err(error) => Err(error),
                }
            }
        };
        let (caller, scope) = match identified {
            Ok(identified) => identified,
            Err(error) => {
                metrics::counter!("vitrine_callers_refused_total").increment(1);
                return protocol.failure(status::from_error(error, Caller::Public));
            }
        };
        match self.endpoint(protocol, &request) {
            Some(endpoint) => {
                let source = if caller == Caller::Public { Source::Public } else { Source::Trusted };
                let span = |service, method| Span::request(request.headers(), source, service, method);
                let mut observation = endpoint.meter.observe(span);
                let answer = pin!(self.call(endpoint, protocol, caller, scope, request));
                let response = observation.span.around(answer).await;
                observation.span.set_response(&response);
                observation.finish(status::failure_in(&response));
                response
            }
            None => Box::pin(self.unrouted(protocol, request)).await,
        }
    }

    /// The deadline covers reading the body too. Only a trusted caller can lengthen it.
    async fn call(
        &self,
        endpoint: &Endpoint,
        protocol: Protocol,
        caller: Caller,
        scope: Scope,
        request: Request<Body>,
    ) -> Response<Body> {
        if let Err(error) = endpoint.permission.check(caller) {
            return protocol.failure(status::from_error(error, caller));
        }
        let budget = (grpc::timeout(request.headers()))
            .filter(|asked| caller != Caller::Public || *asked < endpoint.timeout)
            .unwrap_or(endpoint.timeout);
        let user_agent = request.headers().get(USER_AGENT).cloned();
        let call = Call {
            backend: self.backend.clone(),
            caller,
            scope,
            deadline: Deadline::after(budget),
            user_agent,
            authorization: request.headers().get(http::header::AUTHORIZATION).cloned(),
            ticket: self.backend.admission.ticket(
                caller,
                &request,
                self.backend.credentials.directory().source_key(),
            ),
            is_storefront: endpoint.permission == Permission::Anyone,
        };
        let mut response = match timeout(budget, endpoint.answer(call, request)).await {
            Ok(Ok(response)) => response,
            Ok(Err(error)) => protocol.failure(status::from_error(error, caller)),
            Err(_) => protocol.failure(status::deadline_exceeded()),
        };
        response.headers_mut().insert(CACHE_CONTROL, const { HeaderValue::from_static("private, no-store") });
        response
    }

    async fn unrouted(&self, protocol: Protocol, request: Request<Body>) -> Response<Body> {
        if protocol != Protocol::Json {
            let answer = |request| self.health_and_reflection.answer(request);
            if let Side::Admin { .. } = self.side {
                return answer(request).await;
            }
            let response = self.backend.admission.lease_while_open(request, answer).await;
            return response
                .unwrap_or_else(|error| protocol.failure(status::from_error(error, Caller::Public)));
        }
        if let Some(methods) = self.router.methods(request.uri().path()) {
            let mut response = status::json(&Status::unimplemented(format!("this route takes {methods}")));
            *response.status_mut() = StatusCode::METHOD_NOT_ALLOWED;
            response.headers_mut().extend(methods.parse().map(|methods: HeaderValue| (ALLOW, methods)));
            return response;
        }
        match &self.side {
            Side::Storefront { extra, .. } => through(extra.clone(), request).await.map(Body::new),
            Side::Admin { .. } => status::json(&status::no_route()),
        }
    }
}

fn is_console_path(path: &str) -> bool {
    path == "/" || path.starts_with("/console/")
}

async fn through<S: Service<Request<Body>, Error = Infallible>>(
    service: S,
    request: Request<Body>,
) -> S::Response {
    let Ok(response) = service.oneshot(request).await;
    response
}
