//! Finding products and interests by their words. No stock update waits for a whole pass.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::ops::BitOr;
use std::sync::Arc;

use foldhash::HashMap;
use vitrine_api::lookup::{FoundInterest, FoundProduct, Lookup};
use vitrine_catalog::{InterestNo, ShopCatalog};
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{InterestId, ProductKey, ProductNo, Result, keep_best};

/// Common words are found among this many of the most popular products, without a scan of all titles.
const READ_BEFORE_SCANNING: usize = 2_000;

struct Words(Vec<String>);

impl Words {
    fn of(text: &str) -> Self {
        Self(text.split_whitespace().map(str::to_lowercase).collect())
    }

    /// Returns a bit for each word that is found. A text within its limit has no more words than there are bits.
    fn found_in(&self, has: impl Fn(&str) -> bool) -> u128 {
        self.0.iter().fold(0, |bits, word| bits << 1 | u128::from(has(word)))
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
    let table = catalog.read().table.clone();
    let scanned = OnceCell::new();
    let matches = |(place, no): &(usize, ProductNo)| {
        let may_match = || scanned.get_or_init(|| table.may_have_words(&words.0)).contains(no.index());
        let entry = || table.get(*no).filter(|entry| entry.variants > 0);
        (*place < READ_BEFORE_SCANNING || words.0.is_empty() || may_match())
            && Some(*no) != exact
            && entry().is_some_and(|entry| words.are_in(|| entry.title_and_brand()))
    };
    let beyond_the_shelf =
        (0..table.number_bound() as u32).map(ProductNo).filter(|no| shelf.listing(*no).is_none());
    let by_popularity = shelf.listings.iter().map(|listing| listing.no).chain(beyond_the_shelf);
    let all = exact.into_iter().chain(by_popularity.enumerate().filter(matches).map(|(_, no)| no));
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
        let interest = table.interests.get(no);
        let products = table.interests.products(no);
        Some(FoundInterest { label: table.label(&interest), interest, products })
    };
    if !lookup.ids.is_empty() {
        return Ok(lookup.ids.iter().copied().filter_map(found).collect());
    }
    let words = Words::of(&lookup.text);
    let interests = catalog.read().table.interests.clone();
    // Interests share their facets, so each facet's text is searched once. A bit stands for each word.
    let mut words_by_facet: HashMap<*const Facet, u128> = HashMap::default();
    let all_words = words.found_in(|_| true);
    let mut matching = Vec::new();
    for no in 0..interests.number_bound() as InterestNo {
        let facets = interests.facets(no);
        let products = interests.products(no);
        let is_of_kind = kind.is_empty() || matches!(facets.as_slice(), [only] if only.kind() == kind);
        let may_list = interests.is_public(no) || (!kind.is_empty() && interests.is_tag(no));
        let words_of = |facet: &&Arc<Facet>| {
            *words_by_facet.entry(Arc::as_ptr(facet)).or_insert_with(|| {
                let text = facet.value().to_lowercase();
                words.found_in(|word| text.contains(word))
            })
        };
        if products > 0
            && is_of_kind
            && may_list
            && facets.iter().map(words_of).fold(0, BitOr::bitor) == all_words
        {
            matching.push((Reverse(products), facets.len(), interests.id(no)));
        }
    }
    keep_best(&mut matching, limit, Ord::cmp);
    Ok(matching.into_iter().filter_map(|(.., id)| found(id)).collect())
}
