//! Runs a feed or an upload, and records the outcome.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, OwnedMutexGuard};
use tokio::time::{sleep, timeout};
use vitrine_api::feeds::{FeedStatus, Run, RunOutcome, UPLOADS};
use vitrine_api::{Cards, Client, Ingest};
use vitrine_directory::Directory;
use vitrine_domain::{Error, ErrorKind, Result, ShopId, Time};
use vitrine_fetch::Fetcher;
use vitrine_runtime::persist;

use super::folder::date;
use super::journal::{Book, Journal, Taken};
use super::pick::Sightings;
use super::settings::FeedSettings;
use super::take::Taking;
use super::uploads::Arrival;
use super::work::Work;
use crate::Local;
use crate::sort::disk_error;

/// The delay after a transient failure, unless the feed's own period is shorter.
const RETRY: Duration = Duration::from_secs(300);
/// The delay between checks of a feed that is due but cannot run, such as one that is being run by hand.
const PAUSE: Duration = Duration::from_millis(500);

pub struct Feed {
    shop: ShopId,
    pub name: String,
    settings: Arc<FeedSettings>,
    due_at: Mutex<Time>,
    /// Wakes the shop's scheduler, because a run by hand may bring the next run forward.
    rescheduled: Arc<Notify>,
    /// A run holds this lock until it ends.
    sightings: Arc<tokio::sync::Mutex<Sightings>>,
}

type Turn = OwnedMutexGuard<Sightings>;

impl Feed {
    /// Builds a shop's feeds in running order: products come before their translations and their events.
    pub fn in_order(shop: &ShopId, feeds: &BTreeMap<String, FeedSettings>) -> Vec<Arc<Self>> {
        let rescheduled = Arc::new(Notify::new());
        let feed = |(name, settings): (&String, &FeedSettings)| Self {
            shop: shop.clone(),
            name: name.clone(),
            settings: Arc::new(settings.clone()),
            due_at: Mutex::new(Time::now()),
            rescheduled: rescheduled.clone(),
            sightings: Arc::default(),
        };
        let mut feeds: Vec<_> = feeds.iter().map(feed).map(Arc::new).collect();
        feeds.sort_by_key(|feed| (feed.settings.kind, !feed.settings.options.locale.is_empty()));
        feeds
    }

    pub fn check(&self) -> Result<()> {
        let Self { shop, name, settings, .. } = self;
        settings.check(name).map_err(|error| Error::invalid(format!("feeds.{shop}.{name}: {error}")))
    }

    /// Locks the feed for a run, or returns `None` if it is running already.
    pub fn turn(&self) -> Option<Turn> {
        self.sightings.clone().try_lock_owned().ok()
    }

    pub fn status(&self, book: &Book) -> FeedStatus {
        let chapter = book.feeds.get(&self.name);
        FeedStatus {
            name: self.name.clone(),
            kind: self.settings.kind,
            source: self.settings.source().map(|source| source.without_secrets()).unwrap_or_default(),
            period: self.settings.every,
            // The guard of a run holds the other reference.
            is_running: Arc::strong_count(&self.sightings) > 1,
            last_run: chapter.and_then(|chapter| chapter.runs.last().cloned()),
            succeeded_at: chapter.and_then(|chapter| chapter.succeeded_at),
            imported_at: chapter.and_then(|chapter| chapter.imported_at),
            due_at: *self.due_at.lock(),
        }
    }
}

pub struct Runner {
    pub feeds: BTreeMap<ShopId, Vec<Arc<Feed>>>,
    pub journal: Journal,
    pub directory: Arc<Directory>,
    pub cards: Client<dyn Cards>,
    pub ingest: Client<dyn Ingest>,
    pub fetcher: Fetcher,
}

impl Runner {
    pub fn of(&self, shop: &ShopId) -> &[Arc<Feed>] {
        self.feeds.get(shop).map_or(&[], Vec::as_slice)
    }

    /// Runs each of the shop's feeds when it is due, and sleeps in between.
    pub async fn follow_schedule(self: Arc<Self>, shop: ShopId) {
        while let Some(next) = self.of(&shop).iter().min_by_key(|feed| *feed.due_at.lock()) {
            sleep(PAUSE).await;
            let wait = next.due_at.lock().since(Time::now());
            let _ = timeout(wait, next.rescheduled.notified()).await;
            persist("running feeds", || self.run_due(&shop)).await;
        }
    }

    async fn run_due(&self, shop: &ShopId) -> Result<()> {
        for feed in self.of(shop) {
            let is_due = *feed.due_at.lock() <= Time::now() && self.directory.shop(shop).is_ok();
            if is_due && let Some(turn) = feed.turn() {
                self.run(feed, turn, false).await?;
            }
        }
        Ok(())
    }

    pub async fn run(&self, feed: &Feed, mut turn: Turn, all_files: bool) -> Result<Run> {
        let Feed { shop, name, settings, .. } = feed;
        let (shop_settings, generation) = (self.directory.shop(shop)?, self.journal.generation(shop));
        let known = |book: &Book| book.feeds.get(name).filter(|_| !all_files).map(|it| it.taken.clone());
        let mut taken = self.journal.read(shop, known).await?.unwrap_or_default();
        let mut work = Work::begin(name, settings.kind, self.destination(shop));
        let taking = Taking {
            name,
            feed: settings,
            fetcher: &self.fetcher,
            hosts: &shop_settings.fetch,
            sightings: &mut turn,
            taken: &mut taken,
            work: &mut work,
        };
        let result = taking.all_that_is_new().await;
        let sooner = match &result {
            Err(error)
                if !matches!(error.kind, ErrorKind::InvalidArgument | ErrorKind::FailedPrecondition) =>
            {
                RETRY
            }
            _ if work.waiting > 0 => settings.quiet.max(Duration::from_secs(1)),
            _ => settings.every,
        };
        *feed.due_at.lock() = Time::now() + settings.every.min(sooner);
        feed.rescheduled.notify_one();
        self.record(shop, generation, work.end(result), taken).await
    }

    pub async fn import(&self, arrival: Arrival) -> Result<(Run, Vec<String>)> {
        let Arrival { shop, upload, options, file, scratch, .. } = &arrival;
        upload.modified_at.map_or(Ok(()), |time| date(file, time)).map_err(disk_error)?;
        let generation = self.journal.generation(shop);
        let mut work = Work::begin(UPLOADS, upload.kind, self.destination(shop));
        let result = work.import(scratch, &[upload.name.as_str()], options).await.map(drop);
        let records = std::mem::take(&mut work.records);
        Ok((self.record(shop, generation, work.end(result), Taken::default()).await?, records))
    }

    fn destination(&self, shop: &ShopId) -> Local {
        Local { shop: shop.clone(), cards: self.cards.clone(), ingest: self.ingest.clone() }
    }

    async fn record(&self, shop: &ShopId, generation: u64, run: Run, taken: Taken) -> Result<Run> {
        observe(shop, &run);
        let add = |book: &mut Book| {
            book.feeds
                .retain(|name, _| name == UPLOADS || self.of(shop).iter().any(|feed| feed.name == *name));
            let chapter = book.feeds.entry(run.feed.clone()).or_default();
            chapter.taken = taken;
            chapter.add(run.clone());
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
