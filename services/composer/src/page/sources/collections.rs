//! The collection cards that suit the shopper or the audience, and products to represent them.

use vitrine_domain::merchandising::Source;
use vitrine_domain::page::RowKind;
use vitrine_domain::snapshot::shelf::CollectionCard;
use vitrine_relevance::UserFeatures;

use crate::page::collection::Collection;
use crate::page::gate::GatedPool;
use crate::page::inputs::{FEWEST_ROWS_FOR_COLLECTIONS, Inputs};

/// The audience's interest in a card is worth this much beside the shopper's best interest.
const AUDIENCE_WEIGHT: f32 = 0.2;
/// A card's score is multiplied by this for each better card with the same theme.
const SAME_THEME_DECAY: f32 = 0.85;
/// Each card brings this many products that could represent it, in case the rows above take the best one.
pub const REPRESENTATIVES: usize = 2;

/// Returns the best cards that differ from each other and have a product in the pool, best first.
pub fn emit<'a>(
    pool: &mut GatedPool,
    inputs: &Inputs<'a>,
    user: &UserFeatures,
    interests: &[&CollectionCard],
) -> Vec<Collection<'a>> {
    if !wants_collections(inputs) {
        return Vec::new();
    }
    let mut scored = score(inputs, user);
    // Once cards have clicks, those can lift one from far down the audience's list.
    let has_clicks = !inputs.signals.engagement.cards.is_empty();
    let depth = if has_clicks { inputs.shelf.audience_cards.len() } else { 2 * inputs.slots() };
    let mut waiting: Vec<Collection> =
        scored.by_ref().take(5 * user.public_interests.len() + depth).collect();

    let mut chosen: Vec<Collection> = Vec::with_capacity(inputs.row_with_spares());
    // A card that could be a row of its own is used only if there are too few others.
    let mut deferred = Vec::new();
    while chosen.len() < inputs.row_with_spares() {
        let best = take_best(&mut waiting).or_else(|| scored.next());
        if let Some(row) = best.filter(|best| interests.iter().any(|card| card.id == best.card.id)) {
            deferred.push(row);
            continue;
        }
        let Some(next) = best.or_else(|| deferred.pop().filter(|_| chosen.len() < inputs.shortest_row()))
        else {
            break;
        };
        if !chosen.iter().any(|other| other.card.resembles(next.card))
            && pool.emit_first(REPRESENTATIVES, next.card.top_products.iter().copied()) > 0
        {
            waiting.retain(|other| other.card.interest != next.card.interest || other.card.label.is_empty());
            for other in waiting.iter_mut().filter(|other| other.card.theme == next.card.theme) {
                other.score *= SAME_THEME_DECAY;
            }
            chosen.push(next);
        }
    }
    chosen
}

/// The layout or a pin can ask for a row of cards, whatever the settings say.
fn wants_collections(inputs: &Inputs) -> bool {
    (inputs.variety.collection_row && inputs.rows() >= FEWEST_ROWS_FOR_COLLECTIONS)
        || inputs.layout_rows().iter().any(|row| row.source == Source::Kind(RowKind::Collections))
        || inputs.pinned_cards().next().is_some()
}

/// Scores the cards of the shopper's interests and then the audience's, as they are asked for.
fn score<'a>(inputs: &Inputs<'a>, user: &UserFeatures) -> impl Iterator<Item = Collection<'a>> {
    let shelf = inputs.shelf;
    let personal = user.public_interests.iter().flat_map(|affinity| {
        shelf.showable_cards(affinity.interest).iter().map(|card| (card, affinity.score))
    });
    let of_audience = shelf.audience_cards.iter().map(|index| (&shelf.cards[*index as usize], 0.0));
    let mut explore = inputs.exploration.of_cards(inputs.slots());
    let live = personal.chain(of_audience).filter(|(card, _)| !inputs.has_expired(card));
    live.filter_map(move |(card, affinity)| {
        let factor = Some(inputs.card_factor(card)).filter(|factor| *factor > 0.0)?;
        let interest = affinity + AUDIENCE_WEIGHT * card.audience.sqrt();
        let score = factor * explore(card.id) * card.performance * interest;
        Some(Collection { affinity, ..Collection::new(shelf, card, score) })
    })
}

fn take_best<'a>(waiting: &mut Vec<Collection<'a>>) -> Option<Collection<'a>> {
    let best = (0..waiting.len())
        .reduce(|best, next| if waiting[next].score > waiting[best].score { next } else { best })?;
    Some(waiting.swap_remove(best))
}
