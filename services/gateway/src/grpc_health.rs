//! gRPC's health and reflection services.

use std::time::Duration;

use http::{Request, Response};
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::{self, HealthServer};
use tonic_health::server::{HealthReporter, HealthService};
use tower::ServiceExt;
use vitrine_domain::{Error, Result};

use crate::activity::CountsAsIdle;
use crate::probes::Readiness;
use crate::status;

/// The limit is low because these services' requests hold only a name.
const MESSAGE_BYTES: usize = 4 << 10;

pub struct HealthAndReflection {
    routes: tonic::service::Routes,
    call_timeout: Duration,
}

impl HealthAndReflection {
    pub async fn answer(&self, request: Request<Body>) -> Response<Body> {
        let Ok(Ok(mut response)) = timeout(self.call_timeout, self.routes.clone().oneshot(request)).await
        else {
            return status::deadline_exceeded().into_http();
        };
        response.extensions_mut().insert(CountsAsIdle);
        response
    }
}

pub struct Health {
    reporter: HealthReporter,
    ready: watch::Receiver<Readiness>,
    services: Vec<String>,
}

impl Health {
    pub async fn new(ready: watch::Receiver<Readiness>, services: &[&str]) -> Self {
        let services = services.iter().map(ToString::to_string).collect();
        let mut health = Self { reporter: HealthReporter::new(), ready, services };
        health.refresh().await;
        health
    }

    pub fn with_reflection(&self, services: &[&str], call_timeout: Duration) -> Result<HealthAndReflection> {
        let reflection = || {
            let builder = tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(vitrine_proto::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                .with_service_name(health_server::SERVICE_NAME);
            services.iter().fold(builder, |builder, name| builder.with_service_name(*name))
        };
        let health = HealthServer::new(HealthService::from_health_reporter(self.reporter.clone()));
        let v1 = reflection().build_v1().map_err(Error::internal)?;
        let v1alpha = reflection().build_v1alpha().map_err(Error::internal)?;
        let routes = tonic::service::Routes::new(health.max_decoding_message_size(MESSAGE_BYTES))
            .add_service(v1.max_decoding_message_size(MESSAGE_BYTES))
            .add_service(v1alpha.max_decoding_message_size(MESSAGE_BYTES))
            .prepare();
        Ok(HealthAndReflection { routes, call_timeout })
    }

    /// Reports readiness until shutdown.
    pub async fn follow(mut self, shutdown: &CancellationToken) {
        while let Some(Ok(())) = shutdown.run_until_cancelled(self.ready.changed()).await {
            self.refresh().await;
        }
        shutdown.cancelled().await;
        self.report(ServingStatus::NotServing).await;
    }

    async fn refresh(&mut self) {
        let ready = self.ready.borrow_and_update().is_ready();
        self.report(if ready { ServingStatus::Serving } else { ServingStatus::NotServing }).await;
    }

    /// The empty name stands for the whole server.
    async fn report(&self, status: ServingStatus) {
        for service in self.services.iter().map(String::as_str).chain([""]) {
            self.reporter.set_service_status(service, status).await;
        }
    }
}
