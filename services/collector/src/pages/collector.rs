//! One page collector: its settings, its state in memory, and the reports that it receives.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use url::Url;
use vitrine_api::collector::{BatchSummary, CollectorStatus, Latest, ListedItem, RefusedPage};
use vitrine_catalog::{Catalog, ItemStore};
use vitrine_domain::catalog::collect::{CollectedItem, CollectorSettings, ItemType};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::shopper::event::PageReport;
use vitrine_domain::time::DAY;
use vitrine_domain::{ProductKey, Result, ShopId, Time, format, keep_best, limits};
use vitrine_extract::Extractor;
use vitrine_fetch::FetchSettings;
use xxhash_rust::xxh3::xxh3_64;

use super::queue::{Cause, FetchJob, Queue};
use super::scope::Scope;
use super::store::Store;
use crate::dependencies::Dependencies;
use crate::settings;

pub struct PageCollector {
    pub name: String,
    pub(super) shop: ShopId,
    pub settings: CollectorSettings,
    pub(super) fetch: FetchSettings,
    pub(super) scope: Scope,
    pub(super) extractor: Arc<Extractor>,
    pub(super) dependencies: Dependencies,
    /// Never take the catalogue's lock while holding this one.
    pub(super) state: Arc<Mutex<CollectorState>>,
    /// This lock runs batches one at a time.
    pub(super) running: Arc<tokio::sync::Mutex<()>>,
    /// It is cancelled when an admin changes or deletes the collector.
    pub(super) stopped: CancellationToken,
    /// Wakes the task that saves the queue.
    pub(super) queue_changed: Arc<Notify>,
}

/// Of this state, a restart keeps the queue and the refusals. Views and sitemaps bring back the rest.
pub(super) struct CollectorState {
    pub(super) queue: Queue,
    /// The view counts of the items viewed since the process started. The store's own counts lag behind.
    pub(super) views: HashMap<ProductKey, u64>,
    /// The refused pages, latest first.
    pub(super) refusals: VecDeque<RefusedPage>,
    pub(super) last_batch: Option<BatchSummary>,
    pub(super) sitemaps_due_at: Time,
    pub(super) sitemap_error: Option<String>,
}

impl CollectorState {
    fn new(settings: &CollectorSettings) -> Self {
        Self {
            queue: Queue::new(settings.queue_size, settings.period),
            views: HashMap::default(),
            refusals: VecDeque::new(),
            last_batch: None,
            sitemaps_due_at: Time::default(),
            sitemap_error: None,
        }
    }

    pub(super) fn views_of(&self, item: &CollectedItem) -> u64 {
        self.views.get(&ProductKey::of(&item.id)).copied().unwrap_or(item.views)
    }

    pub(super) fn note_refusal(&mut self, url: &Url, reason: String) {
        self.refusals.retain(|earlier| earlier.url != url.as_str());
        self.refusals.push_front(RefusedPage { url: url.to_string(), reason, at: Time::now() });
        self.refusals.truncate(limits::PAGE_SIZE);
    }
}

/// Gives a report to the collectors that have its page or, if none has, to all that could.
pub fn route(collectors: &[Arc<PageCollector>], catalog: &Catalog, report: &PageReport, now: Time) {
    let report_hash =
        xxh3_64(&format::encode(&(&report.item_id, &report.content_hash, report.looks_not_found)));
    let mut offers = Vec::new();
    for collector in collectors {
        if let Some(url) = collector.scope.of_reported(&collector.fetch, &report.url) {
            offers.push((collector, collector.item_at(catalog, &url), url));
        }
    }
    let is_known = offers.iter().any(|(_, item, _)| item.is_some());
    for (collector, item, url) in offers {
        match item {
            Some(item) => collector.count_view(item, report_hash, now),
            None if is_known => {}
            None => collector
                .state
                .lock()
                .queue
                .offer(FetchJob::new(url, Cause::Reported, Some(report_hash)), now),
        }
        collector.queue_changed.notify_one();
    }
}

