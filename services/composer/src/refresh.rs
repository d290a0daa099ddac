//! Keeping each shop's shelf and signals current. A service is asked once for all shops what has changed.

use std::sync::Arc;
use std::time::Duration;

use vitrine_api::Deadline;
use vitrine_domain::page::Leg;
use vitrine_domain::{Result, ShopId};
use vitrine_runtime::SnapshotWatcher;

use crate::cache::REFRESH_DEADLINE;
use crate::service::ComposerService;

const CHANGES_DEADLINE: Duration = Duration::from_secs(10);

impl ComposerService {
    /// `leg` is cards or ranking.
    pub(crate) async fn refresh(self: Arc<Self>, leg: Leg) -> Result<()> {
        if self.shops.read().is_empty() {
            return Ok(());
        }
        let deadline = Deadline::after(CHANGES_DEADLINE);
        let cursor = self.outdated(leg).cursor();
        let changes = match leg {
            Leg::Cards => self.legs.cards.call("changes", deadline, |cards| cards.changes(cursor)).await,
            _ => self.legs.ranking.call("changes", deadline, |ranking| ranking.changes(cursor)).await,
        };
        if changes.is_err() {
            self.shops.read().values().for_each(|cache| cache.note_failure(leg));
        }
        let cached = || self.shops.read().keys().cloned().collect();
        self.outdated(leg).refresh(changes, cached, |shop| self.refresh_shop(leg, shop)).await
    }

    fn outdated(&self, leg: Leg) -> &SnapshotWatcher {
        if leg == Leg::Cards { &self.outdated_shelves } else { &self.outdated_signals }
    }

    /// Gives the version that is then cached.
    async fn refresh_shop(&self, leg: Leg, shop: ShopId) -> Result<Option<u64>> {
        let Some(cache) = self.shops.read().get(&shop).cloned() else { return Ok(None) };
        cache.refresh(leg, &self.legs, Deadline::after(REFRESH_DEADLINE)).await?;
        self.uncompiled.add(&shop);
        Ok(match leg {
            Leg::Cards => cache.shelf().map(|shelf| shelf.version),
            _ => Some(cache.signals().version),
        })
    }
}
