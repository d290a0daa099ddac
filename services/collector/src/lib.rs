//! The collector service: takes products and articles from a shop's pages, and cards from its search.

mod dependencies;
mod pages;
mod poller;
mod settings;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use vitrine_api::Collector;
use vitrine_api::collector::{BatchRequest, BatchSummary, CollectorStatus, Latest, QueryStatus};
use vitrine_directory::IntegrationChange;
use vitrine_domain::catalog::collect::CollectorSettings;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shopper::event::PageReport;
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time, limits};

pub use crate::dependencies::Dependencies;
pub use crate::pages::delete_queues;
use crate::pages::{PageCollector, Registry, Store};
use crate::poller::Poller;
pub use crate::settings::check;

pub struct CollectorService {
    dependencies: Dependencies,
    registry: Arc<Registry>,
    /// The names of each shop's collectors in the settings file, which no admin can change.
    configured: BTreeMap<ShopId, BTreeSet<String>>,
    pollers: BTreeMap<ShopId, Arc<Poller>>,
}

impl CollectorService {
    /// Creates the service, which fetches only on request until [`Self::schedule`] is called.
    pub fn new(
        dependencies: &Dependencies,
        shops: &BTreeMap<ShopId, ShopSettings>,
        period_of: impl Fn(ThemeKind) -> Duration,
    ) -> Arc<Self> {
        let names = |(shop, settings): (&ShopId, &ShopSettings)| {
            (shop.clone(), settings.collectors.keys().cloned().collect())
        };
        let poller = |(shop, settings): (&ShopId, &ShopSettings)| {
            Some((shop.clone(), Arc::new(Poller::new(dependencies, shop, settings, &period_of)?)))
        };
        let service = Arc::new(Self {
            dependencies: dependencies.clone(),
            registry: Arc::new(Registry::new(dependencies)),
            configured: shops.iter().map(names).collect(),
            pollers: shops.iter().filter_map(poller).collect(),
        });
        let weak = Arc::downgrade(&service);
        dependencies.directory.on_deletion(move |shop| {
            if let Some(service) = weak.upgrade() {
                service.registry.forget(shop);
                service.pollers.get(shop).inspect(|poller| poller.forget());
            }
        });
        service
    }

    /// Starts the batches and the polls.
    pub fn schedule(&self) {
        self.dependencies.tasks.spawn(self.registry.clone().follow());
        self.pollers.values().for_each(Poller::schedule);
    }

    /// Saves what the queues have gained since they were last saved. Call it once the tasks have stopped.
    pub async fn save_queues(&self) {
        self.registry.save_queues().await;
    }

    fn is_configured(&self, shop: &ShopId, name: &str) -> bool {
        self.configured.get(shop).is_some_and(|names| names.contains(name))
    }

    fn check_editable(&self, shop: &ShopId, name: &str) -> Result<()> {
        if self.is_configured(shop, name) {
            let why =
                format!("the collector {name:?} is in the settings file, and can be changed only there");
            return Err(Error::new(ErrorKind::FailedPrecondition, why));
        }
        Ok(())
    }

    fn named(&self, shop: &ShopId, name: &str) -> Result<Arc<PageCollector>> {
        limits::id("collector", name)?;
        let found = self.registry.of(shop)?.into_iter().find(|collector| collector.name == name);
        found.ok_or_else(|| Error::not_found(format!("the shop has no collector called {name:.60?}")))
    }
}

#[async_trait]
impl Collector for CollectorService {
    fn report(&self, shop: &ShopId, reports: Vec<PageReport>) {
        let Ok(collectors) = self.registry.of(shop) else { return };
        let catalog = self.dependencies.catalogs.of(shop);
        let now = Time::now();
        for report in &reports {
            pages::route(&collectors, &catalog.read(), report, now);
        }
    }

    async fn collectors(&self, shop: &ShopId) -> Result<Vec<CollectorStatus>> {
        let status = |collector: &Arc<PageCollector>| CollectorStatus {
            setup: (!self.is_configured(shop, &collector.name)).then(|| collector.settings.clone()),
            ..collector.status()
        };
        Ok(self.registry.of(shop)?.iter().map(status).collect())
    }

    async fn put(&self, shop: &ShopId, name: &str, setup: CollectorSettings) -> Result<()> {
        let directory = &self.dependencies.directory;
        let of_shop = directory.find(shop).await?;
        self.check_editable(shop, name)?;
        settings::check_collector(name, &setup, &of_shop.fetch)?;
        if of_shop.collectors.get(name).is_some_and(|known| known.item_type != setup.item_type) {
            let why = "a collector's type cannot change; delete it, and set up another";
            return Err(Error::new(ErrorKind::FailedPrecondition, why));
        }
        let change = IntegrationChange::Collector { name: name.into(), setup: Some(setup.into()) };
        directory.change_integration(shop, change).await
    }

    async fn delete(&self, shop: &ShopId, name: &str) -> Result<()> {
        let directory = &self.dependencies.directory;
        directory.catch_up().await?;
        directory.shop(shop)?;
        self.check_editable(shop, name)?;
        let store = Store { dependencies: &self.dependencies, shop, collector: name };
        match self.named(shop, name) {
            Ok(collector) => {
                directory
                    .change_integration(shop, IntegrationChange::Collector { name: name.into(), setup: None })
                    .await?;
                collector.stop_and_wait().await;
            }
            // Items outlast their collector if an earlier deletion broke off, or it has left the settings file.
            Err(_) if !store.items().is_empty() => {}
            Err(error) => return Err(error),
        }
        store.remove(&Vec::from_iter(store.items().iter().map(|item| item.id.clone()))).await
    }

    async fn latest(&self, shop: &ShopId, collector: &str, limit: usize) -> Result<Latest> {
        Ok(self.named(shop, collector)?.latest(limits::page_size("limit", limit)?))
    }

    async fn run(&self, shop: &ShopId, collector: &str, request: BatchRequest) -> Result<BatchSummary> {
        self.named(shop, collector)?.run_now(request).await
    }

    async fn queries(&self, shop: &ShopId) -> Result<Vec<QueryStatus>> {
        self.dependencies.directory.shop(shop)?;
        match self.pollers.get(shop) {
            Some(poller) => poller.statuses().await,
            None => Ok(Vec::new()),
        }
    }
}
