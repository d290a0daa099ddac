//! Saves what pages are made of in the snapshot store, for a role that starts while another is down.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_api::{Cards, Ranking};
use vitrine_catalog::Catalogs;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{Result, ShopId};
use vitrine_log::Snapshots;

use super::Snapshot;
use crate::stock::updates::SentStock;

/// All shops share one series, so that publishing writes nothing extra for a shop that has not changed.
pub const STOCK_SERIES: &str = "published-stock";

pub fn series(name: &str, shop: &ShopId) -> String {
    format!("published/{shop}/{name}")
}

pub async fn withdraw(store: &Snapshots, shop: &ShopId) -> Result<()> {
    for name in [Shelf::NAME, Signals::NAME] {
        store.delete_before(&series(name, shop), u64::MAX).await?;
    }
    Ok(())
}

pub struct Publisher {
    store: Snapshots,
    /// The last version that was saved in each series.
    versions: Mutex<HashMap<String, u64>>,
}

impl Publisher {
    pub fn new(store: Snapshots) -> Self {
        Self { store, versions: Mutex::default() }
    }

    pub async fn cards(&self, cards: &dyn Cards, shop: &ShopId) -> Result<()> {
        self.save(shop, cards.shelf(shop, None).await?).await
    }

    pub async fn stock(&self, catalogs: &Catalogs) -> Result<()> {
        let update = SentStock::default().update(catalogs);
        let version = update.confirmed_at.0 as u64;
        self.store.save(STOCK_SERIES, version, Arc::new(update)).await.map(drop)
    }

    pub async fn ranking(&self, ranking: &dyn Ranking, shop: &ShopId) -> Result<()> {
        self.save(shop, ranking.signals(shop, None).await?).await
    }

    async fn save<T: Snapshot>(&self, shop: &ShopId, snapshot: Option<Arc<T>>) -> Result<()> {
        let series = series(T::NAME, shop);
        let saved = self.versions.lock().get(&series).copied();
        let Some(snapshot) = snapshot.filter(|snapshot| Some(snapshot.version()) > saved) else {
            return Ok(());
        };
        let version = snapshot.version();
        self.store.save(&series, version, snapshot).await?;
        self.versions.lock().insert(series, version);
        Ok(())
    }
}
