//! Finding collection cards by text, theme and interest.

use vitrine_api::cards::CardQuery;
use vitrine_api::stock::Stock;

use vitrine_domain::merchandising::{ResolvedDocument, Segment};
use vitrine_domain::page::titles::Titles;
use vitrine_domain::page::{Card, CardBody};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, Result, Time, limits};

use crate::index::CardIndex;
use crate::snapshot::Snapshot;
use crate::visibility::Hidden;

/// Returns the matching cards, best first. The first search of a snapshot blocks while it builds the index.
pub fn search(
    latest: &Snapshot,
    stock: &Stock,
    shop: &ShopSettings,
    resolved: &ResolvedDocument,
    query: &CardQuery,
) -> Result<Vec<Card>> {
    limits::text("text", &query.text, limits::TEXT_BYTES)?;
    let limit = limits::page_size("limit", query.limit)?;
    let Snapshot { shelf, best_first, index, .. } = latest;
    let titles = |locale| Titles::new(shop, Some(&resolved.wording), &shelf.language, locale);
    let index =
        index.get_or_init(|| CardIndex::build(shelf, best_first, &titles("")).map_err(Error::internal));
    let titles = titles(&query.locale);
    let now = Time::now();
    // Pictures are those of a new shopper's landing list. The composer knows what to take off the counts.
    let new_shopper = Segment::default();
    let hidden =
        Hidden::by(resolved.rules_on(resolved.moment(now, ""), &new_shopper)).resolve(&latest.table, None);
    let found = |rank: usize| {
        let card =
            Some(&shelf.cards[best_first[rank].card as usize]).filter(|card| !card.has_expired(now))?;
        let in_stock = card.top_products.iter().copied().filter(|no| stock.read().contains(*no));
        let mut shown_first = in_stock.clone().filter(|no| !hidden.has(*no)).chain(in_stock);
        let first = shown_first.find_map(|no| shelf.listing(no)?.summary.as_ref())?;
        let link = card.link(&shelf.theme_of(card).theme, &titles);
        Some(Card { body: CardBody::Collection(link, first.in_locale(&query.locale)), explanation: None })
    };
    let ranks = index.as_ref().map_err(Error::clone)?.search(query).map_err(Error::internal)?;
    Ok(ranks.filter_map(found).take(limit).collect())
}

#[cfg(test)]
mod tests {
    use vitrine_catalog::ShopCatalog;
    use vitrine_domain::catalog::product::CatalogRow;

    use super::*;
    use crate::edit::{tests::apply, upsert};

    #[test]
    fn a_search_finds_cards_in_the_order_of_their_ranks() {
        for products in [0, 3_000] {
            let catalog = ShopCatalog::default();
            let row = |n: u32| CatalogRow {
                category: vec![format!("Aisle {}", n.isqrt())],
                ..CatalogRow::new(n.to_string(), "A")
            };
            apply(&catalog, upsert(&catalog, (0..products).map(row).collect(), Time(1)));
            let latest = Snapshot::of(&catalog);
            let query = CardQuery { text: "aisles".into(), limit: limits::PAGE_SIZE, ..CardQuery::default() };
            let found = search(
                &latest,
                &catalog.read().stock,
                &ShopSettings::default(),
                &ResolvedDocument::default(),
                &query,
            )
            .unwrap();
            let found: Vec<_> = found.iter().map(|card| card.collection().unwrap().id).collect();

            let ranked = latest.best_first.iter().map(|ranked| &latest.shelf.cards[ranked.card as usize]);
            let aisles: Vec<_> = ranked.filter(|card| !card.label.is_empty()).map(|card| card.id).collect();
            assert_eq!(found, aisles);
            assert_eq!(found.is_empty(), products == 0);
        }
    }
}
