//! The products of one shop, by number.

use std::collections::BTreeSet;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;
use vitrine_domain::catalog::interest::Interest;
use vitrine_domain::catalog::product::{Observation, Translation};
use vitrine_domain::catalog::size::Size;
use vitrine_domain::catalog::summary::{ProductSummary, Texts};
use vitrine_domain::snapshot::shelf::{Listing, Sketch};
use vitrine_domain::{Amount, Currency, InterestId, ProductKey, ProductNo};

use crate::Market;
use crate::aliases::Claim;
use crate::entries::Entries;
use crate::entry::Text;
use crate::flush::Flushable;
use crate::key_map::KeyMap;
use crate::{Entry, InterestNo, Interests};

/// The part of a catalogue that is cheap to clone, so that a harvest can work on a copy and hold no
/// lock.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Table {
    pub(crate) entries: Entries,
    pub(crate) numbers: KeyMap<ProductNo>,
    /// Maps variant ids, SKUs and handles to their product, and to the variant's size.
    pub(crate) aliases: KeyMap<Claim>,
    /// Every claim to each name that several products have, so that the next takes over when one gives it up.
    pub(crate) contested: Arc<HashMap<ProductKey, BTreeSet<Claim>>>,
    /// Maps a page's URL to its product, since a page and a feed may give one product different ids.
    pub(crate) pages: KeyMap<ProductNo>,
    /// The latest stock update of each variant. Updates are kept apart from products, since compaction may
    /// reorder the two.
    pub(crate) stock_updates: KeyMap<Observation>,
    pub interests: Interests,
    /// A market keeps its index.
    pub markets: Vec<Market>,
    pub currency: Option<Currency>,
    pub products: u32,
    pub variants: u32,
    /// How many of the entries a collector has made.
    pub collected: u32,
    /// This counter rises with each change to what shoppers can see, other than stock.
    pub revision: u64,
    /// A hash of the text by which similar products are found. Every process that has the same products agrees on it.
    pub text_hash: u64,
    /// How often the table has been made again from the log, while the process ran.
    pub rebuilds: u32,
    pub(crate) flushes: u64,
    /// It is set once a segment has failed its check. Only entries have checksums of their own.
    #[serde(skip)]
    pub(crate) has_damaged_segment: bool,
}

impl Table {
    /// Returns the parts that keep their data in segments. A part's index never changes.
    pub(crate) fn parts(&mut self) -> Vec<&mut dyn Flushable> {
        let mut parts: Vec<&mut dyn Flushable> = vec![
            &mut self.entries,
            &mut self.numbers,
            &mut self.aliases,
            &mut self.pages,
            &mut self.stock_updates,
            &mut self.interests.numbers,
            &mut self.interests.facet_numbers,
        ];
        parts.extend(self.markets.iter_mut().flat_map(Market::parts));
        parts
    }

    /// Returns a value that changes when a copy is worth replacing: for its contents, or for the memory it holds.
    pub(crate) fn version(&self) -> [u64; 3] {
        [self.revision, self.flushes, self.markets.iter().map(|market| 1 + market.revision).sum()]
    }

    /// Returns the number of the product with this id of its own, even if it has been removed.
    pub fn number(&self, key: ProductKey) -> Option<ProductNo> {
        self.numbers.get(key.0)
    }

    pub fn alias(&self, key: ProductKey) -> Option<ProductNo> {
        self.aliases.get(key.0).map(|claim| claim.no)
    }

    /// Returns the size of the variant with this id or SKU.
    pub fn size(&self, key: ProductKey) -> Size {
        self.aliases.get(key.0).map(|claim| claim.size).unwrap_or_default()
    }

    /// Finds the product with this id, variant id, SKU or handle. A removed product is the last choice.
    pub fn resolve(&self, key: ProductKey) -> Option<(ProductNo, Entry<'_>)> {
        let with_entry = |no: Option<ProductNo>| Some((no?, self.get(no?)?));
        let own = with_entry(self.number(key));
        own.filter(|(_, entry)| entry.variants > 0).or_else(|| with_entry(self.alias(key))).or(own)
    }

    /// Prefetches these products' entries, so that reading them one by one is faster.
    pub fn prefetch(&self, products: impl Iterator<Item = ProductNo> + Clone) {
        products.clone().for_each(|no| self.entries.prefetch_location(no));
        products.for_each(|no| self.entries.prefetch_head(no));
    }

    pub fn prefetch_entries(&self, keys: impl Iterator<Item = ProductKey>) -> SmallVec<[ProductNo; 32]> {
        let numbers: SmallVec<[ProductNo; 32]> = keys.filter_map(|key| self.number(key)).collect();
        self.prefetch(numbers.iter().copied());
        numbers
    }

    /// Prefetches these products' entries and their interests.
    pub fn prefetch_with_interests(&self, keys: impl Iterator<Item = ProductKey>) {
        let entries = self.prefetch_entries(keys).into_iter().filter_map(|no| self.get(no));
        entries.flat_map(|entry| entry.interests()).for_each(|no| self.interests.prefetch(no));
    }

