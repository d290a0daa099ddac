//! Routes a call to its service, or to the standard health and reflection services.

use std::convert::Infallible;
use std::pin::pin;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::BoxFuture;
use http::{Request, Response};

use tonic::body::Body;
use tonic::server::NamedService;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server;
use tower::Service;
use vitrine_domain::{Error, Result};
use vitrine_telemetry::{Source, Span};

use crate::pb::{self, Method};

#[derive(Default)]
pub struct RoutesBuilder {
    router: tonic::service::RoutesBuilder,
    roles: Vec<&'static str>,
    services: Vec<&'static str>,
}

impl RoutesBuilder {
    pub(crate) fn add<S>(&mut self, role: &'static str, server: S)
    where
        S: Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send + 'static>,
        S: NamedService + Clone + Send + Sync + 'static,
    {
        self.router.add_service(server);
        self.roles.push(role);
        self.services.push(S::NAME);
    }

    /// Adds reflection, and health under the name of each role and each service.
    pub async fn build(self) -> Result<Routes> {
        let (reporter, health) = tonic_health::server::health_reporter();
        for name in [self.roles, self.services.clone()].concat() {
            reporter.set_service_status(name, ServingStatus::Serving).await;
        }
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(pb::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .with_service_name(health_server::SERVICE_NAME);
            self.services.iter().fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let v1 = reflection().build_v1().map_err(Error::internal)?;
        let v1alpha = reflection().build_v1alpha().map_err(Error::internal)?;
        Ok(Routes(self.router.routes().add_service(health).add_service(v1).add_service(v1alpha).prepare()))
    }
}

#[derive(Clone)]
pub struct Routes(tonic::service::Routes);

impl Service<Request<Body>> for Routes {
    type Response = Response<Body>;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response<Body>, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<Body>) -> Self::Future {
        let Some(method) = Method::at(request.uri().path()) else { return self.0.call(request).boxed() };
        let mut span = Span::request(request.headers(), Source::Mesh, method.service, method.name);
        let answer = self.0.call(request);
        async move {
            let answer = pin!(answer);
            let response = span.around(answer).await?;
            span.set_response(&response);
            Ok(response)
        }
        .boxed()
    }
}
