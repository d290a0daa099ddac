//! One batch: read the sitemaps, fetch the queued URLs, and evict from the store.

use std::collections::VecDeque;

use futures::{StreamExt, stream};
use url::Url;
use vitrine_api::cards::StoreEdit;
use vitrine_api::collector::BatchSummary;
use vitrine_catalog::ItemStore;
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::{ProductKey, Result, Time};

use super::collector::PageCollector;
use super::compare::{Comparison, ItemStatus, compare};
use super::download::{self, Download};
use super::queue::{Cause, FetchJob};
use super::store::ITEMS_PER_EDIT;
use super::{eviction, sitemap};

const CONCURRENCY: usize = 4;
/// Pages are stored this many at a time, so that cards are not harvested again for each.
const ROUND: usize = 20;
/// After this many reported URLs that gave no new item, a batch fetches no more of them.
const MAX_MISSES: usize = 100;

struct Batch<'a> {
    collector: &'a PageCollector,
    jobs: VecDeque<FetchJob>,
    summary: BatchSummary,
    misses: usize,
    last_failure: Option<String>,
}

pub async fn run(collector: &PageCollector, asked: Vec<Url>, read_sitemaps: bool) -> BatchSummary {
    let _turn = collector.running.lock().await;
    let mut batch = Batch {
        collector,
        jobs: VecDeque::new(),
        summary: BatchSummary::default(),
        misses: 0,
        last_failure: None,
    };
    let result = batch.work(asked, read_sitemaps).await;
    batch.finish(result)
}

/// Adds a batch's pages to the metrics, and returns their number.
pub fn count_pages(summary: &BatchSummary) -> u32 {
    let counts = [
        ("collected", summary.collected),
        ("unchanged", summary.unchanged),
        ("refused", summary.refused),
        ("failed", summary.failed),
        ("removed", summary.removed),
        ("evicted", summary.evicted),
    ];
    for (outcome, count) in counts {
        metrics::counter!("vitrine_collected_pages_total", "outcome" => outcome).increment(count.into());
    }
    counts.iter().map(|(_, count)| count).sum()
}

