//! Filling a row of products without letting one category or brand flood it.

use super::row::{Cell, Row, RowSpec};
use super::supply::Supply;
use crate::page::inputs::Inputs;

/// Takes the best free products that suit the row. Those that would flood it come last.
pub fn row<'a>(inputs: &Inputs, supply: &mut Supply, spec: RowSpec<'a>, length: usize) -> Row<'a> {
    let mut cells: Vec<Cell> = Vec::with_capacity(length);
    let strict_limit = if spec.is_mixed { inputs.group_limit() } else { length };
    for group_limit in [strict_limit, length] {
        for rank in supply.free(spec.filter) {
            if cells.len() == length {
                break;
            }
            if !floods(supply, &cells, rank, group_limit) {
                cells.push(Cell::product(rank));
            }
        }
        cells.iter().for_each(|cell| supply.take(cell.rank));
    }
    Row::new(spec, cells)
}

/// Returns whether the row has `limit` products of this candidate's category or brand already.
pub fn floods(supply: &Supply, cells: &[Cell], rank: usize, limit: usize) -> bool {
    let groups = supply.listing(rank).groups;
    let count = |kind: usize| {
        cells.iter().filter(|cell| supply.listing(cell.rank).groups[kind] == groups[kind]).count()
    };
    cells.len() >= limit && (0..groups.len()).any(|kind| groups[kind] != 0 && count(kind) >= limit)
}
