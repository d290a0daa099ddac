//! Better collection cards, once it is known which products the other rows have left.

use vitrine_domain::shelf::CollectionCard;
use vitrine_relevance::Candidate;

use super::Inputs;
use super::collections::Collection;
use super::kinds::{Kinds, Mark};
use super::rows::{Cell, Row};

/// A card gives way only to one whose product is this much more likely to be wanted.
const MARGIN: f32 = 1.25;
/// A card with few products would be little more than that product again.
const FEWEST_PRODUCTS: u32 = 4;

pub struct Substitute<'a> {
    row: usize,
    column: usize,
    rank: usize,
    collection: Collection<'a>,
}

/// Collections were chosen by interest, and the rows above may have taken all the good products of
/// one. Such a card gives way to one that holds a better product. The leading cards stay.
pub fn find<'a>(
    inputs: &Inputs<'a>,
    rows: &[Row],
    Kinds { candidates, marks, .. }: &Kinds,
    subjects: &[&CollectionCard],
) -> Vec<Substitute<'a>> {
    let row = rows.iter().position(|row| row.cells.iter().any(|cell| cell.collection.is_some()));
    // Which products a polled card holds is known only of its first few.
    let Some(row) = row.filter(|_| inputs.shelf.polled.is_none()) else {
        return Vec::new();
    };
    let cells = &rows[row].cells;
    // Fixed rows and pins have taken those without marks.
    let mut on_page: Vec<bool> = marks.iter().map(|marks| !marks.has(Mark::Any)).collect();
    rows.iter().flat_map(|row| &row.cells).for_each(|cell| on_page[cell.rank] = true);
    let mut weakest_last: Vec<usize> =
        (cells.len().div_ceil(4).max(inputs.promoted_cards().count())..cells.len()).collect();
    weakest_last.sort_unstable_by_key(|column| cells[*column].rank);

    let mut substitutes: Vec<Substitute> = Vec::new();
    for rank in (0..candidates.len()).filter(|rank| !on_page[*rank]).take(2 * cells.len()) {
        let Candidate { listing, score, .. } = candidates[rank];
        let Some(&column) =
            weakest_last.last().filter(|column| score > MARGIN * candidates[cells[**column].rank].score)
        else {
            break;
        };
        let differs = |card: &CollectionCard| {
            let in_row = cells
                .iter()
                .filter_map(|cell| cell.collection)
                .chain(substitutes.iter().map(|it| &it.collection));
            !in_row.map(|other| other.card).chain(subjects.iter().copied()).any(|other| other.resembles(card))
        };
        let cards = listing.interests.iter().flat_map(|interest| inputs.shelf.cards_of(*interest));
        let mut collections =
            cards.map(|card| Collection { card, theme: inputs.shelf.theme_of(card), affinity: 0.0, score });
        let suits = |it: &Collection| {
            it.card.product_count >= FEWEST_PRODUCTS
                && it.theme.contains(listing)
                && !it.theme.theme.has_ended(inputs.now)
                && inputs.card_factor(it.card) >= 1.0
                && differs(it.card)
        };
        if let Some(collection) = collections.find(suits) {
            substitutes.push(Substitute { row, column, rank, collection });
            weakest_last.pop();
        }
    }
    substitutes
}

pub fn bring_on<'a>(rows: &mut [Row<'a>], substitutes: &'a [Substitute<'a>]) {
    for Substitute { row, column, rank, collection } in substitutes {
        rows[*row].cells[*column] = Cell { rank: *rank, collection: Some(collection) };
    }
}
