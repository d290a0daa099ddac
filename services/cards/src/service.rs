//! The service: its background harvests, and its writes to the catalogue.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use async_trait::async_trait;
use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_api::cards::{
    BrowseRequest, CardQuery, CatalogCounts, CollectionPage, ProductIdPage, Selection, SelectionQuery,
    StoreEdit,
};
use vitrine_api::lookup::{FoundInterest, FoundProduct, Lookup};
use vitrine_api::shopify::CatalogWebhook;
use vitrine_api::stock::Stock;
use vitrine_api::{Cards, Client, Deadline, Outcome, Ranking};
use vitrine_catalog::{Catalogs, Change, ShopCatalog};
use vitrine_directory::Directory;
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};
use vitrine_domain::engagement::{Calendar, Context};
use vitrine_domain::merchandising::{Edition, Merchandising, Target};
use vitrine_domain::page::Card;
use vitrine_domain::snapshot::shelf::{Listing, Shelf};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, InterestId, ProductKey, Result, ShopId, Time, limits};
use vitrine_runtime::changes::{ChangeLog, Changes, Cursor};
use vitrine_runtime::{Agenda, Outdated, Tasks, background, blocking, rebuild};

use crate::farm::{Farm, Round, Yield};
use crate::merchandise::{self, Hidden};
use crate::{Settings, browse, collect, edit, ids, lookup};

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

struct Shops {
    plots: Mutex<HashMap<ShopId, Arc<Plot>>>,
    /// When each shop's shelf next needs a refresh.
    agenda: Agenda,
    /// When the agenda was last worked through.
    checked_at: Mutex<Time>,
    outdated_signals: Outdated,
    /// This log notes each new shelf.
    changes: ChangeLog,
}

impl Shops {
    /// Returns the shops whose shelf has been asked for.
    fn farmed(&self) -> Vec<ShopId> {
        let plots = self.plots.lock();
        plots.iter().filter(|(_, plot)| plot.latest.load().is_some()).map(|(shop, _)| shop.clone()).collect()
    }

    fn report_harvests(&self) {
        let seconds = self.checked_at.lock().0 as f64 / 1e3;
        self.farmed().iter().for_each(|shop| harvest_timestamp(shop).set(seconds));
    }
}

/// One shop's state.
#[derive(Default)]
struct Plot {
    /// Edits read the products that they replace, so this lock runs them one at a time.
    editing: tokio::sync::Mutex<()>,
    farm: Mutex<Farm>,
    /// The last preview's builder, and when it was used. Previews run one at a time, since each makes a whole
    /// shelf.
    draft: Mutex<Option<(Farm, Instant)>>,
    signals: ArcSwapOption<Signals>,
    latest: ArcSwapOption<Yield>,
}

