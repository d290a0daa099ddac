//! Finding collection cards, and paging through one's products.

use vitrine_api::cards::{BrowseRequest, CardQuery, CollectionPage};
use vitrine_api::stock::Stock;
use vitrine_catalog::Catalog;
use vitrine_domain::catalog::landing;
use vitrine_domain::engagement::Standings;
use vitrine_domain::page::{Card, CollectionLink, Face};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, InterestId, Result, Time, limits};

use crate::assemble::describe;
use crate::farm::Yield;
use crate::index::CardIndex;
use crate::merchandise::Hidden;
use crate::paging;

/// Returns the matching cards, best first. The first search of a snapshot blocks while it builds the index.
pub fn search(latest: &Yield, stock: &Stock, shop: &ShopSettings, query: &CardQuery) -> Result<Vec<Card>> {
    limits::text("text", &query.text, limits::TEXT_BYTES)?;
    let limit = limits::page_size("limit", query.limit)?;
    let Yield { shelf, best_first, index, .. } = latest;
    let index =
        index.get_or_init(|| CardIndex::build(shelf, best_first, &shop.titles("")).map_err(Error::internal));
    let (titles, now) = (shop.titles(&query.locale), Time::now());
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

pub fn browse(
    latest: &Yield,
    catalog: &Catalog,
    standings: &Standings,
    (shop, hidden): (&ShopSettings, &Hidden),
    request: &BrowseRequest,
) -> Result<CollectionPage> {
    let size = limits::page_size("page_size", request.page_size)?;
    let (table, id, now) = (&catalog.table, request.card, Time::now());
    let found = latest.harvests.iter().filter(|harvest| !harvest.theme.has_ended(now)).find_map(|harvest| {
        match id.interest_under(&harvest.theme.slug) {
            InterestId::EVERYTHING => Some((harvest, None)),
            interest => Some((harvest, Some(table.interests.number(interest)?))),
        }
    });
    let (harvest, interest) = found
        .filter(|(_, interest)| interest.is_none_or(|no| latest.tag_cards.allows(id, no, table)))
        .filter(|_| !hidden.has_card(id))
        .ok_or_else(|| Error::not_found(format!("there is no collection card {id}")))?;
    let (all, sellable) = (harvest.products(interest), catalog.stock.read());
    let shown = hidden.taken_from(&sellable, catalog, harvest);
    let sellable = shown.as_ref().unwrap_or(&sellable);
    let (page, next_page_token) = paging::page(all, sellable, standings, (&request.page_token, size))?;
    let (interest, label) = describe(table, interest);
    Ok(CollectionPage {
        card: CollectionLink {
            id,
            theme: harvest.theme.kind,
            title: shop.titles(&request.locale).themed(&harvest.theme, &label),
            url: landing::url(&shop.landing_url, id, &harvest.theme.slug, &interest),
            product_count: all.iter().filter(|no| sellable.contains(**no)).count() as u32,
        },
        products: page
            .iter()
            .filter_map(|no| table.get(*no))
            .map(|entry| table.summary(entry).in_locale(&request.locale))
            .collect(),
        attribution_token: String::new(),
        next_page_token,
    })
}
