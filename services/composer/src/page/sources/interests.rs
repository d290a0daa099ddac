//! The interests that could each have a row of their own, and their first products.

use vitrine_domain::catalog::theme::ThemeKind;
use vitrine_domain::prefetch;
use vitrine_domain::snapshot::shelf::CollectionCard;
use vitrine_relevance::UserFeatures;

use crate::page::gate::GatedPool;
use crate::page::inputs::Inputs;

const INTERESTS: usize = 2;

/// Chooses the shopper's best interests that differ from each other, and then the audience's. Each comes
/// as the card that lists its products, which is that of its bestsellers if it has enough of them.
pub fn choose<'a>(inputs: &Inputs<'a>, user: &UserFeatures) -> Vec<&'a CollectionCard> {
    let shelf = inputs.shelf;
    let personal = user.public_interests.iter().map(|affinity| affinity.interest);
    let cards: Vec<_> = personal.clone().map(|interest| shelf.cards_of(interest)).collect();
    cards.iter().copied().flatten().for_each(prefetch);
    cards.into_iter().flatten().for_each(|card| prefetch(&*card.top_products));

    let of_audience = shelf.audience_cards.iter().map(|index| shelf.cards[*index as usize].interest);
    let mut chosen: Vec<&CollectionCard> = Vec::with_capacity(INTERESTS);
    for interest in personal.chain(of_audience) {
        let card_with = |kind, fewest: usize| {
            shelf
                .card(kind, interest)
                .filter(|card| card.product_count as usize >= fewest && inputs.card_factor(card) >= 1.0)
        };
        let card = card_with(ThemeKind::Bestseller, inputs.slots())
            .or_else(|| card_with(ThemeKind::Range, inputs.shortest_row()));
        let is_new = |card: &&CollectionCard| {
            !card.label.is_empty() && !chosen.iter().any(|other| other.resembles(card))
        };
        chosen.extend(card.filter(is_new));
        if chosen.len() == INTERESTS {
            break;
        }
    }
    chosen
}

pub fn emit(pool: &mut GatedPool, inputs: &Inputs, interests: &[&CollectionCard]) {
    for card in interests {
        pool.emit_first(inputs.row_with_spares(), card.top_products.iter().copied());
    }
}
