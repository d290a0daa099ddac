//! The ranking service: counts facts into performance, related products and the audience.

mod checkpoint;
mod counts;
mod engagement;
mod experiments;
mod offline;
mod overview;
mod recover;
mod related;
mod series;
mod snapshot;
mod state;
mod themes;
mod trainer;
mod training;

use std::sync::Arc;
use std::time::{Duration, Instant};

use async_trait::async_trait;
use foldhash::{HashMap, HashSet};
use parking_lot::Mutex;
use serde::Deserialize;
use vitrine_api::ranking::{ArmTotals, AudienceInterest, ContextTotals, Daily, NamedProduct};
use vitrine_api::{Client, Profiles, Ranking};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::engagement::{Coefficients, ListingOrder, Mixcard};
use vitrine_domain::shopper::fact::FactRecord;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::time::{HOUR, MINUTE};
use vitrine_domain::{CardId, Result, ShopId, Time, limits};
use vitrine_engagement::Ranked;
use vitrine_engagement::overview::SlotTotals;
use vitrine_engagement::report::{Query, Report};
use vitrine_log::{Decoded, Log, Progress, Snapshots, Topic, follow};
use vitrine_runtime::changes::{ChangeLog, Changes, Cursor};
use vitrine_runtime::{Agenda, Tasks, blocking, rebuild, rest_after};

use crate::checkpoint::SharedState;
pub use crate::recover::RESTORED;
pub use crate::state::State;
use crate::trainer::Trainer;

/// The series of snapshots that holds [`State`].
pub const CHECKPOINTS: &str = "ranking";
/// However large the shop, snapshots take at most about one part in this many of a core.
const CPU_SHARE_DIVISOR: u32 = 30;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(with = "humantime_serde")]
    pub refresh: Duration,
    #[serde(with = "humantime_serde")]
    pub checkpoint: Duration,
    #[serde(with = "humantime_serde")]
    pub training: Duration,
    pub engagement: vitrine_engagement::Settings,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            refresh: Duration::from_secs(2),
            checkpoint: 10 * MINUTE,
            training: 6 * HOUR,
            engagement: Default::default(),
        }
    }
}

#[derive(Clone)]
pub struct RankingService(Arc<Shared>);

struct Shared {
    log: Arc<dyn Log>,
    snapshots: Snapshots,
    directory: Arc<Directory>,
    catalogs: Catalogs,
    state: Arc<Mutex<State>>,
    progress: Progress,
    trainer: Trainer,
    published: Mutex<HashMap<ShopId, Published>>,
    /// The shops whose snapshot may have to be built again.
    outdated: Agenda,
    /// Notes each new snapshot.
    changes: ChangeLog,
    /// The facts position of the last checkpoint.
    saved: tokio::sync::Mutex<u64>,
}

#[derive(Clone)]
struct Published {
    signals: Arc<Signals>,
    scores: engagement::LazyScores,
    catalog_revision: u64,
    next_run_at: Instant,
}

impl RankingService {
    /// Starts the service, once the snapshot store answers.
    pub async fn start(
        tasks: &Tasks,
        settings: &Settings,
        (log, snapshots): (Arc<dyn Log>, Snapshots),
        directory: Arc<Directory>,
        catalogs: Catalogs,
        profiles: Client<dyn Profiles>,
    ) -> Result<Self> {
        let mut state = State::recover_with_retries(&snapshots, log.as_ref()).await?;
        state.engagement = settings.engagement.clone();
        let start = (Topic::Facts, state.position.clone());
        let saved = state.position.total().into();
        let state = Arc::new(Mutex::new(state));
        let followed = state.clone();
        let listed = catalogs.clone();
        let counted = Arc::new(ChangeLog::default());
        let sources = [counted.clone(), catalogs.changes()];
        let progress =
            follow(tasks, log.clone(), start, move |records: Vec<Decoded<Vec<FactRecord>>>, batch| {
                let shops: HashSet<ShopId> =
                    records.iter().flat_map(|it| &it.value).map(|it| it.shop.clone()).collect();
                followed.lock().apply(records, &batch.position, &listed);
                shops.iter().for_each(|shop| counted.note(shop, 0));
            });
        let trainer = Trainer::new(profiles, settings.training, Agenda::following(sources.clone()));
        let service = Self(Arc::new(Shared {
            log,
            snapshots,
            directory,
            catalogs,
            state,
            progress,
            trainer,
            published: Mutex::default(),
            outdated: Agenda::following(sources),
            changes: ChangeLog::default(),
            saved,
        }));
        let shared = Arc::downgrade(&service.0);
        service.0.directory.on_deletion(move |shop| {
            if let Some(shared) = shared.upgrade() {
                shared.published.lock().remove(shop);
            }
        });
        let refreshed = service.clone();
        let checkpointed = service.clone();
        let trained = service.clone();
        tasks.every("training", 5 * settings.refresh, move || trained.clone().train_shops());
        tasks.every("refreshing ranking", settings.refresh, move || refreshed.clone().refresh());
        tasks.every("saving ranking", settings.checkpoint, move || checkpointed.clone().checkpoint());
        Ok(service)
    }

