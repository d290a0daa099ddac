//! The URLs that wait for a batch, each once, with a backoff for those whose fetches find no change.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::time::Duration;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use url::Url;
use vitrine_domain::time::{DAY, HOUR, days};
use vitrine_domain::{ProductKey, Time, keep_best};
use vitrine_fetch::FetchSettings;
use xxhash_rust::xxh3::xxh3_64;

use super::scope::Scope;

const REMEMBERED_FETCHES: u64 = 200_000;
/// Forged hashes can delay the fetch of a real change for no longer than this.
const MAX_ITEM_BACKOFF: Duration = HOUR.saturating_mul(2);
const ATTEMPTS: u8 = 3;

/// Why a URL is queued, most urgent first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Cause {
    Requested,
    /// A stored item's page may have changed.
    Changed,
    /// Only browsers have reported the page. This is the one cause that anyone can give any URL.
    Reported,
    Sitemap,
}

#[derive(Debug, Clone)]
pub struct FetchJob {
    pub url: Url,
    pub cause: Cause,
    /// A hash of the latest report.
    pub report_hash: Option<u64>,
    pub reports: u64,
    failures: u8,
    /// The job's position in the order of arrival.
    number: u64,
}

impl FetchJob {
    pub fn new(url: Url, cause: Cause, report_hash: Option<u64>) -> Self {
        Self { url, cause, report_hash, reports: report_hash.is_some().into(), failures: 0, number: 0 }
    }

    /// Forgets the report's hash, so that the same report can queue a page again whose fetch failed.
    pub fn without_report(self) -> Self {
        Self { report_hash: None, ..self }
    }
}

/// What a restart keeps of a job.
#[derive(Serialize, Deserialize)]
pub struct SavedJob {
    pub url: String,
    /// A fetch of the page after this time has done the job.
    pub unfetched_at: Time,
    cause: Cause,
    report_hash: Option<u64>,
    reports: u64,
}

#[derive(Clone, Copy)]
struct LastFetch {
    at: Time,
    report_hash: Option<u64>,
    /// How many fetches in a row have found no change.
    unchanged_fetches: u32,
    item: Option<ProductKey>,
}

pub struct Queue {
    waiting: HashMap<u64, FetchJob>,
    /// The jobs of the batch under way, which a restart must not lose either.
    taken: Vec<FetchJob>,
    taken_at: Time,
    /// It rises whenever a job comes or goes.
    revision: u64,
    /// How many jobs are [`Cause::Reported`]. The store's capacity bounds the others.
    reported: usize,
    max_reported: usize,
    jobs_added: u64,
    period: Duration,
    last_fetches: moka::sync::Cache<u64, LastFetch>,
}

fn key(url: &Url) -> u64 {
    xxh3_64(url.as_str().as_bytes())
}

impl Queue {
    pub fn new(max_reported: usize, period: Duration) -> Self {
        let last_fetches =
            moka::sync::Cache::builder().max_capacity(REMEMBERED_FETCHES).time_to_live(days(2)).build();
        Self {
            waiting: HashMap::default(),
            taken: Vec::new(),
            taken_at: Time::default(),
            revision: 0,
            reported: 0,
            max_reported,
            jobs_added: 0,
            period,
            last_fetches,
        }
    }

