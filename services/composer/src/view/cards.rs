//! The cards of a view: those of the shelf that still have products, counted again.

use std::ops::Range;

use foldhash::HashMap;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::snapshot::shelf::{CollectionCard, Shelf, Sketch, ThemeMembers, Topic};
use vitrine_domain::{InterestId, ProductNo, keep_best};

use super::Source;
use super::bands::Bands;

/// A view keeps no more cards than this, so that many views fit in memory.
const MOST_CARDS: usize = 10_000;
const TOP_PRODUCTS: usize = 24;
/// A card with fewer products would be little more than one of them.
pub const FEWEST_PRODUCTS: u32 = 3;
/// A card with this share of the view's products says nothing that the filter has not.
pub const NEARLY_ALL: f32 = 0.9;
const AUDIENCE_CARDS: usize = 100;
const MAIN_CATEGORIES: usize = 24;
/// The entries of this many products are loaded at once.
const LOOK_AHEAD: usize = 32;
/// Multiplying by this spreads products' numbers over the high bits, which a sketch reads.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

#[derive(Default, Clone)]
pub struct Tally {
    pub count: u32,
    top_products: Vec<ProductNo>,
}

impl Tally {
    pub fn add(&mut self, product: ProductNo) {
        self.count += 1;
        self.top_products.extend((self.count as usize <= TOP_PRODUCTS).then_some(product));
    }

    /// Returns the card with only the products that have been counted.
    pub fn narrowed(&self, card: &CollectionCard) -> CollectionCard {
        let Self { count, top_products } = self;
        CollectionCard {
            is_offered: card.is_offered && *count >= FEWEST_PRODUCTS,
            product_count: *count,
            audience: card.audience * (*count as f32 / card.product_count.max(*count) as f32),
            sketch: Sketch::of(top_products.iter().map(|no| u64::from(no.0).wrapping_mul(SPREAD))),
            top_products: top_products.as_slice().into(),
            ..card.clone()
        }
    }
}

/// `products` are all that the view has in stock, the most popular first.
pub fn narrow(source: &Source, themes: Vec<ThemeMembers>, products: &[ProductNo]) -> Shelf {
    let whole = &source.shelf;
    let tallies = tally(source, &themes, products);
    // The shelf's price bands are in the shop's own currency, so a market gets bands of its own.
    let is_true = |card: &CollectionCard| source.criteria.market.is_empty() || !card.label.has_price();
    let value = |index: &usize| whole.cards[*index].performance * (tallies[*index].count as f32).sqrt();
    let mut kept: Vec<usize> = (0..whole.cards.len())
        .filter(|index| tallies[*index].count > 0 && is_true(&whole.cards[*index]))
        .collect();
    keep_best(&mut kept, MOST_CARDS, |a, b| value(b).total_cmp(&value(a)).then(a.cmp(b)));
    let best_first = kept.clone();
    kept.sort_unstable();

    let mut shelf = Shelf { themes, language: whole.language.clone(), ..Shelf::default() };
    let mut bands = Bands::new(source, products, &mut shelf.themes);
    let mut indexes: HashMap<u32, u32> = HashMap::default();
    let mut band_topics = Vec::new();
    for index in kept {
        let mut card = tallies[index].narrowed(&whole.cards[index]);
        let is_everything = source.criteria.has_filter()
            && whole.theme_of(&card).theme.kind == ThemeKind::Range
            && card.product_count as f32 >= NEARLY_ALL * products.len() as f32;
        let of_bands = bands.take_cards(index, &card);
        card.is_offered &= !is_everything;
        let place = shelf.cards.len() as u32;
        let end = place + 1 + of_bands.len() as u32;
        indexes.insert(index as u32, place);
        shelf.by_interest.entry(card.interest).or_insert(place..place).end = end;
        band_topics.extend(card.label.subject().map(|subject| (Topic::Facet(subject.facet), place + 1..end)));
        shelf.cards.push(card);
        shelf.cards.extend(of_bands);
    }
    let offered = |old: &u32| indexes.get(old).copied().filter(|new| shelf.cards[*new as usize].is_offered);
    let best = || best_first.iter().filter_map(|index| offered(&(*index as u32)));
    let is_main = |index: &u32| {
        let card = &shelf.cards[*index as usize];
        card.label.is_category() && shelf.theme_of(card).theme.kind == ThemeKind::Range
    };
    let main_categories = best().filter(is_main).take(MAIN_CATEGORIES).collect();
    let mut audience_cards: Vec<u32> = whole.audience_cards.iter().filter_map(offered).collect();
    let room = AUDIENCE_CARDS.saturating_sub(audience_cards.len());
    let others: Vec<u32> = best().filter(|index| !audience_cards.contains(index)).take(room).collect();
    audience_cards.extend(others);
    let mut topics: HashMap<_, Vec<u32>> = whole
        .topics
        .iter()
        .map(|(topic, cards)| (*topic, cards.iter().filter_map(offered).collect()))
        .collect();
    for (topic, places) in band_topics {
        topics.entry(topic).and_modify(|cards| cards.extend(places));
    }
    topics.retain(|_, cards| cards.len() > 1);
    // Only the first products of a polled card are known, so none can be counted under a filter.
    let polled = whole.polled.as_ref().map(|_| HashMap::default());
    Shelf { main_categories, audience_cards, topics, polled, ..shelf }
}

/// Counts the products of each of the shelf's harvested cards.
fn tally(
    Source { shelf, table, .. }: &Source,
    themes: &[ThemeMembers],
    products: &[ProductNo],
) -> Vec<Tally> {
    let mut cards_of: Vec<Range<u32>> = vec![0..0; table.interests.number_bound()];
    for (interest, cards) in &shelf.by_interest {
        table.interests.number(*interest).inspect(|no| cards_of[*no as usize] = cards.clone());
    }
    let whole_themes = shelf.by_interest.get(&InterestId::EVERYTHING).cloned().unwrap_or_default();
    let theme_of: Vec<u16> = shelf.cards.iter().map(|card| card.theme).collect();
    let mut tallies = vec![Tally::default(); shelf.cards.len()];
    for products in products.chunks(LOOK_AHEAD) {
        table.prefetch(products.iter().copied());
        for (no, entry) in products.iter().filter_map(|no| Some((*no, table.get(*no)?))) {
            let cards = table.interests_of(entry).flat_map(|interest| cards_of[interest as usize].clone());
            for index in cards.chain(whole_themes.clone()).map(|index| index as usize) {
                if themes[usize::from(theme_of[index])].members.contains(no.index()) {
                    tallies[index].add(no);
                }
            }
        }
    }
    tallies
}
