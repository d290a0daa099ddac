//! The feeds service: runs each shop's feeds on their schedule, and imports uploads.

mod active_run;
mod feed;
mod folder;
mod journal;
mod observe;
mod options;
mod pick;
mod poll;
mod registry;
mod runner;
mod scheduler;
mod settings;
mod setup;
mod sftp;
mod source;
mod uploads;
mod web;

use std::cmp::Reverse;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::oneshot;
use vitrine_api::feeds::{FeedSetup, FeedStatus, Preview, Run, Upload};
use vitrine_api::{Cards, Client, Feeds, Ingest};
use vitrine_directory::{Directory, IntegrationChange};
use vitrine_domain::{Error, ErrorKind, Result, ShopId, limits};
use vitrine_fetch::Fetcher;
use vitrine_log::Snapshots;
use vitrine_runtime::Tasks;

pub use self::journal::delete_journal;
use self::journal::{Journal, ShopState};
use self::registry::Registry;
use self::runner::Runner;
pub use self::settings::{FeedSettings, Schedule};
use self::uploads::Uploads;

pub struct FeedService {
    tasks: Tasks,
    runner: Arc<Runner>,
    uploads: Arc<Uploads>,
}

impl FeedService {
    /// Creates the service. No feed runs by itself until [`Self::follow_schedule`] is called.
    pub fn new(
        tasks: &Tasks,
        schedule: &Schedule,
        store: Snapshots,
        directory: Arc<Directory>,
        cards: Client<dyn Cards>,
        ingest: Client<dyn Ingest>,
        fetcher: Fetcher,
    ) -> Self {
        let registry = Registry::new(directory.clone(), schedule);
        let journal = Journal::new(store, directory.clone());
        let runner = Arc::new(Runner {
            registry,
            journal,
            directory,
            cards,
            ingest,
            fetcher,
            wakers: Default::default(),
        });
        Self { tasks: tasks.clone(), runner, uploads: Arc::new(Uploads::new()) }
    }

    /// Checks the feeds of the settings file, and runs every feed now and then once a period.
    pub fn follow_schedule(&self) -> Result<()> {
        self.runner.registry.check()?;
        crate::progress::hide();
        self.tasks.spawn(scheduler::follow(self.tasks.clone(), self.runner.clone()));
        let uploads = self.uploads.clone();
        self.tasks.every("dropping stalled uploads", Duration::from_secs(10), move || {
            uploads.drop_stalled();
            async { Ok(()) }
        });
        Ok(())
    }

    fn check_editable(&self, shop: &ShopId, name: &str) -> Result<()> {
        if self.runner.registry.is_configured(shop, name) {
            let why = format!("the feed {name:?} is in the settings file, and can be changed only there");
            return Err(Error::new(ErrorKind::FailedPrecondition, why));
        }
        Ok(())
    }

    /// Runs `work` in a task of its own, so that it finishes even if the caller goes away.
    async fn run_detached<T: Send + 'static>(
        &self,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = oneshot::channel();
        self.tasks.spawn(async { drop(sender.send(work.await)) });
        answer.await.map_err(|_| Error::unavailable("the process is stopping"))?
    }
}

#[async_trait]
impl Feeds for FeedService {
    async fn list(&self, shop: &ShopId) -> Result<Vec<FeedStatus>> {
        let settings = self.runner.directory.find(shop).await?;
        let statuses = |state: &ShopState| {
            self.runner.registry.of(shop).iter().map(|feed| feed.status(state, &settings.fetch)).collect()
        };
        let mut feeds: Vec<FeedStatus> = self.runner.journal.read(shop, statuses).await?;
        feeds.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(feeds)
    }

    async fn runs(&self, shop: &ShopId, feed: &str, limit: usize) -> Result<Vec<Run>> {
        let limit = limits::page_size("limit", limit)?;
        self.runner.directory.find(shop).await?;
        let latest = |state: &ShopState| {
            let histories = state.feeds.iter().filter(|(name, _)| feed.is_empty() || *name == feed);
            let mut runs: Vec<&Run> = histories.flat_map(|(_, history)| history.runs.iter().rev()).collect();
            runs.sort_by_key(|run| Reverse(run.ended_at));
            runs.into_iter().take(limit).cloned().collect()
        };
        self.runner.journal.read(shop, latest).await
    }

    async fn run(&self, shop: &ShopId, name: &str, all_files: bool) -> Result<Run> {
        let feed = self.runner.registry.named(shop, name)?;
        let guard = feed
            .try_lock()
            .ok_or_else(|| Error::new(ErrorKind::FailedPrecondition, "the feed is running"))?;
        let runner = self.runner.clone();
        self.run_detached(async move { runner.run(&feed, guard, all_files).await }).await
    }

    async fn put(&self, shop: &ShopId, name: &str, setup: FeedSetup) -> Result<()> {
        let allowed = &self.runner.directory.find(shop).await?.fetch;
        self.check_editable(shop, name)?;
        let settings = setup::resolve(&setup, allowed)?;
        settings.check(name)?;
        settings.source()?.check_host(allowed)?;
        let change = IntegrationChange::Feed { name: name.into(), setup: Some(setup.into()) };
        self.runner.directory.change_integration(shop, change).await
    }

    async fn delete(&self, shop: &ShopId, name: &str) -> Result<()> {
        let Runner { directory, registry, journal, .. } = self.runner.as_ref();
        directory.catch_up().await?;
        self.check_editable(shop, name)?;
        registry.named(shop, name)?;
        directory
            .change_integration(shop, IntegrationChange::Feed { name: name.into(), setup: None })
            .await?;
        journal.write(shop, journal.generation(shop), |state| self.runner.prune(shop, state)).await
    }

    async fn begin_upload(&self, shop: &ShopId, upload: Upload) -> Result<u64> {
        self.runner.directory.find(shop).await?;
        self.uploads.begin(shop, upload)
    }

    async fn add_to_upload(&self, id: u64, part: Vec<u8>) -> Result<()> {
        self.uploads.add(id, part).await
    }

    async fn finish_upload(&self, id: u64) -> Result<(Run, Preview)> {
        let runner = self.runner.clone();
        let pending = self.uploads.take(id)?;
        self.run_detached(async move { runner.import(pending).await }).await
    }

    async fn abandon_upload(&self, id: u64) -> Result<()> {
        self.uploads.take(id).map(drop)
    }
}
