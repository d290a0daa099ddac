//! Shopify's webhooks. Their signature makes them trusted.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use hmac::Mac;
use http::request::Parts;
use http::{Request, Response};
use serde::Deserialize;
use serde_json::{Value, json};
use tonic::Status;
use tonic::body::Body;
use vitrine_api::Outcome;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_platforms::shopify::{self, Headers, Webhook};
use vitrine_proto::v1 as pb;

use super::analytics::{public_status, reply};
use crate::call::{Call, ask};
use crate::convert::timestamp;
use crate::transport::{json, parse};
use crate::webhook_silence::{self, WebhookStatus};

/// The limit is high because an order repeats its lines in each fulfilment and refund.
pub const BODY_BYTES: usize = 8 << 20;

#[derive(Deserialize, serde::Serialize)]
#[serde(deny_unknown_fields)]
struct Query {
    #[serde(default)]
    shop: String,
}

/// What a second try would not mend is answered with 200, since Shopify drops a webhook that keeps failing.
pub async fn receive(mut call: Call, request: Request<Body>) -> Response<Body> {
    let answered = async {
        let (head, body) = request.into_parts();
        let shop =
            parse::query(&head).and_then(|query: Query| call.shop(&query.shop)).map_err(public_status)?;
        let signer = call.backend.credentials.shopify_signer(&shop);
        let signer = signer.ok_or_else(|| refused("the shop has no entry in shopify_secrets"))?;
        let body = json::read(body, BODY_BYTES).await?;
        let signature = STANDARD.decode(header(&head, "x-shopify-hmac-sha256")).unwrap_or_default();
        let verified = signer.chain_update(&body).verify_slice(&signature);
        verified.map_err(|_| refused("X-Shopify-Hmac-Sha256 is not this body's under the shop's secret"))?;
        call.ticket.exempt();
        apply(&call, &shop, &head, &body).await.map_err(public_status)
    };
    reply(answered.await)
}

pub async fn list(call: Call, request: pb::ListWebhooksRequest) -> Result<pb::ListWebhooksResponse> {
    let statuses = webhook_silence::statuses(&call.backend, &call.shop(&request.shop)?)?;
    let to_message = |WebhookStatus { kind, received_at, is_silent }| pb::WebhookStatus {
        kind: kind.name().into(),
        receive_time: received_at.map(timestamp),
        silent: is_silent,
    };
    Ok(pb::ListWebhooksResponse { webhooks: statuses.into_iter().map(to_message).collect() })
}

fn refused(why: &str) -> Status {
    metrics::counter!("vitrine_callers_refused_total").increment(1);
    Status::unauthenticated(why)
}

fn header<'a>(head: &'a Parts, name: &str) -> &'a str {
    head.headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

async fn apply(call: &Call, shop: &ShopId, head: &Parts, body: &[u8]) -> Result<Value> {
    let headers = Headers {
        topic: header(head, "x-shopify-topic"),
        triggered_at: header(head, "x-shopify-triggered-at"),
        test: header(head, "x-shopify-test"),
    };
    let body = serde_json::from_slice(body).map_err(parse::malformed)?;
    let Outcome { accepted, refused, .. } = match shopify::read(headers, &body, Time::now())? {
        Webhook::Catalog(update) => ask!(call, cards.follow_shopify(shop, update)).await?,
        Webhook::Order(update) => ask!(call, ingest.follow_shopify(shop, update)).await?,
        Webhook::Ignored(why) => {
            count(shop, "ignored");
            return Ok(json!({ "accepted": 0, "refused": [], "ignored": why }));
        }
    };
    // The webhook has been applied, so Shopify must not be told that it failed.
    if let Some(kind) = shopify::kind(headers.topic)
        && let Err(error) = webhook_silence::note_arrival(call.directory(), shop, kind).await
    {
        tracing::warn!(%error, "the time of a webhook was not saved");
    }
    count(shop, if refused.is_empty() { "applied" } else { "not_applied" });
    Ok(json!({ "accepted": accepted, "refused": refused }))
}

fn count(shop: &ShopId, outcome: &'static str) {
    metrics::counter!("vitrine_shopify_webhooks_total", "shop" => shop.to_string(), "outcome" => outcome)
        .increment(1);
}
