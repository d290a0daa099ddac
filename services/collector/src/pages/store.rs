//! Reads and edits one collector's items, which the catalogue log holds.

use std::sync::Arc;

use vitrine_api::Deadline;
use vitrine_api::cards::StoreEdit;
use vitrine_catalog::ItemStore;
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Result, ShopId};

use crate::dependencies::Dependencies;

pub const ITEMS_PER_EDIT: usize = 100;

#[derive(Clone, Copy)]
pub struct Store<'a> {
    pub dependencies: &'a Dependencies,
    pub shop: &'a ShopId,
    pub collector: &'a str,
}

impl Store<'_> {
    pub fn read<T>(self, read: impl FnOnce(&ItemStore) -> T) -> T {
        let catalog = self.dependencies.catalogs.of(self.shop);
        let catalog = catalog.read();
        read(catalog.collected.get(self.collector).unwrap_or(&ItemStore::default()))
    }

    pub fn items(self) -> Vec<Arc<CollectedItem>> {
        self.read(|store| store.items().cloned().collect())
    }

    /// Returns once this process's store shows the edit, with the reason if the catalogue refused an item.
    pub async fn write(self, edit: StoreEdit) -> Result<Option<String>> {
        let Dependencies { cards, catalogs, .. } = self.dependencies;
        let edit = StoreEdit { collector: self.collector.into(), ..edit };
        let mut outcome =
            cards.call("collect", Deadline::after(MINUTE), |cards| cards.collect(self.shop, edit)).await?;
        catalogs.catch_up().await?;
        Ok(outcome.refused.pop().map(|refusal| refusal.reason))
    }

    pub async fn remove(self, ids: &[String]) -> Result<()> {
        for part in ids.chunks(ITEMS_PER_EDIT) {
            self.write(StoreEdit { remove: part.into(), ..StoreEdit::default() }).await?;
        }
        Ok(())
    }
}
