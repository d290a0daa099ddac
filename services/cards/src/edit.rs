//! From a caller's rows and ids to changes of the catalogue.

use std::collections::BTreeMap;

use foldhash::HashSet;
use vitrine_api::Outcome;
use vitrine_catalog::{Change, ShopCatalog};
use vitrine_domain::catalog::product::{CatalogRow, Observation, StockUpdate};
use vitrine_domain::{Error, ProductKey, Time};

use crate::markets::PendingOffers;
use crate::pending::PendingProducts;
use crate::variant_finder::VariantFinder;

pub fn upsert(catalog: &ShopCatalog, rows: Vec<CatalogRow>, observed_at: Time) -> (Outcome, Vec<Change>) {
    let mut outcome = Outcome::default();
    let mut pending = PendingProducts::default();
    let mut offers = PendingOffers::default();
    for (index, row) in rows.into_iter().enumerate() {
        let catalog = catalog.read();
        let added = if row.market.is_empty() {
            pending.add_row(&catalog, row, observed_at)
        } else {
            offers.add_row(&catalog, row, observed_at)
        };
        outcome.note(index, added);
    }
    (outcome, pending.changes(catalog).into_iter().chain(offers.changes()).collect())
}

pub fn remove(catalog: &ShopCatalog, ids: &[String]) -> (Outcome, Vec<Change>) {
    let mut outcome = Outcome::default();
    let mut pending = PendingProducts::default();
    let mut finder = VariantFinder::default();
    for (index, id) in ids.iter().enumerate() {
        let catalog = catalog.read();
        let removed = finder.find(&catalog, id).map(|found| {
            let gone: HashSet<&str> = found.variants.iter().map(|variant| variant.id.as_str()).collect();
            pending
                .open(&catalog, found.product_id)
                .product
                .variants
                .retain(|it| !gone.contains(it.id.as_str()));
        });
        outcome.note(index, removed);
    }
    (outcome, pending.changes(catalog))
}

pub fn unpublish(catalog: &ShopCatalog, variant_ids: &[String]) -> (Outcome, Vec<Change>) {
    let mut outcome = Outcome::default();
    let mut pending = PendingProducts::default();
    for (index, id) in variant_ids.iter().map(|id| id.trim()).enumerate() {
        let catalog = catalog.read();
        let key = ProductKey::of(id);
        let mut owners = [catalog.number(key), catalog.table.alias(key)]
            .into_iter()
            .filter_map(|no| catalog.table.get(no?));
        let found = owners.find_map(|owner| {
            let mut variants = pending.open(&catalog, owner.id()).product.variants.iter_mut();
            variants.find(|variant| variant.id == id).map(|variant| variant.published = false)
        });
        outcome.note(index, found.ok_or_else(|| Error::not_found("no variant has this id")));
    }
    (outcome, pending.changes(catalog))
}