    pub fn set_limits(&mut self, max_reported: usize, period: Duration) {
        self.max_reported = max_reported;
        self.period = period;
        self.keep_most_reported(max_reported);
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Returns every job that is not known to be done, in order of arrival.
    pub fn saved(&self, now: Time) -> Vec<SavedJob> {
        let taken = self.taken.iter().map(|job| (job, self.taken_at));
        let mut jobs = Vec::from_iter(taken.chain(self.waiting.values().map(|job| (job, now))));
        jobs.sort_unstable_by_key(|(job, _)| job.number);
        let save = |(job, unfetched_at): (&FetchJob, Time)| SavedJob {
            url: job.url.to_string(),
            unfetched_at,
            cause: job.cause,
            report_hash: job.report_hash,
            reports: job.reports,
        };
        jobs.into_iter().map(save).collect()
    }

    pub fn restore(&mut self, jobs: Vec<SavedJob>) {
        for SavedJob { url, cause, report_hash, reports, .. } in jobs {
            if let Ok(url) = url.parse() {
                self.put(FetchJob { reports, ..FetchJob::new(url, cause, report_hash) });
            }
        }
    }

    /// Drops the new URLs that are no longer the collector's, after its settings have changed.
    pub fn retain_within(&mut self, scope: &Scope, fetch: &FetchSettings) {
        self.retain(|job| job.cause <= Cause::Changed || scope.of_sitemap(fetch, job.url.as_str()).is_some());
    }

    pub fn count(&self) -> usize {
        self.waiting.len()
    }

    pub fn count_of(&self, cause: Cause) -> usize {
        self.waiting.values().filter(|job| job.cause == cause).count()
    }

    pub fn item_seen_at(&self, url: &Url) -> Option<ProductKey> {
        self.last_fetches.get(&key(url))?.item
    }

    /// Queues a job, unless it repeats a recent report or its URL is backing off. A stored item's page waits
    /// out its backoff in the queue instead, so that no change is lost.
    pub fn offer(&mut self, job: FetchJob, now: Time) {
        let is_redundant = |last_fetch: LastFetch| {
            (job.report_hash.is_some()
                && last_fetch.report_hash == job.report_hash
                && now.since(last_fetch.at) < DAY)
                || (job.cause > Cause::Changed && self.is_backing_off(last_fetch, DAY, now))
        };
        if !self.last_fetches.get(&key(&job.url)).is_some_and(is_redundant) {
            self.put(job);
        }
    }

    pub fn put(&mut self, job: FetchJob) {
        let is_reported = |job: &FetchJob| usize::from(job.cause == Cause::Reported);
        let key = key(&job.url);
        let is_full = job.cause == Cause::Reported && self.reported >= self.max_reported;
        if is_full && !self.waiting.contains_key(&key) {
            self.keep_most_reported(self.max_reported / 2);
        }
        match self.waiting.entry(key) {
            Entry::Occupied(mut known) => {
                let known = known.get_mut();
                known.reports += job.reports;
                known.report_hash = job.report_hash.or(known.report_hash);
                if job.cause <= Cause::Changed {
                    self.reported -= is_reported(known);
                    known.cause = known.cause.min(job.cause);
                }
            }
            Entry::Vacant(_) if job.cause == Cause::Reported && self.reported >= self.max_reported => {}
            Entry::Vacant(place) => {
                self.jobs_added += 1;
                self.revision += 1;
                self.reported += is_reported(place.insert(FetchJob { number: self.jobs_added, ..job }));
            }
        }
    }

    /// Takes the most urgent jobs, and among those the most reported.
    pub fn take(&mut self, count: usize, now: Time) -> Vec<FetchJob> {
        let is_due = |(key, job): &(&u64, &FetchJob)| {
            job.cause != Cause::Changed
                || self
                    .last_fetches
                    .get(*key)
                    .is_none_or(|last_fetch| !self.is_backing_off(last_fetch, MAX_ITEM_BACKOFF, now))
        };
        let due = self.waiting.iter().filter(is_due);
        let mut due: Vec<_> = due.map(|(key, job)| (job.cause, Reverse(job.reports), *key)).collect();
        keep_best(&mut due, count, Ord::cmp);
        self.taken = due.into_iter().filter_map(|(.., key)| self.remove(key)).collect();
        self.taken_at = now;
        self.taken.clone()
    }

    /// Puts back the jobs that a batch has not come to.
    pub fn end_batch(&mut self, left: impl IntoIterator<Item = FetchJob>) {
        self.revision += u64::from(!std::mem::take(&mut self.taken).is_empty());
        left.into_iter().for_each(|job| self.put(job));
    }

    /// Notes a fetch, and which item the page showed.
    pub fn done(&mut self, job: &FetchJob, has_changed: bool, item: Option<ProductKey>, now: Time) {
        let key = key(&job.url);
        let unchanged_fetches = if has_changed {
            0
        } else {
            self.last_fetches.get(&key).map_or(0, |last_fetch| last_fetch.unchanged_fetches) + 1
        };
        self.last_fetches
            .insert(key, LastFetch { at: now, report_hash: job.report_hash, unchanged_fetches, item });
        // Reports that came during the fetch need no other fetch if they have the same hash.
        if self.waiting.get(&key).is_some_and(|again| again.report_hash == job.report_hash) {
            self.remove(key);
        }
    }

    /// Queues a job again after a transient failure, up to [`ATTEMPTS`] in all.
    pub fn retry(&mut self, job: FetchJob, now: Time) {
        match job.failures + 1 {
            ATTEMPTS => self.done(&job.without_report(), false, None, now),
            failures => self.put(FetchJob { failures, ..job }),
        }
    }

    /// Drops the new URLs that were reported only once.
    pub fn drop_reported_once(&mut self) {
        self.retain(|job| job.cause != Cause::Reported || job.reports > 1);
    }

    fn retain(&mut self, is_kept: impl Fn(&FetchJob) -> bool) {
        self.waiting.retain(|_, job| is_kept(job));
        self.revision += 1;
        self.reported = self.count_of(Cause::Reported);
    }

    /// Keeps the `count` most reported new URLs, and the earlier among equals. Anyone can make up URLs, so
    /// those that fill the queue must not keep a busy one out.
    fn keep_most_reported(&mut self, count: usize) {
        let reported = self.waiting.iter().filter(|(_, job)| job.cause == Cause::Reported);
        let mut ranks: Vec<_> = reported.map(|(key, job)| (Reverse(job.reports), job.number, *key)).collect();
        ranks.sort_unstable();
        for (.., key) in ranks.into_iter().skip(count) {
            self.remove(key);
        }
    }

    fn remove(&mut self, key: u64) -> Option<FetchJob> {
        let job = self.waiting.remove(&key)?;
        self.reported -= usize::from(job.cause == Cause::Reported);
        self.revision += 1;
        Some(job)
    }

    /// Returns whether a URL is backing off. The first fetch without a change costs nothing, and later ones
    /// cost 1, 3, 7, … periods.
    fn is_backing_off(&self, last_fetch: LastFetch, longest: Duration, now: Time) -> bool {
        let periods = (1 << last_fetch.unchanged_fetches.saturating_sub(1).min(30)) - 1;
        now.since(last_fetch.at) < self.period.saturating_mul(periods).min(longest)
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::time::MINUTE;

    use super::*;

    fn job(page: u64, cause: Cause, report_hash: u64) -> FetchJob {
        FetchJob::new(format!("https://shop.example/{page}").parse().unwrap(), cause, Some(report_hash))
    }

    /// Counts the fetches over two days of batches, with a report before each.
    fn fetches(cause: Cause, report_hash: impl Fn(u64) -> u64) -> usize {
        let mut queue = Queue::new(10, 3 * MINUTE);
        let mut fetches = 0;
        for batch in 0..960 {
            let now = Time(0) + 3 * MINUTE * batch;
            queue.offer(job(1, cause, report_hash(batch.into())), now);
            for job in queue.take(10, now) {
                queue.done(&job, false, None, now);
                fetches += 1;
            }
        }
        fetches
    }

    #[test]
    fn fetches_without_a_change_grow_rare() {
        assert_eq!(fetches(Cause::Reported, |_| 7), 2);
        // The page is fetched in batches 0, 1, 2, 5, 12, 27, 58, 121, 248 and 503.
        assert_eq!(fetches(Cause::Reported, |batch| batch), 10);
        // A stored item's page is fetched in the first seven of those batches, and then in every 40th.
        assert_eq!(fetches(Cause::Changed, |batch| batch), 7 + 22);
    }

    #[test]
    fn a_flood_of_new_urls_is_bounded_and_keeps_out_neither_an_item_nor_a_busy_page() {
        let mut queue = Queue::new(10, MINUTE);
        let pages = (0..501).chain([1_500; 3]).chain(501..999);
        pages.for_each(|page| queue.offer(job(page, Cause::Reported, 1), Time(0)));
        queue.offer(job(2_000, Cause::Changed, 1), Time(0));
        assert_eq!(queue.count(), 11);
        let first: Vec<_> =
            queue.take(2, Time(0)).iter().map(|it| (it.url.path().to_owned(), it.reports)).collect();
        assert_eq!(first, [("/2000".into(), 1), ("/1500".into(), 3)]);
        queue.drop_reported_once();
        assert_eq!((queue.count(), queue.reported), (0, 0));
    }

    #[test]
    fn a_report_during_the_fetch_counts_only_if_it_differs() {
        for (report_hash, waiting) in [(1, 0), (2, 1)] {
            let mut queue = Queue::new(10, MINUTE);
            queue.offer(job(1, Cause::Reported, report_hash), Time(0));
            queue.done(&job(1, Cause::Reported, 1), true, None, Time(0));
            assert_eq!(queue.count(), waiting);
        }
    }

    #[test]
    fn the_jobs_of_a_batch_under_way_are_saved_with_those_that_wait() {
        let mut queue = Queue::new(10, MINUTE);
        [1, 2, 2].into_iter().for_each(|page| queue.offer(job(page, Cause::Reported, 1), Time(0)));
        queue.take(1, Time(0));
        let mut restored = Queue::new(10, MINUTE);
        restored.restore(queue.saved(Time(1)));
        let jobs = restored.take(10, Time(2)).into_iter().map(|it| (it.url.path().to_owned(), it.reports));
        assert_eq!(Vec::from_iter(jobs), [("/2".into(), 2), ("/1".into(), 1)]);
        queue.end_batch([]);
        assert_eq!(queue.saved(Time(2)).len(), 1);
    }

    #[test]
    fn a_failing_page_is_tried_three_times() {
        let mut queue = Queue::new(10, MINUTE);
        let mut attempts = 0;
        queue.offer(job(1, Cause::Changed, 1), Time(0));
        while let Some(job) = queue.take(1, Time(0)).pop() {
            queue.retry(job, Time(0));
            attempts += 1;
        }
        assert_eq!(attempts, 3);
    }
}
