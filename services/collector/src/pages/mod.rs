//! Collecting items from a shop's pages, in batches that run on a schedule or on request.

mod batch;
mod download;
mod eviction;
mod queue;
mod scope;
mod sitemap;
mod verdict;

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use url::Url;
use vitrine_api::collector::{BatchRequest, BatchSummary, CollectorStatus, Latest, ListedItem, RefusedPage};
use vitrine_catalog::{Catalog, Store};
use vitrine_domain::catalog::collect::{CollectedItem, CollectorSettings, ItemType};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shopper::event::PageReport;
use vitrine_domain::time::DAY;
use vitrine_domain::{Error, ProductKey, Result, ShopId, Time, format, keep_best, limits};
use vitrine_extract::Extractor;
use vitrine_fetch::FetchSettings;
use xxhash_rust::xxh3::xxh3_64;

use self::queue::{Cause, Errand, Queue};
use self::scope::Scope;
use crate::{Tools, settings};

const URLS_PER_REQUEST: usize = 1_000;

pub struct PageCollector {
    pub name: String,
    shop: ShopId,
    settings: CollectorSettings,
    fetch: FetchSettings,
    scope: Scope,
    extractor: Arc<Extractor>,
    tools: Tools,
    /// Never take the catalogue's lock while holding this one.
    memory: Mutex<Memory>,
    /// This lock runs batches one at a time.
    running: tokio::sync::Mutex<()>,
}

/// The state that a restart loses. Views and sitemaps bring it back.
struct Memory {
    queue: Queue,
    /// The view counts of the items viewed since the process started. The store's own counts lag behind.
    views: HashMap<ProductKey, u64>,
    /// The refused pages, latest first.
    refusals: VecDeque<RefusedPage>,
    last_batch: Option<BatchSummary>,
    sitemaps_due_at: Time,
    sitemap_error: Option<String>,
}

impl Memory {
    fn new(settings: &CollectorSettings) -> Self {
        let (views, refusals, last_batch, sitemaps_due_at, sitemap_error) = Default::default();
        let queue = Queue::new(settings.queue_size, settings.period);
        Self { queue, views, refusals, last_batch, sitemaps_due_at, sitemap_error }
    }

    fn views_of(&self, item: &CollectedItem) -> u64 {
        self.views.get(&ProductKey::of(&item.id)).copied().unwrap_or(item.views)
    }

    fn note_refusal(&mut self, url: &Url, reason: String) {
        self.refusals.retain(|earlier| earlier.url != url.as_str());
        self.refusals.push_front(RefusedPage { url: url.to_string(), reason, at: Time::now() });
        self.refusals.truncate(limits::PAGE_SIZE);
    }
}

/// Gives a report to the collectors that have its page or, if none has, to all that could.
pub fn route(collectors: &[Arc<PageCollector>], catalog: &Catalog, report: &PageReport, now: Time) {
    let stamp = xxh3_64(&format::encode(&(&report.item_id, &report.content_hash, report.looks_not_found)));
    let mut offers = Vec::new();
    for collector in collectors {
        if let Some(url) = collector.scope.of_reported(&collector.fetch, &report.url) {
            offers.push((collector, collector.item_at(catalog, &url), url));
        }
    }
    let is_known = offers.iter().any(|(_, item, _)| item.is_some());
    for (collector, item, url) in offers {
        match item {
            Some(item) => collector.count_view(item, stamp, now),
            None if is_known => {}
            None => collector.memory.lock().queue.offer(Errand::new(url, Cause::Reported, Some(stamp)), now),
        }
    }
}

impl PageCollector {
    pub fn new(tools: &Tools, shop: &ShopId, of_shop: &ShopSettings, name: &str) -> Result<Self> {
        let settings = &of_shop.collectors[name];
        Ok(Self {
            name: name.into(),
            shop: shop.clone(),
            settings: settings.clone(),
            fetch: of_shop.fetch.clone(),
            scope: Scope::new(settings),
            extractor: Arc::new(settings::extractor(settings)?),
            tools: tools.clone(),
            memory: Mutex::new(Memory::new(settings)),
            running: tokio::sync::Mutex::default(),
        })
    }

