//! What a row is worth at a place on the page.

use std::sync::LazyLock;

use vitrine_domain::limits;
use vitrine_relevance::Candidate;

pub struct RowValue {
    /// The sum of the candidates' scores, each weighted by its cell's position.
    pub gain: f32,
    pub cards: usize,
}

/// Values the candidates with these ranks, from the left, in the page's row number `row`.
pub fn of(candidates: &[Candidate], ranks: impl Iterator<Item = usize>, row: usize) -> RowValue {
    ranks.fold(RowValue { gain: 0.0, cards: 0 }, |RowValue { gain, cards }, rank| RowValue {
        gain: gain + candidates[rank].score * position_weight(row, cards),
        cards: cards + 1,
    })
}

/// A cell gets less of a shopper's attention the further it lies from the top left.
fn position_weight(row: usize, column: usize) -> f32 {
    static BY_DISTANCE: LazyLock<[f32; limits::CAROUSELS + limits::SLOTS]> =
        LazyLock::new(|| std::array::from_fn(|distance| 1.0 / (distance as f32 + 2.0).log2()));
    BY_DISTANCE[row + column]
}
