//! The collector service: takes products and articles from a shop's pages, and cards from its search.

mod dependencies;
mod pages;
mod poller;
mod settings;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use vitrine_api::Collector;
use vitrine_api::collector::{BatchRequest, BatchSummary, CollectorStatus, Latest, QueryStatus};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shopper::event::PageReport;
use vitrine_domain::{Error, Result, ShopId, Time, limits};

pub use crate::dependencies::Dependencies;
use crate::pages::PageCollector;
use crate::poller::Poller;
pub use crate::settings::check;

pub struct CollectorService {
    directory: Arc<Directory>,
    catalogs: Catalogs,
    shops: BTreeMap<ShopId, Workers>,
}

struct Workers {
    collectors: Vec<Arc<PageCollector>>,
    poller: Option<Arc<Poller>>,
}

impl CollectorService {
    /// Creates the service, which fetches only on request until [`Self::schedule`] is called.
    pub fn new(
        dependencies: &Dependencies,
        shops: &BTreeMap<ShopId, ShopSettings>,
        period_of: impl Fn(ThemeKind) -> Duration,
    ) -> Result<Arc<Self>> {
        let workers = |(shop, settings): (&ShopId, &ShopSettings)| {
            let collector =
                |name: &String| PageCollector::new(dependencies, shop, settings, name).map(Arc::new);
            let collectors = settings.collectors.keys().map(collector).collect::<Result<_>>()?;
            let poller = Poller::new(dependencies, shop, settings, &period_of).map(Arc::new);
            Ok((shop.clone(), Workers { collectors, poller }))
        };
        let shops = shops.iter().map(workers).collect::<Result<_>>()?;
        let service = Arc::new(Self {
            directory: dependencies.directory.clone(),
            catalogs: dependencies.catalogs.clone(),
            shops,
        });
        let weak = Arc::downgrade(&service);
        dependencies.directory.on_deletion(move |shop| {
            if let Some(workers) = weak.upgrade().as_ref().and_then(|service| service.shops.get(shop)) {
                workers.collectors.iter().for_each(|collector| collector.forget());
                workers.poller.iter().for_each(|poller| poller.forget());
            }
        });
        Ok(service)
    }

    /// Starts the batches and the polls.
    pub fn schedule(&self) {
        for Workers { collectors, poller } in self.shops.values() {
            collectors.iter().for_each(PageCollector::schedule);
            poller.iter().for_each(Poller::schedule);
        }
    }

    fn of(&self, shop: &ShopId) -> Result<&[Arc<PageCollector>]> {
        self.directory.shop(shop)?;
        Ok(self.shops.get(shop).map_or(&[], |workers| &workers.collectors))
    }

    fn named(&self, shop: &ShopId, name: &str) -> Result<&Arc<PageCollector>> {
        limits::id("collector", name)?;
        let found = self.of(shop)?.iter().find(|collector| collector.name == name);
        found.ok_or_else(|| {
            Error::not_found(format!("the shop's settings have no collector called {name:.60?}"))
        })
    }
}

#[async_trait]
impl Collector for CollectorService {
    fn report(&self, shop: &ShopId, reports: Vec<PageReport>) {
        let Ok(collectors) = self.of(shop) else { return };
        let catalog = self.catalogs.of(shop);
        let now = Time::now();
        for report in &reports {
            pages::route(collectors, &catalog.read(), report, now);
        }
    }

    async fn collectors(&self, shop: &ShopId) -> Result<Vec<CollectorStatus>> {
        Ok(self.of(shop)?.iter().map(|collector| collector.status()).collect())
    }

    async fn latest(&self, shop: &ShopId, collector: &str, limit: usize) -> Result<Latest> {
        Ok(self.named(shop, collector)?.latest(limits::page_size("limit", limit)?))
    }

    async fn run(&self, shop: &ShopId, collector: &str, request: BatchRequest) -> Result<BatchSummary> {
        self.named(shop, collector)?.run_now(request).await
    }

    async fn queries(&self, shop: &ShopId) -> Result<Vec<QueryStatus>> {
        self.directory.shop(shop)?;
        match self.shops.get(shop).and_then(|workers| workers.poller.as_ref()) {
            Some(poller) => poller.statuses().await,
            None => Ok(Vec::new()),
        }
    }
}