/// Turns stock updates into changes. An update older than what is known is accepted, and changes nothing.
pub fn update_stock(catalog: &ShopCatalog, updates: &[StockUpdate], now: Time) -> (Outcome, Vec<Change>) {
    let mut outcome = Outcome::default();
    let mut finder = VariantFinder::default();
    let mut latest: BTreeMap<(&str, ProductKey), (ProductKey, Observation)> = BTreeMap::new();
    for (index, update) in updates.iter().enumerate() {
        let catalog = catalog.read();
        let observed = catalog.table.market(&update.market).and_then(|market| {
            let found = finder.find(&catalog, &update.product_id)?;
            for variant in found.variants {
                let key = (update.market.as_str(), ProductKey::of(&variant.id));
                let stored =
                    || market.map_or(Some(catalog.availability(variant)), |it| it.availability(key.1));
                let known =
                    latest.get(&key).map(|(_, known)| *known).or_else(stored).map_or(Time(0), |it| it.at);
                // An undated update always wins, even if another machine's clock is ahead.
                let at = update.observed_at.map_or(now.max(known), |at| at.min(now));
                if at >= known {
                    let observation = Observation { in_stock: update.in_stock, at };
                    latest.insert(key, (ProductKey::of(found.product_id), observation));
                }
            }
            Ok(())
        });
        outcome.note(index, observed);
    }
    let change = |((market, variant), (product, observation))| match market {
        "" => Change::Stock { product, variant, observation },
        market => Change::MarketStock { market: market.into(), product, variant, observation },
    };
    (outcome, latest.into_iter().map(change).collect())
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn apply(catalog: &ShopCatalog, (outcome, changes): (Outcome, Vec<Change>)) -> Outcome {
        changes.into_iter().for_each(|change| catalog.write().apply(change));
        outcome
    }

    fn size(id: &str, price: &str) -> CatalogRow {
        let price = price.parse().ok();
        CatalogRow {
            group_id: "tee".into(),
            sku: format!("SKU-{id}"),
            price,
            in_stock: Some(true),
            ..CatalogRow::new(id, "Tee")
        }
    }

    fn set_stock(catalog: &ShopCatalog, id: &str, in_stock: bool, now: i64) -> Outcome {
        let update =
            StockUpdate { product_id: id.into(), in_stock, observed_at: None, market: String::new() };
        apply(catalog, update_stock(catalog, &[update], Time(now)))
    }

    /// Returns the displayed price, if the product is sellable.
    fn offer(catalog: &ShopCatalog, id: &str) -> Option<String> {
        let catalog = catalog.read();
        let (no, entry) = catalog.resolve(ProductKey::of(id))?;
        entry.price().filter(|_| catalog.stock.read().contains(no)).map(|price| price.to_string())
    }

    #[test]
    fn a_product_sells_at_its_cheapest_variant_in_stock_until_the_last_is_gone() {
        let catalog = ShopCatalog::default();
        apply(&catalog, upsert(&catalog, vec![size("s", "10"), size("xl", "14")], Time(1)));
        assert_eq!(offer(&catalog, "xl").unwrap(), "10");
        set_stock(&catalog, "SKU-s", false, 2);
        assert_eq!(offer(&catalog, "tee").unwrap(), "14");
        set_stock(&catalog, "xl", false, 3);
        assert_eq!(offer(&catalog, "tee"), None);
        set_stock(&catalog, "tee", true, 3);
        assert_eq!(offer(&catalog, "tee").unwrap(), "10");
        assert_eq!(set_stock(&catalog, "hat", true, 4).refused.len(), 1);
    }

    #[test]
    fn a_draft_variant_gives_no_text_to_a_published_product() {
        let catalog = ShopCatalog::default();
        let draft = CatalogRow { title: "Next season's tee".into(), published: false, ..size("s", "10") };
        apply(&catalog, upsert(&catalog, vec![draft.clone(), size("xl", "14")], Time(1)));
        apply(&catalog, upsert(&catalog, vec![draft], Time(2)));
        assert_eq!(catalog.read().resolve(ProductKey::of("tee")).unwrap().1.title(), "Tee");
    }

    #[test]
    fn an_old_feed_revives_nothing_and_the_same_feed_changes_nothing() {
        let catalog = ShopCatalog::default();
        apply(&catalog, upsert(&catalog, vec![size("s", "10")], Time(1)));
        set_stock(&catalog, "s", false, 5);
        assert_eq!(upsert(&catalog, vec![size("s", "10")], Time(1)).1, []);
        apply(&catalog, upsert(&catalog, vec![size("s", "9")], Time(4)));
        assert_eq!(offer(&catalog, "s"), None);
        apply(&catalog, upsert(&catalog, vec![size("s", "9")], Time(6)));
        assert_eq!(offer(&catalog, "s").unwrap(), "9");
    }

    #[test]
    fn a_feed_that_repeats_its_stock_writes_no_product_and_still_outdates_older_news() {
        let catalog = ShopCatalog::default();
        let row = |id: &str, in_stock| CatalogRow {
            group_id: id.into(),
            in_stock: Some(in_stock),
            ..size(id, "10")
        };
        let feed = |ids: &[&str], in_stock, at| {
            let edit = upsert(&catalog, ids.iter().map(|id| row(id, in_stock)).collect(), Time(at));
            let written = edit.1.iter().filter(|change| matches!(change, Change::Product(_))).count();
            apply(&catalog, edit);
            written
        };
        let on_sale = || ["a", "b", "c"].map(|id| offer(&catalog, id).is_some());
        assert_eq!([feed(&["a", "b", "c"], true, 10), feed(&["a", "b"], true, 30)], [3, 0]);

        assert_eq!(feed(&["a", "c"], false, 20), 1);
        let late = StockUpdate {
            product_id: "b".into(),
            in_stock: false,
            observed_at: Some(Time(25)),
            market: String::new(),
        };
        apply(&catalog, update_stock(&catalog, &[late], Time(35)));
        assert_eq!(on_sale(), [true, true, false]);

        // A product that is written again for another reason keeps the time.
        let cheaper = CatalogRow { price: "9".parse().ok(), in_stock: None, ..row("a", true) };
        apply(&catalog, upsert(&catalog, vec![cheaper], Time(15)));
        feed(&["a"], false, 20);
        set_stock(&catalog, "b", false, 40);
        assert_eq!(on_sale(), [true, false, false]);
        assert_eq!((feed(&["b"], true, 50), on_sale()), (1, [true, true, false]));
    }

    #[test]
    fn a_partial_file_keeps_other_variants_and_a_variant_can_move_or_go() {
        let catalog = ShopCatalog::default();
        let counts = || (catalog.read().table.products, catalog.read().table.variants);
        apply(&catalog, upsert(&catalog, vec![size("s", "10"), CatalogRow::new("xl", "Large tee")], Time(1)));
        assert_eq!(counts(), (2, 2));
        apply(&catalog, upsert(&catalog, vec![size("xl", "14")], Time(2)));
        assert_eq!(counts(), (1, 2));
        apply(&catalog, remove(&catalog, &["s".into()]));
        assert_eq!((counts(), offer(&catalog, "xl").unwrap().as_str()), ((1, 1), "14"));
    }

    #[test]
    fn a_sale_starts_and_ends_on_its_own() {
        let catalog = ShopCatalog::default();
        let dates =
            CatalogRow { sale_starts_at: Some(Time(10)), sale_ends_at: Some(Time(20)), ..size("s", "10") };
        apply(
            &catalog,
            upsert(&catalog, vec![CatalogRow { sale_price: "7".parse().ok(), ..dates }], Time(1)),
        );
        let at = |now| {
            catalog.write().advance(Time(now));
            let revision = catalog.read().table.revision;
            (offer(&catalog, "s").unwrap(), revision)
        };
        let first = at(9).1;
        assert_eq!(
            [at(9), at(10), at(19), at(20)].map(|(price, revision)| format!("{price} {}", revision - first)),
            ["10 0", "7 1", "7 1", "10 2"]
        );
    }

    #[test]
    fn a_product_is_a_draft_until_its_launch() {
        let catalog = ShopCatalog::default();
        let row = CatalogRow { published_at: Some(Time(10)), ..size("s", "10") };
        apply(&catalog, upsert(&catalog, vec![row], Time(1)));
        let at = |now| {
            catalog.write().advance(Time(now));
            set_stock(&catalog, "s", true, now);
            let is_published = catalog.read().resolve(ProductKey::of("tee")).unwrap().1.published;
            let revision = catalog.read().table.revision;
            (is_published, offer(&catalog, "s").is_some(), revision)
        };
        let first = at(1).2;
        assert_eq!(at(9), (false, false, first));
        assert!(matches!(at(10), (true, true, revision) if revision > first));
    }

    #[test]
    fn a_variants_launch_hides_that_variant_alone_in_any_row_order() {
        let later = CatalogRow { published_at: Some(Time(10)), title: "Secret".into(), ..size("m", "5") };
        for rows in [vec![size("s", "20"), later.clone()], vec![later.clone(), size("s", "20")]] {
            let catalog = ShopCatalog::default();
            apply(&catalog, upsert(&catalog, rows, Time(1)));
            assert_eq!(offer(&catalog, "s").as_deref(), Some("20"));
            assert_eq!(catalog.read().resolve(ProductKey::of("tee")).unwrap().1.title(), "Tee");
            catalog.write().advance(Time(10));
            assert_eq!(offer(&catalog, "s").as_deref(), Some("5"));
        }
    }

    #[test]
    fn an_unpublished_variant_stays_off_sale_until_a_row_brings_it_back() {
        let catalog = ShopCatalog::default();
        apply(&catalog, upsert(&catalog, vec![size("s", "10"), size("xl", "14")], Time(1)));
        let outcome = apply(&catalog, unpublish(&catalog, &["s".into(), "tee".into(), "SKU-xl".into()]));
        set_stock(&catalog, "s", true, 2);
        assert_eq!((outcome.accepted, offer(&catalog, "tee").unwrap().as_str()), (1, "14"));
        apply(&catalog, upsert(&catalog, vec![size("s", "10")], Time(1)));
        assert_eq!(offer(&catalog, "tee").unwrap(), "10");
    }

    #[test]
    fn a_translation_changes_only_text_and_outlasts_the_next_feed() {
        let catalog = ShopCatalog::default();
        let feed = || apply(&catalog, upsert(&catalog, vec![size("s", "10"), size("xl", "14")], Time(1)));
        let german = |(id, title)| CatalogRow { locale: "de".into(), ..CatalogRow::new(id, title) };
        feed();
        let rows = [("s", "Hemd"), ("xl", "Hemd XL"), ("hat", "Hut")].map(german);
        assert_eq!(apply(&catalog, upsert(&catalog, rows.into(), Time(2))).refused[0].index, 2);
        feed();
        let catalog = catalog.read();
        let summary = catalog.table.summary(catalog.resolve(ProductKey::of("tee")).unwrap().1);
        assert_eq!((summary.title(), summary.in_locale("de").title()), ("Tee", "Hemd"));
        assert_eq!((summary.price, catalog.table.products), (Some(1_000), 1));
    }

    #[test]
    fn a_row_in_another_currency_is_refused_alone() {
        let catalog = ShopCatalog::default();
        let priced = |id, code: &str| CatalogRow { currency: code.parse().ok(), ..size(id, "10") };
        let outcome = apply(
            &catalog,
            upsert(&catalog, vec![priced("s", "EUR"), priced("m", "USD"), priced("l", "")], Time(1)),
        );
        assert_eq!((outcome.accepted, outcome.refused[0].index), (2, 1));
        assert_eq!(outcome.refused[0].reason, "the price is in USD, and this shop's currency is EUR");
    }
}
