//! One scheduled feed: its settings, when it is due and whether it is running.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::OwnedMutexGuard;
use vitrine_api::feeds::ImportOptions;
use vitrine_api::feeds::{FeedSetup, FeedStatus, Kind};
use vitrine_domain::{Result, ShopId, Time};
use vitrine_fetch::FetchSettings;

use super::journal::ShopState;
use super::pick::FirstSeen;
use super::settings::FeedSettings;
use super::setup;

/// Who has set a feed up.
#[derive(PartialEq)]
pub enum Definition {
    File(Arc<FeedSettings>),
    Admin(Box<FeedSetup>),
}

pub struct Feed {
    pub shop: ShopId,
    pub name: String,
    pub definition: Definition,
    pub due_at: Mutex<Time>,
    /// A run holds this lock until it ends.
    first_seen: Arc<tokio::sync::Mutex<FirstSeen>>,
}

pub type RunGuard = OwnedMutexGuard<FirstSeen>;

impl Feed {
    /// Creates a feed that is due at once. It shares the lock of the feed that it `replaces`, whose run may
    /// still be under way.
    pub fn new(shop: &ShopId, name: &str, definition: Definition, replaces: Option<&Self>) -> Self {
        let first_seen = replaces.map(|feed| feed.first_seen.clone()).unwrap_or_default();
        Self {
            shop: shop.clone(),
            name: name.into(),
            definition,
            due_at: Mutex::new(Time::now()),
            first_seen,
        }
    }

    pub fn settings(&self, allowed: &FetchSettings) -> Result<Arc<FeedSettings>> {
        match &self.definition {
            Definition::File(settings) => Ok(settings.clone()),
            Definition::Admin(setup) => setup::resolve(setup, allowed).map(Arc::new),
        }
    }

    pub fn kind(&self) -> Kind {
        self.turn().0
    }

    /// Returns the feed's place in its shop's order: products come before their translations, markets and events.
    pub fn turn(&self) -> (Kind, bool) {
        let adds_to_products = |it: &ImportOptions| !it.locale.is_empty() || !it.market.is_empty();
        match &self.definition {
            Definition::File(settings) => (settings.kind, adds_to_products(&settings.options)),
            Definition::Admin(setup) => (setup.kind, adds_to_products(&setup.options)),
        }
    }

    pub fn period(&self) -> Duration {
        match &self.definition {
            Definition::File(settings) => settings.every,
            Definition::Admin(setup) => setup.every,
        }
    }

    /// Locks the feed for a run, or returns `None` if it is running already.
    pub fn try_lock(&self) -> Option<RunGuard> {
        self.first_seen.clone().try_lock_owned().ok()
    }

    pub fn status(&self, state: &ShopState, allowed: &FetchSettings) -> FeedStatus {
        let history = state.feeds.get(&self.name);
        let source = self.settings(allowed).and_then(|settings| settings.source());
        FeedStatus {
            name: self.name.clone(),
            kind: self.kind(),
            source: source.map(|source| source.without_secrets()).unwrap_or_default(),
            period: self.period(),
            // The guard of a run holds another reference.
            is_running: Arc::strong_count(&self.first_seen) > 1,
            last_run: history.and_then(|history| history.runs.last().cloned()),
            succeeded_at: history.and_then(|history| history.succeeded_at),
            imported_at: history.and_then(|history| history.imported_at),
            due_at: *self.due_at.lock(),
            incomplete_run: history.and_then(|history| history.incomplete_run().cloned()),
            setup: match &self.definition {
                Definition::File(_) => None,
                Definition::Admin(setup) => Some(FeedSetup::clone(setup)),
            },
        }
    }
}
