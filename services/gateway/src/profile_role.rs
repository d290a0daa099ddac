//! The admin listener of a profile role, on which an internal service reads profiles without a composer.

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vitrine_domain::Result;

use crate::admission::Admission;
use crate::auth::Credentials;
use crate::call::{Backend, Dependencies};
use crate::grpc_health::Health;
use crate::listener::{Listener, Side};
use crate::probe_listener::ProbeListener;
use crate::probes::{Probes, Readiness, RenderMetrics};
use crate::{connections, routes, status};

impl ProbeListener {
    /// Answers the calls that read profiles, for callers with a key, as well as probes and metrics.
    pub async fn serve_profiles(
        self,
        dependencies: Dependencies,
        ready: watch::Receiver<Readiness>,
        metrics: RenderMetrics,
        shutdown: CancellationToken,
    ) -> Result<impl Future<Output = ()> + use<>> {
        let Self { settings, hosts, socket } = self;
        let Dependencies { services, directory, administration } = dependencies;
        let router = routes::profile_role(settings.call_timeout);
        let backend = Arc::new(Backend {
            shed_services: services.clone(),
            services,
            administration,
            credentials: Credentials::for_profile_role(&settings, directory),
            admission: Admission::new(&settings)?,
            permissions: router.permissions(),
            storefront_port: settings.listen.port(),
        });
        let health = Health::new(ready.clone(), &router.services()).await;
        let health_and_reflection = health.with_reflection(&router.services(), settings.call_timeout)?;
        let console = axum::Router::new().fallback(async || status::json(&status::no_route()));
        let side = Side::Admin { hosts, probes: Probes { ready, metrics }, console };
        let listener = Arc::new(Listener { side, router, health_and_reflection, backend });
        Ok(async move {
            tokio::join!(
                connections::accept(socket, listener, &settings, &shutdown),
                health.follow(&shutdown)
            );
        })
    }
}
