//! Starting the composer and its background tasks.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use vitrine_api::Deadline;
use vitrine_directory::Directory;
use vitrine_domain::page::Leg;
use vitrine_domain::{Result, ShopId};
use vitrine_runtime::{SnapshotWatcher, Tasks, WorkQueue};

use crate::cache::REFRESH_DEADLINE;
use crate::compile::{LOOKUP_DEADLINE, Urgency};
use crate::counters::Counters;
use crate::legs::Legs;
use crate::pipeline::Pipeline;
use crate::served;
use crate::service::ComposerService;
use crate::settings::Settings;
use crate::view::Views;

const REFRESH: Duration = Duration::from_millis(250);

impl ComposerService {
    pub fn start(tasks: &Tasks, settings: &Settings, directory: Arc<Directory>, legs: Legs) -> Arc<Self> {
        let long_tail = metrics::counter!("vitrine_long_tail_products_total");
        let service = Arc::new(Self {
            pipeline: Pipeline { directory: directory.clone(), variety: settings.variety, long_tail },
            settings: settings.clone(),
            uncompiled: WorkQueue::following([directory.changes()]),
            directory,
            legs,
            shops: RwLock::default(),
            outdated_shelves: SnapshotWatcher::default(),
            outdated_signals: SnapshotWatcher::default(),
            unreported: WorkQueue::default(),
            counters: Counters::register(),
            views: Views::default(),
        });
        let weak = Arc::downgrade(&service);
        service.directory.on_deletion(move |shop| {
            if let Some(service) = weak.upgrade() {
                service.shops.write().remove(shop);
                service.views.forget(shop);
            }
        });
        // Each leg has its own task, so that one that hangs holds up no other.
        for (leg, what) in [(Leg::Cards, "refreshing cards"), (Leg::Ranking, "refreshing ranking")] {
            let service = service.clone();
            tasks.every(what, REFRESH, move || service.clone().refresh(leg));
        }
        let counted = service.clone();
        tasks.every("reporting pages served", served::PERIOD, move || counted.clone().report_all_served());
        let compiling = service.clone();
        tasks.every("compiling rules", REFRESH, move || compiling.clone().refresh_rules());
        tasks.on_scrape(&service, |service| {
            service.shops.read().values().for_each(|cache| cache.report_stock_age())
        });
        service
    }

    /// Takes whatever snapshots there are. Fails if pages could not be made from them.
    pub async fn warm(&self, shop: &ShopId) -> Result<()> {
        let cache = self.cache(shop);
        cache.publish_table().await?;
        cache.warm(&self.legs, Deadline::after(REFRESH_DEADLINE)).await?;
        self.compile(shop, &cache, Deadline::after(LOOKUP_DEADLINE), Urgency::Routine).await
    }
}
