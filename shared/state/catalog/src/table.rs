//! The products of one shop, by number.

use std::sync::Arc;

use foldhash::HashMap;
use smallvec::SmallVec;
use vitrine_domain::catalog::product::Translation;
use vitrine_domain::catalog::size::Size;
use vitrine_domain::catalog::summary::{ProductSummary, Texts};
use vitrine_domain::snapshot::shelf::{Listing, Sketch, WordSketch};
use vitrine_domain::{Amount, Currency, InterestId, ProductKey, ProductNo};

use crate::entry::Text;
use crate::paged::Paged;
use crate::{Entry, InterestNo, Interests};

/// The part of a catalogue that is cheap to clone, so that a harvest can work on a copy and hold no
/// lock.
#[derive(Debug, Clone, Default)]
pub struct Table {
    pub(crate) entries: Paged<Entry>,
    pub(crate) numbers: Arc<HashMap<ProductKey, ProductNo>>,
    /// Maps variant ids, SKUs and handles to their product, and to the variant's size.
    pub(crate) aliases: Arc<HashMap<ProductKey, (ProductNo, Size)>>,
    pub interests: Interests,
    pub currency: Option<Currency>,
    pub products: u32,
    pub variants: u32,
    /// This counter rises with each change to what shoppers can see, other than stock.
    pub revision: u64,
    /// This counter rises with each change to the text by which similar products are found.
    pub text_revision: u64,
}

impl Table {
    /// Returns the number of the product with this id of its own, even if it has been removed.
    pub fn number(&self, key: ProductKey) -> Option<ProductNo> {
        self.numbers.get(&key).copied()
    }

    pub fn alias(&self, key: ProductKey) -> Option<ProductNo> {
        self.aliases.get(&key).map(|(no, _)| *no)
    }

    /// Returns the size of the variant with this id or SKU.
    pub fn size(&self, key: ProductKey) -> Size {
        self.aliases.get(&key).map(|(_, size)| *size).unwrap_or_default()
    }

    /// Finds the product with this id, variant id, SKU or handle. A removed product is the last choice.
    pub fn resolve(&self, key: ProductKey) -> Option<(ProductNo, &Entry)> {
        let with_entry = |no: Option<ProductNo>| Some((no?, self.get(no?)?));
        let own = with_entry(self.number(key));
        own.filter(|(_, entry)| entry.variants > 0).or_else(|| with_entry(self.alias(key))).or(own)
    }

    /// Prefetches these products' entries, so that resolving them one by one is faster.
    pub fn prefetch_entries(&self, keys: impl Iterator<Item = ProductKey>) -> SmallVec<[&Entry; 32]> {
        let numbers: SmallVec<[ProductNo; 32]> = keys.filter_map(|key| self.number(key)).collect();
        numbers.iter().for_each(|no| self.entries.prefetch(no.index()));
        numbers.into_iter().filter_map(|no| self.get(no)).collect()
    }

    /// Prefetches these products' entries and their interests.
    pub fn prefetch_with_interests(&self, keys: impl Iterator<Item = ProductKey>) {
        let entries = self.prefetch_entries(keys);
        entries.iter().for_each(|entry| entry.prefetch_bytes());
        entries.iter().flat_map(|entry| entry.interests()).for_each(|no| self.interests.prefetch(no));
    }

    #[inline]
    pub fn get(&self, product: ProductNo) -> Option<&Entry> {
        self.entries.get(product.index())
    }

    /// Returns one more than the highest number.
    pub fn number_bound(&self) -> usize {
        self.entries.span()
    }

    /// Returns the products that have not been removed.
    pub fn iter(&self) -> impl Iterator<Item = (ProductNo, &Entry)> {
        let numbers = (0..self.number_bound() as u32).map(ProductNo);
        numbers.filter_map(|no| Some((no, self.get(no).filter(|entry| entry.variants > 0)?)))
    }

    pub fn interests_of<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = InterestNo> + 'a {
        entry.interests().filter(|no| self.interests.is_informative(*no, self.products))
    }

    pub fn label(&self, interest: InterestNo) -> String {
        self.interests.label(interest, self.currency)
    }

    pub fn summary(&self, entry: &Entry) -> Arc<ProductSummary> {
        let minor = |amount: Option<Amount>| amount.map(|amount| amount.minor_units(self.currency));
        entry.read_text(|Text { own, translations }| {
            let translate = |it: Translation| Translation { url: safe_url(&it.url).into(), ..it };
            Arc::new(ProductSummary {
                text: Texts { url: safe_url(own.url), image_url: safe_url(own.image_url), ..own }.into(),
                price: minor(entry.price()),
                regular_price: minor(entry.regular_price()),
                currency: self.currency,
                translations: translations.into_iter().map(translate).collect(),
            })
        })
    }

    /// Returns the product's narrowest category and its brand. One that makes up most of the shop says nothing
    /// about a product, and is left out.
    pub fn groups(&self, entry: &Entry) -> [Option<InterestNo>; 2] {
        entry.groups().map(|no| no.filter(|no| self.interests.products(*no) * 2 <= self.products))
    }

    pub fn listing(&self, no: ProductNo, entry: &Entry, summary: Arc<ProductSummary>) -> Listing {
        let (public, private): (SmallVec<[InterestNo; 32]>, _) =
            self.interests_of(entry).partition(|no| self.interests.can_name_a_card(*no));
        let interests: SmallVec<[InterestId; 32]> =
            public.iter().chain(&private).map(|no| self.interests.id(*no)).collect();
        Listing {
            no,
            themes: None,
            groups: self.groups(entry).map(|no| no.map_or(0, |no| self.interests.id(no).group())),
            sketch: Sketch::of(interests.iter().map(|id| id.0)),
            title: WordSketch::of(summary.title()),
            descriptors: entry.descriptors,

            interests: interests.as_slice().into(),
            public_interest_count: public.len() as u8,
            summary,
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
