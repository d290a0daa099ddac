//! A market's cards of price bands, such as *Shoes £20–£50*.
//!
//! Such a card has its category's interest, and a theme of its own that holds the band's products. So the stages
//! treat it as they do any other.

use std::collections::BTreeMap;
use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use vitrine_domain::catalog::landing;
use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::page::market_band::MarketBand;
use vitrine_domain::snapshot::shelf::{CollectionCard, ThemeMembers};
use vitrine_domain::{ProductNo, keep_best};

use super::Source;
use super::cards::{FEWEST_PRODUCTS, NEARLY_ALL, Tally};

/// Only this many of the largest get a card.
const MOST_CARDS: usize = 2_000;

pub struct Bands<'a> {
    source: &'a Source,
    /// By the index of a category's card on the shelf: its bands, each with the index of its theme.
    of_cards: HashMap<usize, Vec<(MarketBand<'a>, u16, Tally)>>,
}

impl<'a> Bands<'a> {
    /// Counts the view's products, which come the most popular first, and adds each band's theme to `themes`.
    pub fn new(source: &'a Source, products: &[ProductNo], themes: &mut Vec<ThemeMembers>) -> Self {
        let Source { shelf, table, criteria, .. } = source;
        let mut of_cards = HashMap::<_, Vec<_>>::default();
        let (Ok(market @ Some(_)), Some(range)) = (source.market(), shelf.theme(ThemeKind::Range)) else {
            return Self { source, of_cards };
        };
        let is_public = |band: &MarketBand| table.interests.settings().is_public(&band.facet());
        let bands = Vec::from_iter(MarketBand::all(&criteria.market).filter(is_public));
        let mut card_of = vec![None; table.interests.number_bound()];
        for (index, card) in shelf.cards.iter().enumerate() {
            let is_whole_category =
                card.label.is_category() && shelf.theme_of(card).theme.kind == ThemeKind::Range;
            let no = table.interests.number(card.interest).filter(|_| is_whole_category && card.is_offered);
            if let Some(no) = no.filter(|no| table.interests.facets(*no)[0].kind() == "category") {
                card_of[no as usize] = Some(index as u32);
            }
        }

        let mut members = vec![FixedBitSet::new(); bands.len()];
        let mut tallies = HashMap::<(u32, usize), Tally>::default();
        for (no, entry) in products.iter().filter_map(|no| Some((*no, table.get(*no)?))) {
            let price = table.prices(entry, market).0;
            let Some(band) = price.and_then(|price| bands.iter().position(|band| band.contains(price)))
            else {
                continue;
            };
            members[band].grow(table.number_bound());
            members[band].insert(no.index());
            for card in table.interests_of(entry).filter_map(|interest| card_of[interest as usize]) {
                tallies.entry((card, band)).or_default().add(no);
            }
        }

        let mut kept =
            Vec::from_iter(tallies.into_iter().filter(|(_, tally)| tally.count >= FEWEST_PRODUCTS));
        keep_best(&mut kept, MOST_CARDS, |a, b| b.1.count.cmp(&a.1.count).then(a.0.cmp(&b.0)));
        let mut theme_of = BTreeMap::new();
        for ((card, band), tally) in kept {
            let theme = theme_of.entry(band).or_insert_with(|| {
                let members = Arc::new(std::mem::take(&mut members[band]));
                themes.push(ThemeMembers {
                    theme: range.theme.clone(),
                    members,
                    bit: None,
                    top_products: Vec::new(),
                });
                themes.len() as u16 - 1
            });
            of_cards.entry(card as usize).or_default().push((bands[band], *theme, tally));
        }
        Self { source, of_cards }
    }

    /// Returns the cards that narrow the shelf's card at `index`. `category` is what the view has left of that.
    pub fn take_cards(&mut self, index: usize, category: &CollectionCard) -> Vec<CollectionCard> {
        let Source { shelf, table, cards, .. } = self.source;
        let card = |(band, theme, tally): (MarketBand, u16, Tally)| {
            let template = &cards.as_ref()?.settings.landing_url;
            let interest = band.interest(&table.interests.get(table.interests.number(category.interest)?));
            let is_a_choice = (tally.count as f32) < NEARLY_ALL * category.product_count as f32;
            let id = band.card_id(category.interest);
            let currency = self.source.market().ok()??.currency;
            (is_a_choice && landing::can_name(template, &interest)).then(|| CollectionCard {
                id,
                theme,
                label: band.label(&category.label, currency).into(),
                url: landing::url(template, id, &shelf.theme_of(category).theme.slug, &interest).into(),
                ..tally.narrowed(category)
            })
        };
        self.of_cards.remove(&index).into_iter().flatten().filter_map(card).collect()
    }
}