    /// Saves the counts, so that the facts behind them can go.
    pub async fn checkpoint(self) -> Result<()> {
        let mut saved = self.0.saved.lock().await;
        // The counts may have moved on by the time they are encoded, which only keeps more facts.
        let state = self.0.state.clone();
        let total = blocking(move || Ok(state.lock().position.total())).await?;
        if total <= *saved {
            return Ok(());
        }
        let oldest_kept =
            self.0.snapshots.save(CHECKPOINTS, total, Arc::new(SharedState(self.0.state.clone()))).await?;
        *saved = total;
        if oldest_kept > 0 {
            self.0.snapshots.require(CHECKPOINTS, oldest_kept).await?;
        }
        self.0.log.release_facts(oldest_kept).await
    }

    /// Returns once every fact so far is counted. Unlike [`Ranking::catch_up`], it prepares no page.
    pub async fn count_up(&self) -> Result<()> {
        self.0.progress.catch_up().await?;
        let state = self.0.state.clone();
        blocking(move || {
            state.lock().shops.values_mut().for_each(counts::Counts::compact);
            Ok(())
        })
        .await
    }

    async fn refresh(self) -> Result<()> {
        self.0.outdated.work(1, |shop| self.refresh_shop(shop)).await
    }

    async fn refresh_shop(&self, shop: ShopId) -> Result<()> {
        let Some(latest) = self.0.latest(&shop).filter(|_| self.0.directory.shop(&shop).is_ok()) else {
            return Ok(());
        };
        match latest.next_run_at.checked_duration_since(Instant::now()) {
            Some(rest) => self.0.outdated.add_at(&shop, Time::now() + rest),
            None => drop(self.rebuild(&shop).await?),
        }
        Ok(())
    }

    async fn rebuild(&self, shop: &ShopId) -> Result<Arc<Signals>> {
        let shared = self.0.clone();
        let shop = shop.clone();
        let size = shared.catalogs.of(&shop).read().table.span();
        rebuild(size, move || Ok(shared.rebuild(&shop))).await
    }

    async fn current(&self, shop: &ShopId) -> Result<Arc<Signals>> {
        self.0.directory.shop(shop)?;
        match self.0.latest(shop) {
            Some(latest) => Ok(latest.signals),
            None => {
                self.catch_up_with_logs().await?;
                self.rebuild(shop).await
            }
        }
    }

    async fn catch_up_with_logs(&self) -> Result<()> {
        self.0.catalogs.catch_up().await?;
        self.0.progress.catch_up().await
    }
}

impl Shared {
    fn latest(&self, shop: &ShopId) -> Option<Published> {
        self.published.lock().get(shop).cloned()
    }

