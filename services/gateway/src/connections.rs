//! Accepts connections up to a limit, closes the idle and the slow, and drains the rest at shutdown.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::time::Duration;

use futures::FutureExt;
use http::header::CONNECTION;
use http::{HeaderValue, Request, Response, Version};
use http_body_util::BodyExt;
use hyper::body::Incoming;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use metrics::Counter;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tonic::Status;
use tonic::body::Body;
use vitrine_runtime::Connection;

use crate::activity::{Activity, Timeout};
use crate::admission::{Backlog, Budget, HEADER_BYTES, Metered, Peer};
use crate::placement::Placement;
use crate::settings::Settings;
use crate::socket::Socket;
use crate::tls::Acceptor;
use crate::transport::Protocol;

/// Finds HTTP/2 peers that went away without closing.
const PING_INTERVAL: Duration = Duration::from_secs(60);
const STREAMS_PER_CONNECTION: u32 = 200;
/// This many connections past the limit are told why they are refused, each within `REFUSAL_TIMEOUT`. Any more are
/// just closed.
const MAX_REFUSALS: usize = 32;
const REFUSAL_TIMEOUT: Duration = Duration::from_secs(2);

pub trait Responder: Send + Sync + 'static {
    fn answer(&self, request: Request<Body>) -> impl Future<Output = Response<Body>> + Send;

    fn answers_in_background(&self, _: &Request<Body>) -> bool {
        false
    }

    /// Only a public listener has a memory budget. Its requests come with their [`Peer`].
    fn budget(&self) -> Option<Arc<Budget>> {
        None
    }
}

/// Answers the connections that a listener has no room for.
struct AtCapacity {
    max_connections: u32,
}

impl Responder for AtCapacity {
    async fn answer(&self, request: Request<Body>) -> Response<Body> {
        let why = format!("this listener is at its limit of {} connections", self.max_connections);
        let mut response = Protocol::of(&request).failure(Status::resource_exhausted(why));
        if request.version() < Version::HTTP_2 {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }
}

fn closed(reason: &'static str) -> Counter {
    metrics::counter!("vitrine_connections_closed_total", "reason" => reason)
}

pub async fn accept(
    Socket { listener: socket, tls, max_connections, .. }: Socket,
    listener: Arc<impl Responder>,
    settings: &Settings,
    shutdown: &CancellationToken,
) {
    let server = Server::new(listener, tls.clone(), settings);
    let overflow = Server::new(Arc::new(AtCapacity { max_connections }), tls, settings);
    let [permits, refusal_permits] =
        [max_connections as usize, MAX_REFUSALS].map(|limit| Arc::new(Semaphore::new(limit)));
    let refused_connections = closed("full");
    vitrine_runtime::accept(socket, shutdown, |connection| {
        if let Ok(permit) = permits.clone().try_acquire_owned() {
            return Some(server.clone().serve(connection, permit).left_future());
        }
        refused_connections.increment(1);
        let permit = refusal_permits.clone().try_acquire_owned().ok()?;
        Some(timeout(REFUSAL_TIMEOUT, overflow.clone().serve(connection, permit)).map(drop).right_future())
    })
    .await;
}

struct Server<A> {
    http: Builder<TokioExecutor>,
    tls: Option<Acceptor>,
    listener: Arc<A>,
    header_timeout: Duration,
    reply_timeout: Duration,
    drain_timeout: Duration,
    unsent_bytes: Arc<AtomicUsize>,
    slow_readers: Counter,
}

impl<A: Responder> Server<A> {
    fn new(listener: Arc<A>, tls: Option<Acceptor>, settings: &Settings) -> Arc<Self> {
        let Settings { header_timeout, reply_timeout, drain_timeout, .. } = *settings;
        let mut http = Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new()).header_read_timeout(header_timeout);
        http.http1().max_buf_size(HEADER_BYTES as usize);
        http.http2().timer(TokioTimer::new()).keep_alive_interval(PING_INTERVAL);
        http.http2().max_header_list_size(HEADER_BYTES).max_concurrent_streams(STREAMS_PER_CONNECTION);
        let unsent_bytes = Arc::default();
        let slow_readers = closed("slow_reader");
        Arc::new(Self {
            http,
            tls,
            listener,
            header_timeout,
            reply_timeout,
            drain_timeout,
            unsent_bytes,
            slow_readers,
        })
    }

    async fn serve(self: Arc<Self>, connection: Connection, _permit: OwnedSemaphorePermit) {
        let placement = Placement::default();
        placement.clone().run(self.shake_hands(connection, placement)).await;
    }

    async fn shake_hands(self: Arc<Self>, connection: Connection, placement: Placement) {
        let Connection { stream, peer, shutdown } = connection;
        let peer = Peer(peer.ip());
        let Some(tls) = &self.tls else { return self.serve_http(stream, peer, &placement, shutdown).await };
        // The future is boxed, so that plain connections do not carry its size.
        let secure = Box::pin(async {
            match shutdown
                .run_until_cancelled(timeout(self.header_timeout, tls.load_full().accept(stream)))
                .await
            {
                Some(Ok(Ok(stream))) => self.serve_http(stream, peer, &placement, shutdown).await,
                Some(Ok(Err(error))) => tracing::debug!(%error, "a TLS handshake failed"),
                Some(Err(_)) | None => {}
            }
        });
        secure.await;
    }

    async fn serve_http(
        &self,
        stream: impl AsyncRead + AsyncWrite + Unpin + 'static,
        peer: Peer,
        placement: &Placement,
        shutdown: CancellationToken,
    ) {
        let activity = Activity::new(self.reply_timeout, self.unsent_bytes.clone());
        let backlog = Backlog::default();
        let budget = self.listener.budget();
        let is_public = budget.is_some();
        let stream = Metered::new(stream, backlog.clone(), budget);
        let service = hyper::service::service_fn(|mut request: Request<Incoming>| {
            let listener = self.listener.clone();
            let call = activity.begin_call();
            if is_public {
                request.extensions_mut().insert(peer);
            }
            // An HTTP/1.1 connection never gives back the buffer that long headers have needed.
            let must_close = backlog.clear() && request.version() < Version::HTTP_2;
            let backlog = backlog.clone();
            let request = request.map(|body| Body::new(body.inspect_frame(move |_| _ = backlog.clear())));
            placement.note_call(|| listener.answers_in_background(&request));
            async move {
                let mut response = listener.answer(request).await;
                if must_close {
                    response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
                }
                Ok::<_, Infallible>(call.reply(response))
            }
        });
        let mut connection = pin!(self.http.serve_connection(TokioIo::new(stream), service));
        let timed_out = tokio::select! {
            biased;
            _ = connection.as_mut() => return,
            timed_out = shutdown.run_until_cancelled(activity.timed_out(self.header_timeout)) => timed_out,
        };
        if let Some(Timeout::SlowReader) = timed_out {
            return self.slow_readers.increment(1);
        }
        connection.as_mut().graceful_shutdown();
        if timeout(self.drain_timeout, connection).await.is_err() {
            tracing::debug!("closed a connection that did not drain in time");
        }
    }
}
