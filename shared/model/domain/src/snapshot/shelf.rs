//! The cards service's snapshot: the products and collection cards that most pages are made of.

use std::ops::Range;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use thin_vec::ThinVec;

use crate::catalog::department::Departments;
use crate::catalog::descriptors::Descriptors;
use crate::catalog::facet_key::FacetId;
use crate::catalog::style::Style;

use crate::catalog::summary::ProductSummary;
use crate::catalog::theme::{Theme, ThemeKind};
use crate::page::CollectionLink;
use crate::page::label::Label;
use crate::page::titles::Titles;
use crate::snapshot::articles::Articles;
use crate::text::words;
use crate::{CardId, InterestId, ProductKey, ProductNo, Time};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shelf {
    /// Later snapshots have higher versions.
    pub version: u64,
    /// Listings are sorted with sellable before sold out, and then by popularity. Unpublished products have
    /// none.
    pub listings: Vec<Listing>,
    /// Maps a product number to its index in `listings`, or to an index that is out of range.
    pub slots: Vec<u32>,
    pub by_key: HashMap<ProductKey, u32>,
    /// The styles that too many products share for them to be colours of one thing.
    pub vague_styles: HashSet<u32>,
    pub themes: Vec<ThemeMembers>,
    /// Cards are grouped by interest, and sorted best first within each.
    pub cards: Vec<CollectionCard>,
    pub by_interest: HashMap<InterestId, Range<u32>>,
    /// The top products of private interests, which have no cards but help to find candidates.
    pub private_top_products: HashMap<InterestId, Box<[ProductNo]>>,
    /// Indices of the cards that suit the whole audience, best first.
    pub audience_cards: Vec<u32>,
    /// Indices of the cards of the shop's main categories, largest first.
    pub main_categories: Vec<u32>,
    /// Indices of the best cards on each topic, for pages with several rows of cards.
    pub topics: HashMap<Topic, Vec<u32>>,
    /// The language that the catalogue is written in, or an empty string if that is not clear.
    pub language: String,
    /// In a shop with a poller, each interest's range of polled cards in `cards`. They follow the harvested
    /// ones.
    pub polled: Option<HashMap<InterestId, Range<u32>>>,
    pub articles: Articles,
}

impl Shelf {
    #[inline]
    pub fn listing(&self, product: ProductNo) -> Option<&Listing> {
        self.listings.get(*self.slots.get(product.index())? as usize)
    }

    /// Returns the style by which pages should compare a product.
    #[inline]
    pub fn style_of(&self, style: Style) -> Style {
        let is_vague = || style.shared().is_some_and(|shared| self.vague_styles.contains(&shared));
        if !style.has_declared_colour() && is_vague() { Style::UNIQUE } else { style }
    }

    pub fn find(&self, key: ProductKey) -> Option<&Listing> {
        self.listings.get(*self.by_key.get(&key)? as usize)
    }

    #[inline]
    pub fn cards_of(&self, interest: InterestId) -> &[CollectionCard] {
        self.cards_in(self.by_interest.get(&interest))
    }

    /// Returns the cards that a page may show. In a shop with a poller, harvested cards only supply
    /// candidates.
    #[inline]
    pub fn showable_cards(&self, interest: InterestId) -> &[CollectionCard] {
        self.cards_in(self.polled.as_ref().unwrap_or(&self.by_interest).get(&interest))
    }

    #[inline]
    fn cards_in(&self, range: Option<&Range<u32>>) -> &[CollectionCard] {
        range.map_or(&[], |range| &self.cards[range.start as usize..range.end as usize])
    }

    pub fn card(&self, kind: ThemeKind, interest: InterestId) -> Option<&CollectionCard> {
        self.cards_of(interest).iter().find(|card| self.theme_of(card).theme.kind == kind)
    }

    /// Returns the most popular products of an interest, whether it is public or private.
    pub fn top_products(&self, interest: InterestId) -> &[ProductNo] {
        let of_card = self.card(ThemeKind::Range, interest).map(|card| &card.top_products);
        of_card.or_else(|| self.private_top_products.get(&interest)).map_or(&[], |top_products| top_products)
    }

    #[inline]
    pub fn theme_of(&self, card: &CollectionCard) -> &ThemeMembers {
        &self.themes[usize::from(card.theme)]
    }

    /// Returns the value of [`Listing::themes`] for a product.
    pub fn theme_bits(&self, product: ProductNo) -> u8 {
        let bit = |theme: &ThemeMembers| Some(theme.bit? * u8::from(theme.members.contains(product.index())));
        self.themes.iter().filter_map(bit).sum()
    }

    pub fn theme(&self, kind: ThemeKind) -> Option<&ThemeMembers> {
        self.themes.iter().find(|members| members.theme.kind == kind)
    }
}

/// What all the cards of a row can have in common.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Topic {
    /// The cards have this facet, or a category below it.
    Facet(FacetId),
    Theme(ThemeKind),
    /// Each card is a whole category.
    Categories,
    /// Each card is a whole brand.
    Brands,
}

/// What ranking needs to know of a product. It fits in one cache line.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[repr(align(64))]
pub struct Listing {
    pub no: ProductNo,
    /// A listing on a page has a bit for each built-in theme that holds it, which saves a lookup in each theme.
    pub themes: Option<u8>,
    /// Hashes of the category and the brand, neither of which may dominate a row. 0 is exempt.
    pub groups: [u32; 2],
    /// A sketch of `interests`, which answers most calls of [`Listing::matches`] without following a pointer.
    pub sketch: Sketch,
    /// A sketch of the words of the title.
    pub title: WordSketch,
    pub descriptors: Descriptors,