fn harvest_timestamp(shop: &ShopId) -> metrics::Gauge {
    metrics::gauge!("vitrine_harvest_timestamp_seconds", "shop" => shop.to_string())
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
            plots: Mutex::default(),
            agenda: Agenda::following([catalogs.changes(), directory.changes()]),
            checked_at: Mutex::new(Time::now()),
            outdated_signals: Outdated::default(),
            changes: ChangeLog::default(),
        });
        tasks.on_scrape(&shops, Shops::report_harvests);
        let service =
            Self { settings: Arc::new(settings.clone()), directory, catalogs, ranking, shops: shops.clone() };
        service.directory.on_deletion(move |shop| {
            shops.plots.lock().remove(shop);
            // A gauge cannot be removed, and its last time would raise an alert.
            harvest_timestamp(shop).set(f64::NAN);
        });
        let (listening, farming) = (service.clone(), service.clone());
        // The two tasks are separate, so that harvests go on with the last signals while ranking is down.
        tasks.every("fetching ranking's signals", TICK, move || listening.clone().refresh_signals());
        tasks.every("farming", TICK, move || farming.clone().tend_due());
        service
    }

    pub fn catalogs(&self) -> &Catalogs {
        &self.catalogs
    }

    async fn refresh_signals(self) -> Result<()> {
        if self.shops.plots.lock().is_empty() {
            return Ok(());
        }
        let outdated = &self.shops.outdated_signals;
        let deadline = Deadline::after(CHANGES_DEADLINE);
        let changes =
            self.ranking.call("changes", deadline, |ranking| ranking.changes(outdated.cursor())).await;
        outdated.refresh(changes, || self.shops.farmed(), |shop| self.refresh_signals_of(shop)).await
    }

    /// Fetches a shop's signals, and returns the version that the service then has.
    async fn refresh_signals_of(&self, shop: ShopId) -> Result<Option<u64>> {
        let Some(plot) = self.open_farm(&shop) else { return Ok(None) };
        self.fetch_signals(&shop).await?;
        Ok(plot.signals.load().as_ref().map(|signals| signals.version))
    }

    async fn tend_due(self) -> Result<()> {
        self.shops.agenda.work(1, |shop| self.tend_if_farmed(shop)).await?;
        *self.shops.checked_at.lock() = Time::now();
        Ok(())
    }

    async fn tend_if_farmed(&self, shop: ShopId) -> Result<()> {
        if self.open_farm(&shop).is_some() {
            self.tend(&shop, false).await?;
        }
        Ok(())
    }

    /// Returns the shop's state, or `None` if the shop is gone or nobody has asked for its shelf.
    fn open_farm(&self, shop: &ShopId) -> Option<Arc<Plot>> {
        self.directory.shop(shop).ok()?;
        self.shops.plots.lock().get(shop).filter(|plot| plot.latest.load().is_some()).cloned()
    }

    fn plot(&self, shop: &ShopId) -> Arc<Plot> {
        self.shops.plots.lock().entry(shop.clone()).or_default().clone()
    }

    fn catalog(&self, shop: &ShopId) -> Result<ShopCatalog> {
        self.directory.shop(shop).map(|_| self.catalogs.of(shop))
    }

    fn size(&self, shop: &ShopId) -> usize {
        self.catalogs.of(shop).read().table.span()
    }

    fn edition(&self, shop: &ShopId) -> Arc<Edition> {
        self.directory.edition(shop).unwrap_or_default()
    }

    async fn fetch_signals(&self, shop: &ShopId) -> Result<()> {
        let plot = self.plot(shop);
        let held = plot.signals.load().as_ref().map(|signals| signals.version);
        let newer =
            self.ranking.call("signals", Deadline::after(10 * MINUTE), |ranking| ranking.signals(shop, held));
        if let Some(newer) = newer.await? {
            plot.signals.rcu(|held| {
                Some(held.clone().filter(|held| held.version > newer.version).unwrap_or(newer.clone()))
            });
            self.shops.agenda.add(shop);
        }
        Ok(())
    }

    /// Returns a function that refreshes a builder, with the collections that are active at a given time, or
    /// now.
    fn farming(
        &self,
        shop: &ShopId,
        edition: Arc<Edition>,
    ) -> Result<impl FnOnce(&mut Farm, Option<Time>, bool) -> Arc<Yield> + use<>> {
        let (plot, catalog, settings) = (self.plot(shop), self.catalog(shop)?, self.settings.clone());
        let shop_settings = self.directory.shop(shop)?;
        Ok(move |farm: &mut Farm, time: Option<Time>, thorough| {
            let (signals, now) = (plot.signals.load_full().unwrap_or_default(), Time::now());
            farm.tend(&Round {
                catalog: &catalog,
                signals: &signals,
                collections: &Vec::from_iter(edition.running_collections(time.unwrap_or(now))),
                promoted: &Vec::from_iter(edition.promoted_cards(time.unwrap_or(now))),
                settings: &settings,
                shop: &shop_settings,
                now,
                thorough,
            })
        })
    }

    /// Refreshes the shop's snapshot, and schedules the next refresh that the passing of time will need.
    async fn tend(&self, shop: &ShopId, thorough: bool) -> Result<Arc<Yield>> {
        let edition = self.edition(shop);
        let edition_changes_at = edition.next_change(Time::now());
        let (plot, farming) = (self.plot(shop), self.farming(shop, edition)?);
        let (Self { shops, settings, .. }, size, shop) = (self.clone(), self.size(shop), shop.clone());
        rebuild(size, move || {
            let mut draft_expires_at = None;
            if let Some(mut draft) = plot.draft.try_lock() {
                draft.take_if(|(_, used)| thorough || used.elapsed() > DRAFT_KEPT_FOR);
                draft_expires_at = draft.as_ref().map(|_| Time::now() + DRAFT_KEPT_FOR);
            }
            let mut farm = plot.farm.lock();
            let latest = farming(&mut farm, None, thorough);
            let earlier = plot.latest.swap(Some(latest.clone()));
            if earlier.is_none() {
                // Changes that came during the first build were skipped, so the shop is checked again.
                shops.agenda.add(&shop);
                shops.outdated_signals.add(&shop);
            }
            if earlier.is_none_or(|earlier| !Arc::ptr_eq(&earlier, &latest)) {
                shops.changes.note(&shop, latest.shelf.version);
            }
            let times = [farm.due_at(&settings, Time::now()), edition_changes_at, draft_expires_at];
            times.into_iter().flatten().for_each(|time| shops.agenda.add_at(&shop, time));
            Ok(latest)
        })
        .await
    }

    /// Returns the latest snapshot, and builds the first one on demand. While ranking is down, that one has
    /// cards from the catalogue alone.
    async fn latest(&self, shop: &ShopId) -> Result<Arc<Yield>> {
        self.directory.shop(shop)?;
        if let Some(latest) = self.plot(shop).latest.load_full() {
            return Ok(latest);
        }
        self.catalogs.catch_up().await?;
        if let Err(error) = self.fetch_signals(shop).await {
            tracing::warn!(%error, "farming without ranking's signals");
        }
        self.tend(shop, true).await
    }

    /// Runs an edit to its end even if the caller gives up, since the next edit builds on it.
    async fn edit(
        &self,
        shop: &ShopId,
        plan: impl FnOnce(&ShopCatalog) -> (Outcome, Vec<Change>) + Send + 'static,
    ) -> Result<Outcome> {
        self.directory.shop(shop)?;
        let (service, shop) = (self.clone(), shop.clone());
        let edit = background::spawn(async move {
            let plot = service.plot(&shop);
            let _turn = plot.editing.lock().await;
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
        self.catalogs.write(shop, changes).await.map(|()| outcome)
    }
}

#[async_trait]
impl Cards for CardsService {
    async fn upsert(&self, shop: &ShopId, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        limits::at_most("the list of rows", rows.len(), limits::ROWS_PER_BATCH)?;
        self.directory.create_if_new(shop).await?;
        self.edit(shop, move |catalog| edit::upsert(catalog, rows, observed_at.min(Time::now()))).await
    }

    async fn remove(&self, shop: &ShopId, ids: Vec<String>) -> Result<Outcome> {
        limits::at_most("the list of ids", ids.len(), limits::ROWS_PER_BATCH)?;
        self.edit(shop, move |catalog| edit::remove(catalog, &ids)).await
    }

    async fn unpublish(&self, shop: &ShopId, variant_ids: Vec<String>) -> Result<Outcome> {
        limits::at_most("the list of ids", variant_ids.len(), limits::ROWS_PER_BATCH)?;
        self.edit(shop, move |catalog| edit::unpublish(catalog, &variant_ids)).await
    }

    async fn collect(&self, shop: &ShopId, edit: StoreEdit) -> Result<Outcome> {
        self.directory.shop(shop)?;
        self.directory.create_if_new(shop).await?;
        self.edit(shop, move |catalog| collect::apply(catalog, edit)).await
    }

    async fn product_ids(&self, shop: &ShopId, page_token: &str) -> Result<ProductIdPage> {
        self.catalogs.catch_up().await?;
        let (catalog, token) = (self.catalog(shop)?, page_token.to_owned());
        let table = catalog.read().table.clone();
        blocking(move || ids::page(&table, &token)).await
    }

    async fn update_stock(&self, shop: &ShopId, updates: Vec<StockUpdate>) -> Result<Outcome> {
        limits::at_most("the list of updates", updates.len(), limits::ROWS_PER_BATCH)?;
        self.write(shop, move |catalog| edit::update_stock(catalog, &updates, Time::now())).await
    }

    async fn follow_shopify(&self, shop: &ShopId, news: CatalogWebhook) -> Result<Outcome> {
        self.edit(shop, move |catalog| crate::shopify::follow(catalog, news, Time::now())).await
    }

    async fn counts(&self, shop: &ShopId) -> Result<CatalogCounts> {
        let catalog = self.catalog(shop)?;
        let collection_cards =
            self.plot(shop).latest.load().as_ref().map_or(0, |latest| latest.best_first.len() as u32);
        let catalog = catalog.read();
        let sellable = catalog.stock.read().0.count_ones(..) as u32;
        let table = &catalog.table;
        Ok(CatalogCounts {
            products: table.products,
            variants: table.variants,
            sellable,
            collection_cards,
            currency: table.currency,
        })
    }

    async fn knows(&self, shop: &ShopId, targets: Vec<Target>) -> Result<Vec<bool>> {
        self.catalogs.catch_up().await?;
        let (latest, catalog) = (self.latest(shop).await?, self.catalog(shop)?);
        blocking(move || Ok(merchandise::knows(&latest, &catalog, &targets))).await
    }

    async fn select(&self, shop: &ShopId, wanted: SelectionQuery) -> Result<Selection> {
        let (latest, catalog) = (self.latest(shop).await?, self.catalog(shop)?);
        let signals = self.plot(shop).signals.load_full().unwrap_or_default();
        blocking(move || Ok(merchandise::select(&latest, &catalog, &signals, &wanted))).await
    }

    async fn draft_shelf(&self, shop: &ShopId, document: Merchandising, time: Time) -> Result<Arc<Shelf>> {
        let edition = Edition::new(0, document, &Calendar::of(&self.directory.shop(shop)?.time_zone)?);
        let (plot, farming) = (self.plot(shop), self.farming(shop, Arc::new(edition))?);
        let (shops, id) = (self.shops.clone(), shop.clone());
        blocking(move || {
            let mut draft = plot.draft.lock();
            // A cloned builder shares the harvests and the products that the draft does not change.
            let mut farm = draft.take().map_or_else(|| plot.farm.lock().clone(), |(farm, _)| farm);
            let shelf = farming(&mut farm, Some(time), false).shelf.clone();
            *draft = Some((farm, Instant::now()));
            shops.agenda.add(&id);
            Ok(shelf)
        })
        .await
    }

    async fn find_products(&self, shop: &ShopId, lookup: Lookup<String>) -> Result<Vec<FoundProduct>> {
        let (latest, catalog) = (self.latest(shop).await?, self.catalog(shop)?);
        blocking(move || lookup::products(&catalog, &latest.shelf, &lookup)).await
    }

    async fn find_interests(
        &self,
        shop: &ShopId,
        lookup: Lookup<InterestId>,
        kind: &str,
    ) -> Result<Vec<FoundInterest>> {
        let (catalog, kind) = (self.catalog(shop)?, kind.to_owned());
        blocking(move || lookup::interests(&catalog, &lookup, &kind)).await
    }

    async fn count_pages(&self, shop: &ShopId, time: Time, pages: u64) -> Result<()> {
        let day = Calendar::of(&self.directory.shop(shop)?.time_zone)?.day(time);
        let add = move |catalog: &ShopCatalog| {
            let pages = pages + catalog.read().pages_served.get(&day).unwrap_or(&0);
            (Outcome::default(), vec![Change::PagesServed { day, pages }])
        };
        self.edit(shop, add).await.map(drop)
    }

    async fn search(&self, shop: &ShopId, query: CardQuery) -> Result<Vec<Card>> {
        let (latest, stock, settings) =
            (self.latest(shop).await?, self.stock(shop).await?, self.directory.shop(shop)?);
        blocking(move || browse::search(&latest, &stock, &settings, &query)).await
    }

    async fn browse(&self, shop: &ShopId, request: BrowseRequest) -> Result<CollectionPage> {
        let (latest, settings) = (self.latest(shop).await?, self.directory.shop(shop)?);
        let signals = self.plot(shop).signals.load_full().unwrap_or_default();
        let (edition, catalog) = (self.edition(shop), self.catalogs.of(shop));
        let hidden = Hidden::by(edition.rules_on(Time::now(), &request.segment));
        let mut page =
            browse::browse(&latest, &catalog.read(), &signals.standings, (&settings, &hidden), &request)?;
        if let Some(sealer) = self.directory.sealer(shop, request.preview, Time::now())?
            && !page.products.is_empty()
        {
            page.attribution_token = sealer.seal(&Context::Card(request.card), None);
        }
        Ok(page)
    }

    async fn shelf(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<Shelf>>> {
        Ok(Some(self.latest(shop).await?.shelf.clone()).filter(|shelf| Some(shelf.version) > held))
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        Ok(self.shops.changes.since(cursor))
    }

    async fn stock(&self, shop: &ShopId) -> Result<Arc<Stock>> {
        Ok(self.catalog(shop)?.read().stock.clone())
    }

    async fn listings(&self, shop: &ShopId, keys: &[ProductKey]) -> Result<Vec<Option<Listing>>> {
        let catalog = self.catalog(shop)?;
        let catalog = catalog.read();
        catalog.look_further_ahead(keys.iter().copied());
        let listing = |key: &ProductKey| {
            let (no, entry) = catalog.resolve(*key).filter(|(_, entry)| entry.published)?;
            Some(catalog.table.listing(no, entry, catalog.table.summary(entry)))
        };
        Ok(keys.iter().map(listing).collect())
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.directory.latest_edition(shop).await?;
        self.catalogs.catch_up().await?;
        self.fetch_signals(shop).await?;
        self.tend(shop, true).await.map(drop)
    }
}
