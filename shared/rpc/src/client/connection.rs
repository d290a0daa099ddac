//! One HTTP/2 connection to one replica. It is made ahead of the calls, and made again when it breaks.

use std::collections::BTreeSet;
use std::error::Error as _;
use std::net::SocketAddr;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use bytes::Bytes;
use futures::future::BoxFuture;
use futures::{FutureExt, TryFutureExt};
use http::Uri;
use hyper::client::conn::TrySendError;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::Status;
use tonic::body::Body;
use tonic::client::Grpc;
use tower::{BoxError, Service, service_fn};
use vitrine_api::Deadline;
use vitrine_domain::{ErrorKind, format};

use super::call::{Call, Effect, Failure, Fault, Messages, Tried};
use crate::deadline::late;
use crate::{Tls, wire};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// A frozen replica is given up after the sum of these.
const PING_INTERVAL: Duration = Duration::from_secs(1);
const PING_TIMEOUT: Duration = Duration::from_secs(3);

type Sender = SendRequest<Body>;

pub struct Target {
    pub role: &'static str,
    pub host: String,
    pub address: SocketAddr,
    pub tls: Tls,
}

#[derive(Clone)]
pub struct Connection {
    sender: Arc<Mutex<Option<Sender>>>,
    _keeper: Arc<AbortOnDropHandle<()>>,
}

impl Connection {
    pub fn keep(target: Target) -> Self {
        let sender = Arc::<Mutex<Option<Sender>>>::default();
        let keeper = tokio::spawn(keep(target, sender.clone()));
        Self { sender, _keeper: Arc::new(AbortOnDropHandle::new(keeper)) }
    }

    pub fn is_up(&self) -> bool {
        self.sender.lock().as_ref().is_some_and(|sender| !sender.is_closed())
    }
}

async fn keep(target: Target, current: Arc<Mutex<Option<Sender>>>) {
    // Each reason is logged once per outage.
    let (role, address, mut reported) = (target.role, target.address, BTreeSet::new());
    loop {
        match timeout(CONNECT_TIMEOUT, connect(&target)).await.unwrap_or_else(|late| Err(late.into())) {
            Ok((sender, driver)) => {
                tracing::info!(role, %address, "reached a replica");
                *current.lock() = Some(sender);
                let _ = driver.await;
                reported.clear();
            }
            Err(error) if reported.insert(error.to_string()) => {
                tracing::warn!(%error, role, %address, "a replica is out of reach, or not ready");
            }
            Err(_) => {}
        }
        sleep(RECONNECT_PAUSE).await;
    }
}

/// The kernel takes connections even for a frozen process, so only an answer proves anything.
async fn connect(target: &Target) -> Result<(Sender, AbortOnDropHandle<()>), BoxError> {
    let stream = target.tls.connect(&target.host, TcpStream::connect(target.address).await?).await?;
    let (sender, driver) = Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT)
        .keep_alive_while_idle(true)
        .initial_stream_window_size(wire::STREAM_WINDOW)
        .initial_connection_window_size(wire::CONNECTION_WINDOW)
        .max_concurrent_reset_streams(wire::RESETS)
        .max_local_error_reset_streams(None)
        .handshake(TokioIo::new(stream))
        .await?;
    let driver = AbortOnDropHandle::new(tokio::spawn(driver.map(drop)));
    let ping = Call {
        role: target.role,
        path: wire::path(target.role, wire::PING).try_into()?,
        message: format::encode(&()).into(),
        effect: Effect::Read,
        deadline: Deadline::after(CONNECT_TIMEOUT),
        affinity: None,
        tried: Tried::default(),
    };
    send(Some(sender.clone()), ping).await.map_err(|failure| failure.error)?.only::<()>().await?;
    Ok((sender, driver))
}

impl Service<Call> for Connection {
    type Response = Messages;
    type Error = Failure;
    type Future = BoxFuture<'static, Result<Messages, Failure>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Call) -> Self::Future {
        send(self.sender.lock().clone(), call).boxed()
    }
}

async fn send(sender: Option<Sender>, call: Call) -> Result<Messages, Failure> {
    let role = call.role;
    let answer = timeout(call.deadline.remaining(), exchange(sender, call)).await;
    answer.map_err(|_| Failure { fault: Fault::Late, error: late(role) })?.map_err(|status| {
        let fault = match wire::read_answer(&status) {
            Some(error) if error.kind == ErrorKind::DeadlineExceeded => Fault::Late,
            Some(_) => Fault::Answered,
            None if wire::is_unstarted(&status) => Fault::Unstarted,
            None => Fault::Lost,
        };
        Failure { fault, error: wire::read_failure(role, &status) }
    })
}

async fn exchange(sender: Option<Sender>, call: Call) -> Result<Messages, Status> {
    let mut sender = sender.ok_or_else(|| wire::unstarted(Status::unavailable("it is not connected")))?;
    let transport = service_fn(move |mut request: http::Request<Body>| {
        vitrine_telemetry::propagate(request.headers_mut());
        sender.try_send_request(request).map_err(broken)
    });
    let mut request = tonic::Request::<Bytes>::new(call.message);
    request.set_timeout(call.deadline.remaining());
    let mut grpc = Grpc::with_origin(transport, Uri::from_static("http://mesh"))
        .max_decoding_message_size(wire::MESSAGE_BYTES);
    let mut rest = grpc.server_streaming(request, call.path, wire::Verbatim).await?.into_inner();
    Ok(Messages { role: call.role, first: rest.message().await?, rest })
}

/// A server that closes gracefully says which streams it will not start, and h2 fails only those so.
fn broken(mut error: TrySendError<http::Request<Body>>) -> Status {
    let (unsent, error) = (error.take_message().is_some(), error.into_error());
    let declined = error.source().and_then(|source| source.downcast_ref::<h2::Error>()).is_some_and(|h2| {
        let closing = h2.is_go_away() && h2.reason() == Some(h2::Reason::NO_ERROR);
        h2.is_remote() && (closing || h2.reason() == Some(h2::Reason::REFUSED_STREAM))
    });
    let status = Status::unavailable(error.source().unwrap_or(&error).to_string());
    if unsent || declined { wire::unstarted(status) } else { status }
}
