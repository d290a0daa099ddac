//! Page collectors and the card poller.

use vitrine_api::collector::{BatchSummary, CollectorStatus, ListedItem, QueryStatus, RefusedPage};
use vitrine_domain::catalog::collect::ItemType;
use vitrine_proto::v1 as pb;

use super::pages::theme;
use super::profiles::interest;
use super::timestamp;

pub fn collector(status: CollectorStatus) -> pb::Collector {
    let CollectorStatus { name, item_type, items, capacity, queued, last_batch } = status;
    let item_type = match item_type {
        ItemType::Product => pb::ItemType::Product,
        ItemType::Article => pb::ItemType::Article,
    };
    let health = match &last_batch {
        None => pb::CollectorHealth::Idle,
        Some(BatchSummary { error: None, .. }) => pb::CollectorHealth::Healthy,
        Some(_) => pb::CollectorHealth::Failing,
    };
    let last_batch = last_batch.map(batch);
    pb::Collector {
        name,
        r#type: item_type.into(),
        health: health.into(),
        items,
        capacity,
        queued,
        last_batch,
    }
}

pub fn batch(summary: BatchSummary) -> pb::CollectorBatch {
    let BatchSummary { ended_at, collected, unchanged, refused, failed, removed, evicted, error } = summary;
    let end_time = Some(timestamp(ended_at));
    let error = error.unwrap_or_default();
    pb::CollectorBatch { end_time, collected, unchanged, refused, failed, removed, evicted, error }
}

pub fn item(ListedItem { item, views, in_feed }: ListedItem) -> pb::CollectedItem {
    pb::CollectedItem {
        id: item.id.clone(),
        title: item.field("title").into(),
        url: item.url().into(),
        fields: item.fields.iter().cloned().collect(),
        collect_time: Some(timestamp(item.changed_at)),
        views,
        in_feed,
    }
}

pub fn refusal(RefusedPage { url, reason, at }: RefusedPage) -> pb::RefusedPage {
    pb::RefusedPage { url, reason, time: Some(timestamp(at)) }
}

pub fn query(QueryStatus { query, card, last_poll }: QueryStatus) -> pb::PollerQuery {
    let (landing_url, product_count, product_ids) =
        card.map(|card| (card.url, card.product_count, card.product_ids)).unwrap_or_default();
    pb::PollerQuery {
        url: query.url,
        theme: theme(query.theme).into(),
        interest: Some(interest(&query.subject.interest, query.subject.label)),
        share: query.subject.share,
        card_id: query.id.to_string(),
        landing_url,
        product_count,
        product_ids,
        poll_time: last_poll.as_ref().map(|poll| timestamp(poll.at)),
        error: last_poll.and_then(|poll| poll.error).unwrap_or_default(),
    }
}
