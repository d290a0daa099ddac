//! Events from Segment's libraries and by GA4's Measurement Protocol.

use std::collections::HashMap;
use std::io::Read;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::read::MultiGzDecoder;
use http::header::{AUTHORIZATION, CONTENT_ENCODING, ORIGIN};
use http::request::Parts;
use http::{Request, Response, StatusCode};
use serde_json::{Value, json};
use tonic::Status;
use tonic::body::Body;
use vitrine_api::ingest::EventBatch;
use vitrine_api::{Outcome, Refusal};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::{Currency, Error, ErrorKind, Result, ShopId, Time, limits};
use vitrine_platforms::{AnalyticsEvent, MESSAGES_PER_CALL, ga4, segment};

use super::events::{count_drop, live_batch, origin, user_agent};
use super::traits::{self, Identified};
use crate::auth::Caller;
use crate::call::{Call, ask};
use crate::response::response;
use crate::status;
use crate::transport::{PUBLIC_MESSAGE_BYTES, json, parse};

type Query = HashMap<String, String>;
/// An element is `None` for a message that Vitrine has no use for.
type Messages = Vec<Option<AnalyticsEvent>>;

/// `route` is the type of message that the path takes.
pub async fn segment(mut call: Call, request: Request<Body>, route: &'static str) -> Response<Body> {
    let answered = async {
        let (head, body) = receive(&mut call, request).await?;
        let key = basic_user(&head).or_else(|| body["writeKey"].as_str().map(String::from));
        let (call, shop) = identify(call, &head, &key.unwrap_or_default()).map_err(public_status)?;
        let messages = segment::read(route, &body, Time::now()).map_err(public_status)?;
        let Outcome { accepted, refused, .. } =
            record_with_traits(&call, &shop, messages, route, &body).await.map_err(public_status)?;
        Ok(json!({ "success": true, "accepted": accepted, "refused": refused }))
    };
    reply(answered.await)
}

pub async fn ga4(call: Call, request: Request<Body>) -> Response<Body> {
    let answered = async {
        let (call, shop, messages) = receive_ga4(call, request).await?;
        record(&call, &shop, messages, &[]).await.map_err(public_status)
    };
    answered.await.map_or_else(
        |status| status::json(&status),
        |_| response(StatusCode::NO_CONTENT, json::CONTENT_TYPE, ""),
    )
}

/// Says what is wrong with a call, and stores nothing.
pub async fn validate_ga4(call: Call, request: Request<Body>) -> Response<Body> {
    reply(receive_ga4(call, request).await.map(|(call, shop, messages)| {
        let mut faults = Vec::new();
        for (index, message) in messages.into_iter().enumerate() {
            let Some(mut message) = message else { continue };
            for (item, fault) in message.leave_out_faulty_items() {
                faults.push((format!("events[{index}].params.items[{item}]"), fault));
            }
            let fault = without_unproven_user(&call, &shop, message).event.check(origin(&call)).err();
            faults.extend(fault.map(|fault| (format!("events[{index}]"), fault)));
        }
        let describe = |(path, fault): (String, Error)| {
            json!({ "fieldPath": path, "description": fault.message, "validationCode": "VALUE_INVALID" })
        };
        json!({ "validationMessages": Vec::from_iter(faults.into_iter().take(MESSAGES_PER_CALL).map(describe)) })
    }))
}

async fn receive_ga4(mut call: Call, request: Request<Body>) -> Result<(Call, ShopId, Messages), Status> {
    let (head, body) = receive(&mut call, request).await?;
    let key = parse::query::<Query>(&head).map_err(public_status)?.remove("api_secret");
    let (call, shop) = identify(call, &head, &key.unwrap_or_default()).map_err(public_status)?;
    Ok((call, shop, ga4::read(&body).map_err(public_status)?))
}

pub fn public_status(error: Error) -> Status {
    status::from_error(error, Caller::Public)
}

pub fn reply(answer: Result<Value, Status>) -> Response<Body> {
    match answer {
        Ok(body) => response(StatusCode::OK, json::CONTENT_TYPE, body.to_string()),
        Err(status) => status::json(&status),
    }
}

async fn receive(call: &mut Call, request: Request<Body>) -> Result<(Parts, Value), Status> {
    let (head, body) = request.into_parts();
    let mut bytes = json::read(body, PUBLIC_MESSAGE_BYTES).await?;
    if head.headers.get(CONTENT_ENCODING).is_some_and(|name| name.as_bytes().eq_ignore_ascii_case(b"gzip")) {
        let mut decoder = MultiGzDecoder::new(&bytes[..]);
        let mut unpacked = Vec::new();
        let read = (&mut decoder).take(PUBLIC_MESSAGE_BYTES as u64 + 1).read_to_end(&mut unpacked);
        if read.map_err(|error| public_status(parse::malformed(error)))? > PUBLIC_MESSAGE_BYTES {
            let why = format!("the body unpacks to more than the limit of {PUBLIC_MESSAGE_BYTES} bytes");
            return Err(Status::out_of_range(why));
        }
        call.ticket.message_bytes = call.ticket.message_bytes.max(unpacked.len());
        bytes = unpacked.into();
    }
    Ok((head, serde_json::from_slice(&bytes).map_err(|error| public_status(parse::malformed(error)))?))
}

