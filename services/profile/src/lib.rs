//! The profile service: folds events into profiles, the ledger of orders and facts, and serves the profiles.

mod archive;
pub mod bulk;
mod export;
mod fold;
mod publish;
mod scan;
pub mod store;
mod summary;
mod sweep;
mod view;
mod worker;

use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::Profiles;
use vitrine_api::export::{ExportPage, ExportQuery};
use vitrine_api::profiles::{ProfileExport, ProfileView, Sample, ShopperPage};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::order::Order;
use vitrine_domain::page::picks::ScanCursor;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::shopper::visitor::open_up_to;
use vitrine_domain::{Result, ShopId, ShopperId, ShopperKey, Time, limits};
use vitrine_log::{Log, Topic};
use vitrine_runtime::Tasks;

use crate::store::{PARTS, ProfileStore, Stored};
pub use crate::worker::run as fold_events;

/// A sample ends with the part that takes it past this.
const SAMPLE_ENTRIES: usize = 50_000;

#[derive(Clone)]
pub struct ProfileService {
    log: Arc<dyn Log>,
    store: Arc<dyn ProfileStore>,
    directory: Arc<Directory>,
    catalogs: Catalogs,
}

impl ProfileService {
    pub fn start(
        tasks: &Tasks,
        log: Arc<dyn Log>,
        store: Arc<dyn ProfileStore>,
        directory: Arc<Directory>,
        catalogs: Catalogs,
    ) -> Self {
        tasks.spawn_watched(Topic::Events.name(), worker::run(log.clone(), store.clone()));
        let service = Self { log, store, directory, catalogs };
        tasks.spawn(sweep::run(service.clone()));
        service
    }

    /// Loads the ledger's record of each of the profiles' orders, in one call and in their order.
    async fn orders_of(&self, shop: &ShopId, profiles: &[Stored]) -> Result<Vec<Option<Box<Order>>>> {
        let placed = profiles.iter().flat_map(|stored| &stored.profile.orders);
        let keys: Vec<_> = placed.map(|placed| ShopperKey::of_order(placed.order)).collect();
        if keys.is_empty() {
            return Ok(Vec::new());
        }
        Ok(self.store.load(shop, &keys).await?.into_iter().map(|stored| stored.profile.order).collect())
    }
}

#[async_trait]
impl Profiles for ProfileService {
    async fn history(&self, shop: &ShopId, shopper: &ShopperId) -> Result<History> {
        let mut history = self.store.history(shop, self.directory.shopper_key(shop, shopper)).await?;
        if let ShopperId::UnprovenVisitor(id) = shopper {
            history.withhold_above(open_up_to(id));
        }
        Ok(history)
    }

    async fn get(&self, shop: &ShopId, shoppers: &[ShopperId]) -> Result<Vec<Option<ProfileView>>> {
        limits::at_most("the list of shoppers", shoppers.len(), limits::PROFILES_PER_BATCH)?;
        self.directory.shop(shop)?;
        let keys: Vec<_> = shoppers.iter().map(|shopper| self.directory.shopper_key(shop, shopper)).collect();
        let stored = self.store.load(shop, &keys).await?;
        let catalog = self.catalogs.of(shop);
        let now = Time::now();
        let mut views = Vec::with_capacity(stored.len());
        let mut orders = self.orders_of(shop, &stored).await?.into_iter();
        for Stored { profile, .. } in stored {
            let own: Vec<_> = orders.by_ref().take(profile.orders.len()).collect();
            views
                .push(catalog.read_async(move |catalog| view::describe(&profile, &own, catalog, now)).await?);
        }
        Ok(views)
    }

    async fn export(&self, shop: &ShopId, shopper: &ShopperId) -> Result<Option<ProfileExport>> {
        self.directory.shop(shop)?;
        let mut stored = self.store.load(shop, &[self.directory.shopper_key(shop, shopper)]).await?;
        let orders = self.orders_of(shop, &stored).await?;
        let profile = stored.pop().unwrap_or_default().profile;
        Ok(view::export(profile, orders, &self.catalogs.of(shop).read(), Time::now()))
    }

    async fn export_table(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
        export::page(self, shop, query).await
    }

    async fn sample(&self, shop: &ShopId, from_part: u16) -> Result<Sample> {
        let mut histories = Vec::new();
        let mut entries = 0;
        let mut part = from_part;
        while part < PARTS && entries < SAMPLE_ENTRIES {
            for (_, profile) in self
                .store
                .scan(shop, part)
                .await?
                .into_iter()
                .filter(|(_, it)| !it.history.entries.is_empty())
            {
                entries += profile.history.entries.len();
                histories.push(profile.history.entries.into());
            }
            part += 1;
        }
        Ok(Sample { histories, next_part: (part < PARTS).then_some(part) })
    }

    async fn scan(&self, shop: &ShopId, from: ScanCursor, limit: usize) -> Result<ShopperPage> {
        limits::at_most("limit", limit, limits::PICKS_PER_BATCH)?;
        scan::page(self.store.as_ref(), shop, from, limit).await
    }

    async fn catch_up(&self) -> Result<()> {
        self.log.settled().await
    }
}
