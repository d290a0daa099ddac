//! The console's three calls that need no key: whether there is a provider, and the two steps of a sign-in.

use std::sync::Arc;
use std::time::Duration;

use axum::routing::{get, post};
use http::header::CACHE_CONTROL;
use http::{HeaderValue, Response, StatusCode, Uri};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use tonic::body::Body;
use vitrine_domain::{Error, ErrorKind, Result};

use super::SignIn;
use crate::auth::Caller;
use crate::response::{JSON, response};
use crate::status;

const BODY_BYTES: usize = 16 << 10;
const STEP_TIMEOUT: Duration = Duration::from_secs(30);
/// Each step calls the provider, and anyone who reaches the admin listener can ask for one.
static STEPS_IN_FLIGHT: Semaphore = Semaphore::const_new(32);

#[derive(Deserialize)]
struct Finish {
    code: String,
    verifier: String,
}

pub fn router(sign_in: Option<Arc<SignIn>>) -> axum::Router {
    let issuer = sign_in.as_ref().and_then(|it| it.settings.issuer.parse::<Uri>().ok());
    let offer = json!({ "provider": issuer.as_ref().and_then(Uri::host) });
    let router = axum::Router::new().route("/console/sign-in", get(async move || reply(Ok(offer))));
    let Some(sign_in) = sign_in else { return router };
    let for_begin = sign_in.clone();
    router
        .route("/console/sign-in/begin", post(async move || step(begin(&for_begin)).await))
        .route("/console/sign-in/finish", post(async move |body| step(finish(&sign_in, body)).await))
}

async fn begin(sign_in: &SignIn) -> Result<Value> {
    Ok(json!(sign_in.provider().await?.begin()))
}

async fn finish(sign_in: &SignIn, body: axum::body::Body) -> Result<Value> {
    let body = axum::body::to_bytes(body, BODY_BYTES).await.map_err(Error::invalid)?;
    let Finish { code, verifier } = serde_json::from_slice(&body).map_err(Error::invalid)?;
    Ok(json!({ "session": sign_in.finish(code, verifier).await? }))
}

async fn step(work: impl Future<Output = Result<Value>>) -> Response<Body> {
    let Ok(_permit) = STEPS_IN_FLIGHT.try_acquire() else {
        return reply(Err(Error::new(ErrorKind::Overloaded, "too many people are signing in; try again")));
    };
    let late = |_| Err(Error::new(ErrorKind::DeadlineExceeded, "the sign-in did not finish in time"));
    let outcome = timeout(STEP_TIMEOUT, work).await.unwrap_or_else(late);
    reply(outcome.inspect_err(|error| tracing::warn!(%error, "a sign-in failed")))
}

fn reply(outcome: Result<Value>) -> Response<Body> {
    let mut reply = match outcome {
        Ok(answer) => response(StatusCode::OK, JSON, answer.to_string()),
        Err(error) => status::json(&status::from_error(error, Caller::Public)),
    };
    reply.headers_mut().insert(CACHE_CONTROL, HeaderValue::from_static("private, no-store"));
    reply
}
