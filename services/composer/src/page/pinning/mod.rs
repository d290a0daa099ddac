//! Putting pinned and boosted cards in rows whose titles are true of them.

mod boosts;
mod columns;
mod grid;
mod pins;
#[cfg(test)]
mod tests;

use vitrine_domain::page::template::Template;

pub use self::columns::at_columns;
use self::grid::Grid;
use super::inputs::Inputs;
use super::rows::{Row, Selection, Title};
use super::scoring::Promotions;

pub fn place<'a>(inputs: &Inputs<'a>, selection: Selection<'a, '_>, promotions: &Promotions) -> Vec<Row<'a>> {
    let Selection { rows, supply } = selection;
    let Some(rules) = inputs.rules else { return rows };
    let mut grid = Grid::new(rules, &supply, rows);
    pins::place_cards(inputs, &mut grid);
    promotions.pins.iter().for_each(|pin| pins::place_product(inputs, &mut grid, pin));
    grid.drop_rows_shorter_than(inputs.shortest_row());
    promotions.boosted.iter().for_each(|rank| boosts::place(&mut grid, *rank));
    let mut rows = grid.into_rows();
    remove_duplicates(&mut rows, supply.candidates.len());
    make_titles_distinct(&mut rows);
    rows
}

/// Fixed rows, automatic rows, pins and boosts all place products, and each should have kept off the others'.
/// This is the safety net, and a debug build also reports that it was needed.
fn remove_duplicates(rows: &mut [Row], candidates: usize) {
    let mut is_placed = vec![false; candidates];
    for row in rows {
        let length = row.cells.len();
        row.cells.retain(|cell| !std::mem::replace(&mut is_placed[cell.rank], true));
        debug_assert_eq!(row.cells.len(), length, "a product was placed twice");
    }
}

/// Only one row is called "Featured", and no two have the same fallback title.
fn make_titles_distinct(rows: &mut [Row]) {
    let mut has_featured = false;
    let mut fallbacks = 0;
    for title in rows.iter_mut().map(|row| &mut row.spec.title) {
        match title {
            Title::Plain(Template::Featured) if !has_featured => has_featured = true,
            Title::Plain(Template::Featured) | Title::Fallback(_) => {
                *title = Title::Fallback(fallbacks);
                fallbacks += 1;
            }
            _ => {}
        }
    }
}