    /// The product's interests. The public ones that can name a card are first.
    pub interests: ThinVec<InterestId>,
    pub public_interest_count: u8,
    /// Only a listing on a shelf has one, since few of the others come to be shown.
    pub summary: Option<Arc<ProductSummary>>,
}

impl Listing {
    #[inline]
    pub fn public_interests(&self) -> &[InterestId] {
        &self.interests[..self.public_interest_count.into()]
    }

    #[inline]
    pub fn matches(&self, interest: InterestId) -> bool {
        interest == InterestId::EVERYTHING
            || (self.sketch.may_contain(interest.0) && self.interests.contains(&interest))
    }
}

/// A Bloom filter of a few hashes.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Sketch(pub [u64; 2]);

impl Sketch {
    #[inline]
    fn bits(hash: u64) -> [u64; 2] {
        [1 << (hash >> 58), 1 << (hash >> 52 & 63)]
    }

    pub fn of(hashes: impl IntoIterator<Item = u64>) -> Self {
        Self(
            hashes.into_iter().map(Self::bits).fold([0; 2], |all, bits| [all[0] | bits[0], all[1] | bits[1]]),
        )
    }

    #[inline]
    pub fn may_contain(self, hash: u64) -> bool {
        let bits = Self::bits(hash);
        (self.0[0] & bits[0] != 0) & (self.0[1] & bits[1] != 0)
    }

    /// Tests a sketch of a listing's interests. It can give a false positive, but never a false negative.
    #[inline]
    pub fn may_match(self, interest: InterestId) -> bool {
        (interest == InterestId::EVERYTHING) | self.may_contain(interest.0)
    }

    /// Estimates the Jaccard similarity of the two sets.
    #[inline(always)]
    pub fn overlap(self, other: Self) -> f32 {
        let [ours, theirs] = [self, other].map(|Self([low, high])| u128::from(high) << 64 | u128::from(low));
        match ours & theirs {
            0 => 0.0,
            both => both.count_ones() as f32 / (ours | theirs).count_ones() as f32,
        }
    }
}

/// A bit for each word of a text.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct WordSketch(pub u64);

impl WordSketch {
    pub fn of(text: &str) -> Self {
        let lower = text.to_lowercase();
        let words = words(&lower).filter(|word| word.chars().any(char::is_alphabetic));
        Self(words.fold(0, |all, word| all | 1 << (xxhash_rust::xxh3::xxh3_64(word.as_bytes()) >> 58)))
    }

    /// Estimates the Jaccard similarity of the two texts' words.
    #[inline(always)]
    pub fn overlap(self, other: Self) -> f32 {
        (self.0 & other.0).count_ones() as f32 / (self.0 | other.0).count_ones().max(1) as f32
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ThemeMembers {
    pub theme: Theme,
    /// The theme's products, as a bit for each product number.
    pub members: Arc<FixedBitSet>,
    /// The theme's bit in [`Listing::themes`], if listings say truly whether they are members.
    pub bit: Option<u8>,
    /// The top products, in the theme's own order but with few of any one category or brand.
    pub top_products: Vec<ProductNo>,
}

impl ThemeMembers {
    #[inline]
    pub fn contains(&self, listing: &Listing) -> bool {
        match listing.themes.zip(self.bit) {
            Some((themes, bit)) => themes & bit != 0,
            None => self.members.contains(listing.no.index()),
        }
    }
}

/// A theme crossed with an interest.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CollectionCard {
    pub id: CardId,
    /// An index into [`Shelf::themes`].
    pub theme: u16,
    pub interest: InterestId,
    pub label: Arc<Label>,
    /// Whether pages offer the card by themselves. One whose title would say nothing new, or not read well, is
    /// shown only when a rule asks for it.
    pub is_offered: bool,
    /// The department of all its top products, if they have one in common.
    pub department: Departments,
    pub url: Box<str>,
    pub product_count: u32,
    /// A score from conversion and the number of products, about 1 for an ordinary card. Pages add its
    /// clicks.
    pub performance: f32,
    /// The share of all shoppers' activity that falls in the interest.
    pub audience: f32,
    /// The top products, in the theme's own order. The first one represents the card.
    pub top_products: Box<[ProductNo]>,
    /// A sketch of `top_products`, which detects near-identical cards.
    pub sketch: Sketch,
    /// When the card expires, if it is a polled one. A polled card is known to hold only its `top_products`.
    pub polled_until: Option<Time>,
}

impl CollectionCard {
    pub fn link(&self, theme: &Theme, titles: &Titles) -> CollectionLink {
        CollectionLink {
            id: self.id,
            theme: theme.kind,
            title: titles.themed(theme, &self.label),
            url: self.url.to_string(),
            product_count: self.product_count,
        }
    }

    #[inline]
    pub fn has_expired(&self, now: Time) -> bool {
        self.polled_until.is_some_and(|end| end <= now)
    }

    /// Returns whether the two cards would show a shopper the same thing.
    #[inline]
    pub fn resembles(&self, other: &Self) -> bool {
        let same_subject = if self.label.is_empty() {
            self.id == other.id
        } else {
            self.label.fingerprint == other.label.fingerprint
        };
        same_subject || self.has_same_products(other)
    }

    #[inline]
    pub fn has_same_products(&self, other: &Self) -> bool {
        let fewer = self.product_count.min(other.product_count);
        let more = self.product_count.max(other.product_count);
        fewer * 3 >= more * 2 && self.sketch.overlap(other.sketch) >= 0.7
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_one_cache_line() {
        assert_eq!(size_of::<Listing>(), 64);
    }
}
