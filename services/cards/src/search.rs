//! Finding collection cards by text, theme and interest.

use vitrine_api::cards::CardQuery;
use vitrine_api::stock::Stock;
use vitrine_domain::page::{Card, Face};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, Result, Time, limits};

use crate::index::CardIndex;
use crate::snapshot::Snapshot;

/// Returns the matching cards, best first. The first search of a snapshot blocks while it builds the index.
pub fn search(latest: &Snapshot, stock: &Stock, shop: &ShopSettings, query: &CardQuery) -> Result<Vec<Card>> {
    limits::text("text", &query.text, limits::TEXT_BYTES)?;
    let limit = limits::page_size("limit", query.limit)?;
    let Snapshot { shelf, best_first, index, .. } = latest;
    let index =
        index.get_or_init(|| CardIndex::build(shelf, best_first, &shop.titles("")).map_err(Error::internal));
    let titles = shop.titles(&query.locale);
    let now = Time::now();
    let found = |rank: usize| {
        let card = Some(&shelf.cards[best_first[rank].card as usize]).filter(|card| !card.has_lapsed(now))?;
        let first =
            card.leaders.iter().filter(|no| stock.read().contains(**no)).find_map(|no| shelf.listing(*no))?;
        let link = card.link(&shelf.theme_of(card).theme, &titles);
        Some(Card { face: Face::Collection(link, first.summary.in_locale(&query.locale)), explanation: None })
    };
    let ranks = index.as_ref().map_err(Error::clone)?.search(query).map_err(Error::internal)?;
    Ok(ranks.filter_map(found).take(limit).collect())
}
