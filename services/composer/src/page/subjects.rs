//! The interests that could each have a row of their own.

use vitrine_domain::prefetch;
use vitrine_domain::shelf::{CollectionCard, Listing};
use vitrine_domain::theme::ThemeKind;
use vitrine_relevance::UserFeatures;

use super::Inputs;

pub const SUBJECTS: usize = 2;

/// At the interests that will tell which products suit a subject. They arrive while the pool is scored.
pub fn look_ahead<'a>(subjects: &[&CollectionCard], listings: impl Iterator<Item = &'a Listing>) {
    let may_suit = |listing: &&Listing| subjects.iter().any(|card| listing.sketch.may_match(card.interest));
    listings.filter(may_suit).for_each(Listing::prefetch_interests);
}

/// The shopper's best interests that differ from each other, and then the audience's. Each comes as
/// the card that lists its products: its bestsellers, if it has enough.
pub fn choose<'a>(inputs: &Inputs<'a>, user: &UserFeatures) -> Vec<&'a CollectionCard> {
    let shelf = inputs.shelf;
    let cards: Vec<_> = user.public_interests.iter().map(|liked| shelf.cards_of(liked.interest)).collect();
    cards.iter().copied().flatten().for_each(prefetch);
    cards.into_iter().flatten().for_each(|card| prefetch(&*card.leaders));
    let of_audience = shelf.audience_cards.iter().map(|index| shelf.cards[*index as usize].interest);
    let mut subjects: Vec<&CollectionCard> = Vec::with_capacity(SUBJECTS);
    for interest in user.public_interests.iter().map(|liked| liked.interest).chain(of_audience) {
        let fills = |kind, fewest: usize| {
            shelf
                .card(kind, interest)
                .filter(|card| card.product_count as usize >= fewest && inputs.card_factor(card) >= 1.0)
        };
        let card = fills(ThemeKind::Bestseller, inputs.slots())
            .or_else(|| fills(ThemeKind::Range, inputs.shortest_row()));
        let is_new = |card: &&CollectionCard| {
            !card.label.is_empty() && !subjects.iter().any(|other| other.resembles(card))
        };
        subjects.extend(card.filter(is_new));
        if subjects.len() == SUBJECTS {
            break;
        }
    }
    subjects
}
