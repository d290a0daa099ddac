//! Accepts the connections of other roles, and answers their calls.

mod offload;
mod routes;
mod shed;

use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use hyper::body::Incoming;
use hyper::server::conn::http2::Builder;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use tokio::net::TcpListener;
use tokio::sync::watch;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tower::ServiceExt;
use vitrine_domain::{Error, Result};
use vitrine_runtime::Connection;

use self::offload::Offload;
pub use self::routes::{Routes, RoutesBuilder};
use self::shed::Shed;
use crate::deadline::Inherit;
use crate::{Tls, protocol};

const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(5);
const PING_INTERVAL: Duration = Duration::from_secs(20);

/// Shedding comes first, so that a call that is turned away costs next to nothing. The deadline comes last,
/// since it belongs to the task that answers.
type Stack = Shed<Offload<Inherit<Routes>>>;

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
    tls: Tls,
}

impl Listener {
    pub async fn bind(address: SocketAddr, tls: &Tls) -> Result<Self> {
        check_exposure(address, tls.is_on())?;
        let failed = |error| Error::unavailable(format!("cannot listen on {address}: {error}"));
        let socket = TcpListener::bind(address).await.map_err(failed)?;
        Ok(Self { address: socket.local_addr().map_err(failed)?, socket, tls: tls.clone() })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Turns callers away until there are `routes`. Once `shutdown` is cancelled, the calls in flight
    /// get `drain_timeout` to finish.
    pub async fn serve(
        self,
        routes: watch::Receiver<Option<Routes>>,
        max_in_flight: usize,
        drain_timeout: Duration,
        shutdown: CancellationToken,
    ) {
        metrics::counter!("vitrine_mesh_shed_total").increment(0);
        metrics::counter!("vitrine_mesh_refused_handshakes_total").increment(0);
        let mut stack = None::<Stack>;
        vitrine_runtime::accept(self.socket, &shutdown, |connection| {
            let layered = |routes: Routes| Shed::new(max_in_flight, Offload(Inherit(routes)));
            stack = stack.take().or_else(|| routes.borrow().clone().map(layered));
            Some(answer(connection, self.tls.clone(), stack.clone()?, drain_timeout))
        })
        .await;
    }
}

/// Callers show no key, so beyond loopback they must show a certificate.
fn check_exposure(address: SocketAddr, has_tls: bool) -> Result<()> {
    if !has_tls && !address.ip().is_loopback() {
        return Err(Error::invalid(format!(
            "the mesh listener will not bind to {address} without [mesh.tls]: set that, or use 127.0.0.1"
        )));
    }
    Ok(())
}

async fn answer(connection: Connection, tls: Tls, stack: Stack, drain_timeout: Duration) {
    let Connection { stream, shutdown, .. } = connection;
    let stream = match timeout(HANDSHAKE_TIMEOUT, tls.accept(stream)).await {
        Ok(Ok(stream)) => stream,
        _ => return metrics::counter!("vitrine_mesh_refused_handshakes_total").increment(1),
    };
    let service = hyper::service::service_fn(move |request: http::Request<Incoming>| {
        stack.clone().oneshot(request.map(Body::new))
    });
    let connection = Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_INTERVAL)
        .initial_stream_window_size(protocol::STREAM_WINDOW)
        .initial_connection_window_size(protocol::CONNECTION_WINDOW)
        // Excess calls are shed, rather than left to queue at the caller.
        .max_concurrent_streams(None)
        .max_pending_accept_reset_streams(protocol::MAX_RESET_STREAMS)
        .max_local_error_reset_streams(None)
        .serve_connection(TokioIo::new(stream), service);
    let mut connection = pin!(connection);
    if shutdown.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        if timeout(drain_timeout, connection).await.is_err() {
            tracing::warn!("some calls of another role did not finish in time");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beyond_loopback_the_listener_needs_tls() {
        let passes = |address: &str, has_tls| check_exposure(address.parse().unwrap(), has_tls).is_ok();
        assert!(
            passes("127.0.0.1:8082", false) && passes("[::1]:8082", false) && passes("0.0.0.0:8082", true)
        );
        assert!(!passes("0.0.0.0:8082", false) && !passes("[::]:8082", false));
    }
}
