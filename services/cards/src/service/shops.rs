//! What the service keeps for each shop.

use std::sync::Arc;
use std::time::Instant;

use arc_swap::ArcSwapOption;
use foldhash::HashMap;
use parking_lot::Mutex;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{ShopId, Time};
use vitrine_runtime::changes::ChangeLog;
use vitrine_runtime::{SnapshotWatcher, WorkQueue};

use crate::builder::ShelfBuilder;
use crate::snapshot::Snapshot;

pub struct Shops {
    pub states: Mutex<HashMap<ShopId, Arc<ShopState>>>,
    /// When each shop's shelf next needs a refresh.
    pub work_queue: WorkQueue,
    /// When the work queue was last worked through.
    pub checked_at: Mutex<Time>,
    pub outdated_signals: SnapshotWatcher,
    /// This log notes each new shelf.
    pub changes: ChangeLog,
}

impl Shops {
    /// Returns the shops whose shelf has been asked for.
    pub fn active(&self) -> Vec<ShopId> {
        let states = self.states.lock();
        states
            .iter()
            .filter(|(_, state)| state.latest.load().is_some())
            .map(|(shop, _)| shop.clone())
            .collect()
    }

    pub fn report_harvests(&self) {
        let seconds = self.checked_at.lock().0 as f64 / 1e3;
        self.active().iter().for_each(|shop| harvest_timestamp(shop).set(seconds));
    }
}

/// One shop's state.
#[derive(Default)]
pub struct ShopState {
    /// Edits read the products that they replace, so this lock runs them one at a time.
    pub editing: tokio::sync::Mutex<()>,
    pub builder: Mutex<ShelfBuilder>,
    /// The last preview's builder, and when it was used. Previews run one at a time, since each makes a whole
    /// shelf.
    pub draft: Mutex<Option<(ShelfBuilder, Instant)>>,
    pub signals: ArcSwapOption<Signals>,
    pub latest: ArcSwapOption<Snapshot>,
}

pub fn harvest_timestamp(shop: &ShopId) -> metrics::Gauge {
    metrics::gauge!("vitrine_harvest_timestamp_seconds", "shop" => shop.to_string())
}