    /// Builds and publishes the shop's signals, unless the facts, the catalogue and the model are unchanged.
    fn rebuild(&self, shop: &ShopId) -> Arc<Signals> {
        let mut state = self.state.lock();
        let windows = state.engagement.clone();
        let counts = state.shops.entry(shop.clone()).or_default();
        let catalog = self.catalogs.of(shop);
        let latest = self.latest(shop);
        let catalog_revision = engagement::catalog_revision(&catalog.read());
        let version = match latest {
            Some(latest)
                if (latest.signals.facts, latest.catalog_revision) == (counts.facts, catalog_revision)
                    && Arc::ptr_eq(&latest.signals.learned, &counts.learned) =>
            {
                return latest.signals;
            }
            latest => latest.map_or(0, |latest| latest.signals.version + 1).max(Time::now().0 as u64),
        };
        let started = Instant::now();
        counts.compact();
        let mut signals = snapshot::build(counts, &catalog, version);
        let scores = engagement::add_to_signals(&mut signals, &counts.engagement, &windows, &catalog);
        let signals = Arc::new(signals);
        let next_run_at = Instant::now() + rest_after(started.elapsed(), CPU_SHARE_DIVISOR);
        let earlier = self.published.lock().insert(
            shop.clone(),
            Published { signals: signals.clone(), scores, catalog_revision, next_run_at },
        );
        self.changes.note(shop, version);
        if earlier.is_none() {
            // Changes that came before the first snapshot were ignored, so the shop is checked once more.
            self.outdated.add(shop);
            self.trainer.agenda.add(shop);
        }
        signals
    }
}

#[async_trait]
impl Ranking for RankingService {
    async fn signals(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Signals>>> {
        Ok(Some(self.current(shop).await?).filter(|signals| Some(signals.version) > known_version))
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        Ok(self.0.changes.since(cursor))
    }

    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>> {
        let limit = limits::page_size("limit", limit)?;
        let mut shares: Vec<_> =
            self.current(shop).await?.audience.iter().map(|(id, share)| (*share, *id)).collect();
        let catalog = self.0.catalogs.of(shop);
        // The lock is taken for each interest, so that no stock update waits for the whole pass.
        shares.retain(|(_, id)| {
            let interests = &catalog.read().table.interests;
            interests.number(*id).is_some_and(|no| interests.is_on_show(no))
        });
        vitrine_domain::keep_best(&mut shares, limit, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        let table = &catalog.read().table;
        let describe = |(share, id)| {
            let no = table.interests.number(id)?;
            Some(AudienceInterest {
                interest: table.interests.get(no).clone(),
                label: table.label(no),
                share,
            })
        };
        Ok(shares.into_iter().filter_map(describe).collect())
    }

    async fn report(&self, shop: &ShopId, query: Query) -> Result<Report<NamedProduct>> {
        self.engagement_report(shop, query).await
    }

    async fn contexts(&self, shop: &ShopId, query: Query) -> Result<ContextTotals> {
        self.context_totals(shop, query).await
    }

    async fn daily(&self, shop: &ShopId) -> Result<Daily> {
        self.by_day(shop).await
    }

    async fn slots(&self, shop: &ShopId) -> Result<Vec<SlotTotals>> {
        self.by_slot(shop).await
    }

    async fn rank_listing(
        &self,
        shop: &ShopId,
        product_ids: Vec<String>,
    ) -> Result<(ListingOrder, Vec<String>)> {
        self.order_listing(shop, product_ids).await
    }

    async fn top_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>> {
        self.best_products(shop, mixcard, limit).await
    }

    async fn top_cards(
        &self,
        shop: &ShopId,
        coefficients: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>> {
        self.best_cards(shop, coefficients, limit).await
    }

    async fn put_mixcard(&self, shop: &ShopId, mixcard: Mixcard) -> Result<()> {
        self.save_mixcard(shop, mixcard.slug.clone(), Some(mixcard)).await
    }

    async fn delete_mixcard(&self, shop: &ShopId, slug: &str) -> Result<()> {
        self.save_mixcard(shop, slug.into(), None).await
    }

    async fn mixcards(&self, shop: &ShopId) -> Result<Vec<Mixcard>> {
        self.saved_mixcards(shop).await
    }

    async fn arm_totals(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals> {
        self.totals_of(shop, experiment).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.0.directory.find(shop).await?;
        self.catch_up_with_logs().await?;
        // Pages do well enough on the last model, or on none.
        if let Err(error) = self.train_if_due(shop).await {
            tracing::warn!(%error, "training failed, and will be tried again");
        }
        self.rebuild(shop).await.map(drop)
    }
}
