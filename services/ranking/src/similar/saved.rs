//! A shop's similar products in the snapshot store, so that a restart or another replica need not find them again.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use vitrine_catalog::Table;
use vitrine_domain::snapshot::similarity::Similarity;
use vitrine_domain::{Result, ShopId, Time};
use vitrine_log::Snapshots;
use vitrine_records::rebuildable;

use super::INDEXED_PRODUCTS;

/// A smaller shop is indexed in a moment.
const FEWEST_SAVED_PRODUCTS: u32 = 5_000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Indexed {
    pub similarity: Arc<Similarity>,
    pub text_hash: u64,
    /// How many facts had been counted when the products were chosen.
    pub facts: u64,
}

// Raise the version with any change to how products are indexed or compared.
rebuildable!(Indexed, version 1);

fn series(shop: &ShopId) -> String {
    format!("similar/{shop}")
}

/// Deletes what was saved of a shop that is being deleted.
pub async fn delete_similar_products(store: &Snapshots, shop: &ShopId) -> Result<()> {
    store.delete_before(&series(shop), u64::MAX).await
}

impl Indexed {
    /// An index that cannot hold every product has the popular ones, and so ages as the shop's history grows.
    pub fn suits(&self, table: &Table, facts: u64) -> bool {
        let has_all = table.products as usize <= INDEXED_PRODUCTS;
        self.text_hash == table.text_hash
            && (has_all || facts <= self.facts + self.facts / 4 + u64::from(table.products))
    }

    pub async fn load(store: &Snapshots, shop: &ShopId, table: &Table, facts: u64) -> Option<Self> {
        if table.products < FEWEST_SAVED_PRODUCTS {
            return None;
        }
        let loaded = store.load::<Self>(&series(shop)).await;
        let loaded = loaded.inspect_err(|error| tracing::warn!(%error, "similar products are found again"));
        loaded.ok()?.filter(|saved| saved.suits(table, facts))
    }

    pub async fn save(&self, store: &Snapshots, shop: &ShopId, products: u32) -> Result<()> {
        if products < FEWEST_SAVED_PRODUCTS {
            return Ok(());
        }
        let version = Time::now().0 as u64;
        store.save(&series(shop), version, Arc::new(self.clone())).await?;
        store.delete_before(&series(shop), version).await
    }
}

#[cfg(test)]
mod tests {
    use vitrine_catalog::{Catalog, Change};
    use vitrine_domain::ProductKey;
    use vitrine_domain::catalog::product::Product;

    use super::*;

    #[tokio::test]
    async fn what_is_saved_is_used_for_the_same_text_however_it_came_about() {
        let table = |titles: &[&str]| {
            let mut catalog = Catalog::default();
            catalog.apply(Change::Numbers { nonce: 0, products: vec![ProductKey::of("a")] });
            for title in titles {
                catalog.apply(Change::Product(
                    Product { id: "a".into(), title: (*title).into(), ..Product::default() }.into(),
                ));
            }
            catalog.table.products = FEWEST_SAVED_PRODUCTS;
            catalog.table
        };
        let folder = tempfile::tempdir().unwrap();
        let store = Snapshots::in_folder(folder.path()).unwrap();
        let shop = ShopId::default();
        let indexed =
            Indexed { similarity: Arc::default(), text_hash: table(&["Cup", "Mug"]).text_hash, facts: 0 };
        indexed.save(&store, &shop, FEWEST_SAVED_PRODUCTS).await.unwrap();

        assert!(Indexed::load(&store, &shop, &table(&["Mug"]), 0).await.is_some());
        assert!(Indexed::load(&store, &shop, &table(&["Mug", "Cup"]), 0).await.is_none());
        delete_similar_products(&store, &shop).await.unwrap();
        assert!(Indexed::load(&store, &shop, &table(&["Mug"]), 0).await.is_none());
    }
}
