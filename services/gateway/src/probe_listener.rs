//! An admin listener with only probes and metrics, for a role that has no API or has not started it yet.

use std::net::SocketAddr;
use std::sync::Arc;

use http::{Request, Response};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use vitrine_domain::Result;

use crate::auth::Caller;
use crate::connections::{self, Responder};
use crate::hosts::Hosts;
use crate::probes::{Probes, Readiness, RenderMetrics};
use crate::settings::Settings;
use crate::socket::Socket;
use crate::tls::TlsSettings;
use crate::{open_files, status};

#[derive(Clone)]
pub struct ProbeListener {
    pub(crate) settings: Settings,
    pub(crate) hosts: Hosts,
    pub(crate) socket: Socket,
}

impl ProbeListener {
    /// It needs no key, even beyond loopback, since probes and metrics never do.
    pub async fn bind(settings: Settings) -> Result<Self> {
        let hosts = Hosts::new(&settings.admin_hosts)?;
        let tls = settings.tls.as_ref().map(TlsSettings::acceptor).transpose()?;
        let [_, max_connections] = open_files::connection_limits(&settings);
        Ok(Self { hosts, socket: Socket::bind(settings.admin_listen, tls, max_connections).await?, settings })
    }

    pub fn address(&self) -> SocketAddr {
        self.socket.address
    }

    pub async fn serve(
        self,
        ready: watch::Receiver<Readiness>,
        metrics: RenderMetrics,
        shutdown: CancellationToken,
    ) {
        let only = Arc::new(OnlyProbes { hosts: self.hosts, probes: Probes { ready, metrics } });
        connections::accept(self.socket, only, &self.settings, &shutdown).await;
    }
}

struct OnlyProbes {
    hosts: Hosts,
    probes: Probes,
}

impl Responder for OnlyProbes {
    async fn answer(&self, request: Request<Body>) -> Response<Body> {
        if let Err(error) = self.hosts.check(&request) {
            return status::json(&status::from_error(error, Caller::Public));
        }
        let no_api = || status::json(&Status::unavailable("only a composer that has started serves the API"));
        self.probes.answer(request.uri().path()).unwrap_or_else(no_api)
    }
}
