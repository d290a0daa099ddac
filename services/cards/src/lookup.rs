//! Finding products and interests by their words. The catalogue is locked for one of them at a time,
//! so that no stock update waits for a whole pass.

use std::cmp::Reverse;

use vitrine_api::lookup::{FoundInterest, FoundProduct, Lookup};
use vitrine_catalog::{InterestNo, ShopCatalog};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{InterestId, ProductKey, ProductNo, Result, keep_best};

struct Words(Vec<String>);

impl Words {
    fn of(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    fn are_in(&self, text: impl FnOnce() -> String) -> bool {
        self.0.is_empty() || {
            let text = text().to_lowercase();
            self.0.iter().all(|word| text.contains(word.as_str()))
        }
    }
}

pub fn products(catalog: &ShopCatalog, shelf: &Shelf, lookup: &Lookup<String>) -> Result<Vec<FoundProduct>> {
    let limit = lookup.check()?;
    let named = |id: &str| catalog.read().resolve(ProductKey::of(id)).map(|(no, _)| no);
    let found = |no: ProductNo, asked_id: &str| {
        let catalog = catalog.read();
        let summary = catalog.table.summary(catalog.table.get(no)?);
        let sellable = catalog.stock.read().contains(no);
        Some(FoundProduct { summary, sellable, asked_id: asked_id.into() })
    };
    if !lookup.ids.is_empty() {
        return Ok(lookup.ids.iter().filter_map(|id| found(named(id)?, id)).collect());
    }
    let exact = named(&lookup.text);
    let words = Words::of(&lookup.text);
    let span = catalog.read().table.number_bound();
    let matches = |no: &ProductNo| {
        let catalog = catalog.read();
        let entry = catalog.table.get(*no).filter(|entry| entry.variants > 0);
        Some(*no) != exact && entry.is_some_and(|entry| words.are_in(|| entry.title_and_brand()))
    };
    let beyond_the_shelf = (0..span as u32).map(ProductNo).filter(|no| shelf.listing(*no).is_none());
    let by_popularity = shelf.listings.iter().map(|listing| listing.no).chain(beyond_the_shelf);
    let all = exact.into_iter().chain(by_popularity.filter(matches));
    Ok(all.filter_map(|no| found(no, "")).take(limit).collect())
}

/// Finds interests. `kind` is a facet's kind, or empty for any. The only private interests found are tags,
/// and only by their kind or their ids, since any other may be a cost or a supplier.
pub fn interests(
    catalog: &ShopCatalog,
    lookup: &Lookup<InterestId>,
    kind: &str,
) -> Result<Vec<FoundInterest>> {
    let limit = lookup.check()?;
    let found = |id: InterestId| {
        let table = &catalog.read().table;
        let no = table
            .interests
            .number(id)
            .filter(|no| table.interests.is_public(*no) || table.interests.is_tag(*no))?;
        let interest = table.interests.get(no).clone();
        let products = table.interests.products(no);
        Some(FoundInterest { interest, label: table.label(no), products })
    };
    if !lookup.ids.is_empty() {
        return Ok(lookup.ids.iter().copied().filter_map(found).collect());
    }
    let words = Words::of(&lookup.text);
    let mut matching = Vec::new();
    for no in 0.. {
        let interests = &catalog.read().table.interests;
        if no >= interests.number_bound() as InterestNo {
            break;
        }
        let facets = &interests.get(no).facets;
        let products = interests.products(no);
        let is_of_kind = kind.is_empty() || matches!(facets.as_slice(), [only] if only.kind() == kind);
        let text = || interests.get(no).words();
        let may_list = interests.is_public(no) || (!kind.is_empty() && interests.is_tag(no));
        if products > 0 && is_of_kind && may_list && words.are_in(text) {
            matching.push((Reverse(products), facets.len(), interests.id(no)));
        }
    }
    keep_best(&mut matching, limit, Ord::cmp);
    Ok(matching.into_iter().filter_map(|(.., id)| found(id)).collect())
}
