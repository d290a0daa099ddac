//! The admin listener of a profile role, on which an internal service reads profiles without a composer.

use std::sync::Arc;

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vitrine_api::{Administration, Services};
use vitrine_directory::Directory;
use vitrine_domain::Result;

use crate::admission::Admission;
use crate::auth::Credentials;
use crate::listener::{Listener, Side};
use crate::routes::Routes;
use crate::rpc::Backend;
use crate::standard::{Health, Probes};
use crate::{ProbeListener, Readiness, RenderMetrics, connections, status};

impl ProbeListener {
    /// Answers the calls that read profiles, for callers with a key, as well as probes and metrics.
    pub async fn serve_profiles(
        self,
        (services, directory, administration): (Services, Arc<Directory>, Arc<dyn Administration>),
        ready: watch::Receiver<Readiness>,
        metrics: RenderMetrics,
        shutdown: CancellationToken,
    ) -> Result<impl Future<Output = ()> + use<>> {
        let Self { settings, hosts, socket } = self;
        let backend = Arc::new(Backend {
            shed_services: services.clone(),
            services,
            administration,
            credentials: Credentials::of_profile_role(&settings, directory),
            admission: Admission::new(&settings)?,
            storefront_port: settings.listen.port(),
        });
        let health = Health::new(ready.clone()).await;
        let routes = Routes::profile_role(settings.call_timeout);
        let standard = health.with_reflection(&routes.services(), settings.call_timeout)?;
        let console = axum::Router::new().fallback(async || status::json(&status::no_route()));
        let side = Side::Admin { hosts, probes: Probes { ready, metrics }, console };
        let listener = Arc::new(Listener { side, routes, standard, backend });
        Ok(async move {
            tokio::join!(
                connections::accept(socket, listener, &settings, &shutdown),
                health.follow(&shutdown)
            );
        })
    }
}
