//! The service: its background harvests, and its writes to the catalogue.

mod calls;
mod shops;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use vitrine_api::{Client, Deadline, Outcome, Ranking};
use vitrine_catalog::{Catalogs, Change, ShopCatalog};
use vitrine_directory::Directory;
use vitrine_domain::merchandising::ResolvedDocument;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, Result, ShopId, Time};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{SnapshotWatcher, Tasks, WorkQueue, background, blocking, rebuild};

use self::shops::{ShopState, Shops, harvest_timestamp};
use crate::builder::{RefreshInput, ShelfBuilder};
use crate::settings::Settings;
use crate::snapshot::Snapshot;

const TICK: Duration = Duration::from_millis(500);
const CHANGES_DEADLINE: Duration = Duration::from_secs(10);
const DRAFT_KEPT_FOR: Duration = MINUTE;

#[derive(Clone)]
pub struct CardsService {
    settings: Arc<Settings>,
    directory: Arc<Directory>,
    catalogs: Catalogs,
    ranking: Client<dyn Ranking>,
    shops: Arc<Shops>,
}

impl CardsService {
    pub fn start(
        tasks: &Tasks,
        settings: &Settings,
        directory: Arc<Directory>,
        catalogs: Catalogs,
        ranking: Client<dyn Ranking>,
    ) -> Self {
        let shops = Arc::new(Shops {
            states: Mutex::default(),
            work_queue: WorkQueue::following([catalogs.changes(), directory.changes()]),
            checked_at: Mutex::new(Time::now()),
            outdated_signals: SnapshotWatcher::default(),
            changes: ChangeLog::default(),
        });
        tasks.on_scrape(&shops, Shops::report_harvests);
        let service =
            Self { settings: Arc::new(settings.clone()), directory, catalogs, ranking, shops: shops.clone() };
        service.directory.on_deletion(move |shop| {
            shops.states.lock().remove(shop);
            // A gauge cannot be removed, and its last time would raise an alert.
            harvest_timestamp(shop).set(f64::NAN);
        });
        let fetcher = service.clone();
        let refresher = service.clone();
        // The two tasks are separate, so that harvests go on with the last signals while ranking is down.
        tasks.every("fetching ranking's signals", TICK, move || fetcher.clone().refresh_signals());
        tasks.every("harvesting", TICK, move || refresher.clone().refresh_due());
        service
    }

    pub fn catalogs(&self) -> &Catalogs {
        &self.catalogs
    }

    async fn refresh_signals(self) -> Result<()> {
        if self.shops.states.lock().is_empty() {
            return Ok(());
        }
        let outdated = &self.shops.outdated_signals;
        let deadline = Deadline::after(CHANGES_DEADLINE);
        let changes =
            self.ranking.call("changes", deadline, |ranking| ranking.changes(outdated.cursor())).await;
        outdated.refresh(changes, || self.shops.active(), |shop| self.refresh_signals_of(shop)).await
    }

    /// Fetches a shop's signals, and returns the version that the service then has.
    async fn refresh_signals_of(&self, shop: ShopId) -> Result<Option<u64>> {
        let Some(state) = self.active_state(&shop) else { return Ok(None) };
        self.fetch_signals(&shop).await?;
        Ok(state.signals.load().as_ref().map(|signals| signals.version))
    }

    async fn refresh_due(self) -> Result<()> {
        self.shops.work_queue.run_due(1, |shop| self.refresh_if_active(shop)).await?;
        *self.shops.checked_at.lock() = Time::now();
        Ok(())
    }

    async fn refresh_if_active(&self, shop: ShopId) -> Result<()> {
        if self.active_state(&shop).is_some() {
            self.refresh(&shop, false).await?;
        }
        Ok(())
    }

    /// Returns the shop's state, or `None` if the shop is gone or nobody has asked for its shelf.
    fn active_state(&self, shop: &ShopId) -> Option<Arc<ShopState>> {
        self.directory.shop(shop).ok()?;
        self.shops.states.lock().get(shop).filter(|state| state.latest.load().is_some()).cloned()
    }

    fn state(&self, shop: &ShopId) -> Arc<ShopState> {
        self.shops.states.lock().entry(shop.clone()).or_default().clone()
    }

    fn catalog(&self, shop: &ShopId) -> Result<ShopCatalog> {
        self.directory.shop(shop).map(|_| self.catalogs.of(shop))
    }

    fn size(&self, shop: &ShopId) -> usize {
        self.catalogs.of(shop).read().table.number_bound()
    }

    fn resolved_document(&self, shop: &ShopId) -> Arc<ResolvedDocument> {
        self.directory.resolved_document(shop).unwrap_or_default()
    }

