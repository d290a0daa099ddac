//! The products behind merchandisers' collections and rules.

use vitrine_api::cards::{Selection, SelectionQuery};
use vitrine_catalog::{Catalog, Matcher, ShopCatalog};
use vitrine_domain::catalog::theme::{Collection, ThemeKind};
use vitrine_domain::merchandising::Target;
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{ProductKey, Time, limits};

use crate::input::{HarvestInput, ThemeSpec};
use crate::snapshot::Snapshot;

/// This many products fill the longest row, even after some are hidden, excluded or used in other rows.
const ROW_PRODUCTS: usize = 4 * limits::SLOTS;
/// Finds the products of rules and collections. It locks the catalogue for each product, so that no stock
/// update waits for a whole pass.
pub fn select(
    latest: &Snapshot,
    catalog: &ShopCatalog,
    signals: &Signals,
    wanted: &SelectionQuery,
) -> Selection {
    let all = latest.harvests.iter().find(|harvest| harvest.theme.kind == ThemeKind::Range);
    let of_interest = |(interest, count): &(_, usize)| {
        let products = all.zip(catalog.read().table.interests.number(*interest));
        products.into_iter().flat_map(|(all, no)| all.products(Some(no))).take(*count).copied().collect()
    };
    let mut input = None;
    let of_collection = |collection: &Collection| {
        let input = input.get_or_insert_with(|| {
            let Catalog { table, stock, .. } = &*catalog.read();
            HarvestInput::new(table.clone(), stock.read(), signals, Time::now())
        });
        let spec = ThemeSpec::new(&catalog.read(), collection.theme(None), Some(collection));
        input.members(&spec).into_iter().take(ROW_PRODUCTS).collect()
    };
    Selection {
        products: wanted.products.iter().map(|key| catalog.read().resolve(*key).map(|(no, _)| no)).collect(),
        interests: wanted.interests.iter().map(of_interest).collect(),
        collections: wanted.collections.iter().map(of_collection).collect(),
    }
}

pub fn knows(latest: &Snapshot, catalog: &ShopCatalog, targets: &[Target]) -> Vec<bool> {
    let mut cards = None;
    let knows = |target: &Target| match target {
        Target::Product(id) => catalog.read().resolve(ProductKey::of(id)).is_some(),
        Target::Card(id) => {
            let articles = latest.shelf.articles.cards.iter().map(|article| article.id);
            let all = || {
                foldhash::HashSet::from_iter(latest.shelf.cards.iter().map(|card| card.id).chain(articles))
            };
            cards.get_or_insert_with(all).contains(id)
        }
        Target::Filter(filter) => {
            let table = &latest.table;
            let matcher = Matcher::new(table, &filter.criteria);
            let Criteria { min_price, max_price, on_sale, .. } = filter.criteria;
            // Only prices differ between markets.
            let markets = if min_price.or(max_price).is_some() || on_sale { &table.markets[..] } else { &[] };
            let passes = |entry| {
                markets.iter().map(Some).chain([None]).any(|market| matcher.matches(table, entry, market))
            };
            table.iter().any(|(_, entry)| passes(entry))
        }
        Target::Brand(_) | Target::Category(_) => {
            let interests = &catalog.read().table.interests;
            target.interest().and_then(|id| interests.number(id)).is_some_and(|no| interests.products(no) > 0)
        }
    };
    targets.iter().map(knows).collect()
}
