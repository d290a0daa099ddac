//! Page collectors and the card poller.

use vitrine_api::collector::{BatchSummary, CollectorStatus, ListedItem, QueryStatus, RefusedPage};
use vitrine_domain::catalog::collect::{CollectorSettings, ItemType};
use vitrine_domain::{Error, Result};
use vitrine_proto::v1 as pb;

use super::pages::theme;
use super::profiles::interest;
use super::{read_seconds, seconds, timestamp};

fn type_number(item_type: ItemType) -> i32 {
    match item_type {
        ItemType::Product => pb::ItemType::Product.into(),
        ItemType::Article => pb::ItemType::Article.into(),
    }
}

pub fn read_setup(setup: pb::CollectorSetup) -> Result<CollectorSettings> {
    let default = CollectorSettings::default();
    let count = |given: Option<u32>, default| given.map_or(default, |count| count as usize);
    let item_type =
        match pb::ItemType::try_from(setup.r#type).map_err(|_| Error::invalid("type is unknown"))? {
            pb::ItemType::Unspecified | pb::ItemType::Product => ItemType::Product,
            pb::ItemType::Article => ItemType::Article,
        };
    Ok(CollectorSettings {
        item_type,
        paths: setup.paths,
        query_parameters: Some(setup.query_parameters)
            .filter(|it| !it.is_empty())
            .unwrap_or(default.query_parameters),
        period: read_seconds(setup.period_seconds, default.period),
        batch_size: count(setup.batch_size, default.batch_size),
        timeout: read_seconds(setup.timeout_seconds, default.timeout),
        queue_size: count(setup.queue_size, default.queue_size),
        capacity: count(setup.capacity, default.capacity),
        evict_after: read_seconds(setup.evict_after_seconds, default.evict_after),
        sitemaps: setup.sitemaps,
        sitemap_period: read_seconds(setup.sitemap_period_seconds, default.sitemap_period),
        selectors: setup.selectors.into_iter().collect(),
        required: setup.required,
        out_of_stock_words: setup.out_of_stock_words,
    })
}

fn write_setup(settings: CollectorSettings) -> pb::CollectorSetup {
    pb::CollectorSetup {
        r#type: type_number(settings.item_type),
        paths: settings.paths,
        sitemaps: settings.sitemaps,
        query_parameters: settings.query_parameters,
        period_seconds: Some(seconds(settings.period)),
        batch_size: Some(settings.batch_size as u32),
        timeout_seconds: Some(seconds(settings.timeout)),
        queue_size: Some(settings.queue_size as u32),
        capacity: Some(settings.capacity as u32),
        evict_after_seconds: Some(seconds(settings.evict_after)),
        sitemap_period_seconds: Some(seconds(settings.sitemap_period)),
        selectors: settings.selectors.into_iter().collect(),
        required: settings.required,
        out_of_stock_words: settings.out_of_stock_words,
    }
}

pub fn collector(status: CollectorStatus) -> pb::Collector {
    let CollectorStatus { name, item_type, items, capacity, queued, last_batch, setup } = status;
    let health = match &last_batch {
        None => pb::CollectorHealth::Idle,
        Some(BatchSummary { error: None, .. }) => pb::CollectorHealth::Healthy,
        Some(_) => pb::CollectorHealth::Failing,
    };
    let last_batch = last_batch.map(batch);
    pb::Collector {
        name,
        r#type: type_number(item_type),
        health: health.into(),
        items,
        capacity,
        queued,
        last_batch,
        setup: setup.map(write_setup),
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