    #[inline(always)]
    pub fn get(&self, product: ProductNo) -> Option<Entry<'_>> {
        self.entries.get(product)
    }

    /// Returns the products whose title and brand may have all these words, which are in lower case.
    pub fn may_have_words(&self, words: &[String]) -> FixedBitSet {
        self.entries.may_have_words(words)
    }

    /// Returns one more than the highest number.
    pub fn number_bound(&self) -> usize {
        self.entries.span()
    }

    /// Returns the products that have not been removed.
    pub fn iter(&self) -> impl Iterator<Item = (ProductNo, Entry<'_>)> {
        let numbers = (0..self.number_bound() as u32).map(ProductNo);
        numbers.filter_map(|no| Some((no, self.get(no).filter(|entry| entry.variants > 0)?)))
    }

    #[inline]
    pub fn interests_of<'a>(&'a self, entry: Entry<'a>) -> impl Iterator<Item = InterestNo> + 'a {
        entry.interests().filter(|no| self.interests.is_informative(*no, self.products))
    }

    pub fn label(&self, interest: &Interest) -> String {
        self.interests.label(interest, self.currency)
    }

    pub fn summary(&self, entry: Entry) -> Arc<ProductSummary> {
        let minor = |amount: Option<Amount>| amount.map(|amount| amount.minor_units(self.currency));
        entry.read_text(|Text { own, translations }| {
            let translate = |it: Translation| Translation { url: safe_url(&it.url).into(), ..it };
            Arc::new(ProductSummary {
                text: Texts { url: safe_url(own.url), image_url: safe_url(own.image_url), ..own }.into(),
                price: minor(entry.price()),
                regular_price: minor(entry.regular_price()),
                currency: self.currency,
                translations: translations.into_iter().map(translate).collect(),
                attributes: Box::default(),
            })
        })
    }

    /// Returns an earlier summary with the entry's present prices in a market.
    pub fn repriced(
        &self,
        summary: &Arc<ProductSummary>,
        entry: Entry,
        market: Option<&Market>,
    ) -> Arc<ProductSummary> {
        let currency = market.map_or(self.currency, |market| market.currency);
        let prices = <[_; 2]>::from(self.prices(entry, market));
        let [price, regular_price] = prices.map(|it| it.map(|amount| amount.minor_units(currency)));
        if (summary.price, summary.regular_price, summary.currency) == (price, regular_price, currency) {
            return summary.clone();
        }
        Arc::new(ProductSummary { price, regular_price, currency, ..(**summary).clone() })
    }

    /// Returns the product's narrowest category and its brand. One that makes up most of the shop says nothing
    /// about a product, and is left out.
    pub fn groups(&self, entry: Entry) -> [Option<InterestNo>; 2] {
        entry.groups().map(|no| no.filter(|no| self.interests.products(*no) * 2 <= self.products))
    }

    /// Returns a listing without a summary. `is_kind` says of title words whether they name a card.
    pub fn listing(&self, no: ProductNo, entry: Entry, is_kind: impl Fn(InterestId) -> bool) -> Listing {
        let all = &self.interests;
        let mut interests = SmallVec::<[InterestId; 32]>::new();
        let mut private = SmallVec::<[InterestId; 32]>::new();
        for interest in entry.interests() {
            let id = all.id(interest);
            let is_kind = all.is_word(interest) && all.is_public(interest) && is_kind(id);
            if is_kind || all.is_informative(interest, self.products) {
                if is_kind || all.can_name_a_card(interest) { &mut interests } else { &mut private }.push(id);
            }
        }
        let public_interest_count = interests.len() as u8;
        interests.extend_from_slice(&private);
        Listing {
            no,
            themes: None,
            groups: self.groups(entry).map(|no| no.map_or(0, |no| all.id(no).group())),
            sketch: Sketch::of(interests.iter().map(|id| id.0)),
            title: entry.title_words,
            descriptors: entry.descriptors,
            interests: interests.as_slice().into(),
            public_interest_count,
            summary: None,
        }
    }
}

/// Drops a link that could run a script in the page that shows it.
fn safe_url(url: &str) -> &str {
    let scheme = url.split(['/', '?', '#']).next().and_then(|start| start.split_once(':'));
    let is_web = |(scheme, _): (&str, &str)| {
        ["http", "https"].iter().any(|web| web.eq_ignore_ascii_case(scheme.trim()))
    };
    if scheme.is_none_or(is_web) { url } else { "" }
}

#[cfg(test)]
mod tests {
    use super::safe_url;

    #[test]
    fn only_web_addresses_reach_a_page() {
        for url in ["https://shop.example/a:b", "/p/1?at=12:00", "p/1", "//cdn.example/x.png"] {
            assert_eq!(safe_url(url), url);
        }
        for url in ["javascript:alert(1)", " JaVa\tScript:x//", "data:text/html,x"] {
            assert_eq!(safe_url(url), "");
        }
    }
}
