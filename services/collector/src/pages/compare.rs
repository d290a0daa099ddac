//! Comparing a fetched item with the store, to decide what to write.

use std::sync::Arc;

use url::Url;
use vitrine_catalog::ItemStore;
use vitrine_domain::catalog::collect::{CollectedItem, ItemType};
use vitrine_domain::catalog::product::CatalogRow;
use vitrine_domain::{ProductKey, Time, format};
use vitrine_extract::Extracted;
use xxhash_rust::xxh3::xxh3_64;

use super::queue::FetchJob;

/// The stored length of a description or an article's text. Every role holds the store, and a card shows
/// less.
const TEXT_BYTES: usize = 1_000;

pub struct Comparison {
    pub status: ItemStatus,
    /// The id of another item that the page used to show.
    pub replaced: Option<String>,
}

pub enum ItemStatus {
    /// The item is new or has changed. A product comes with its catalogue row.
    Changed {
        item: CollectedItem,
        row: Option<Box<CatalogRow>>,
        is_new: bool,
    },
    Unchanged(CollectedItem),
    /// The store has the item from another page, and keeps that one. So no caller can move an item, or
    /// multiply it, by reporting a URL that happens to show it too.
    Duplicate(Arc<CollectedItem>),
}

/// Compares an item with the store. `found` has passed the collector's checks, and `page` is its URL after
/// redirects.
pub fn compare(store: &ItemStore, job: &FetchJob, found: Extracted, page: &Url, now: Time) -> Comparison {
    let mut item = describe(&found, job, page, now);
    let former = store.at(job.url.as_str()).filter(|former| former.page == job.url.as_str());
    let stored = store.get(ProductKey::of(&item.id));
    let replaced = former.filter(|former| former.id != item.id).map(|former| former.id.clone());
    let is_from_elsewhere = |other: &&Arc<CollectedItem>| former.is_none_or(|former| former.id != other.id);
    let duplicate = match stored {
        Some(stored) => Some(stored).filter(|stored| stored.url() != item.url()),
        // An article's id may be no more than its URL.
        None if item.item_type == ItemType::Article => {
            store.items().find(|other| other.digest == item.digest)
        }
        None => None,
    };
    if let Some(duplicate) = duplicate.filter(is_from_elsewhere) {
        return Comparison { status: ItemStatus::Duplicate(duplicate.clone()), replaced };
    }
    if let Some(stored) = stored {
        item.created_at = stored.created_at;
        item.views = stored.views;
        item.report_hash = item.report_hash.or(stored.report_hash);
        if is_from_elsewhere(&stored) && item.page != item.url() {
            item.page.clone_from(&stored.page);
        }
        if (stored.digest, stored.url()) == (item.digest, item.url()) {
            let item = CollectedItem { changed_at: stored.changed_at, ..item };
            return Comparison { status: ItemStatus::Unchanged(item), replaced };
        }
    }
    let row = (item.item_type == ItemType::Product).then(|| Box::new(found.into()));
    Comparison { status: ItemStatus::Changed { item, row, is_new: stored.is_none() }, replaced }
}

fn describe(found: &Extracted, job: &FetchJob, page: &Url, now: Time) -> CollectedItem {
    let mut content = found.clone();
    let digest =
        xxh3_64(&format::encode(&Extracted { id: String::new(), url: String::new(), ..found.clone() }));
    for text in [&mut content.description, &mut content.article_text] {
        text.truncate(text.floor_char_boundary(TEXT_BYTES));
    }
    let fields =
        content.columns().into_iter().filter_map(|(name, value)| Some((name, value.as_str()?.into())));
    CollectedItem {
        id: found.id.trim().into(),
        item_type: found.item_type.unwrap_or(ItemType::Product),
        page: page.to_string(),
        fields: fields.collect(),
        published_at: found.published_at,
        digest,
        report_hash: job.report_hash,
        views: job.reports,
        created_at: now,
        changed_at: now,
        fetched_at: now,
    }
}
