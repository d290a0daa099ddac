//! What the composer keeps of each shop between pages: the last good answer of each leg.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use arc_swap::ArcSwapOption;
use vitrine_api::Deadline;
use vitrine_api::stock::Stock;
use vitrine_catalog::ShopCatalog;
use vitrine_domain::page::Leg;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_runtime::{background, blocking};

use crate::legs::Legs;

use crate::page_counter::PageCounter;
use crate::rules::Compiled;

/// This is long enough to harvest a large shop, or to receive its snapshot.
pub const REFRESH_DEADLINE: Duration = Duration::from_secs(600);
/// Stock that has not been confirmed for this long is reported.
const STALE_AFTER: Duration = Duration::from_secs(5);
const LONGEST_PAGE: Duration = Duration::from_millis(250);

#[derive(Default)]
pub struct ShopCache {
    shop: ShopId,
    pub catalog: ShopCatalog,
    shelf: ArcSwapOption<Shelf>,
    signals: ArcSwapOption<Signals>,
    stock: ArcSwapOption<Stock>,
    pub rules: ArcSwapOption<Compiled>,
    /// Says for each leg whether its last refresh worked. One that is still under way says nothing, since a
    /// large snapshot is slow to arrive, and the mesh fails a call to a replica that has gone silent.
    is_healthy: [AtomicBool; 4],
    pub served: PageCounter,
}

impl ShopCache {
    pub fn new(shop: &ShopId, catalog: ShopCatalog) -> Arc<Self> {
        Arc::new(Self { shop: shop.clone(), catalog, ..Self::default() })
    }

    pub fn shelf(&self) -> Option<Arc<Shelf>> {
        self.shelf.load_full()
    }

    pub fn stock(&self) -> Option<Arc<Stock>> {
        self.stock.load_full()
    }

    pub fn signals(&self) -> Arc<Signals> {
        static NONE: LazyLock<Arc<Signals>> = LazyLock::new(Arc::default);
        self.signals.load_full().unwrap_or_else(|| NONE.clone())
    }

    /// Fetches, all at once, whatever has never been fetched. A page can do without ranking.
    pub async fn warm(&self, legs: &Legs, deadline: Deadline) -> Result<()> {
        let missing =
            [self.shelf.load().is_none(), self.stock.load().is_none(), self.signals.load().is_none()];
        if missing == [false; 3] {
            return Ok(());
        }
        let fetch =
            async |leg, is_missing| if is_missing { self.refresh(leg, legs, deadline).await } else { Ok(()) };
        let all = async {
            tokio::join!(
                fetch(Leg::Cards, missing[0]),
                fetch(Leg::Stock, missing[1]),
                fetch(Leg::Ranking, missing[2])
            )
        };
        let (cards, stock, _) = Box::pin(all).await;
        cards.and(stock)
    }

    pub async fn refresh(&self, leg: Leg, legs: &Legs, deadline: Deadline) -> Result<()> {
        let result = match leg {
            Leg::Cards => self.refresh_cards(legs, deadline).await,
            Leg::Ranking => self.refresh_signals(legs, deadline).await,
            Leg::Stock => self.refresh_stock(legs, deadline).await,
            Leg::Profile => Ok(()),
        };
        self.is_healthy[leg as usize].store(result.is_ok(), Ordering::Relaxed);
        result
    }

    pub fn note_failure(&self, leg: Leg) {
        self.is_healthy[leg as usize].store(false, Ordering::Relaxed);
    }

    async fn refresh_cards(&self, legs: &Legs, deadline: Deadline) -> Result<()> {
        let version = |shelf: &Option<Arc<Shelf>>| shelf.as_ref().map(|shelf| shelf.version);
        let current = version(&self.shelf.load());
        let newer = legs.cards.call("shelf", deadline, |cards| cards.shelf(&self.shop, current)).await?;
        if newer.is_some() {
            // Prices come from the table, which must not be older than the shelf.
            if current.is_some() {
                self.publish_table().await?;
            }
            let old =
                self.shelf.rcu(|current| std::cmp::max_by_key(current, &newer, |it| version(it)).clone());
            old.into_iter().for_each(retire);
        }
        Ok(())
    }

    pub async fn publish_table(&self) -> Result<()> {
        let catalog = self.catalog.clone();
        blocking(move || {
            catalog.table();
            catalog.publish_table();
            Ok(())
        })
        .await
    }

    async fn refresh_signals(&self, legs: &Legs, deadline: Deadline) -> Result<()> {
        let version = |signals: &Option<Arc<Signals>>| signals.as_ref().map(|signals| signals.version);
        let current = version(&self.signals.load());
        let newer =
            legs.ranking.call("signals", deadline, |ranking| ranking.signals(&self.shop, current)).await?;
        self.signals.rcu(|current| std::cmp::max_by_key(current, &newer, |signals| version(signals)).clone());
        Ok(())
    }

    pub fn report_stock_age(&self) {
        if let Some(stock) = self.stock() {
            let age = stock.age(Time::now()).as_secs_f64();
            metrics::gauge!("vitrine_stock_age_seconds", "shop" => self.shop.to_string()).set(age);
        }
    }

    async fn refresh_stock(&self, legs: &Legs, deadline: Deadline) -> Result<()> {
        self.stock.store(Some(legs.cards.call("stock", deadline, |cards| cards.stock(&self.shop)).await?));
        Ok(())
    }

    /// Returns the legs whose last good answer is standing in for a current one.
    pub fn stale_legs(&self, now: Time) -> Vec<Leg> {
        let is_stale = |leg: &Leg| match leg {
            Leg::Stock => self.stock.load().as_ref().is_none_or(|stock| stock.age(now) > STALE_AFTER),
            _ => !self.is_healthy[*leg as usize].load(Ordering::Relaxed),
        };
        [Leg::Cards, Leg::Ranking, Leg::Stock].into_iter().filter(is_stale).collect()
    }
}

/// Freeing a large shelf takes as long as hundreds of pages, and so must not fall to one.
fn retire(shelf: Arc<Shelf>) {
    background::spawn(async move {
        tokio::time::sleep(LONGEST_PAGE).await;
        blocking(move || {
            drop(shelf);
            Ok(())
        })
        .await
    });
}
