//! One scheduled feed: its settings, when it is due and whether it is running.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedMutexGuard};
use vitrine_api::feeds::FeedStatus;
use vitrine_domain::{Error, Result, ShopId, Time};

use super::journal::ShopState;
use super::pick::FirstSeen;
use super::settings::FeedSettings;

pub struct Feed {
    pub shop: ShopId,
    pub name: String,
    pub settings: Arc<FeedSettings>,
    pub due_at: Mutex<Time>,
    /// Wakes the shop's scheduler, because a run by hand may bring the next run forward.
    pub rescheduled: Arc<Notify>,
    /// A run holds this lock until it ends.
    first_seen: Arc<tokio::sync::Mutex<FirstSeen>>,
}

pub type RunGuard = OwnedMutexGuard<FirstSeen>;

impl Feed {
    /// Builds a shop's feeds in running order: products come before their translations and their events.
    pub fn in_order(shop: &ShopId, feeds: &BTreeMap<String, FeedSettings>) -> Vec<Arc<Self>> {
        let rescheduled = Arc::new(Notify::new());
        let feed = |(name, settings): (&String, &FeedSettings)| Self {
            shop: shop.clone(),
            name: name.clone(),
            settings: Arc::new(settings.clone()),
            due_at: Mutex::new(Time::now()),
            rescheduled: rescheduled.clone(),
            first_seen: Arc::default(),
        };
        let mut feeds: Vec<_> = feeds.iter().map(feed).map(Arc::new).collect();
        feeds.sort_by_key(|feed| (feed.settings.kind, !feed.settings.options.locale.is_empty()));
        feeds
    }

    pub fn check(&self) -> Result<()> {
        let Self { shop, name, settings, .. } = self;
        settings.check(name).map_err(|error| Error::invalid(format!("feeds.{shop}.{name}: {error}")))
    }

    /// Locks the feed for a run, or returns `None` if it is running already.
    pub fn try_lock(&self) -> Option<RunGuard> {
        self.first_seen.clone().try_lock_owned().ok()
    }

    pub fn status(&self, state: &ShopState) -> FeedStatus {
        let history = state.feeds.get(&self.name);
        FeedStatus {
            name: self.name.clone(),
            kind: self.settings.kind,
            source: self.settings.source().map(|source| source.without_secrets()).unwrap_or_default(),
            period: self.settings.every,
            // The guard of a run holds the other reference.
            is_running: Arc::strong_count(&self.first_seen) > 1,
            last_run: history.and_then(|history| history.runs.last().cloned()),
            succeeded_at: history.and_then(|history| history.succeeded_at),
            imported_at: history.and_then(|history| history.imported_at),
            due_at: *self.due_at.lock(),
        }
    }
}
