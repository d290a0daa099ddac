//! Calls to a server, made as cheaply as they can be: only a few replies are decoded.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use bytes::Bytes;
use http::header::CONTENT_TYPE;
use http::{Request, StatusCode};
use http_body_util::{BodyExt, Full};
use hyper_util::client::legacy::connect::HttpConnector;
use hyper_util::rt::TokioExecutor;
use prost::Message;
use serde_json::Value;

/// One reply in so many is checked.
const CHECKED: usize = 256;
const GRPC_PREFIX: usize = 5;

type Client = hyper_util::client::legacy::Client<HttpConnector, Full<Bytes>>;
type Call = Request<Full<Bytes>>;

/// A kind of call. Its `request` function gets a running number for each call.
#[derive(Clone)]
pub struct Target {
    clients: Arc<[Client]>,
    request: Arc<dyn Fn(usize) -> Result<Call> + Send + Sync>,
    check: fn(&[u8]) -> Result<()>,
    made: Arc<AtomicUsize>,
}

fn client(http2: bool) -> Client {
    let mut connector = HttpConnector::new();
    connector.set_nodelay(true);
    hyper_util::client::legacy::Client::builder(TokioExecutor::new()).http2_only(http2).build(connector)
}

pub fn json_call(method: &str, url: String, body: impl Into<Bytes>) -> Result<Call> {
    let head = Request::builder().method(method).uri(url).header(CONTENT_TYPE, "application/json");
    Ok(head.body(Full::new(body.into()))?)
}

/// Makes one call, on a connection of its own.
pub async fn send(method: &str, url: String, body: impl Into<Bytes>) -> Result<Bytes> {
    let body = body.into();
    let method = method.to_owned();
    Target::json(move |_| json_call(&method, url.clone(), body.clone())).served().await
}

pub async fn get(url: String) -> Result<Value> {
    Ok(serde_json::from_slice(&send("GET", url, "").await?)?)
}

pub async fn await_answer(url: &str) -> Result<()> {
    for _ in 0..12_000 {
        if send("GET", url.into(), "").await.is_ok() {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    bail!("{url} has not answered in ten minutes")
}

impl Target {
    /// Calls over HTTP/1.1, with a connection for each call in flight.
    pub fn json(request: impl Fn(usize) -> Result<Call> + Send + Sync + 'static) -> Self {
        Self {
            clients: [client(false)].into(),
            request: Arc::new(request),
            check: |_| Ok(()),
            made: Arc::default(),
        }
    }

    pub fn grpc<M: Message>(
        base: &str,
        method: &str,
        message: impl Fn(usize) -> M + Send + Sync + 'static,
    ) -> Self {
        let url = format!("{base}/vitrine.v1.{method}");
        let request = move |nth| {
            let message = message(nth).encode_to_vec();
            let framed = [&[0], &(message.len() as u32).to_be_bytes()[..], &message].concat();
            let head = Request::post(&url).header(CONTENT_TYPE, "application/grpc").header("te", "trailers");
            Ok(head.body(Full::new(framed.into()))?)
        };
        Self::json(request).over_connections(4)
    }

    /// Spreads the calls over `count` HTTP/2 connections.
    pub fn over_connections(self, count: usize) -> Self {
        Self { clients: (0..count).map(|_| client(true)).collect(), ..self }
    }

    pub fn with_header(self, name: &'static str, value: &str) -> Self {
        let plain = self.request.clone();
        let value = value.to_owned();
        let request = move |nth| {
            let mut call = plain(nth)?;
            call.headers_mut().insert(name, value.parse()?);
            Ok(call)
        };
        Self { request: Arc::new(request), ..self }
    }

    pub fn checking(self, check: fn(&[u8]) -> Result<()>) -> Self {
        Self { check, ..self }
    }

    /// Makes one call, and returns `None` if the server says that it is overloaded.
    pub async fn call(&self) -> Result<Option<Bytes>> {
        let nth = self.made.fetch_add(1, Ordering::Relaxed);
        let (head, body) =
            self.clients[nth % self.clients.len()].request((self.request)(nth)?).await?.into_parts();
        let (mut body, status) = (body.collect().await?.to_bytes(), head.headers.get("grpc-status"));
        if head.status == StatusCode::TOO_MANY_REQUESTS || status.is_some_and(|status| status == "8") {
            return Ok(None);
        }
        ensure!(head.status.is_success() && status.is_none(), "{head:?} {}", String::from_utf8_lossy(&body));
        if head.headers.get(CONTENT_TYPE).is_some_and(|kind| kind == "application/grpc") {
            body = body.split_off(GRPC_PREFIX);
        }
        if nth.is_multiple_of(CHECKED) {
            (self.check)(&body)?;
        }
        Ok(Some(body))
    }

    pub async fn served(&self) -> Result<Bytes> {
        self.call().await?.ok_or_else(|| anyhow::anyhow!("the server says that it is overloaded"))
    }

    /// Makes 200 calls, and returns the reply whose length is nearest to their mean.
    pub async fn typical_reply(&self) -> Result<Bytes> {
        let mut replies = Vec::new();
        for _ in 0..200 {
            replies.push(self.served().await?);
        }
        let mean = replies.iter().map(Bytes::len).sum::<usize>() / replies.len();
        Ok(replies.into_iter().min_by_key(|reply| reply.len().abs_diff(mean)).unwrap_or_default())
    }
}