fn basic_user(head: &Parts) -> Option<String> {
    let (scheme, encoded) = head.headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    let decoded = STANDARD.decode(encoded.trim()).ok().filter(|_| scheme.eq_ignore_ascii_case("basic"))?;
    Some(str::from_utf8(&decoded).ok()?.split(':').next()?.into())
}

/// Only a browser sends an `Origin`, and whatever a browser holds is public.
fn identify(mut call: Call, head: &Parts, key: &str) -> Result<(Call, ShopId)> {
    let named = parse::query::<Query>(head)?.remove("shop");
    let identified = call.backend.credentials.analytics_caller(key, named.as_deref());
    let (caller, shop) =
        identified.inspect_err(|_| metrics::counter!("vitrine_callers_refused_total").increment(1))?;
    if caller != Caller::Public && head.headers.contains_key(ORIGIN) {
        let why = "a key must never be in a browser; revoke it, and give the shop's name in its place";
        return Err(Error::new(ErrorKind::PermissionDenied, why));
    }
    if caller != Caller::Public {
        call.ticket.exempt();
    }
    call.backend.admission.admit_to_shop(&call.ticket, &shop)?;
    Ok((Call { caller, ..call }, shop))
}

/// These libraries put the user on every event. An event whose user is not proven still counts for its visitor.
fn without_unproven_user(call: &Call, shop: &ShopId, mut message: AnalyticsEvent) -> AnalyticsEvent {
    if call.prove_user(shop, &message.event.user_id, &message.user_token).is_err() {
        metrics::counter!("vitrine_users_unproven_total").increment(1);
        message.event.user_id.clear();
    }
    message
}

/// Traits go first, so that a sign-in later in the same call takes a visitor's along.
async fn record_with_traits(
    call: &Call,
    shop: &ShopId,
    messages: Messages,
    route: &str,
    body: &Value,
) -> Result<Outcome> {
    let Identified { mut stored, refused } =
        traits::identify(call, shop, vitrine_platforms::identify::read(route, body, Time::now())?).await?;
    stored.retain(|index| messages[*index].is_none());
    let mut outcome = record(call, shop, messages, &stored).await?;
    outcome.accepted += stored.len();
    outcome.refused.extend(refused);
    outcome.refused.sort_by_key(|refusal| refusal.index);
    Ok(outcome)
}

/// `only_traits` has the indexes of the messages that are no events, and yet were of use.
async fn record(call: &Call, shop: &ShopId, messages: Messages, only_traits: &[usize]) -> Result<Outcome> {
    call.admit_events(messages.iter().map(|message| message.as_ref().map_or(0, |it| it.event.items.len())))?;
    let currency = currency_if_needed(call, shop, &messages).await?;
    let mut events = Vec::new();
    let others =
        messages.into_iter().enumerate().filter(|(index, _)| only_traits.binary_search(index).is_err());
    for (index, message) in others {
        let Some(mut message) = message.map(|message| without_unproven_user(call, shop, message)) else {
            count_drop("other_kind");
            continue;
        };
        let left_out = message.leave_out_faulty_items().len();
        metrics::counter!("vitrine_items_left_out_total").increment(left_out as u64);
        if currency
            .is_some_and(|own| is_priced(&message) && !own.code().eq_ignore_ascii_case(&message.currency))
        {
            // Currencies are not converted, so the catalogue's prices are used instead.
            message.event.items.iter_mut().for_each(|item| item.price = None);
        }
        events.push((index, message));
    }
    let mut whole = Outcome::default();
    while !events.is_empty() {
        let part = events.drain(..events.len().min(limits::LIVE_EVENTS_PER_BATCH)).collect();
        let Outcome { accepted, refused, .. } = forward(call, shop, part).await?;
        whole.accepted += accepted;
        whole.refused.extend(refused);
    }
    Ok(whole)
}

fn is_priced(message: &AnalyticsEvent) -> bool {
    matches!(message.event.kind, EventKind::Purchase | EventKind::Refund) && !message.currency.is_empty()
}

async fn currency_if_needed(call: &Call, shop: &ShopId, messages: &Messages) -> Result<Option<Currency>> {
    if !call.caller.may_act_for_shoppers() || !messages.iter().flatten().any(is_priced) {
        return Ok(None);
    }
    Ok(ask!(call, cards.counts(shop)).await?.currency)
}

/// Sends one batch to ingest. Each message comes with its index in the request.
async fn forward(call: &Call, shop: &ShopId, messages: Vec<(usize, AnalyticsEvent)>) -> Result<Outcome> {
    let split = |(index, AnalyticsEvent { event, mut user_agent, .. })| {
        user_agent.truncate(user_agent.floor_char_boundary(limits::TEXT_BYTES));
        (index, event, user_agent)
    };
    let (indexes, events, event_agents): (Vec<usize>, _, _) = messages.into_iter().map(split).collect();
    let batch = live_batch(call, shop.clone(), user_agent(call, String::new())?, events);
    let outcome = ask!(call, ingest.record(EventBatch { event_agents, ..batch })).await?;
    let in_request = |it: Refusal| Some(Refusal { index: *indexes.get(it.index)?, ..it });
    Ok(Outcome { refused: outcome.refused.into_iter().filter_map(in_request).collect(), ..outcome })
}
