//! Giving the best cells, high and to the left, to the best cards.

use vitrine_domain::page::RowKind;

use super::fill::floods;
use super::row::Row;
use super::supply::Supply;
use crate::page::inputs::Inputs;

#[derive(Clone, Copy)]
struct Position {
    row: usize,
    column: usize,
}

/// Rows were filled from the top, so the end of one holds better cards than the start of the next.
/// Two cards swap places only if each suits the other's row.
pub fn move_best_cards_up(inputs: &Inputs, supply: &Supply, rows: &mut [Row]) {
    let positions = best_first(rows, inputs.slots());
    let mut ranks: Vec<usize> = positions.iter().map(|it| rows[it.row].cells[it.column].rank).collect();
    for better in 0..positions.len() {
        let can_move = |from: usize, to: usize| {
            let Position { row, column } = positions[to];
            let Row { spec, cells, .. } = &rows[row];
            let rank = ranks[from];
            match &cells[column].collection {
                Some(collection) => collection.holds(supply.listing(rank)),
                None if row == positions[from].row => true,
                None => {
                    supply.passes(spec.filter, rank)
                        && (!spec.is_mixed
                            || supply.listing(rank).groups == supply.listing(ranks[to]).groups
                            || !floods(supply, cells, rank, inputs.group_limit()))
                }
            }
        };
        let mut partner = better;
        for worse in better + 1..positions.len() {
            if ranks[worse] < ranks[partner] && can_move(worse, better) && can_move(better, worse) {
                partner = worse;
            }
        }
        ranks.swap(better, partner);
        for index in [better, partner] {
            let Position { row, column } = positions[index];
            rows[row].cells[column].rank = ranks[index];
        }
    }
}

/// Lists the cells diagonal by diagonal from the top left. A mixcard's are left out, since it has
/// its own order, and so is a card that is named after its product.
fn best_first(rows: &[Row], slots: usize) -> Vec<Position> {
    let mut positions = Vec::with_capacity(rows.len() * slots);
    for distance in 0..rows.len() + slots {
        let diagonal = (0..rows.len().min(distance + 1)).map(|row| Position { row, column: distance - row });
        let movable = diagonal.filter(|it| rows[it.row].spec.kind != RowKind::Mixcard);
        let can_move = |it: &Position| {
            let Row { spec, cells, .. } = &rows[it.row];
            cells
                .get(it.column)
                .is_some_and(|cell| cell.collection.is_some() || spec.kind != RowKind::Collections)
        };
        positions.extend(movable.filter(can_move));
    }
    positions
}
