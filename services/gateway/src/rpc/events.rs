//! Live and imported events.

use vitrine_api::ingest::{EventBatch, UserAgent};
use vitrine_domain::shopper::event::{Event, Origin};
use vitrine_domain::{Result, ShopId, limits};
use vitrine_proto::v1 as pb;

use crate::batch::{Batch, Validation};
use crate::call::{Call, ask};
use crate::convert::events::read_event;

pub async fn record(call: Call, batch: Batch<pb::RecordEventsRequest>) -> Result<pb::RecordEventsResponse> {
    let Batch { head, elements } = batch;
    let shop = call.shop(&head.shop)?;
    call.admit_events(elements.iter().map(|element| element.as_ref().map_or(0, |event| event.items.len())))?;
    let user_agent = user_agent(&call, head.user_agent)?;
    let (events, validation) = Validation::split(elements.into_iter().map(|element| {
        let event = read(element)?;
        call.prove_user(&shop, &event.user_id, &head.user_token)
            .inspect_err(|_| count_drop("unproven_user"))?;
        Ok(event)
    }));
    let batch = live_batch(&call, shop, user_agent, events);
    let (accepted, refused) = validation.report(ask!(call, ingest.record(batch)).await?)?;
    Ok(pb::RecordEventsResponse { accepted, refused })
}

pub async fn import(call: Call, batch: Batch<pb::ImportEventsRequest>) -> Result<pb::ImportEventsResponse> {
    let shop = call.shop(&batch.head.shop)?;
    let (events, validation) = Validation::split(batch.elements.into_iter().map(read));
    let batch = EventBatch::new(shop, Origin::Import, events);
    let mut outcome = ask!(call, ingest.record(batch)).await?;
    let unknown_product_ids = std::mem::take(&mut outcome.unknown_products);
    let (accepted, refused) = validation.report(outcome)?;
    Ok(pb::ImportEventsResponse { accepted, refused, unknown_product_ids })
}

pub(super) fn live_batch(call: &Call, shop: ShopId, user_agent: UserAgent, events: Vec<Event>) -> EventBatch {
    let anonymous = call.ticket.anonymous.inspect(|it| call.backend.admission.one_address.note(*it, &events));
    EventBatch {
        source: anonymous.map(|it| it.source),
        user_agent,
        ..EventBatch::new(shop, origin(call), events)
    }
}

fn read(element: Result<pb::Event>) -> Result<Event> {
    element.and_then(read_event).inspect_err(|_| count_drop("malformed"))
}

/// Counts an event that the gateway drops. Ingest counts its own drops.
pub(super) fn count_drop(reason: &'static str) {
    metrics::counter!("vitrine_events_dropped_total", "reason" => reason).increment(1);
}

pub(super) fn origin(call: &Call) -> Origin {
    if call.caller.may_act_for_shoppers() { Origin::Trusted } else { Origin::Public }
}

pub(super) fn user_agent(call: &Call, forwarded: String) -> Result<UserAgent> {
    limits::text("user_agent", &forwarded, limits::TEXT_BYTES)?;
    Ok(match &call.user_agent {
        _ if !forwarded.is_empty() => UserAgent::Forwarded(forwarded),
        Some(header) => UserAgent::Caller(String::from_utf8_lossy(header.as_bytes()).into()),
        None => UserAgent::Unknown,
    })
}
