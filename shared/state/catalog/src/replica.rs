//! Every shop's catalogue, following the log.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use vitrine_directory::Directory;
use vitrine_domain::{Error, Result, ShopId, Time};
use vitrine_log::{Log, Positions, Progress, Topic, follow};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{Tasks, blocking};

use crate::keeper::Keeper;
use crate::shops::Shops;
use crate::{Catalog, Change, ShopCatalog, Storage};

const TICK: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Catalogs {
    shops: Arc<Shops>,
    progress: Progress,
    keeper: Option<Arc<Mutex<Keeper>>>,
}

impl Catalogs {
    /// Reads the whole log into memory. Without a directory, every shop has the default settings.
    pub fn follow(tasks: &Tasks, log: Arc<dyn Log>, directory: Option<Arc<Directory>>) -> Self {
        Self::follow_from(tasks, log, Arc::new(Shops::new(directory)), 0)
    }

    /// Starts from the storage's checkpoint, and keeps only the latest changes in memory.
    pub async fn open(tasks: &Tasks, log: Arc<dyn Log>, directory: Arc<Directory>, storage: Storage) -> Self {
        let deployment = directory.fingerprint();
        let shops = Arc::new(Shops::new(Some(directory)));
        let mut keeper = Keeper::new(storage, shops.clone(), log.clone(), deployment);
        let position = keeper.load().await;
        let keeper = Arc::new(Mutex::new(keeper));
        let catalogs =
            Self { keeper: Some(keeper.clone()), ..Self::follow_from(tasks, log, shops, position) };
        tasks.every("writing the catalogue's segments", TICK, move || {
            // A stop must not cut a run short, or the last run could overlap what is left of it.
            let keeper = keeper.clone();
            let running = keeper.clone();
            let run = tokio::spawn(async move { running.lock().await.run(false).await });
            async move {
                run.await.unwrap_or_else(|failure| panic!("{failure}"))?;
                keeper.lock().await.repair().await
            }
        });
        catalogs
    }

    fn follow_from(tasks: &Tasks, log: Arc<dyn Log>, shops: Arc<Shops>, position: u64) -> Self {
        let timed = shops.clone();
        tasks.every("starting and ending sales", TICK, move || timed.clone().advance());
        let revised = shops.clone();
        tasks.every("publishing facets", TICK, move || revised.clone().follow_revisions());
        let changed = shops.clone();
        tasks.every("showing pages the catalogue's changes", TICK, move || changed.clone().publish_tables());
        let followed = shops.clone();
        let start = Positions(vec![position]);
        let progress =
            follow(tasks, log, Topic::Catalog, start, move |records, batch| followed.apply(records, batch));
        Self { shops, progress, keeper: None }
    }

    /// Makes a checkpoint now, if one is due.
    pub async fn checkpoint(&self) -> Result<()> {
        let Some(keeper) = &self.keeper else { return Ok(()) };
        keeper.lock().await.run(true).await
    }

    /// Returns a shop's catalogue, which is empty if it has no products yet. Check first that the shop
    /// exists.
    pub fn of(&self, shop: &ShopId) -> ShopCatalog {
        self.shops.of(shop)
    }

    /// Returns once everything acknowledged so far is applied.
    pub async fn catch_up(&self) -> Result<()> {
        let asked = Time::now();
        self.progress.catch_up().await.map(|()| self.shops.confirmation.confirm(asked))
    }

    /// Returns once the shop's products have the facets that its latest known document asks for.
    pub async fn publish_facets(&self, shop: &ShopId) -> Result<()> {
        self.shops.publish_facets(shop.clone()).await
    }

    /// Returns once the log is applied up to `position`.
    pub async fn reach(&self, position: u64) -> Result<()> {
        self.progress.reach(&Positions(vec![position])).await
    }

    /// Returns a moment before which every acknowledged change has been applied.
    pub fn confirmed_at(&self) -> Time {
        self.shops.confirmation.moment()
    }

    /// Returns the change log that notes each applied record, and each sale that starts or ends.
    pub fn changes(&self) -> Arc<ChangeLog> {
        self.shops.changes.clone()
    }

    pub async fn refuse_if_damaged(&self, shop: &ShopId) -> Result<()> {
        if self.of(shop).read_async(Catalog::is_damaged).await? {
            return Err(Error::unavailable(
                "the catalogue's files are damaged, and are being made again; try again soon",
            ));
        }
        Ok(())
    }

    /// Returns once the changes are durable, and applied in this process.
    pub async fn write(&self, shop: &ShopId, changes: Vec<Change>) -> Result<()> {
        let shop = shop.clone();
        let is_urgent = changes.iter().all(Change::is_urgent);
        // An edit that seems to change nothing may have missed a damaged product.
        if !is_urgent || changes.is_empty() {
            self.refuse_if_damaged(&shop).await?;
        }
        let encode = move || Ok(changes.into_iter().map(|change| change.into_record(&shop)).collect());
        let records = blocking(encode).await?;
        if is_urgent { self.progress.write_urgent(records).await } else { self.progress.write(records).await }
    }
}
