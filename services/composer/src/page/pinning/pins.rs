//! Finding a row for each pinned card and product.

use vitrine_domain::page::RowKind;

use super::grid::{Grid, GridRow, PinnedCell};
use crate::page::inputs::Inputs;
use crate::page::rows::Cell;
use crate::page::scoring::Pin;

/// Pinned cards are in the row of cards already, and only have to be held to their columns.
pub fn place_cards(inputs: &Inputs, grid: &mut Grid) {
    let Some(GridRow { row, pins }) =
        grid.rows.iter_mut().find(|it| it.row.spec.kind == RowKind::Collections)
    else {
        return;
    };
    for (rule, card) in inputs.pinned_cards() {
        let own = row.cells.extract_if(.., |cell| cell.collection.is_some_and(|it| it.card.id == card.id));
        pins.extend(own.map(|cell| PinnedCell { column: rule.column, cell }));
    }
}

/// The product goes to the nearest row to its rule's that can take it. If the rule names no row, it goes to
/// the first whose title is true of it.
pub fn place_product(inputs: &Inputs, grid: &mut Grid, pin: &Pin) {
    let wanted = (pin.rule.row as usize).checked_sub(1);
    if let Some(wanted) = wanted {
        move_cards_away(grid, wanted);
    }
    let possible = (0..grid.rows.len())
        .filter(|place| grid.rows[*place].pins.len() < inputs.slots())
        .filter(|place| grid.suits(*place, pin.rank) || grid.rows[*place].can_change_title());
    let best = match wanted {
        Some(wanted) => possible.min_by_key(|place| place.abs_diff(wanted)),
        None => possible.min_by_key(|place| !grid.suits(*place, pin.rank)),
    };
    let place = match best {
        Some(place) => place,
        // In a very small shop, the pins may have left no products to make the rows from.
        None if grid.rows.len() < inputs.rows() => grid.add_row(),
        None => return,
    };
    grid.retitle_for(place, pin.rank);
    let GridRow { row, pins } = &mut grid.rows[place];
    pins.push(PinnedCell { column: pin.rule.column, cell: Cell::product(pin.rank) });
    row.cells.truncate(inputs.slots() - pins.len());
}

/// An automatic row of collection cards at `place` swaps with the nearest row of products. A lower
/// row is preferred.
fn move_cards_away(grid: &mut Grid, place: usize) {
    let rows = &mut grid.rows;
    if rows.get(place).is_some_and(|it| !it.row.is_fixed && it.row.spec.kind == RowKind::Collections) {
        let others =
            (0..rows.len()).filter(|other| rows[*other].can_change_title() && rows[*other].pins.is_empty());
        if let Some(other) = others.min_by_key(|other| (*other < place, other.abs_diff(place))) {
            rows.swap(place, other);
        }
    }
}
