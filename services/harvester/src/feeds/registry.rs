//! Each shop's feeds: those of the settings file, and those that its admins have set up.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use parking_lot::Mutex;
use vitrine_directory::Directory;
use vitrine_domain::{Error, Result, ShopId};

use super::feed::{Definition, Feed};
use super::observe;
use super::settings::{FeedSettings, Schedule};

pub struct Registry {
    directory: Arc<Directory>,
    configured: BTreeMap<ShopId, BTreeMap<String, Arc<FeedSettings>>>,
    current: Mutex<HashMap<ShopId, Vec<Arc<Feed>>>>,
}

impl Registry {
    pub fn new(directory: Arc<Directory>, schedule: &Schedule) -> Self {
        let shared = |feeds: &BTreeMap<String, FeedSettings>| {
            feeds.iter().map(|(name, settings)| (name.clone(), Arc::new(settings.clone()))).collect()
        };
        let configured = schedule.iter().map(|(shop, feeds)| (shop.clone(), shared(feeds))).collect();
        Self { directory, configured, current: Mutex::default() }
    }

    /// Checks the feeds of the settings file.
    pub fn check(&self) -> Result<()> {
        for (shop, feeds) in &self.configured {
            for (name, settings) in feeds {
                settings
                    .check(name)
                    .map_err(|error| Error::invalid(format!("feeds.{shop}.{name}: {error}")))?;
            }
        }
        Ok(())
    }

    pub fn configured_shops(&self) -> Vec<ShopId> {
        self.configured.keys().cloned().collect()
    }

    pub fn is_configured(&self, shop: &ShopId, name: &str) -> bool {
        self.configured.get(shop).is_some_and(|feeds| feeds.contains_key(name))
    }

    pub fn named(&self, shop: &ShopId, name: &str) -> Result<Arc<Feed>> {
        let feed = self.of(shop).into_iter().find(|feed| feed.name == name);
        feed.ok_or_else(|| Error::not_found(format!("the shop has no feed called {name:.80?}")))
    }

    /// Returns the shop's feeds in running order, after taking up what its admins have changed.
    pub fn of(&self, shop: &ShopId) -> Vec<Arc<Feed>> {
        let mut current = self.current.lock();
        let mut before = current.remove(shop).unwrap_or_default();
        let mut feeds = Vec::new();
        for (name, definition) in self.definitions(shop) {
            feeds.push(match before.extract_if(.., |feed| feed.name == name).next() {
                Some(feed) if feed.definition == definition => feed,
                replaced => Arc::new(Feed::new(shop, &name, definition, replaced.as_deref())),
            });
        }
        before.iter().for_each(|deleted| observe::health(shop, &deleted.name, false));
        feeds.sort_by_key(|feed| feed.turn());
        current.insert(shop.clone(), feeds.clone());
        feeds
    }

    /// The settings file wins where both have a name.
    fn definitions(&self, shop: &ShopId) -> BTreeMap<String, Definition> {
        let integrations = self.directory.integrations(shop);
        let of_admins =
            integrations.feeds.iter().map(|(name, setup)| (name, Definition::Admin(setup.clone().into())));
        let of_file = self.configured.get(shop).into_iter().flatten();
        let of_file = of_file.map(|(name, settings)| (name, Definition::File(settings.clone())));
        of_admins.chain(of_file).map(|(name, definition)| (name.clone(), definition)).collect()
    }
}
