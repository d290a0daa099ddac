//! Paging through the products of a collection card.

use std::borrow::Cow;

use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_catalog::{InterestNo, Table};
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::engagement::EngagementSignals;
use vitrine_domain::page::CollectionLink;
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{CardId, Error, InterestId, Result, Time, limits};

use crate::card::describe;
use crate::harvest::Harvest;
use crate::paging;
use crate::snapshot::Snapshot;
use crate::visibility::Hidden;

pub fn browse(
    latest: &Snapshot,
    sellable: &Sellable,
    engagement: &EngagementSignals,
    shop: &ShopSettings,
    hidden: &Hidden,
    request: &BrowseRequest,
) -> Result<CollectionPage> {
    let size = limits::page_size("page_size", request.page_size)?;
    let id = request.card;

    let table = &latest.table;
    let (harvest, interest_no) = find_card(latest, table, id)
        .filter(|_| !hidden.has_card(id))
        .ok_or_else(|| Error::not_found(format!("there is no collection card {id}")))?;
    let (interest, label) = describe(table, interest_no);
    let hidden = hidden.resolve(table);
    let mut sellable = Cow::Borrowed(sellable);
    if !hidden.is_empty() {
        hidden.remove_from(sellable.to_mut(), harvest);
    }

    let products = harvest.products(interest_no);
    let (page, next_page_token) = paging::page(products, &sellable, engagement, &request.page_token, size)?;
    let product_count = products.iter().filter(|no| sellable.contains(**no)).count() as u32;

    let card = CollectionLink {
        id,
        theme: harvest.theme.kind,
        title: shop.titles(&request.locale).themed(&harvest.theme, &label),
        url: landing::url(&shop.landing_url, id, &harvest.theme.slug, &interest),
        product_count,
    };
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
            page_size: 2,
            page_token: String::new(),
        };
        let products = 10;
        let catalog = shop_of(products);
        let latest = Snapshot::of(&catalog);
        apply(&catalog, edit::unpublish(&catalog, &["0".into()]));
        for (rules, ids, left_out) in [(&rules[..0], ["1", "2"], 1), (&rules[..], ["3", "4"], 3)] {
            let hidden = Hidden::by(rules.iter());
            let page = browse(
                &latest,
                &catalog.read().stock.read(),
                &EngagementSignals::default(),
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
