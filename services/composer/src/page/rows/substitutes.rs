//! Finding better collection cards, once it is known which products the other rows have left.

use vitrine_domain::snapshot::shelf::CollectionCard;
use vitrine_relevance::Candidate;

use super::row::{Cell, Row};
use super::supply::{Filter, Supply};
use crate::page::collection::Collection;
use crate::page::inputs::Inputs;

/// A card gives way only to one whose product is this much more likely to be wanted.
const MARGIN: f32 = 1.25;
/// A card with fewer products than this would be little more than that product again.
const FEWEST_PRODUCTS: u32 = 4;

/// Collections were chosen by interest, and the rows above may have taken all the good products of
/// one. Such a card gives way to one that holds a better product. The leading cards stay.
pub fn replace_weak_cards<'a>(
    inputs: &Inputs<'a>,
    supply: &Supply,
    rows: &mut [Row<'a>],
    interests: &[&CollectionCard],
) {
    // Only the first few products of a polled card are known, so no card can be found by its product.
    if inputs.shelf.polled.is_some() {
        return;
    }
    let has_cards = |row: &&mut Row| row.cells.iter().any(|cell| cell.collection.is_some());
    let Some(Row { cells, .. }) = rows.iter_mut().find(has_cards) else { return };
    let leading = cells.len().div_ceil(4).max(inputs.promoted_cards().count());
    let mut weakest_last: Vec<usize> = (leading..cells.len()).collect();
    weakest_last.sort_unstable_by_key(|column| cells[*column].rank);

    let mut substitutes: Vec<(usize, Cell)> = Vec::new();
    for rank in supply.free(Filter::ANY).take(2 * cells.len()) {
        let Candidate { listing, score, .. } = supply.candidates[rank];
        let is_outscored = |column: &&usize| score > MARGIN * supply.candidates[cells[**column].rank].score;
        let Some(&column) = weakest_last.last().filter(is_outscored) else { break };
        let is_new = |card: &CollectionCard| {
            let in_row = cells.iter().chain(substitutes.iter().map(|(_, cell)| cell));
            let cards = in_row.filter_map(|cell| Some(cell.collection?.card));
            !cards.chain(interests.iter().copied()).any(|other| other.resembles(card))
        };
        let suits = |it: &Collection| {
            it.card.product_count >= FEWEST_PRODUCTS
                && it.theme.contains(listing)
                && !it.theme.theme.has_ended(inputs.now)
                && inputs.card_factor(it.card) >= 1.0
                && is_new(it.card)
        };
        let cards = listing.interests.iter().flat_map(|interest| inputs.shelf.cards_of(*interest));
        let collection = cards.map(|card| Collection::new(inputs.shelf, card, score)).find(suits);
        if collection.is_some() {
            substitutes.push((column, Cell { rank, collection }));
            weakest_last.pop();
        }
    }
    for (column, cell) in substitutes {
        cells[column] = cell;
    }
}
