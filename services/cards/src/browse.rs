//! Paging through the products of a collection card.
//!
//! Each call scans the whole collection. The catalogue's lock and the stock's are fair, so a writer that
//! waited behind a long scan would stall every home page behind it. A long scan therefore holds neither.

use std::ops::Deref;

use parking_lot::RwLockReadGuard;
use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_api::stock::Stock;
use vitrine_catalog::{InterestNo, ShopCatalog, Table};
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::engagement::Standings;
use vitrine_domain::page::CollectionLink;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{CardId, Error, InterestId, ProductNo, Result, Time, limits};

use crate::card::describe;
use crate::harvest::Harvest;
use crate::paging;
use crate::snapshot::Snapshot;
use crate::visibility::{Hidden, HiddenProducts};

/// A collection up to this size is scanned under the stock's lock. Its scan is brief, and a copy of the stock
/// would cost in proportion to the whole shop.
const MAX_SCANNED_UNDER_LOCK: usize = 1_000;

pub fn browse(
    latest: &Snapshot,
    catalog: &ShopCatalog,
    standings: &Standings,
    shop: &ShopSettings,
    hidden: &Hidden,
    request: &BrowseRequest,
) -> Result<CollectionPage> {
    let size = limits::page_size("page_size", request.page_size)?;
    let id = request.card;

    let guard = catalog.read();
    let (harvest, interest_no) = find_card(latest, &guard.table, id)
        .filter(|_| !hidden.has_card(id))
        .ok_or_else(|| Error::not_found(format!("there is no collection card {id}")))?;
    let (interest, label) = describe(&guard.table, interest_no);
    let hidden = hidden.resolve(&guard);
    let stock = guard.stock.clone();
    drop(guard);

    let products = harvest.products(interest_no);
    let sellable = ShownProducts::new(&stock, &hidden, harvest, products);
    let (page, next_page_token) = paging::page(products, &sellable, standings, &request.page_token, size)?;
    let product_count = products.iter().filter(|no| sellable.contains(**no)).count() as u32;
    // A writer takes the catalogue's lock before the stock's, so the stock's must be released first.
    drop(sellable);

    let card = CollectionLink {
        id,
        theme: harvest.theme.kind,
        title: shop.titles(&request.locale).themed(&harvest.theme, &label),
        url: landing::url(&shop.landing_url, id, &harvest.theme.slug, &interest),
        product_count,
    };
    let table = &catalog.read().table;
    // A product may have been unpublished since the scan.
    let entries = page.iter().filter_map(|no| table.get(*no)).filter(|entry| entry.published);
    let products = entries.map(|entry| table.summary(entry).in_locale(&request.locale)).collect();
    Ok(CollectionPage { card, products, attribution_token: String::new(), next_page_token })
}

/// Returns the harvest of a card's theme and the card's interest, if the storefront may show the card.
fn find_card<'a>(
    latest: &'a Snapshot,
    table: &Table,
    id: CardId,
) -> Option<(&'a Harvest, Option<InterestNo>)> {
    let now = Time::now();
    let mut current = latest.harvests.iter().filter(|harvest| !harvest.theme.has_ended(now));
    let found = current.find_map(|harvest| match id.interest_under(&harvest.theme.slug) {
        InterestId::EVERYTHING => Some((harvest.as_ref(), None)),
        interest => Some((harvest.as_ref(), Some(table.interests.number(interest)?))),
    });
    found.filter(|(_, interest)| interest.is_none_or(|no| latest.tag_cards.allows(id, no, table)))
}

/// The products that are sellable and not hidden, as the live stock bits or as a copy that holds no lock.
enum ShownProducts<'a> {
    Live(RwLockReadGuard<'a, Sellable>),
    Copy(Sellable),
}

impl<'a> ShownProducts<'a> {
    fn new(stock: &'a Stock, hidden: &HiddenProducts, harvest: &Harvest, to_scan: &[ProductNo]) -> Self {
        if hidden.is_empty() && to_scan.len() <= MAX_SCANNED_UNDER_LOCK {
            return Self::Live(stock.read());
        }
        let mut copy = stock.read().clone();
        hidden.remove_from(&mut copy, harvest);
        Self::Copy(copy)
    }
}

impl Deref for ShownProducts<'_> {
    type Target = Sellable;

    fn deref(&self) -> &Sellable {
        match self {
            Self::Live(sellable) => sellable,
            Self::Copy(sellable) => sellable,
        }
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::catalog::product::CatalogRow;
    use vitrine_domain::catalog::theme::ThemeKind;
    use vitrine_domain::merchandising::{Action, Rule, Segment, Target};

    use super::*;
    use crate::edit::{self, tests::apply};

    /// Builds a shop whose product `1` is of the brand Acme.
    fn shop_of(products: usize) -> ShopCatalog {
        let row = |n: usize| CatalogRow {
            brand: if n == 1 { "Acme" } else { "Other" }.into(),
            ..CatalogRow::new(n.to_string(), "A")
        };
        let catalog = ShopCatalog::default();
        apply(&catalog, edit::upsert(&catalog, (0..products).map(row).collect(), Time(1)));
        catalog
    }

    #[test]
    fn a_collection_of_any_size_leaves_out_what_is_hidden_or_withdrawn_since_its_harvest() {
        let rules = [Target::Brand("Acme".into()), Target::Product("2".into())]
            .map(|target| Rule::new("hide", Action::Hide, target));
        let request = BrowseRequest {
            card: CardId::new("all", InterestId::EVERYTHING),
            locale: String::new(),
            preview: false,
            segment: Segment::default(),
            page_size: 2,
            page_token: String::new(),
        };
        for products in [10, MAX_SCANNED_UNDER_LOCK + 10] {
            let catalog = shop_of(products);
            let latest = Snapshot::of(&catalog);
            apply(&catalog, edit::unpublish(&catalog, &["0".into()]));
            for (rules, ids, left_out) in [(&rules[..0], ["1", "2"], 1), (&rules[..], ["3", "4"], 3)] {
                let hidden = Hidden::by(rules.iter());
                let page = browse(
                    &latest,
                    &catalog,
                    &Standings::default(),
                    &ShopSettings::default(),
                    &hidden,
                    &request,
                )
                .unwrap();
                assert_eq!(Vec::from_iter(page.products.iter().map(|product| product.id())), ids);
                assert_eq!(page.card.product_count as usize, products - left_out);
            }
        }
    }

    #[test]
    fn a_large_collection_is_scanned_without_the_stocks_lock() {
        let catalog = shop_of(MAX_SCANNED_UNDER_LOCK + 1);
        let latest = Snapshot::of(&catalog);
        let harvest = latest.harvests.iter().find(|harvest| harvest.theme.kind == ThemeKind::Range).unwrap();
        let stock = catalog.read().stock.clone();
        let shown = ShownProducts::new(&stock, &HiddenProducts::default(), harvest, &harvest.members);
        assert!(matches!(shown, ShownProducts::Copy(_)));
        assert!(stock.set(ProductNo(0), false) && shown.contains(ProductNo(0)));
    }
}
