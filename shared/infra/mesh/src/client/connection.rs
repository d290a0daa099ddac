//! One HTTP/2 connection to one replica. It is made ahead of the calls, and made again when it breaks.

use std::collections::BTreeSet;
use std::error::Error as _;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use http::header::{CONTENT_TYPE, TE};
use http::uri::{Authority, Scheme};
use http::{HeaderValue, Request, Response, Uri};
use http_body_util::{BodyExt, Full};
use hyper::client::conn::TrySendError;
use hyper::client::conn::http2::{Builder, SendRequest};
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use parking_lot::Mutex;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;
use tonic::body::Body;
use tonic::{Code, Status};
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tower::{BoxError, Service, service_fn};
use vitrine_domain::ErrorKind;
use vitrine_telemetry::Span;

use super::call::{Call, Failure, Fault};
use crate::deadline::deadline_exceeded;
use crate::{Tls, protocol};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(3);
const RECONNECT_PAUSE: Duration = Duration::from_millis(200);
/// A frozen replica is given up after the sum of this interval and the timeout below.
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
    target: Arc<Target>,
    sender: Arc<Mutex<Option<Sender>>>,
    _task: Arc<AbortOnDropHandle<()>>,
}

impl Connection {
    pub fn open(target: Target) -> Self {
        let sender = Arc::<Mutex<Option<Sender>>>::default();
        let target = Arc::new(target);
        let task = tokio::spawn(stay_connected(target.clone(), sender.clone()));
        Self { target, sender, _task: Arc::new(AbortOnDropHandle::new(task)) }
    }

    pub fn is_up(&self) -> bool {
        self.sender.lock().as_ref().is_some_and(|sender| !sender.is_closed())
    }
}

