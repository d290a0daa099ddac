//! Paging through the products of a collection card.

use std::borrow::Cow;

use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::merchandising::ResolvedDocument;
use vitrine_domain::page::titles::Titles;
use vitrine_domain::page::{CollectionLink, more_like};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Error, InterestId, ProductNo, Result, Time, limits};

use crate::harvest::Harvest;
use crate::paging;
use crate::snapshot::Snapshot;
use crate::visibility::Hidden;

pub fn browse(
    latest: &Snapshot,
    sellable: &Sellable,
    signals: &Signals,
    shop: &ShopSettings,
    resolved: &ResolvedDocument,
    request: &BrowseRequest,
) -> Result<CollectionPage> {
    let size = limits::page_size("page_size", request.page_size)?;
    let hidden = Hidden::by(resolved.rules_on(Time::now(), &request.segment));
    let id = request.card;
    let table = &latest.table;
    let unknown = || Error::not_found(format!("there is no collection card {id}"));
    if hidden.has_card(id) {
        return Err(unknown());
    }
    let found = find_card(latest, table, id);
    let hidden = hidden.resolve(table);
    let mut sellable = Cow::Borrowed(sellable);
    let range = || latest.harvests.iter().find(|it| it.theme.kind == ThemeKind::Range).map(AsRef::as_ref);
    if let Some(harvest) = found.map(|(harvest, _)| harvest).or_else(range).filter(|_| !hidden.is_empty()) {
        hidden.remove_from(sellable.to_mut(), harvest);
    }

    let titles = Titles::new(shop, Some(&resolved.wording), &latest.shelf.language, &request.locale);
    let count = |products: &[ProductNo]| products.iter().filter(|no| sellable.contains(**no)).count();
    let (card, products) = match found {
        Some((harvest, interest_no)) => {
            let (interest, label) = latest.namer().describe(interest_no);
            let products = harvest.products(interest_no);
            let card = CollectionLink {
                id,
                theme: harvest.theme.kind,
                title: titles.themed(&harvest.theme, &label),
                url: landing::url(&shop.landing_url, id, &harvest.theme.slug, &interest),
                product_count: count(products) as u32,
            };
            (card, Cow::Borrowed(products))
        }
        None => {
            // The title names the product, so it must be one that this shopper may see.
            let no = table
                .number(more_like::anchor(id))
                .filter(|no| sellable.contains(*no))
                .ok_or_else(unknown)?;
            let anchor = table.get(no).filter(|entry| entry.published).ok_or_else(unknown)?;
            let products: Vec<ProductNo> = signals.similarity.like(no).collect();
            let anchor = table.summary(anchor).in_locale(&request.locale);
            (more_like::link(&anchor, count(&products), &shop.landing_url, &titles), products.into())
        }
    };
    let (page, next_page_token) =
        paging::page(&products, &sellable, &signals.engagement, &request.page_token, size)?;
    // A product may have been published since the harvest, and its draft must not be shown.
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

#[cfg(test)]
mod tests {
    use vitrine_catalog::ShopCatalog;
    use vitrine_domain::catalog::product::CatalogRow;
    use vitrine_domain::engagement::Calendar;
    use vitrine_domain::merchandising::Merchandising;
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
    fn a_collection_leaves_out_what_is_hidden_or_withdrawn_since_its_harvest() {
        let rules = [Target::Brand("Acme".into()), Target::Product("2".into())]
            .map(|target| Rule::new("hide", Action::Hide, target));
        let request = BrowseRequest {
            card: CardId::new("all", InterestId::EVERYTHING),
            locale: String::new(),
            preview: false,
            segment: Segment::default(),
            page_size: 20,
            page_token: String::new(),
        };
        let products = 10;
        let catalog = shop_of(products);
        let latest = Snapshot::of(&catalog);
        apply(&catalog, edit::unpublish(&catalog, &["0".into()]));
        for (rules, ids, left_out) in [(&rules[..0], ["1", "2"], 1), (&rules[..], ["3", "4"], 3)] {
            let document = Merchandising { rules: rules.into(), ..Merchandising::default() };
            let resolved = ResolvedDocument::new(1, document, &Calendar::of("UTC").unwrap());
            let page = browse(
                &latest,
                &catalog.read().stock.read(),
                &Signals::default(),
                &ShopSettings::default(),
                &resolved,
                &request,
            )
            .unwrap();
            let mut listed = Vec::from_iter(page.products.iter().map(|product| product.id()));
            listed.sort_unstable();
            assert_eq!(listed[..2], ids);
            assert_eq!(page.card.product_count as usize, products - left_out);
        }
    }
}
