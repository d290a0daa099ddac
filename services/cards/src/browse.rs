//! Paging through the products of a collection card.

use std::borrow::Cow;

use foldhash::HashSet;
use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_catalog::Matcher;
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::merchandising::ResolvedDocument;
use vitrine_domain::page::market_band::MarketBand;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::page::{CollectionLink, more_like};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Error, InterestId, ProductNo, Result, Time};

use crate::harvest::Harvest;
use crate::paging;
use crate::snapshot::Snapshot;
use crate::visibility::Hidden;

/// `sellable` is the stock of the request's market, and `live` the table that has that market's latest prices.
pub fn browse(
    latest: &Snapshot,
    (live, sellable): (&Table, &Sellable),
    signals: &Signals,
    shop: &ShopSettings,
    resolved: &ResolvedDocument,
    request: &BrowseRequest,
) -> Result<CollectionPage> {
    let moment = resolved.moment(Time::now(), &request.criteria.market);
    let hidden = Hidden::by(resolved.rules_on(moment, &request.segment));
    let id = request.card;
    let table = &latest.table;
    let unknown = || Error::not_found(format!("there is no collection card {id}"));
    if hidden.has_card(id) {
        return Err(unknown());
    }
    let market = live.market(&request.criteria.market)?;
    let hidden = hidden.resolve(live, market);
    let banded = find_band(latest, moment.market, id);
    let band = banded.map(|(band, _)| band);
    let titles = Titles::new(shop, Some(&resolved.wording), &latest.shelf.language, &request.locale);
    let mut criteria = Cow::Borrowed(&request.criteria);
    let mut picked: &[ProductNo] = &[];
    let (card, mut products) = match find_card(latest, table, banded.map_or(id, |(_, category)| category)) {
        Some((harvest, interest_no)) => {
            let (mut interest, mut label) = latest.namer().describe(interest_no);
            let theme = &harvest.theme;
            // The catalogue's price bands are in the shop's own currency, and hold by its own prices.
            if (market.is_some() && label.has_price())
                || resolved.closed_collections(moment).any(|slug| slug == theme.slug)
            {
                return Err(unknown());
            }
            if let Some((band, market)) = band.zip(market) {
                interest = band.interest(&interest).into();
                label = band.label(&label, market.currency).into();
            }
            let url = landing::url(&shop.landing_url, id, &theme.slug, &interest);
            let card = CollectionLink {
                id,
                theme: theme.kind,
                title: titles.themed(theme, &label),
                url,
                product_count: 0,
            };
            picked = &harvest.members[..harvest.picked];
            let products = match (market, theme.kind) {
                (Some(_), kind @ (ThemeKind::Range | ThemeKind::Discount)) => {
                    criteria.to_mut().on_sale |= kind == ThemeKind::Discount;
                    whole_range(latest, interest_no, sellable)
                }
                _ => harvest.products(interest_no).to_vec(),
            };
            (card, products)
        }
        None => {
            // The title names the product, so it must be one that this shopper may see.
            let is_shown = |no: &ProductNo| sellable.contains(*no) && !hidden.has(*no);
            let no = table.number(more_like::anchor(id)).filter(is_shown).ok_or_else(unknown)?;
            let anchor = table.get(no).filter(|entry| entry.published).ok_or_else(unknown)?;
            let anchor = table.summary(anchor).in_locale(&request.locale);
            (more_like::link(&anchor, 0, &shop.landing_url, &titles), signals.similarity.like(no).collect())
        }
    };
    let matcher = criteria.has_filter().then(|| Matcher::new(live, &criteria));
    let matches =
        |no, matcher: &Matcher| live.get(no).is_some_and(|entry| matcher.matches(live, entry, market));
    let price = |no| live.prices(live.get(no)?, market).0;
    products.retain(|no| {
        sellable.contains(*no)
            && !hidden.has(*no)
            && matcher.as_ref().is_none_or(|it| matches(*no, it))
            && band.is_none_or(|band| price(*no).is_some_and(|price| band.contains(price)))
    });
    let picked: HashSet<&ProductNo> = picked.iter().collect();
    let picked = products.iter().take_while(|no| picked.contains(no)).count();
    let card = CollectionLink { product_count: products.len() as u32, ..card };
    let (products, picked) = paging::next(&products, picked, &signals.engagement, request);
    Ok(CollectionPage { card, products, picked })
}