    async fn fetch_signals(&self, shop: &ShopId) -> Result<()> {
        let state = self.state(shop);
        let known_version = state.signals.load().as_ref().map(|signals| signals.version);
        let newer = self
            .ranking
            .call("signals", Deadline::after(10 * MINUTE), |ranking| ranking.signals(shop, known_version));
        if let Some(newer) = newer.await? {
            state.signals.rcu(|current| {
                Some(
                    current
                        .clone()
                        .filter(|current| current.version > newer.version)
                        .unwrap_or(newer.clone()),
                )
            });
            self.shops.work_queue.add(shop);
        }
        Ok(())
    }

    /// Returns a function that refreshes a builder, with the collections that are active at a given time, or
    /// now.
    fn refresher(
        &self,
        shop: &ShopId,
        resolved: Arc<ResolvedDocument>,
    ) -> Result<impl FnOnce(&mut ShelfBuilder, Option<Time>, bool) -> Arc<Snapshot> + use<>> {
        let state = self.state(shop);
        let catalog = self.catalog(shop)?;
        let settings = self.settings.clone();
        let shop_settings = self.directory.shop(shop)?;
        Ok(move |builder: &mut ShelfBuilder, time: Option<Time>, force| {
            let signals = state.signals.load_full().unwrap_or_default();
            let now = Time::now();
            builder.refresh(&RefreshInput {
                catalog: &catalog,
                signals: &signals,
                collections: &Vec::from_iter(resolved.active_collections(time.unwrap_or(now))),
                promoted: &Vec::from_iter(resolved.promoted_cards(time.unwrap_or(now))),
                settings: &settings,
                shop: &shop_settings,
                facets: shop_settings.facets.with(&resolved.wording),
                now,
                force,
            })
        })
    }

    /// Refreshes the shop's snapshot, and schedules the next refresh that the passing of time will need.
    async fn refresh(&self, shop: &ShopId, force: bool) -> Result<Arc<Snapshot>> {
        let resolved = self.resolved_document(shop);
        let document_changes_at = resolved.next_change(Time::now());
        let state = self.state(shop);
        let refresher = self.refresher(shop, resolved)?;
        let Self { shops, settings, .. } = self.clone();
        let size = self.size(shop);
        let shop = shop.clone();
        rebuild(size, move || {
            let mut draft_expires_at = None;
            if let Some(mut draft) = state.draft.try_lock() {
                draft.take_if(|(_, used)| force || used.elapsed() > DRAFT_KEPT_FOR);
                draft_expires_at = draft.as_ref().map(|_| Time::now() + DRAFT_KEPT_FOR);
            }
            let mut builder = state.builder.lock();
            let latest = refresher(&mut builder, None, force);
            let earlier = state.latest.swap(Some(latest.clone()));
            if earlier.is_none() {
                // Changes that came during the first build were skipped, so the shop is checked again.
                shops.work_queue.add(&shop);
                shops.outdated_signals.add(&shop);
            }
            if earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier, &latest)) {
                shops.changes.note(&shop, latest.shelf.version);
            }
            let times = [builder.due_at(&settings, Time::now()), document_changes_at, draft_expires_at];
            times.into_iter().flatten().for_each(|time| shops.work_queue.add_at(&shop, time));
            Ok(latest)
        })
        .await
    }

    /// Returns the latest snapshot, and builds the first one on demand. While ranking is down, that one has
    /// cards from the catalogue alone.
    async fn latest(&self, shop: &ShopId) -> Result<Arc<Snapshot>> {
        self.directory.shop(shop)?;
        if let Some(latest) = self.state(shop).latest.load_full() {
            return Ok(latest);
        }
        self.catalogs.catch_up().await?;
        if let Err(error) = self.fetch_signals(shop).await {
            tracing::warn!(%error, "harvesting without ranking's signals");
        }
        self.refresh(shop, true).await
    }

    /// Runs an edit to its end even if the caller gives up, since the next edit builds on it.
    async fn edit(
        &self,
        shop: &ShopId,
        plan: impl FnOnce(&ShopCatalog) -> (Outcome, Vec<Change>) + Send + 'static,
    ) -> Result<Outcome> {
        self.directory.shop(shop)?;
        let service = self.clone();
        let shop = shop.clone();
        let edit = background::spawn(async move {
            let state = service.state(&shop);
            let _turn = state.editing.lock().await;
            service.write(&shop, plan).await
        });
        edit.await.map_err(Error::internal)?
    }

    async fn write(
        &self,
        shop: &ShopId,
        plan: impl FnOnce(&ShopCatalog) -> (Outcome, Vec<Change>) + Send + 'static,
    ) -> Result<Outcome> {
        let catalog = self.catalog(shop)?;
        self.catalogs.catch_up().await?;
        let (outcome, changes) = blocking(move || Ok(plan(&catalog))).await?;
        self.catalogs.write(shop, changes).await?;
        // A damaged product looks like an unknown one, and its caller must try again.
        if !outcome.refused.is_empty() {
            self.catalogs.refuse_if_damaged(shop).await?;
        }
        Ok(outcome)
    }
}
