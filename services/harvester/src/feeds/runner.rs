//! Runs a feed or an upload, and records the outcome.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use vitrine_api::feeds::{Run, RunOutcome, UPLOADS};
use vitrine_api::{Cards, Client, Ingest};
use vitrine_directory::Directory;
use vitrine_domain::{ErrorKind, Result, ShopId, Time};
use vitrine_fetch::Fetcher;
use vitrine_runtime::retry_forever;

use super::active_run::ActiveRun;
use super::feed::{Feed, RunGuard};
use super::folder::set_modified_time;
use super::journal::{Checkpoint, Journal, ShopState};
use super::poll::Poll;
use super::uploads::PendingUpload;
use crate::Local;
use crate::sort::disk_error;

/// The delay after a transient failure, unless the feed's own period is shorter.
const RETRY_DELAY: Duration = Duration::from_secs(300);
/// The delay between checks of a feed that is due but cannot run, such as one that is being run by hand.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

pub struct Runner {
    pub feeds: BTreeMap<ShopId, Vec<Arc<Feed>>>,
    pub journal: Journal,
    pub directory: Arc<Directory>,
    pub cards: Client<dyn Cards>,
    pub ingest: Client<dyn Ingest>,
    pub fetcher: Fetcher,
}

impl Runner {
    pub fn feeds_of(&self, shop: &ShopId) -> &[Arc<Feed>] {
        self.feeds.get(shop).map_or(&[], Vec::as_slice)
    }

    /// Runs each of the shop's feeds when it is due, and sleeps in between.
    pub async fn follow_schedule(self: Arc<Self>, shop: ShopId) {
        while let Some(next) = self.feeds_of(&shop).iter().min_by_key(|feed| *feed.due_at.lock()) {
            sleep(POLL_INTERVAL).await;
            let wait = next.due_at.lock().since(Time::now());
            let _ = timeout(wait, next.rescheduled.notified()).await;
            retry_forever("running feeds", || self.run_due(&shop)).await;
        }
    }

    async fn run_due(&self, shop: &ShopId) -> Result<()> {
        for feed in self.feeds_of(shop) {
            let is_due = *feed.due_at.lock() <= Time::now() && self.directory.shop(shop).is_ok();
            if is_due && let Some(guard) = feed.try_lock() {
                self.run(feed, guard, false).await?;
            }
        }
        Ok(())
    }

    pub async fn run(&self, feed: &Feed, mut guard: RunGuard, all_files: bool) -> Result<Run> {
        let Feed { shop, name, settings, .. } = feed;
        let shop_settings = self.directory.shop(shop)?;
        let generation = self.journal.generation(shop);
        let known =
            |state: &ShopState| state.feeds.get(name).filter(|_| !all_files).map(|it| it.checkpoint.clone());
        let mut checkpoint = self.journal.read(shop, known).await?.unwrap_or_default();
        let mut active_run = ActiveRun::begin(name, settings.kind, self.destination(shop));
        let poll = Poll {
            name,
            feed: settings,
            fetcher: &self.fetcher,
            hosts: &shop_settings.fetch,
            first_seen: &mut guard,
            checkpoint: &mut checkpoint,
            active_run: &mut active_run,
        };
        let result = poll.import_new_files().await;
        let delay = match &result {
            Err(error)
                if !matches!(error.kind, ErrorKind::InvalidArgument | ErrorKind::FailedPrecondition) =>
            {
                RETRY_DELAY
            }
            _ if active_run.waiting > 0 => settings.quiet.max(Duration::from_secs(1)),
            _ => settings.every,
        };
        *feed.due_at.lock() = Time::now() + settings.every.min(delay);
        feed.rescheduled.notify_one();
        self.record(shop, generation, active_run.end(result), checkpoint).await
    }

    pub async fn import(&self, pending: PendingUpload) -> Result<(Run, Vec<String>)> {
        let PendingUpload { shop, upload, options, file, scratch, .. } = &pending;
        upload.modified_at.map_or(Ok(()), |time| set_modified_time(file, time)).map_err(disk_error)?;
        let generation = self.journal.generation(shop);
        let mut active_run = ActiveRun::begin(UPLOADS, upload.kind, self.destination(shop));
        let result = active_run.import(scratch, &[upload.name.as_str()], options).await.map(drop);
        let records = std::mem::take(&mut active_run.records);
        Ok((self.record(shop, generation, active_run.end(result), Checkpoint::default()).await?, records))
    }

    fn destination(&self, shop: &ShopId) -> Local {
        Local { shop: shop.clone(), cards: self.cards.clone(), ingest: self.ingest.clone() }
    }

    async fn record(&self, shop: &ShopId, generation: u64, run: Run, checkpoint: Checkpoint) -> Result<Run> {
        observe(shop, &run);
        let add = |state: &mut ShopState| {
            state.feeds.retain(|name, _| {
                name == UPLOADS || self.feeds_of(shop).iter().any(|feed| feed.name == *name)
            });
            let history = state.feeds.entry(run.feed.clone()).or_default();
            history.checkpoint = checkpoint;
            history.add(run.clone());
        };
        self.journal.write(shop, generation, add).await?;
        Ok(run)
    }
}

/// Updates the metrics and logs a failure. A run's message can quote a file's cells, so it is not logged.
fn observe(shop: &ShopId, run: &Run) {
    let outcome = match run.outcome {
        RunOutcome::Imported => "imported",
        RunOutcome::Unchanged => "unchanged",
        RunOutcome::Failed => "failed",
    };
    let feed = [("shop", shop.to_string()), ("feed", run.feed.clone())];
    let with = |name: &'static str, value: &str| [&feed[..], &[(name, value.to_owned())]].concat();
    metrics::counter!("vitrine_feed_runs_total", &with("outcome", outcome)).increment(1);
    if !run.dry_run {
        metrics::counter!("vitrine_feed_rows_total", &with("result", "stored")).increment(run.stored);
        metrics::counter!("vitrine_feed_rows_total", &with("result", "skipped")).increment(run.skipped);
    }
    if run.feed == UPLOADS {
        return;
    }
    let has_failed = run.outcome == RunOutcome::Failed;
    metrics::gauge!("vitrine_feed_failing", &feed).set(u8::from(has_failed));
    if has_failed {
        tracing::warn!(%shop, feed = run.feed, "a feed has failed; GET /v1/feeds says why");
    } else {
        metrics::gauge!("vitrine_feed_success_timestamp_seconds", &feed).set(run.ended_at.0 as f64 / 1e3);
    }
}
