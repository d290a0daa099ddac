//! Keeps up with the snapshots that another service builds, with one call for all shops.

use std::collections::HashMap;

use parking_lot::Mutex;
use vitrine_domain::{Result, ShopId};

use crate::changes::{Changes, Cursor};
use crate::{SHOPS_AT_ONCE, WorkQueue};

/// Tracks the shops of which the other service may have a newer snapshot.
#[derive(Default)]
pub struct SnapshotWatcher {
    work_queue: WorkQueue,
    cursor: Mutex<Cursor>,
    /// Versions that have been announced, and have not arrived yet.
    announced: Mutex<HashMap<ShopId, u64>>,
}

impl SnapshotWatcher {
    /// Marks a shop that is newly cached, since its last change may have been announced before that.
    pub fn add(&self, shop: &ShopId) {
        self.work_queue.add(shop);
    }

    pub fn cursor(&self) -> Cursor {
        *self.cursor.lock()
    }

    /// Takes the service's answer about the changes since [`Self::cursor`], and fetches the shops that it names.
    /// `fetch` returns the version that is then cached, or `None` for a shop that is not cached.
    pub async fn refresh<F: Future<Output = Result<Option<u64>>>>(
        &self,
        changes: Result<Changes>,
        cached_shops: impl FnOnce() -> Vec<ShopId>,
        fetch: impl Fn(ShopId) -> F,
    ) -> Result<()> {
        *self.cursor.lock() = changes.as_ref().map(|changes| changes.cursor).unwrap_or_default();
        let changes = changes?;
        // After a failure, or at another replica, nothing is known of any shop.
        if !changes.is_continuous {
            self.announced.lock().clear();
            cached_shops().iter().for_each(|shop| self.add(shop));
        }
        changes.versions.iter().for_each(|(shop, _)| self.add(shop));
        self.announced.lock().extend(changes.versions);
        let visit = |shop: ShopId| {
            let fetched = fetch(shop.clone());
            async move {
                let version = fetched.await?;
                let mut announced = self.announced.lock();
                // The fetch may have gone to a replica that is behind the one that announced it.
                if version.is_some() && version < announced.get(&shop).copied() {
                    self.add(&shop);
                } else {
                    announced.remove(&shop);
                }
                Ok(())
            }
        };
        self.work_queue.run_due(SHOPS_AT_ONCE, visit).await
    }
}

#[cfg(test)]
mod tests {
    use crate::changes::ChangeLog;

    use super::*;

    #[tokio::test]
    async fn fetches_what_is_announced_until_it_has_come_and_everything_from_another_replica() {
        let shops: Vec<ShopId> = ["de", "uk"].map(|name| name.parse().unwrap()).into();
        let watcher = SnapshotWatcher::default();
        let replica = ChangeLog::default();
        let fetches = async |replica: &ChangeLog, version: u64| {
            let count = Mutex::new(0);
            let fetch = |_| {
                *count.lock() += 1;
                async move { Ok(Some(version)) }
            };
            watcher.refresh(Ok(replica.since(watcher.cursor())), || shops.clone(), fetch).await.unwrap();
            count.into_inner()
        };
        assert_eq!([fetches(&replica, 1).await, fetches(&replica, 1).await], [2, 0]);

        replica.note(&shops[0], 2);
        assert_eq!([fetches(&replica, 1).await, fetches(&replica, 2).await], [1, 1]);
        assert_eq!([fetches(&replica, 2).await, fetches(&ChangeLog::default(), 2).await], [0, 2]);
    }
}
