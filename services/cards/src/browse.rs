//! Paging through the products of a collection card.

use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_catalog::Catalog;
use vitrine_domain::catalog::landing;
use vitrine_domain::engagement::Standings;
use vitrine_domain::page::CollectionLink;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, InterestId, Result, Time, limits};

use crate::card::describe;
use crate::paging;
use crate::snapshot::Snapshot;
use crate::visibility::Hidden;

pub fn browse(
    latest: &Snapshot,
    catalog: &Catalog,
    standings: &Standings,
    shop: &ShopSettings,
    hidden: &Hidden,
    request: &BrowseRequest,
) -> Result<CollectionPage> {
    let size = limits::page_size("page_size", request.page_size)?;
    let table = &catalog.table;
    let id = request.card;
    let now = Time::now();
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
    let all = harvest.products(interest);
    let sellable = catalog.stock.read();
    let shown = hidden.taken_from(&sellable, catalog, harvest);
    let sellable = shown.as_ref().unwrap_or(&sellable);
    let (page, next_page_token) = paging::page(all, sellable, standings, &request.page_token, size)?;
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
