//! One batch: read the sitemaps, fetch the queued URLs, and evict from the store.

use std::collections::VecDeque;

use futures::{StreamExt, stream};
use url::Url;
use vitrine_api::Deadline;
use vitrine_api::cards::StoreEdit;
use vitrine_api::collector::BatchSummary;
use vitrine_catalog::Store;
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{ProductKey, Result, Time};

use super::download::{self, Download};
use super::queue::{Cause, Errand};
use super::verdict::{Standing, Verdict, judge};
use super::{PageCollector, eviction, sitemap};

const AT_ONCE: usize = 4;
/// Pages are stored this many at a time, so that cards are not harvested again for each.
const ROUND: usize = 20;
/// After this many reported URLs that gave no new item, a batch fetches no more of them.
const MISSES: usize = 100;
const ITEMS_PER_EDIT: usize = 100;

struct Batch<'a> {
    collector: &'a PageCollector,
    errands: VecDeque<Errand>,
    summary: BatchSummary,
    misses: usize,
    last_failure: Option<String>,
}

pub async fn run(collector: &PageCollector, asked: Vec<Url>, read_sitemaps: bool) -> BatchSummary {
    let _turn = collector.running.lock().await;
    let (errands, summary, misses, last_failure) = Default::default();
    let mut batch = Batch { collector, errands, summary, misses, last_failure };
    let result = batch.work(asked, read_sitemaps).await;
    batch.finish(result)
}

