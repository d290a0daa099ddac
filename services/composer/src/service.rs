//! The composer's state, which its calls and its background tasks share.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use vitrine_directory::Directory;
use vitrine_domain::ShopId;
use vitrine_runtime::{SnapshotWatcher, WorkQueue};

use crate::cache::ShopCache;
use crate::counters::Counters;
use crate::legs::Legs;
use crate::pipeline::Pipeline;
use crate::settings::Settings;
use crate::view::Views;

pub struct ComposerService {
    pub(crate) settings: Settings,
    pub(crate) directory: Arc<Directory>,
    pub(crate) legs: Legs,
    pub(crate) shops: RwLock<HashMap<ShopId, Arc<ShopCache>>>,
    pub(crate) outdated_shelves: SnapshotWatcher,
    pub(crate) outdated_signals: SnapshotWatcher,
    /// The shops whose rules may have to be compiled again.
    pub(crate) uncompiled: WorkQueue,
    /// The shops that have served pages since their last report.
    pub(crate) unreported: WorkQueue,
    pub(crate) counters: Counters,
    pub(crate) views: Views,
    pub(crate) pipeline: Pipeline,
}

impl ComposerService {
    pub(crate) fn cache(&self, shop: &ShopId) -> Arc<ShopCache> {
        let known = self.shops.read().get(shop).cloned();
        known.unwrap_or_else(|| {
            let cache = self
                .shops
                .write()
                .entry(shop.clone())
                .or_insert_with(|| ShopCache::new(shop, self.legs.catalogs.of(shop)))
                .clone();
            self.outdated_shelves.add(shop);
            self.outdated_signals.add(shop);
            cache
        })
    }
}
