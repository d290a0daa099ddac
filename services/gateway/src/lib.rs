//! The storefront and admin listeners. Each speaks gRPC, gRPC-Web and JSON on one port.
//!
//! A request passes through `listener` (guards and protocol), `routes` (one table for gRPC and
//! JSON), `admission` (what it may cost) and `transport` (bytes to messages), and is answered by a
//! function in `rpc`.

mod activity;
mod admission;
mod auth;
pub mod batch;
mod connections;
pub mod convert;
mod cors;
mod hosts;
mod listener;
mod mcp;
mod open_files;
mod probing;
mod profile_role;
mod readiness;
mod routes;
mod rpc;
mod settings;
mod standard;
pub mod status;
mod tls;
mod token;
mod transport;

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tower_http::cors::CorsLayer;
use vitrine_api::{Administration, Services};
use vitrine_directory::Directory;
use vitrine_domain::{Error, Result};

pub use auth::Caller;
pub use probing::ProbeListener;
pub use readiness::Readiness;
pub use settings::Settings;
pub use tls::TlsSettings;
pub use vitrine_runtime::Secret;

use admission::Admission;
use auth::{Credentials, Secrets};
use hosts::Hosts;
use listener::{Listener, Side};
use routes::Routes;
use rpc::Backend;
use standard::{Health, Probes};

/// Gives the body of `/metrics`.
pub type RenderMetrics = Arc<dyn Fn() -> String + Send + Sync>;

/// Every route of the storefront's API, such as `GET /v1/home` or `POST /vitrine.v1.HomeService/ComposeHome`.
pub fn storefront_routes() -> Vec<String> {
    let routes = Routes::storefront(Duration::ZERO).with_platforms();
    let of_grpc = routes.grpc_paths().map(|path| format!("POST {path}"));
    routes.json_routes_of(Caller::Public).into_iter().chain(of_grpc).collect()
}

/// Both listeners, bound but not yet answering.
pub struct Gateway {
    settings: Settings,
    secrets: Secrets,
    cors: CorsLayer,
    admission: Admission,
    hosts: Hosts,
    console: axum::Router,
    tag: axum::Router,
    storefront: Socket,
    admin: Socket,
}

impl Gateway {
    /// Checks the settings and reads the secrets, and only then takes the ports.
    pub async fn bind(settings: Settings) -> Result<Self> {
        let secrets = Secrets::load(&settings)?;
        let tls = settings.tls.as_ref().map(TlsSettings::acceptor).transpose()?;
        let [public, private] = open_files::claim(&settings);
        Ok(Self {
            secrets,
            cors: cors::layer(&settings.allowed_origins)?,
            admission: Admission::new(&settings)?,
            hosts: Hosts::new(&settings.admin_hosts)?,
            console: axum::Router::new(),
            tag: axum::Router::new(),
            storefront: Socket::bind(settings.listen, tls.clone(), public).await?,
            admin: Socket::bind(settings.admin_listen, tls, private).await?,
            settings,
        })
    }

    /// The admin listener passes `/` and `/console/…` to it, without asking for a key.
    pub fn with_console(self, console: axum::Router) -> Self {
        Self { console, ..self }
    }

    /// The storefront passes to it the paths that it has routes for.
    pub fn with_tag(self, tag: axum::Router) -> Self {
        Self { tag, ..self }
    }

    pub fn storefront_address(&self) -> SocketAddr {
        self.storefront.address
    }

    pub fn admin_address(&self) -> SocketAddr {
        self.admin.address
    }

    /// The future answers until `shutdown` is cancelled and the calls in flight have drained. The storefront
    /// passes to `extra` whatever it has no route for.
    pub fn serve(
        self,
        (services, directory, administration): (Services, Arc<Directory>, Arc<dyn Administration>),
        ready: watch::Receiver<Readiness>,
        metrics: RenderMetrics,
        extra: axum::Router,
        shutdown: CancellationToken,
    ) -> Result<impl Future<Output = Result<()>> + use<>> {
        let Self { settings, secrets, cors, admission, hosts, console, tag, storefront, admin } = self;
        let credentials = Credentials::new(secrets, directory, admin.address)?;
        let shed_services = services.clone().shedding_beyond(settings.max_in_flight.get() as usize);
        let storefront_port = storefront.address.port();
        let backend = Arc::new(Backend {
            services,
            shed_services,
            administration,
            credentials,
            admission,
            storefront_port,
        });
        Ok(async move {
            let health = Health::new(ready.clone()).await;
            let listener = |side: Side, routes: Routes| -> Result<Arc<Listener>> {
                let standard = health.with_reflection(&routes.services(), settings.call_timeout)?;
                Ok(Arc::new(Listener { side, routes, standard, backend: backend.clone() }))
            };
            let extra = extra.merge(tag).fallback(async || status::json(&status::no_route()));
            let public = listener(
                Side::Storefront { cors: Box::new(cors), extra },
                Routes::storefront(settings.call_timeout).with_platforms(),
            )?;
            let probes = Probes { ready, metrics };
            let private =
                listener(Side::Admin { hosts, probes, console }, Routes::admin(settings.call_timeout))?;
            tokio::join!(
                connections::accept(storefront, public, &settings, &shutdown),
                connections::accept(admin, private, &settings, &shutdown),
                health.follow(&shutdown),
            );
            Ok(())
        })
    }
}

#[derive(Clone)]
struct Socket {
    listener: Arc<TcpListener>,
    address: SocketAddr,
    tls: Option<tls::Acceptor>,
    max_connections: u32,
}

impl Socket {
    async fn bind(address: SocketAddr, tls: Option<tls::Acceptor>, max_connections: u32) -> Result<Self> {
        let failed = |error| Error::unavailable(format!("cannot listen on {address}: {error}"));
        let listener = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self {
            address: listener.local_addr().map_err(failed)?,
            listener: listener.into(),
            tls,
            max_connections,
        })
    }
}