impl PageCollector {
    pub fn new(
        dependencies: &Dependencies,
        shop: &ShopId,
        of_shop: &ShopSettings,
        name: &str,
        queue_changed: Arc<Notify>,
    ) -> Result<Self> {
        let settings = &of_shop.collectors[name];
        Ok(Self {
            name: name.into(),
            shop: shop.clone(),
            settings: settings.clone(),
            fetch: of_shop.fetch.clone(),
            scope: Scope::new(settings),
            extractor: Arc::new(settings::extractor(settings)?),
            dependencies: dependencies.clone(),
            state: Arc::new(Mutex::new(CollectorState::new(settings))),
            running: Arc::default(),
            stopped: CancellationToken::new(),
            queue_changed,
        })
    }

    /// Takes over the state of the collector that this one replaces, whose last batch may still be ending.
    pub fn in_place_of(self, earlier: Option<&Self>) -> Self {
        let Some(earlier) = earlier else { return self };
        let mut state = earlier.state.lock();
        state.queue.set_limits(self.settings.queue_size, self.settings.period);
        state.queue.retain_within(&self.scope, &self.fetch);
        state.sitemaps_due_at = Time::default();
        Self { state: earlier.state.clone(), running: earlier.running.clone(), ..self }
    }

    pub fn stop(&self) {
        self.stopped.cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.stopped.is_cancelled()
    }

    /// Returns once no batch of this collector can write any more.
    pub async fn stop_and_wait(&self) {
        self.stop();
        drop(self.running.lock().await);
    }

    pub(super) fn set_failing(&self, is_failing: bool) {
        let labels = [("shop", self.shop.to_string()), ("collector", self.name.clone())];
        metrics::gauge!("vitrine_collector_failing", &labels).set(u8::from(is_failing));
    }

    pub fn status(&self) -> CollectorStatus {
        let items = self.store().read(ItemStore::count) as u32;
        let state = self.state.lock();
        CollectorStatus {
            name: self.name.clone(),
            item_type: self.settings.item_type,
            items,
            capacity: self.settings.capacity as u32,
            queued: state.queue.count() as u32,
            last_batch: state.last_batch.clone(),
            setup: None,
        }
    }

    pub fn latest(&self, limit: usize) -> Latest {
        let mut items = self.store().items();
        keep_best(&mut items, limit, |a, b| b.changed_at.cmp(&a.changed_at).then_with(|| a.id.cmp(&b.id)));
        let catalog = self.dependencies.catalogs.of(&self.shop);
        let catalog = catalog.read();
        let state = self.state.lock();
        let listed = |item: Arc<CollectedItem>| ListedItem {
            views: state.views_of(&item),
            in_feed: item.item_type == ItemType::Product && catalog.is_in_feed(&item.id, item.url()),
            item,
        };
        Latest {
            items: items.into_iter().map(listed).collect(),
            refusals: state.refusals.iter().take(limit).cloned().collect(),
        }
    }

    pub(super) fn store(&self) -> Store<'_> {
        Store { dependencies: &self.dependencies, shop: &self.shop, collector: &self.name }
    }

    /// Returns the item whose page this is, or that an earlier fetch found at this URL too.
    fn item_at<'a>(&self, catalog: &'a Catalog, url: &Url) -> Option<&'a CollectedItem> {
        let store = catalog.collected.get(&self.name)?;
        store
            .at(url.as_str())
            .or_else(|| store.get(self.state.lock().queue.item_seen_at(url)?))
            .map(Arc::as_ref)
    }

    /// Counts a view, and queues the page if its hash has changed. A hash can miss a change or be forged, so
    /// a page that has views is fetched daily in any case.
    fn count_view(&self, item: &CollectedItem, report_hash: u64, now: Time) {
        let mut state = self.state.lock();
        *state.views.entry(ProductKey::of(&item.id)).or_insert(item.views) += 1;
        if (item.report_hash != Some(report_hash) || now.since(item.fetched_at) > DAY)
            && let Ok(page) = item.page.parse()
        {
            state.queue.offer(FetchJob::new(page, Cause::Changed, Some(report_hash)), now);
        }
    }
}
