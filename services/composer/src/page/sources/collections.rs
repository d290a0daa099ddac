//! The collection cards that suit the shopper or the audience, and products to represent them.

use vitrine_domain::snapshot::shelf::CollectionCard;
use vitrine_relevance::UserFeatures;

use crate::page::card_mix::CardMix;
use crate::page::collection::Collection;
use crate::page::gate::GatedPool;
use crate::page::inputs::{FEWEST_ROWS_FOR_COLLECTIONS, Inputs};

/// The audience's interest in a card is worth this much beside the shopper's best interest.
const AUDIENCE_WEIGHT: f32 = 0.2;
/// In a young shop, a visitor's draw takes up to this share off the audience's interest in a card.
const VARIETY: f32 = 0.4;
/// A card's score is multiplied by this for each better card with the same theme.
const SAME_THEME_DECAY: f32 = 0.85;
/// Once this many cards have been passed over, a full row does without spares.
const PASSED_OVER: usize = 20;
/// Each card brings this many products that could represent it, in case the rows above take the best one.
pub const REPRESENTATIVES: usize = 2;

/// Returns the best cards that offer different choices and have a product in the pool, best first.
pub fn emit<'a>(
    pool: &mut GatedPool,
    inputs: &Inputs<'a>,
    user: &UserFeatures,
    interests: &[&CollectionCard],
) -> Vec<Collection<'a>> {
    if !wants_collections(inputs) {
        return Vec::new();
    }
    let shelf = inputs.shelf;
    let personal = user.public_interests.iter().flat_map(|affinity| {
        shelf.showable_cards(affinity.interest).iter().map(|card| (card, affinity.score))
    });
    let of_audience = shelf.audience_cards.iter().map(|index| (&shelf.cards[*index as usize], 0.0));
    let mut scored = score(inputs, user, personal.chain(of_audience));
    // Once cards have clicks, those can lift one from far down the audience's list.
    let has_clicks = !inputs.signals.engagement.cards.is_empty();
    let rows_deep = if inputs.is_young() { 4 } else { 2 };
    let depth = if has_clicks { shelf.audience_cards.len() } else { rows_deep * inputs.slots() };
    let mut waiting: Vec<Collection> =
        scored.by_ref().take(5 * user.public_interests.len() + depth).collect();

    let mut chosen: Vec<Collection> = Vec::with_capacity(inputs.row_with_spares());
    let mut passed_over = Vec::new();
    while chosen.len() < inputs.row_with_spares()
        && (chosen.len() < inputs.slots() || passed_over.len() < PASSED_OVER)
        && let Some(next) = take_best(&mut waiting).or_else(|| scored.next())
    {
        // A part of a row's category is worth a card only to a shopper who has shown an interest in that part.
        let is_a_row = interests.iter().any(|CollectionCard { label, .. }| {
            label.fingerprint == next.card.label.fingerprint
                || (next.affinity == 0.0 && label.subject().is_some_and(|it| next.card.label.has(it.facet)))
        });
        if is_a_row || !CardMix::VARIED.accepts(chosen.iter(), &next) {
            passed_over.push((is_a_row, next));
        } else if represent(pool, next.card, REPRESENTATIVES) {
            waiting.retain_mut(|Collection { card, score, .. }| {
                *score *= if card.theme == next.card.theme { SAME_THEME_DECAY } else { 1.0 };
                card.interest != next.card.interest || card.label.is_empty()
            });
            chosen.push(next);
        }
    }
    // A shop with few subjects may have one twice, and last of all a card that could be a row of its own. A small
    // shop has no other rows to put in its place.
    passed_over.retain(|(is_a_row, _)| !is_a_row || !super::is_small(inputs));
    passed_over.sort_by_key(|(is_a_row, _)| *is_a_row);
    let mix = CardMix { repeats: 2, topic: None };
    for (is_a_row, next) in passed_over {
        if chosen.len() < inputs.shortest_row() + usize::from(!is_a_row)
            && mix.accepts(chosen.iter(), &next)
            && represent(pool, next.card, REPRESENTATIVES)
        {
            chosen.push(next);
        }
    }
    chosen
}

/// Adds the card's first products to the pool, and returns whether any may be shown.
pub fn represent(pool: &mut GatedPool, card: &CollectionCard, count: usize) -> bool {
    pool.emit_first(count, card.top_products.iter().copied()) > 0
}

/// The layout or a pin can ask for a row of cards, whatever the settings say.
fn wants_collections(inputs: &Inputs) -> bool {
    (inputs.variety.collection_row && inputs.is_first_page() && inputs.rows() >= FEWEST_ROWS_FOR_COLLECTIONS)
        || inputs.rows_of_cards() > 0
        || inputs.pinned_cards().next().is_some()
}

/// Scores the cards that may be offered, as they are asked for. Each comes with the shopper's affinity for it.
pub fn score<'a>(
    inputs: &Inputs<'a>,
    user: &UserFeatures,
    cards: impl Iterator<Item = (&'a CollectionCard, f32)>,
) -> impl Iterator<Item = Collection<'a>> {
    let shelf = inputs.shelf;
    let mut explore = inputs.exploration.of_cards(inputs.slots());
    cards.filter(|(card, _)| inputs.may_offer(card, user.departments)).filter_map(move |(card, affinity)| {
        let factor = Some(inputs.card_factor(card)).filter(|factor| *factor > 0.0)?;
        let variety =
            if inputs.is_young() { 1.0 - VARIETY * inputs.exploration.uniform(card.id.0) } else { 1.0 };
        let interest = affinity + AUDIENCE_WEIGHT * card.audience.sqrt() * variety;
        let score = factor * explore(card.id) * card.performance * interest;
        Some(Collection { affinity, ..Collection::new(shelf, card, score) })
    })
}

fn take_best<'a>(waiting: &mut Vec<Collection<'a>>) -> Option<Collection<'a>> {
    let best = (0..waiting.len())
        .reduce(|best, next| if waiting[next].score > waiting[best].score { next } else { best })?;
    Some(waiting.swap_remove(best))
}
