//! Accepts connections, and drains them at shutdown.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tonic::body::Body;

use crate::tls::Acceptor;
use crate::{Settings, Socket};

const ACCEPT_RETRY: Duration = Duration::from_millis(100);
/// Finds HTTP/2 peers that went away without closing.
const PING_INTERVAL: Duration = Duration::from_secs(60);

pub trait Answer: Send + Sync + 'static {
    fn answer(&self, request: http::Request<Body>) -> impl Future<Output = http::Response<Body>> + Send;
}

pub async fn accept(
    Socket { listener: socket, tls, .. }: Socket,
    listener: Arc<impl Answer>,
    settings: &Settings,
    shutdown: &CancellationToken,
) {
    let Settings { header_timeout, drain_timeout, .. } = *settings;
    let mut http = Builder::new(TokioExecutor::new());
    http.http1().timer(TokioTimer::new()).header_read_timeout(header_timeout);
    http.http2().timer(TokioTimer::new()).keep_alive_interval(PING_INTERVAL);
    let server = Arc::new(Server { http, tls, listener, header_timeout, drain_timeout });
    let connections = TaskTracker::new();
    while let Some(accepted) = shutdown.run_until_cancelled(socket.accept()).await {
        match accepted {
            // Polling a token takes its lock, so each connection has its own.
            Ok((stream, _)) => drop(connections.spawn(server.clone().serve(stream, shutdown.child_token()))),
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                sleep(ACCEPT_RETRY).await;
            }
        }
    }
    drop(socket);
    connections.close();
    connections.wait().await;
}

struct Server<A> {
    http: Builder<TokioExecutor>,
    tls: Option<Acceptor>,
    listener: Arc<A>,
    header_timeout: Duration,
    drain_timeout: Duration,
}

impl<A: Answer> Server<A> {
    async fn serve(self: Arc<Self>, stream: TcpStream, shutdown: CancellationToken) {
        if let Err(error) = stream.set_nodelay(true) {
            tracing::debug!(%error, "cannot set TCP_NODELAY");
        }
        let Some(tls) = &self.tls else { return self.speak_http(stream, shutdown).await };
        // Boxed, so that plain connections do not carry its size.
        let secure = Box::pin(async {
            match shutdown
                .run_until_cancelled(timeout(self.header_timeout, tls.load_full().accept(stream)))
                .await
            {
                Some(Ok(Ok(stream))) => self.speak_http(stream, shutdown).await,
                Some(Ok(Err(error))) => tracing::debug!(%error, "a TLS handshake failed"),
                Some(Err(_)) | None => {}
            }
        });
        secure.await;
    }

    async fn speak_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + 'static,
        shutdown: CancellationToken,
    ) {
        let used = AtomicBool::new(false);
        let service = hyper::service::service_fn(|request: http::Request<Incoming>| {
            used.store(true, Ordering::Relaxed);
            let listener = self.listener.clone();
            async move { Ok::<_, Infallible>(listener.answer(request.map(Body::new)).await) }
        });
        let mut connection = pin!(self.http.serve_connection(TokioIo::new(stream), service));
        // hyper's own header timeout starts only once it knows that the peer speaks HTTP/1.
        let silent = async {
            sleep(self.header_timeout).await;
            if used.load(Ordering::Relaxed) {
                std::future::pending::<()>().await;
            }
        };
        tokio::select! {
            biased;
            _ = connection.as_mut() => return,
            _ = shutdown.run_until_cancelled(silent) => connection.as_mut().graceful_shutdown(),
        }
        if timeout(self.drain_timeout, connection).await.is_err() {
            tracing::debug!("closed a connection that did not drain in time");
        }
    }
}