impl Batch<'_> {
    async fn work(&mut self, asked: Vec<Url>, read_sitemaps: bool) -> Result<()> {
        let collector = self.collector;
        collector.dependencies.directory.shop(&collector.shop)?;
        collector.stopped.run_until_cancelled(sitemap::seed(collector, read_sitemaps)).await;
        self.jobs = {
            let mut state = collector.state.lock();
            let count = collector.settings.batch_size.max(asked.len());
            asked.into_iter().for_each(|url| state.queue.put(FetchJob::new(url, Cause::Requested, None)));
            state.queue.take(count, Time::now()).into()
        };
        collector.queue_changed.notify_one();
        while !self.jobs.is_empty() && self.round().await? {
            if self.misses >= MAX_MISSES {
                self.jobs.retain(|job| job.cause != Cause::Reported);
                collector.state.lock().queue.drop_reported_once();
            }
        }
        if collector.is_stopped() { Ok(()) } else { self.save_views_and_evict().await }
    }

    /// Fetches and stores one round of pages. Returns false if all failed, since the site is then down, or if the
    /// collector has been stopped.
    async fn round(&mut self) -> Result<bool> {
        let collector = self.collector;
        let failed = self.summary.failed as usize;
        let urls: Vec<Url> = self.jobs.iter().take(ROUND).map(|job| job.url.clone()).collect();
        let downloads = stream::iter(urls).map(|url| download::page(collector, url)).buffered(CONCURRENCY);
        let Some(downloads) = collector.stopped.run_until_cancelled(downloads.collect::<Vec<_>>()).await
        else {
            return Ok(false);
        };
        for download in downloads {
            // A job leaves the list only once it is handled, so that an error loses none.
            let job = self.jobs[0].clone();
            self.handle_download(job, download).await?;
            self.jobs.pop_front();
        }
        Ok(self.summary.failed as usize - failed < ROUND)
    }

    async fn handle_download(&mut self, job: FetchJob, download: Download) -> Result<()> {
        let collector = self.collector;
        match download {
            Download::Item(found, page) => {
                let comparison =
                    collector.store().read(|store| compare(store, &job, *found, &page, Time::now()));
                self.store_item(&job, comparison).await?;
            }
            Download::Gone(reason) => match self.id_at(&job.url) {
                Some(id) => {
                    self.summary.removed += self.remove(&[id]).await?;
                    self.done(&job, true, None);
                }
                None => self.refuse(&job, reason),
            },
            // Many pages drop the price when they sell out. The stored item must not stay on sale.
            Download::SoldOut { id, reason } => {
                let stored = self.id_at(&job.url).filter(|stored| *stored == id);
                self.summary.removed += self.remove(stored.as_slice()).await?;
                self.refuse(&job, reason);
            }
            Download::Refused(reason) => self.refuse(&job, reason),
            Download::Failed { reason, is_transient } => {
                collector.state.lock().note_refusal(&job.url, reason.clone());
                self.summary.failed += 1;
                self.last_failure = Some(reason);
                if is_transient {
                    collector.state.lock().queue.retry(job, Time::now());
                } else {
                    self.done(&job.without_report(), false, None);
                }
            }
            Download::Postponed(reason) => {
                self.summary.failed += 1;
                self.last_failure = Some(reason);
                collector.state.lock().queue.put(job);
            }
        }
        Ok(())
    }

    async fn store_item(
        &mut self,
        job: &FetchJob,
        Comparison { status, replaced }: Comparison,
    ) -> Result<()> {
        let collector = self.collector;
        let capacity = self.collector.settings.capacity;
        self.summary.removed += self.remove(replaced.as_slice()).await?;
        let (item, row, has_changed) = match status {
            ItemStatus::Changed { is_new: true, .. }
                if collector.store().read(ItemStore::count) >= capacity =>
            {
                self.refuse(job, format!("the store is full, at its capacity of {capacity}"));
                return Ok(());
            }
            ItemStatus::Duplicate(duplicate) => {
                self.summary.unchanged += 1;
                self.done(job, false, Some(ProductKey::of(&duplicate.id)));
                // The item may have moved here, and then its own page will say so.
                if let Ok(page) = duplicate.page.parse() {
                    collector.state.lock().queue.put(FetchJob::new(page, Cause::Changed, None));
                }
                return Ok(());
            }
            ItemStatus::Changed { item, row, .. } => (item, row.map(|row| *row), true),
            ItemStatus::Unchanged(item) => (item, None, false),
        };
        let key = ProductKey::of(&item.id);
        match self
            .collector
            .store()
            .write(StoreEdit { put: vec![(item, row)], ..StoreEdit::default() })
            .await?
        {
            Some(reason) => self.refuse(job, reason),
            None => {
                *if has_changed { &mut self.summary.collected } else { &mut self.summary.unchanged } += 1;
                collector.state.lock().refusals.retain(|refusal| refusal.url != job.url.as_str());
                self.done(job, has_changed, Some(key));
            }
        }
        Ok(())
    }

    fn id_at(&self, url: &Url) -> Option<String> {
        self.collector.store().read(|store| store.at(url.as_str()).map(|item| item.id.clone()))
    }

    fn refuse(&mut self, job: &FetchJob, reason: String) {
        self.summary.refused += 1;
        self.collector.state.lock().note_refusal(&job.url, reason);
        self.done(job, false, None);
    }

    fn done(&mut self, job: &FetchJob, has_changed: bool, item: Option<ProductKey>) {
        self.misses += usize::from(job.cause == Cause::Reported && !has_changed);
        self.collector.state.lock().queue.done(job, has_changed, item, Time::now());
    }

    /// Saves the view counts that have grown by a quarter, and then evicts items.
    async fn save_views_and_evict(&mut self) -> Result<()> {
        let items = self.collector.store().items();
        let settings = &self.collector.settings;
        let usage: Vec<(u64, Time)> = {
            let state = self.collector.state.lock();
            items.iter().map(|item| (state.views_of(item), item.created_at)).collect()
        };
        let grown =
            items.iter().zip(&usage).filter(|(item, (views, _))| *views > item.views + item.views / 4);
        let grown: Vec<(&CollectedItem, u64)> =
            grown.map(|(item, (views, _))| (item.as_ref(), *views)).collect();
        for part in grown.chunks(ITEMS_PER_EDIT) {
            let put =
                part.iter().map(|&(item, views)| (CollectedItem { views, ..item.clone() }, None)).collect();
            self.collector.store().write(StoreEdit { put, ..StoreEdit::default() }).await?;
        }
        let evicted = eviction::choose(&usage, settings.capacity, settings.evict_after, Time::now());
        let ids: Vec<String> = evicted.into_iter().map(|at| items[at].id.clone()).collect();
        self.summary.evicted = self.remove(&ids).await?;
        Ok(())
    }

    /// Removes items from the store, and returns their number.
    async fn remove(&self, ids: &[String]) -> Result<u32> {
        self.collector.store().remove(ids).await?;
        let mut state = self.collector.state.lock();
        for id in ids {
            state.views.remove(&ProductKey::of(id));
        }
        Ok(ids.len() as u32)
    }

    fn finish(self, result: Result<()>) -> BatchSummary {
        let Self { collector, jobs, mut summary, last_failure, .. } = self;
        let BatchSummary { collected, unchanged, refused, failed, removed, .. } = summary;
        let pages = count_pages(&summary);
        let mut state = collector.state.lock();
        state.queue.end_batch(jobs);
        collector.queue_changed.notify_one();
        let of_pages = last_failure.filter(|_| failed > collected + unchanged + refused + removed);
        summary.error = result.err().map(|error| error.message).or(of_pages).or(state.sitemap_error.clone());
        summary.ended_at = Time::now();
        // A batch that did nothing says nothing about the site, so it is recorded only to clear an earlier
        // error.
        let follows_an_error =
            state.last_batch.as_ref().is_some_and(|last| last.error.is_some() && last.failed == 0);
        if summary.error.is_some() || follows_an_error || pages > 0 {
            state.last_batch = Some(summary.clone());
        }
        if !collector.is_stopped() {
            collector.set_failing(state.last_batch.as_ref().is_some_and(|last| last.error.is_some()));
        }
        summary
    }
}
