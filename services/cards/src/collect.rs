//! From a collector's edit to changes of its store and of the catalogue.

use vitrine_api::Outcome;
use vitrine_api::cards::StoreEdit;
use vitrine_catalog::{Change, ShopCatalog};
use vitrine_domain::ProductKey;

use crate::pending::PendingProducts;

pub fn apply(
    catalog: &ShopCatalog,
    StoreEdit { collector, put, remove }: StoreEdit,
) -> (Outcome, Vec<Change>) {
    let mut outcome = Outcome::default();
    let mut pending = PendingProducts::default();
    let mut changes = Vec::new();
    let mut store = |key, item| changes.push(Change::Collected { collector: collector.clone(), key, item });
    for id in remove {
        let catalog = catalog.read();
        let key = ProductKey::of(&id);
        let mut others = catalog.collected.iter().filter(|(name, _)| **name != collector);
        if !others.any(|(_, store)| store.get(key).is_some()) {
            pending.remove_collected(&catalog, &id);
        }
        store(key, None);
    }
    for (index, (item, row)) in put.into_iter().enumerate() {
        let catalog = catalog.read();
        let row = row.filter(|row| !catalog.is_in_feed(&row.id, &row.url));
        let added = row.map_or(Ok(()), |row| pending.add_collected(&catalog, row, item.fetched_at));
        outcome.note(index, added.map(|()| store(ProductKey::of(&item.id), Some(Box::new(item)))));
    }
    // Products go first. If only some changes were written, an item stored without its product would never be
    // repaired.
    (outcome, pending.changes(catalog).into_iter().chain(changes).collect())
}

#[cfg(test)]
pub mod tests {
    use vitrine_domain::Time;
    use vitrine_domain::catalog::collect::{CollectedItem, ItemType};
    use vitrine_domain::catalog::product::CatalogRow;

    use super::*;
    use crate::edit::{self, tests::apply as write};

    pub fn item(id: &str) -> CollectedItem {
        CollectedItem {
            id: id.into(),
            item_type: ItemType::Product,
            page: String::new(),
            fields: Vec::new(),
            published_at: None,
            digest: 0,
            report_hash: None,
            views: 0,
            created_at: Time(9),
            changed_at: Time(9),
            fetched_at: Time(9),
        }
    }

    fn collect(catalog: &ShopCatalog) {
        let url = "https://shop.example/kettle".into();
        let row = CatalogRow { url, in_stock: Some(false), ..CatalogRow::new("K1", "From the page") };
        write(
            catalog,
            apply(catalog, StoreEdit { put: vec![(item("K1"), Some(row))], ..StoreEdit::default() }),
        );
    }

    fn forget(catalog: &ShopCatalog) {
        write(catalog, apply(catalog, StoreEdit { remove: vec!["K1".into()], ..StoreEdit::default() }));
    }

    /// Returns each product's title, its number of variants, and whether it is sellable.
    fn products(catalog: &ShopCatalog) -> Vec<(String, u32, bool)> {
        let catalog = catalog.read();
        let sellable = |no| catalog.stock.read().contains(no);
        catalog
            .table
            .iter()
            .map(|(no, entry)| (entry.product().title, entry.variants, sellable(no)))
            .collect()
    }

    #[test]
    fn the_feed_wins_by_any_name_or_by_url_in_either_order() {
        let feed = |id: &str| CatalogRow { in_stock: Some(true), ..CatalogRow::new(id, "From the feed") };
        for row in [
            feed("K1"),
            CatalogRow { group_id: "K1".into(), ..feed("v1") },
            CatalogRow { group_id: "kettle".into(), ..feed("K1") },
            CatalogRow { sku: "K1".into(), ..feed("v1") },
            CatalogRow { handle: "K1".into(), ..feed("v1") },
            CatalogRow { url: "/kettle?utm_source=feed".into(), ..feed("v1") },
        ] {
            for page_first in [true, false] {
                let catalog = ShopCatalog::default();
                if page_first {
                    collect(&catalog);
                }
                write(&catalog, edit::upsert(&catalog, vec![row.clone()], Time(1)));
                for step in [|_: &ShopCatalog| (), collect, forget] {
                    step(&catalog);
                    assert_eq!(products(&catalog), [("From the feed".into(), 1, true)], "{row:?}");
                }
            }
        }
    }

    #[test]
    fn a_product_that_only_its_page_gives_goes_with_its_item() {
        let catalog = ShopCatalog::default();
        collect(&catalog);
        assert_eq!(products(&catalog), [("From the page".into(), 1, false)]);
        forget(&catalog);
        assert_eq!((products(&catalog), catalog.read().collected[""].count()), (Vec::new(), 0));
    }
}
