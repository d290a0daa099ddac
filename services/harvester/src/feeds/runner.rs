//! Runs a feed or an upload, and records the outcome.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use vitrine_api::feeds::{Preview, Run, RunOutcome, UPLOADS};
use vitrine_api::{Cards, Client, Ingest};
use vitrine_directory::Directory;
use vitrine_domain::{ErrorKind, Result, ShopId, Time};
use vitrine_fetch::Fetcher;

use super::active_run::ActiveRun;
use super::feed::{Feed, RunGuard};
use super::folder::set_modified_time;
use super::journal::{Checkpoint, Journal, ShopState};
use super::observe;
use super::poll::Poll;
use super::registry::Registry;
use super::uploads::PendingUpload;
use crate::Local;
use crate::sort::disk_error;

/// The delay after a transient failure, unless the feed's own period is shorter.
const RETRY_DELAY: Duration = Duration::from_secs(300);

pub struct Runner {
    pub registry: Registry,
    pub journal: Journal,
    pub directory: Arc<Directory>,
    pub cards: Client<dyn Cards>,
    pub ingest: Client<dyn Ingest>,
    pub fetcher: Fetcher,
    pub wakers: Mutex<HashMap<ShopId, Arc<Notify>>>,
}

impl Runner {
    /// Returns what wakes the shop's scheduler. A run by hand or a change of setup may bring a run forward.
    pub fn rescheduled(&self, shop: &ShopId) -> Arc<Notify> {
        self.wakers.lock().entry(shop.clone()).or_default().clone()
    }

    pub async fn run(&self, feed: &Feed, mut guard: RunGuard, all_files: bool) -> Result<Run> {
        let Feed { shop, name, .. } = feed;
        let shop_settings = self.directory.shop(shop)?;
        let generation = self.journal.generation(shop);
        let known =
            |state: &ShopState| state.feeds.get(name).filter(|_| !all_files).map(|it| it.checkpoint.clone());
        let mut checkpoint = self.journal.read(shop, known).await?.unwrap_or_default();
        let mut active_run = ActiveRun::begin(name, feed.kind(), self.destination(shop));
        let mut delay = feed.period();
        let poll = async {
            let settings = feed.settings(&shop_settings.fetch)?;
            let poll = Poll {
                name,
                feed: &settings,
                fetcher: &self.fetcher,
                hosts: &shop_settings.fetch,
                first_seen: &mut guard,
                checkpoint: &mut checkpoint,
                active_run: &mut active_run,
            };
            let result = poll.import_new_files().await;
            if active_run.waiting > 0 {
                delay = settings.quiet.max(Duration::from_secs(1));
            }
            result
        };
        let result: Result<()> = poll.await;
        let is_transient = |kind| !matches!(kind, ErrorKind::InvalidArgument | ErrorKind::FailedPrecondition);
        if result.as_ref().is_err_and(|error| is_transient(error.kind)) {
            delay = RETRY_DELAY;
        }
        *feed.due_at.lock() = Time::now() + feed.period().min(delay);
        self.rescheduled(shop).notify_one();
        self.record(shop, generation, active_run.end(result), checkpoint).await
    }

    pub async fn import(&self, pending: PendingUpload) -> Result<(Run, Preview)> {
        let PendingUpload { shop, upload, options, file, scratch, .. } = &pending;
        upload.modified_at.map_or(Ok(()), |time| set_modified_time(file, time)).map_err(disk_error)?;
        let generation = self.journal.generation(shop);
        let mut active_run = ActiveRun::begin(UPLOADS, upload.kind, self.destination(shop));
        let result = active_run.import(scratch, &[upload.name.as_str()], options).await.map(drop);
        let preview = std::mem::take(&mut active_run.preview);
        Ok((self.record(shop, generation, active_run.end(result), Checkpoint::default()).await?, preview))
    }

    /// Drops the runs and the checkpoints of the feeds that the shop no longer has.
    pub fn prune(&self, shop: &ShopId, state: &mut ShopState) {
        let feeds = self.registry.of(shop);
        state.feeds.retain(|name, _| name == UPLOADS || feeds.iter().any(|feed| feed.name == *name));
    }

    fn destination(&self, shop: &ShopId) -> Local {
        Local { shop: shop.clone(), cards: self.cards.clone(), ingest: self.ingest.clone() }
    }

    async fn record(&self, shop: &ShopId, generation: u64, run: Run, checkpoint: Checkpoint) -> Result<Run> {
        observe::run(shop, &run);
        let add = |state: &mut ShopState| {
            let history = state.feeds.entry(run.feed.clone()).or_default();
            history.checkpoint = checkpoint;
            history.add(run.clone());
            // The feed itself may have been deleted during its run.
            self.prune(shop, state);
            if let Some(history) = state.feeds.get(&run.feed).filter(|_| run.feed != UPLOADS) {
                let is_failing = run.outcome == RunOutcome::Failed || history.incomplete_run().is_some();
                observe::health(shop, &run.feed, is_failing);
            }
        };
        self.journal.write(shop, generation, add).await?;
        Ok(run)
    }
}
