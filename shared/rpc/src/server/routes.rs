//! From a call's path to the service method that answers it.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};

use bytes::Bytes;
use foldhash::HashMap;
use futures::future::{BoxFuture, ready};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, Stream, StreamExt, TryFutureExt, TryStreamExt};
use http::{Request, Response};
use serde::Serialize;
use tonic::Status;
use tonic::body::Body;
use tonic::server::Grpc;
use tower::{Service, service_fn};
use vitrine_domain::{Result, format};
use vitrine_telemetry::{Source, Span};

use crate::client::Value;
use crate::wire;

type Answer = BoxFuture<'static, Result<BoxStream<'static, Result<Bytes>>>>;
type Handler = Arc<dyn Fn(Bytes) -> Answer + Send + Sync>;

#[derive(Clone, Default)]
pub struct Routes(HashMap<String, Route>);

#[derive(Clone)]
struct Route {
    role: &'static str,
    method: &'static str,
    handler: Handler,
}

impl Routes {
    /// The methods of `role` are then added to what this returns.
    pub fn role<S: ?Sized + Send + Sync + 'static>(
        &mut self,
        role: &'static str,
        service: Arc<S>,
    ) -> Methods<'_, S> {
        Methods { routes: self, role, service }.unary(wire::PING, |_, ()| ready(Ok(())))
    }
}

pub struct Methods<'a, S: ?Sized> {
    routes: &'a mut Routes,
    role: &'static str,
    service: Arc<S>,
}

impl<S: ?Sized + Send + Sync + 'static> Methods<'_, S> {
    pub fn unary<A: Value, T: Serialize, F: Future<Output = Result<T>> + Send + 'static>(
        self,
        method: &'static str,
        answer: impl Fn(Arc<S>, A) -> F + Clone + Send + Sync + 'static,
    ) -> Self {
        self.stream(method, move |service, arguments| {
            answer(service, arguments).map_ok(|value| stream::iter([Ok(format::encode(&value).into())]))
        })
    }

    /// The caller's deadline holds until the stream is returned.
    pub fn stream<A: Value, M, F>(
        self,
        method: &'static str,
        answer: impl Fn(Arc<S>, A) -> F + Clone + Send + Sync + 'static,
    ) -> Self
    where
        M: Stream<Item = Result<Bytes>> + Send + 'static,
        F: Future<Output = Result<M>> + Send + 'static,
    {
        let service = self.service.clone();
        let handler = move |message| {
            let (service, answer) = (service.clone(), answer.clone());
            async move { Ok(answer(service, wire::decode(message).await?).await?.boxed()) }.boxed()
        };
        self.routes.0.insert(
            wire::path(self.role, method),
            Route { role: self.role, method, handler: Arc::new(handler) },
        );
        self
    }
}

#[derive(Clone)]
pub struct Router(Arc<Routes>);

impl From<Routes> for Router {
    fn from(routes: Routes) -> Self {
        Self(Arc::new(routes))
    }
}

impl Service<Request<Body>> for Router {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let Some(Route { role, method, handler }) = self.0.0.get(request.uri().path()).cloned() else {
            // During an upgrade, another replica may have it.
            let status = Status::unimplemented(format!("it has no method {}", request.uri().path()));
            return ready(Ok(wire::unstarted(status).into_http())).boxed();
        };
        let service = service_fn(move |request: tonic::Request<Bytes>| {
            handler(request.into_inner())
                .map_ok(|messages| tonic::Response::new(messages.map_err(wire::answer).boxed()))
                .map_err(wire::answer)
                .boxed()
        });
        let mut grpc = Grpc::new(wire::Verbatim).max_decoding_message_size(wire::MESSAGE_BYTES);
        let span = Span::request(request.headers(), Source::Mesh, role, method);
        async move {
            let response = span.around(pin!(grpc.server_streaming(service, request))).await;
            if let Some(status) = response.extensions().get::<Status>() {
                span.fail(&format!("{:?}", wire::read_failure(role, status).kind));
            }
            Ok(response)
        }
        .boxed()
    }
}
