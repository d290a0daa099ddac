//! The automatic row of collection cards, each of which needs a product to represent it.

use super::row::{Cell, Row, RowSpec};
use super::supply::Supply;
use super::value;
use crate::page::collection::Collection;

/// A row of cards that has no place on the page yet.
pub struct CollectionRow<'a> {
    cells: Vec<Cell<'a>>,
    /// For each cell in turn, this has the bitset of the candidates that its collection may hold.
    may_contain: Vec<u64>,
}

impl<'a> CollectionRow<'a> {
    /// Takes the weakest product of each collection, so that the rows above cannot leave it without one.
    pub fn reserve(supply: &mut Supply, collections: &[Collection<'a>], length: usize) -> Self {
        let mut ranks = Vec::new();
        let mut may_contain = Vec::with_capacity(collections.len() * supply.word_count());
        let reserve = |collection: &Collection<'a>| {
            let start = may_contain.len();
            may_contain.extend(supply.may_match(collection.card.interest));
            ranks.clear();
            ranks.extend(supply.free_among(&may_contain[start..]));
            let Some(&rank) = ranks.iter().rfind(|rank| collection.holds(supply.listing(**rank))) else {
                may_contain.truncate(start);
                return None;
            };
            supply.take(rank);
            Some(Cell { rank, collection: Some(*collection) })
        };
        let cells = collections.iter().filter_map(reserve).take(length).collect();
        Self { cells, may_contain }
    }

    pub fn cards(&self) -> usize {
        self.cells.len()
    }

    /// Gives the reserved products back, since the page will not have this row.
    pub fn cancel(self, supply: &mut Supply) {
        self.cells.iter().for_each(|cell| supply.release(cell.rank));
    }

    /// Returns what the row would gain if it came next, and leaves the supply as it was.
    pub fn gain(&self, supply: &mut Supply, row: usize) -> f32 {
        let mut cells = self.cells.clone();
        upgrade(supply, &mut cells, &self.may_contain);
        cells.iter().for_each(|cell| supply.release(cell.rank));
        self.cells.iter().for_each(|cell| supply.take(cell.rank));
        value::of(supply.candidates, cells.iter().map(|cell| cell.rank), row).gain
    }

    pub fn finish(mut self, supply: &mut Supply) -> Row<'a> {
        upgrade(supply, &mut self.cells, &self.may_contain);
        Row::new(RowSpec::collections(), self.cells)
    }
}

/// Gives each collection its best free product in place of the reserved one.
fn upgrade(supply: &mut Supply, cells: &mut [Cell], may_contain: &[u64]) {
    for (cell, words) in cells.iter_mut().zip(may_contain.chunks(supply.word_count().max(1))) {
        let holds = |rank: &usize| cell.collection.is_some_and(|it| it.holds(supply.listing(*rank)));
        let better = supply.free_among(words).take_while(|rank| *rank < cell.rank).find(holds);
        if let Some(better) = better {
            supply.release(std::mem::replace(&mut cell.rank, better));
            supply.take(better);
        }
    }
}
