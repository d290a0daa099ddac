//! Binds the two listeners and serves them.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::routing::any;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use vitrine_domain::Result;

use crate::admission::Admission;
use crate::auth::{Credentials, Secrets};
use crate::call::{Backend, Dependencies};
use crate::cors::Cors;
use crate::grpc_health::Health;
use crate::hosts::Hosts;
use crate::listener::{Listener, Side};
use crate::probe_listener::ProbeListener;
use crate::probes::{Probes, Readiness, RenderMetrics};
use crate::router::Router;
use crate::settings::Settings;
use crate::socket::Socket;
use crate::tls::TlsSettings;
use crate::{
    connections, forwarding, open_files, routes, segment_settings, sign_in, status, webhook_silence,
};

/// Both listeners, bound but not yet answering.
pub struct Gateway {
    settings: Settings,
    secrets: Secrets,
    cors: Cors,
    admission: Admission,
    hosts: Hosts,
    console: axum::Router,
    tag: axum::Router,
    storefront: Socket,
    admin: Socket,
}

impl Gateway {
    /// Checks all that [`Self::bind`] does but the ports.
    pub fn check(settings: &Settings) -> Result<()> {
        Secrets::load(settings)?;
        settings.tls.as_ref().map(TlsSettings::acceptor).transpose()?;
        Cors::new(settings)?;
        Admission::new(settings)?;
        Hosts::new(&settings.admin_hosts).map(drop)
    }

    /// Checks the settings and reads the secrets, and only then takes the ports.
    pub async fn bind(settings: Settings) -> Result<Self> {
        let secrets = Secrets::load(&settings)?;
        let tls = settings.tls.as_ref().map(TlsSettings::acceptor).transpose()?;
        let [public, private] = open_files::connection_limits(&settings);
        Ok(Self {
            secrets,
            cors: Cors::new(&settings)?,
            admission: Admission::new(&settings)?,
            hosts: Hosts::new(&settings.admin_hosts)?,
            console: axum::Router::new(),
            tag: axum::Router::new(),
            storefront: Socket::bind(settings.listen, tls.clone(), public).await?,
            admin: Socket::bind(settings.admin_listen, tls, private).await?,
            settings,
        })
    }

    /// The admin listener passes `/` and `/console/…` to `console`, without asking for a key.
    pub fn with_console(self, console: axum::Router) -> Self {
        Self { console, ..self }
    }

    /// The storefront passes to `tag` the paths that `tag` has routes for.
    pub fn with_tag(self, tag: axum::Router) -> Self {
        Self { tag, ..self }
    }

    pub fn storefront_address(&self) -> SocketAddr {
        self.storefront.address
    }

    pub fn admin_address(&self) -> SocketAddr {
        self.admin.address
    }

    /// Shares the admin listener's port. Stop it when [`Gateway::serve`] starts.
    pub fn probe_listener(&self) -> ProbeListener {
        ProbeListener {
            settings: self.settings.clone(),
            hosts: self.hosts.clone(),
            socket: self.admin.clone(),
        }
    }

    /// The future answers until `shutdown` is cancelled and the calls in flight have drained. The storefront
    /// passes to `extra` whatever it has no route for.
    pub fn serve(
        self,
        dependencies: Dependencies,
        ready: watch::Receiver<Readiness>,
        metrics: RenderMetrics,
        extra: axum::Router,
        shutdown: CancellationToken,
    ) -> Result<impl Future<Output = Result<()>> + use<>> {
        let Self { settings, secrets, cors, admission, hosts, console, tag, storefront, admin } = self;
        let Dependencies { services, directory, administration } = dependencies;
        // The API's own paths get the API's error, even where `extra` has a page for every address.
        let extra = extra.route("/v1/{*unknown}", any(async || status::json(&status::no_route())));
        let admin_router = routes::admin(settings.call_timeout);
        let console = console.merge(sign_in::router(secrets.sign_in.clone()));
        let credentials = Credentials::new(secrets, directory, admin.address)?;
        let shed_services = services.clone().with_max_in_flight(settings.max_in_flight.get() as usize);
        let storefront_port = storefront.address.port();
        let backend = Arc::new(Backend {
            services,
            shed_services,
            administration,
            credentials,
            admission,
            permissions: admin_router.permissions(),
            storefront_port,
        });
        Ok(async move {
            let health = Health::new(ready.clone(), &routes::admin(settings.call_timeout).services()).await;
            let listener = |side: Side, router: Router| -> Result<Arc<Listener>> {
                let health_and_reflection =
                    health.with_reflection(&router.services(), settings.call_timeout)?;
                Ok(Arc::new(Listener { side, router, health_and_reflection, backend: backend.clone() }))
            };
            let extra = extra.merge(tag).fallback(async || status::json(&status::no_route()));
            let extra = extra.merge(segment_settings::router(backend.clone()));
            let extra = extra.merge(forwarding::router(backend.clone()));
            let public = listener(
                Side::Storefront { cors: Box::new(cors), extra },
                routes::storefront(settings.call_timeout),
            )?;
            let probes = Probes { ready, metrics: webhook_silence::with_gauges(backend.clone(), metrics) };
            let private = listener(Side::Admin { hosts, probes, console }, admin_router)?;
            tokio::join!(
                connections::accept(storefront, public, &settings, &shutdown),
                connections::accept(admin, private, &settings, &shutdown),
                health.follow(&shutdown),
            );
            Ok(())
        })
    }
}
