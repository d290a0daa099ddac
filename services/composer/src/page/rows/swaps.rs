//! Giving the best cells, high and to the left, to the best cards.

use vitrine_domain::page::RowKind;
use vitrine_domain::snapshot::shelf::Listing;

use super::fill::floods;
use super::row::{Cell, Row};
use super::supply::{Filter, Supply};
use crate::page::collection::Collection;
use crate::page::inputs::Inputs;

/// A cell, with all that decides which products may come to it.
struct Place<'a> {
    row: usize,
    column: usize,
    filter: Filter,
    collection: Option<Collection<'a>>,
    rank: usize,
    listing: &'a Listing,
}

impl Place<'_> {
    /// Returns whether this place's title would be true of the other's product.
    #[inline]
    fn suits(&self, supply: &Supply, other: &Self) -> bool {
        match &self.collection {
            Some(collection) => collection.holds(other.listing),
            None => self.row == other.row || supply.passes(self.filter, other.rank),
        }
    }
}

/// Rows were filled from the top, so the end of one holds better cards than the start of the next.
/// Two cards swap places only if each suits the other's row.
pub fn move_best_cards_up(inputs: &Inputs, supply: &Supply, rows: &mut [Row]) {
    let mut places = best_first(supply, rows, inputs.slots());
    // These are the places that may still change, with the best product first.
    let mut unsettled: Vec<usize> = (0..places.len()).collect();
    unsettled.sort_unstable_by_key(|index| places[*index].rank);
    for better in 0..places.len() {
        let keeps_variety = |from: &Place, to: &Place| {
            let Row { spec, cells, .. } = &rows[to.row];
            to.collection.is_some()
                || to.row == from.row
                || !spec.is_mixed
                || from.listing.groups == to.listing.groups
                || !floods(supply, cells, from.rank, inputs.group_limit())
        };
        let here = &places[better];
        let can_swap = |there: &Place| {
            here.suits(supply, there)
                && there.suits(supply, here)
                && keeps_variety(there, here)
                && keeps_variety(here, there)
        };
        let found = unsettled.iter().position(|index| *index == better || can_swap(&places[*index]));
        let partner = found.map_or(better, |at| unsettled.remove(at));
        if let Some(moved) = unsettled.iter_mut().find(|index| **index == better) {
            *moved = partner;
        }
        for (index, rank) in [(better, places[partner].rank), (partner, here.rank)] {
            let place = &mut places[index];
            (place.rank, place.listing) = (rank, supply.listing(rank));
            rows[place.row].cells[place.column].rank = rank;
        }
    }
}

/// Lets what is new to the shopper lead each row. Only a model knows how often shoppers go back to a product.
pub fn move_viewed_cards_last(supply: &Supply, rows: &mut [Row]) {
    let is_viewed = |cell: &Cell| supply.candidates[cell.rank].interaction.is_some_and(|it| it.orders == 0);
    for Row { spec, cells, .. } in rows {
        if matches!(
            spec.kind,
            RowKind::PickedForYou | RowKind::BecauseYouViewed | RowKind::Interest | RowKind::Range
        ) {
            cells.sort_by_key(is_viewed);
        }
    }
}

/// Lists the cells diagonal by diagonal from the top left. A mixcard's are left out, since it has
/// its own order, and so is a card that is named after its product.
fn best_first<'p, 'a: 'p>(supply: &Supply<'p>, rows: &[Row<'a>], slots: usize) -> Vec<Place<'p>> {
    let mut places = Vec::with_capacity(rows.len() * slots);
    for distance in 0..rows.len() + slots {
        places.extend(rows.iter().enumerate().take(distance + 1).filter_map(
            |(row, Row { spec, cells, .. })| {
                let column = distance - row;
                let Cell { rank, collection } = *cells.get(column)?;
                let can_move = spec.kind != RowKind::Mixcard
                    && (collection.is_some() || spec.kind != RowKind::Collections);
                can_move.then(|| Place {
                    row,
                    column,
                    filter: spec.filter,
                    collection,
                    rank,
                    listing: supply.listing(rank),
                })
            },
        ));
    }
    places
}
