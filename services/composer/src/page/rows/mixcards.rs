//! The rows of mixcards that have a `homeRow`, which are filled before the other automatic rows.

use std::ops::RangeInclusive;

use vitrine_domain::merchandising::Source;
use vitrine_domain::page::RowKind;

use super::row::{Cell, Row, RowSpec, Title};
use super::supply::{Filter, Supply};
use crate::page::inputs::Inputs;

/// How much of the page the mixcards may have.
pub struct Room {
    /// How many automatic rows the page has.
    pub rows: usize,
    /// How many of those may go to mixcards.
    pub most: usize,
    pub lengths: RangeInclusive<usize>,
}

/// Returns each row with its place among the automatic rows. The lowest on the page is first.
pub fn fill<'a>(inputs: &Inputs<'a>, supply: &mut Supply, room: Room) -> Vec<(usize, Row<'a>)> {
    let mut rows: Vec<(usize, Row)> = Vec::new();
    for mixcard in inputs.mixcard_rows().iter().filter(|it| !is_in_layout(inputs, &it.slug)) {
        let place = mixcard.row.max(rows.first().map_or(0, |(above, _)| above + 1));
        let free_rank = |no: &_| supply.free_in_any_colour().find(|rank| supply.listing(*rank).no == *no);
        let ranks = mixcard.products.iter().filter_map(free_rank).take(*room.lengths.end());
        let cells: Vec<Cell> = ranks.map(Cell::product).collect();
        if room.lengths.contains(&cells.len()) && place < room.rows && rows.len() < room.most {
            cells.iter().for_each(|cell| supply.take(cell.rank));
            supply.keep_one_colour_of_each_style();
            let spec = RowSpec::new(RowKind::Mixcard, Title::Mixcard(mixcard), Filter::ANY);
            rows.insert(0, (place, Row::new(spec, cells)));
        }
    }
    rows
}

fn is_in_layout(inputs: &Inputs, slug: &str) -> bool {
    let mut rows = inputs.layout_rows().iter().take(inputs.rows());
    rows.any(|row| matches!(&row.source, Source::Mixcard(own) if own == slug))
}