async fn stay_connected(target: Arc<Target>, current: Arc<Mutex<Option<Sender>>>) {
    // Each reason is logged once per outage.
    let role = target.role;
    let address = target.address;
    let mut reported = BTreeSet::new();
    loop {
        match connect_in_time(&target).await {
            Ok(Connected { sender, driver, .. }) => {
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

/// A connection to a replica that is serving.
pub struct Connected {
    sender: Sender,
    driver: AbortOnDropHandle<()>,
    /// The `Date` header of the replica's answer.
    pub date: Option<String>,
}

pub async fn connect_in_time(target: &Target) -> Result<Connected, BoxError> {
    timeout(CONNECT_TIMEOUT, connect(target)).await?
}

/// Connects and checks health. The kernel accepts connections even for a frozen process, so only an answer proves
/// anything.
async fn connect(target: &Target) -> Result<Connected, BoxError> {
    let stream = target.tls.connect(&target.host, TcpStream::connect(target.address).await?).await?;
    let (sender, driver) = Builder::new(TokioExecutor::new())
        .timer(TokioTimer::new())
        .keep_alive_interval(PING_INTERVAL)
        .keep_alive_timeout(PING_TIMEOUT)
        .keep_alive_while_idle(true)
        .initial_stream_window_size(protocol::STREAM_WINDOW)
        .initial_connection_window_size(protocol::CONNECTION_WINDOW)
        .max_concurrent_reset_streams(protocol::MAX_RESET_STREAMS)
        .max_local_error_reset_streams(None)
        .handshake(TokioIo::new(stream))
        .await?;
    let driver = AbortOnDropHandle::new(tokio::spawn(driver.map(drop)));
    let date = check_health(sender.clone(), target.role).await?;
    Ok(Connected { sender, driver, date })
}

/// Asking by the role's name also catches an address that belongs to another role.
async fn check_health(mut sender: Sender, role: &'static str) -> Result<Option<String>, BoxError> {
    let channel = service_fn(move |request: Request<Body>| sender.send_request(request).boxed());
    let mut client = HealthClient::with_origin(channel, Uri::from_static("http://mesh"));
    let reply = client.check(HealthCheckRequest { service: role.into() }).await;
    let date =
        reply.as_ref().ok().and_then(|reply| Some(reply.metadata().get("date")?.to_str().ok()?.into()));
    if protocol::received(reply)?.status() != ServingStatus::Serving {
        return Err("it is not serving".into());
    }
    Ok(date)
}

impl Service<Call> for Connection {
    type Response = Response<Body>;
    type Error = Failure;
    type Future = BoxFuture<'static, Result<Response<Body>, Failure>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Failure>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, call: Call) -> Self::Future {
        let Target { host, address, .. } = &*self.target;
        let span = Span::outgoing(call.method.service, call.method.name, host, *address);
        send(self.sender.lock().clone(), call, span).boxed()
    }
}

async fn send(sender: Option<Sender>, call: Call, mut span: Span) -> Result<Response<Body>, Failure> {
    let role = call.role;
    let answer = pin!(timeout(call.deadline.remaining(), exchange(sender, call)));
    let answer = span.around(answer).await;
    span.set_code(match &answer {
        Ok(Ok(_)) => Code::Ok,
        Ok(Err(status)) => status.code(),
        Err(_) => Code::DeadlineExceeded,
    });
    answer.map_err(|_| Failure { fault: Fault::TimedOut, error: deadline_exceeded(role) })?.map_err(
        |status| {
            let mut error = protocol::to_error(&status);
            let fault = if error.kind == ErrorKind::DeadlineExceeded {
                Fault::TimedOut
            } else if protocol::is_service_error(&status) {
                Fault::Service
            } else {
                error.message = format!("{role} failed: {}", error.message);
                if protocol::is_unstarted(&status) { Fault::Unstarted } else { Fault::Lost }
            };
            Failure { fault, error }
        },
    )
}

/// Reads a unary response to its end, so that the breaker and the retries see every way that it can fail.
async fn exchange(sender: Option<Sender>, call: Call) -> Result<Response<Body>, Status> {
    let mut sender = sender.ok_or_else(|| protocol::unstarted(Status::unavailable("it is not connected")))?;
    let is_streaming = call.method.is_streaming;
    let response = sender.try_send_request(request(call)).await.map_err(broken)?;
    if let Some(status) = Status::from_header_map(response.headers()).filter(|it| it.code() != Code::Ok) {
        return Err(status);
    }
    if is_streaming {
        return Ok(response.map(Body::new));
    }
    let (head, body) = response.into_parts();
    let body = body.collect().await.map_err(|error| Status::unavailable(error.to_string()))?;
    Ok(Response::from_parts(head, Body::new(body)))
}

fn request(call: Call) -> Request<Body> {
    let mut metadata = tonic::Request::new(());
    metadata.set_timeout(call.deadline.remaining());
    let mut headers = metadata.into_parts().0.into_headers();
    headers.insert(CONTENT_TYPE, HeaderValue::from_static("application/grpc"));
    headers.insert(TE, HeaderValue::from_static("trailers"));
    vitrine_telemetry::propagate(&mut headers);

    let uri = Uri::builder()
        .scheme(Scheme::HTTP)
        .authority(Authority::from_static("mesh"))
        .path_and_query(http::uri::PathAndQuery::from_static(call.method.path));
    let mut request = Request::new(Body::new(Full::new(call.message)));
    *request.method_mut() = http::Method::POST;
    *request.uri_mut() = uri.build().expect("the URI has all its parts");
    *request.headers_mut() = headers;
    request
}

/// Tells an unstarted call from a lost one. A server that closes gracefully says which streams it will not start,
/// and h2 gives these reasons only to those.
fn broken(mut error: TrySendError<Request<Body>>) -> Status {
    let unsent = error.take_message().is_some();
    let error = error.into_error();
    let declined = error.source().and_then(|source| source.downcast_ref::<h2::Error>()).is_some_and(|h2| {
        let closing = h2.is_go_away() && h2.reason() == Some(h2::Reason::NO_ERROR);
        h2.is_remote() && (closing || h2.reason() == Some(h2::Reason::REFUSED_STREAM))
    });
    let status = Status::unavailable(error.source().unwrap_or(&error).to_string());
    if unsent || declined { protocol::unstarted(status) } else { status }
}