impl Batch<'_> {
    async fn work(&mut self, asked: Vec<Url>, read_sitemaps: bool) -> Result<()> {
        let collector = self.collector;
        collector.tools.directory.shop(&collector.shop)?;
        sitemap::seed(collector, read_sitemaps).await;
        self.errands = {
            let (mut memory, count) =
                (collector.memory.lock(), collector.settings.batch_size.max(asked.len()));
            asked.into_iter().for_each(|url| memory.queue.put(Errand::new(url, Cause::Asked, None)));
            memory.queue.take(count, Time::now()).into()
        };
        while !self.errands.is_empty() && self.round().await? {
            if self.misses >= MISSES {
                self.errands.retain(|errand| errand.cause != Cause::Reported);
                collector.memory.lock().queue.drop_hearsay();
            }
        }
        self.tidy().await
    }

    /// Fetches and stores one round of pages. Returns false if all failed, since the site is then down.
    async fn round(&mut self) -> Result<bool> {
        let (collector, failed) = (self.collector, self.summary.failed as usize);
        let urls: Vec<Url> = self.errands.iter().take(ROUND).map(|errand| errand.url.clone()).collect();
        let downloads = stream::iter(urls).map(|url| download::page(collector, url)).buffered(AT_ONCE);
        for download in downloads.collect::<Vec<_>>().await {
            // A job leaves the list only once it is handled, so that an error loses none.
            let errand = self.errands[0].clone();
            self.take_in(errand, download).await?;
            self.errands.pop_front();
        }
        Ok(self.summary.failed as usize - failed < ROUND)
    }

    async fn take_in(&mut self, errand: Errand, download: Download) -> Result<()> {
        let collector = self.collector;
        match download {
            Download::Item(found, page) => {
                let verdict = collector.with_store(|store| judge(store, &errand, *found, &page, Time::now()));
                self.keep(&errand, verdict).await?;
            }
            Download::Gone(reason) => match self.id_at(&errand.url) {
                Some(id) => {
                    self.summary.removed += self.remove(&[id]).await?;
                    self.done(&errand, true, None);
                }
                None => self.refuse(&errand, reason),
            },
            // Many pages drop the price when they sell out. The stored item must not stay on sale.
            Download::SoldOut { id, reason } => {
                let stored = self.id_at(&errand.url).filter(|stored| *stored == id);
                self.summary.removed += self.remove(stored.as_slice()).await?;
                self.refuse(&errand, reason);
            }
            Download::Refused(reason) => self.refuse(&errand, reason),
            Download::Failed { reason, may_pass } => {
                collector.memory.lock().note_refusal(&errand.url, reason.clone());
                (self.summary.failed, self.last_failure) = (self.summary.failed + 1, Some(reason));
                if may_pass {
                    collector.memory.lock().queue.retry(errand, Time::now());
                } else {
                    self.done(&errand.unanswered(), false, None);
                }
            }
            Download::Postponed(reason) => {
                (self.summary.failed, self.last_failure) = (self.summary.failed + 1, Some(reason));
                collector.memory.lock().queue.put(errand);
            }
        }
        Ok(())
    }

    async fn keep(&mut self, errand: &Errand, Verdict { standing, replaced }: Verdict) -> Result<()> {
        let (collector, capacity) = (self.collector, self.collector.settings.capacity);
        self.summary.removed += self.remove(replaced.as_slice()).await?;
        let (item, row, is_news) = match standing {
            Standing::News { is_new: true, .. } if collector.with_store(Store::count) >= capacity => {
                self.refuse(errand, format!("the store is full, at its capacity of {capacity}"));
                return Ok(());
            }
            Standing::Twin(twin) => {
                self.summary.unchanged += 1;
                self.done(errand, false, Some(ProductKey::of(&twin.id)));
                // The item may have moved here, and then its own page will say so.
                if let Ok(page) = twin.page.parse() {
                    collector.memory.lock().queue.put(Errand::new(page, Cause::Changed, None));
                }
                return Ok(());
            }
            Standing::News { item, row, .. } => (item, row.map(|row| *row), true),
            Standing::Unchanged(item) => (item, None, false),
        };
        let key = ProductKey::of(&item.id);
        match self.write(StoreEdit { put: vec![(item, row)], ..StoreEdit::default() }).await? {
            Some(reason) => self.refuse(errand, reason),
            None => {
                *if is_news { &mut self.summary.collected } else { &mut self.summary.unchanged } += 1;
                collector.memory.lock().refusals.retain(|refusal| refusal.url != errand.url.as_str());
                self.done(errand, is_news, Some(key));
            }
        }
        Ok(())
    }

    fn id_at(&self, url: &Url) -> Option<String> {
        self.collector.with_store(|store| store.at(url.as_str()).map(|item| item.id.clone()))
    }

    fn refuse(&mut self, errand: &Errand, reason: String) {
        self.summary.refused += 1;
        self.collector.memory.lock().note_refusal(&errand.url, reason);
        self.done(errand, false, None);
    }

    fn done(&mut self, errand: &Errand, was_news: bool, item: Option<ProductKey>) {
        self.misses += usize::from(errand.cause == Cause::Reported && !was_news);
        self.collector.memory.lock().queue.done(errand, was_news, item, Time::now());
    }

    /// Saves the view counts that have grown by a quarter, and then evicts items.
    async fn tidy(&mut self) -> Result<()> {
        let (items, settings) = (self.collector.items(), &self.collector.settings);
        let standings: Vec<(u64, Time)> = {
            let memory = self.collector.memory.lock();
            items.iter().map(|item| (memory.views_of(item), item.created_at)).collect()
        };
        let grown =
            items.iter().zip(&standings).filter(|(item, (views, _))| *views > item.views + item.views / 4);
        let grown: Vec<(&CollectedItem, u64)> =
            grown.map(|(item, (views, _))| (item.as_ref(), *views)).collect();
        for part in grown.chunks(ITEMS_PER_EDIT) {
            let put =
                part.iter().map(|&(item, views)| (CollectedItem { views, ..item.clone() }, None)).collect();
            self.write(StoreEdit { put, ..StoreEdit::default() }).await?;
        }
        let evicted = eviction::choose(&standings, settings.capacity, settings.evict_after, Time::now());
        let ids: Vec<String> = evicted.into_iter().map(|at| items[at].id.clone()).collect();
        self.summary.evicted = self.remove(&ids).await?;
        Ok(())
    }

    /// Removes items from the store, and returns their number.
    async fn remove(&self, ids: &[String]) -> Result<u32> {
        for part in ids.chunks(ITEMS_PER_EDIT) {
            self.write(StoreEdit { remove: part.into(), ..StoreEdit::default() }).await?;
            let mut memory = self.collector.memory.lock();
            for id in part {
                memory.views.remove(&ProductKey::of(id));
            }
        }
        Ok(ids.len() as u32)
    }

    /// Returns once this process's store shows the edit, with the reason if the catalogue refused an item.
    async fn write(&self, edit: StoreEdit) -> Result<Option<String>> {
        let PageCollector { name, shop, tools, .. } = self.collector;
        let edit = StoreEdit { collector: name.clone(), ..edit };
        let mut outcome =
            tools.cards.call("collect", Deadline::after(MINUTE), |cards| cards.collect(shop, edit)).await?;
        tools.catalogs.catch_up().await?;
        Ok(outcome.refused.pop().map(|refusal| refusal.reason))
    }

    fn finish(self, result: Result<()>) -> BatchSummary {
        let Self { collector, errands, mut summary, last_failure, .. } = self;
        let BatchSummary { collected, unchanged, refused, failed, removed, evicted, .. } = summary;
        let counts = [
            ("collected", collected),
            ("unchanged", unchanged),
            ("refused", refused),
            ("failed", failed),
            ("removed", removed),
            ("evicted", evicted),
        ];
        for (outcome, count) in counts {
            metrics::counter!("vitrine_collected_pages_total", "outcome" => outcome).increment(count.into());
        }
        let mut memory = collector.memory.lock();
        errands.into_iter().for_each(|errand| memory.queue.put(errand));
        let of_pages = last_failure.filter(|_| failed > collected + unchanged + refused + removed);
        summary.error = result.err().map(|error| error.message).or(of_pages).or(memory.sitemap_error.clone());
        summary.ended_at = Time::now();
        // A batch that did nothing says nothing about the site, so it is recorded only to clear an earlier
        // error.
        let follows_an_error =
            memory.last_batch.as_ref().is_some_and(|last| last.error.is_some() && last.failed == 0);
        if summary.error.is_some() || follows_an_error || counts.iter().any(|(_, count)| *count > 0) {
            memory.last_batch = Some(summary.clone());
        }
        let is_failing = memory.last_batch.as_ref().is_some_and(|last| last.error.is_some());
        let labels = [("shop", collector.shop.to_string()), ("collector", collector.name.clone())];
        metrics::gauge!("vitrine_collector_failing", &labels).set(u8::from(is_failing));
        summary
    }
}