/// Returns the band of one of a market's own price-band cards, and the card of its whole category.
fn find_band<'a>(latest: &Snapshot, market: &'a str, card: CardId) -> Option<(MarketBand<'a>, CardId)> {
    let interests = &latest.table.interests;
    let is_a_category =
        |no| matches!(interests.facets(no)[..], [only] if matches!(**only, Facet::Category(_)));
    let band = MarketBand::all(market)
        .find(|band| interests.number(band.category_of(card)).is_some_and(is_a_category))?;
    let range = &latest.shelf.theme(ThemeKind::Range)?.theme;
    interests
        .settings()
        .is_public(&band.facet())
        .then(|| (band, CardId::new(&range.slug, band.category_of(card))))
}

/// Returns an interest's products, with those that a market has in stock and the shop itself has not.
fn whole_range(latest: &Snapshot, interest: Option<InterestNo>, sellable: &Sellable) -> Vec<ProductNo> {
    let table = &latest.table;
    let range = latest.harvests.iter().filter(|it| it.theme.kind == ThemeKind::Range);
    let at_home = latest.shelf.theme(ThemeKind::Range).into_iter();
    let others =
        at_home.flat_map(|theme| sellable.0.difference(&theme.members)).map(|no| ProductNo(no as u32));
    let has_interest = |no: &ProductNo| {
        table
            .get(*no)
            .is_some_and(|entry| interest.is_none_or(|it| table.interests_of(entry).any(|own| own == it)))
    };
    range.flat_map(|harvest| harvest.products(interest)).copied().chain(others.filter(has_interest)).collect()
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

#[cfg(test)]
pub mod tests {
    use vitrine_catalog::ShopCatalog;
    use vitrine_domain::catalog::product::CatalogRow;
    use vitrine_domain::engagement::Calendar;
    use vitrine_domain::merchandising::Merchandising;
    use vitrine_domain::merchandising::{Action, Rule, Target};

    use super::*;
    use crate::edit::{self, tests::apply};

    pub fn request() -> BrowseRequest {
        BrowseRequest {
            card: CardId::new("all", InterestId::EVERYTHING),
            count: 20,
            ..BrowseRequest::default()
        }
    }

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
    fn a_collection_leaves_out_what_is_hidden_or_withdrawn_since_its_harvest() {
        let rules = [Target::Brand("Acme".into()), Target::Product("2".into())]
            .map(|target| Rule::new("hide", Action::Hide, target));
        let products = 10;
        let catalog = shop_of(products);
        let latest = Snapshot::of(&catalog);
        apply(&catalog, edit::unpublish(&catalog, &["0".into()]));
        for (rules, ids, left_out) in [(&rules[..0], ["1", "2"], 1), (&rules[..], ["3", "4"], 3)] {
            let document = Merchandising { rules: rules.into(), ..Merchandising::default() };
            let resolved = ResolvedDocument::new(1, document, &Calendar::of("UTC").unwrap());
            let page = browse(
                &latest,
                (&catalog.table(), &catalog.stock().read()),
                &Signals::default(),
                &ShopSettings::default(),
                &resolved,
                &request(),
            )
            .unwrap();
            let mut listed =
                Vec::from_iter(page.products.iter().map(|no| latest.table.get(*no).unwrap().id()));
            listed.sort_unstable();
            assert_eq!(listed[..2], ids);
            assert_eq!(page.card.product_count as usize, products - left_out);
        }
    }
}