    /// Starts the periodic batches. The first runs at once, so that sitemaps are read at the start.
    pub fn schedule(self: &Arc<Self>) {
        let collector = self.clone();
        self.tools.tasks.spawn(async move {
            loop {
                let next = tokio::time::Instant::now() + collector.settings.period;
                batch::run(&collector, Vec::new(), false).await;
                tokio::time::sleep_until(next).await;
            }
        });
    }

    pub async fn run_now(self: &Arc<Self>, request: BatchRequest) -> Result<BatchSummary> {
        limits::at_most("the list of URLs", request.urls.len(), URLS_PER_REQUEST)?;
        let urls = request.urls.iter().map(|url| settings::listed_url(&self.fetch, url));
        let (collector, urls) = (self.clone(), urls.collect::<Result<_>>()?);
        let (answer, summary) = tokio::sync::oneshot::channel();
        self.tools.tasks.spawn(async move {
            let _ = answer.send(batch::run(&collector, urls, request.read_sitemaps).await);
        });
        summary.await.map_err(|_| Error::unavailable("the process is stopping"))
    }

    pub fn forget(&self) {
        *self.memory.lock() = Memory::new(&self.settings);
    }

    pub fn status(&self) -> CollectorStatus {
        let items = self.with_store(Store::count) as u32;
        let memory = self.memory.lock();
        CollectorStatus {
            name: self.name.clone(),
            item_type: self.settings.item_type,
            items,
            capacity: self.settings.capacity as u32,
            queued: memory.queue.count() as u32,
            last_batch: memory.last_batch.clone(),
        }
    }

    pub fn latest(&self, limit: usize) -> Latest {
        let mut items = self.items();
        keep_best(&mut items, limit, |a, b| b.changed_at.cmp(&a.changed_at).then_with(|| a.id.cmp(&b.id)));
        let catalog = self.tools.catalogs.of(&self.shop);
        let (catalog, memory) = (catalog.read(), self.memory.lock());
        let listed = |item: Arc<CollectedItem>| ListedItem {
            views: memory.views_of(&item),
            in_feed: item.item_type == ItemType::Product && catalog.is_in_feed(&item.id, item.url()),
            item,
        };
        Latest {
            items: items.into_iter().map(listed).collect(),
            refusals: memory.refusals.iter().take(limit).cloned().collect(),
        }
    }

    fn with_store<T>(&self, read: impl FnOnce(&Store) -> T) -> T {
        let catalog = self.tools.catalogs.of(&self.shop);
        let catalog = catalog.read();
        read(catalog.collected.get(&self.name).unwrap_or(&Store::default()))
    }

    fn items(&self) -> Vec<Arc<CollectedItem>> {
        self.with_store(|store| store.items().cloned().collect())
    }

    /// Returns the item whose page this is, or that an earlier fetch found at this URL too.
    fn item_at<'a>(&self, catalog: &'a Catalog, url: &Url) -> Option<&'a CollectedItem> {
        let store = catalog.collected.get(&self.name)?;
        store
            .at(url.as_str())
            .or_else(|| store.get(self.memory.lock().queue.item_seen_at(url)?))
            .map(Arc::as_ref)
    }

    /// Counts a view, and queues the page if its hash has changed. A hash can miss a change or be forged, so
    /// a page that has views is fetched daily in any case.
    fn count_view(&self, item: &CollectedItem, stamp: u64, now: Time) {
        let mut memory = self.memory.lock();
        *memory.views.entry(ProductKey::of(&item.id)).or_insert(item.views) += 1;
        if (item.stamp != Some(stamp) || now.since(item.fetched_at) > DAY)
            && let Ok(page) = item.page.parse()
        {
            memory.queue.offer(Errand::new(page, Cause::Changed, Some(stamp)), now);
        }
    }
}
