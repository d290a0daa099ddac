//! The lists of cards that pages choose from, each worked out once for a shelf.

use foldhash::{HashMap, HashSet};
use vitrine_domain::catalog::facet_key::FacetId;
use vitrine_domain::catalog::theme::ThemeKind;

use vitrine_domain::snapshot::shelf::{CollectionCard, Shelf, Topic};

use crate::index::RankedCard;

const AUDIENCE_CARDS: usize = 100;
/// Pages take one card on a subject, and need a few more in case of rules and clicks.
const CARDS_PER_SUBJECT: u8 = 4;
const MAIN_CATEGORIES: usize = 24;
const CARDS_PER_TOPIC: usize = 48;

pub fn add_to_shelf(shelf: &mut Shelf, best_first: &[RankedCard]) {
    let all = best_first.iter().map(|ranked| (ranked.card, &shelf.cards[ranked.card as usize]));
    let offered: Vec<(u32, &CollectionCard)> = all.filter(|(_, card)| card.is_offered).collect();
    let is_main = |card: &CollectionCard| {
        card.label.is_category() && shelf.theme_of(card).theme.kind == ThemeKind::Range
    };
    let main_categories = offered
        .iter()
        .filter(|(_, card)| is_main(card))
        .map(|(index, _)| *index)
        .take(MAIN_CATEGORIES)
        .collect();
    let audience_cards = for_the_audience(&offered);
    let brands =
        best_first.iter().filter(|it| matches!(&it.interest.facets[..], [only] if only.kind() == "brand"));
    let topics = by_topic(shelf, &offered, &brands.map(|it| it.card).collect());
    shelf.main_categories = main_categories;
    shelf.audience_cards = audience_cards;
    shelf.topics = topics;
}

/// Returns the best cards that differ from each other.
fn for_the_audience(offered: &[(u32, &CollectionCard)]) -> Vec<u32> {
    let mut chosen: Vec<(u32, &CollectionCard)> = Vec::new();
    let mut by_subject: HashMap<Option<FacetId>, u8> = HashMap::default();
    for (index, card) in offered {
        let count = by_subject.entry(card.label.subject().map(|part| part.facet)).or_default();
        if (*count < CARDS_PER_SUBJECT || card.label.is_empty())
            && !chosen.iter().any(|(_, other)| other.resembles(card))
        {
            *count = count.saturating_add(1);
            chosen.push((*index, card));
        }
        if chosen.len() == AUDIENCE_CARDS {
            break;
        }
    }
    chosen.into_iter().map(|(index, _)| index).collect()
}

fn by_topic(
    shelf: &Shelf,
    offered: &[(u32, &CollectionCard)],
    brands: &HashSet<u32>,
) -> HashMap<Topic, Vec<u32>> {
    let mut topics: HashMap<Topic, Vec<u32>> = HashMap::default();
    for (index, card) in offered {
        let label = &card.label;
        let facets = label.parts.iter().map(|part| part.facet).chain(label.ancestors.iter().copied());
        let broad = match (shelf.theme_of(card).theme.kind, &label.parts[..]) {
            (ThemeKind::Range, [_]) if label.is_category() => Some(Topic::Categories),
            (ThemeKind::Range, [_]) if brands.contains(index) => Some(Topic::Brands),
            (ThemeKind::Range | ThemeKind::Offer | ThemeKind::Collection, _) => None,
            (theme, [_]) => Some(Topic::Theme(theme)),
            _ => None,
        };
        for topic in facets.map(Topic::Facet).chain(broad) {
            let cards = topics.entry(topic).or_default();
            cards.extend((cards.len() < CARDS_PER_TOPIC).then_some(*index));
        }
    }
    topics.retain(|_, cards| cards.len() > 1);
    topics
}
