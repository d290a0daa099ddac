//! Bringing a boosted product onto the page when no row has taken it.

use vitrine_domain::page::RowKind;

use super::grid::Grid;
use crate::page::rows::Cell;

/// The product replaces a weaker one in the first row whose title is true of it, or else in the last
/// automatic row.
pub fn place(grid: &mut Grid, rank: usize) {
    let pinned = grid.rows.iter().flat_map(|it| &it.pins).map(|pin| &pin.cell);
    if grid.rows.iter().flat_map(|it| &it.row.cells).chain(pinned).any(|cell| cell.rank == rank) {
        return;
    }
    let weakest = |place: usize| grid.rows[place].row.cells.iter().map(|cell| cell.rank).max();
    let has_own_order =
        |place: usize| matches!(grid.rows[place].row.spec.kind, RowKind::Mixcard | RowKind::Collection);
    let with_weaker =
        || (0..grid.rows.len()).filter(|place| weakest(*place) > Some(rank) && !has_own_order(*place));
    let suitable = with_weaker().find(|place| grid.suits(*place, rank));
    let Some(place) = suitable.or_else(|| with_weaker().rfind(|place| grid.rows[*place].can_change_title()))
    else {
        return;
    };
    let displaced = weakest(place);
    grid.retitle_for(place, rank);
    let cells = &mut grid.rows[place].row.cells;
    cells.retain(|cell| Some(cell.rank) != displaced);
    let column = cells.iter().position(|cell| cell.rank > rank).unwrap_or(cells.len());
    cells.insert(column, Cell::product(rank));
}
