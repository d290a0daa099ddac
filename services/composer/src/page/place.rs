//! Giving the best cells, high and to the left, to the best cards.

use vitrine_domain::page::RowKind;

use super::Inputs;
use super::kinds::Kinds;
use super::rows::{Row, floods};

/// Rows were filled from the top, so the end of one holds better cards than the start of the next.
/// Two cards trade places only if each is true to the other's row.
pub fn best_cards_in_best_cells(inputs: &Inputs, rows: &mut [Row], Kinds { candidates, marks, .. }: &Kinds) {
    let mut spots: Vec<(usize, usize)> = Vec::with_capacity(rows.len() * inputs.slots());
    for distance in 0..rows.len() + inputs.slots() {
        let diagonal = (0..rows.len().min(distance + 1)).map(|row| (row, distance - row));
        // A mixcard has its own order.
        let movable = diagonal.filter(|(row, _)| rows[*row].offer.kind != RowKind::Mixcard);
        spots.extend(movable.filter(|(row, column)| *column < rows[*row].cells.len()));
    }
    let mut ranks: Vec<usize> = spots.iter().map(|(row, column)| rows[*row].cells[*column].rank).collect();
    for better in 0..spots.len() {
        let fits = |rank: usize, (row, column): (usize, usize), from_row: usize| {
            let Row { offer, cells } = &rows[row];
            match cells[column].collection {
                Some(collection) => collection.holds(candidates[rank].listing),
                None if row == from_row => true,
                None => {
                    let alike =
                        candidates[rank].listing.groups == candidates[cells[column].rank].listing.groups;
                    marks[rank].has(offer.mark)
                        && (alike
                            || !offer.is_mixed()
                            || !floods(candidates, cells, rank, inputs.most_of_a_group()))
                }
            }
        };
        let mut partner = better;
        for worse in better + 1..spots.len() {
            if ranks[worse] < ranks[partner]
                && fits(ranks[worse], spots[better], spots[worse].0)
                && fits(ranks[better], spots[worse], spots[better].0)
            {
                partner = worse;
            }
        }
        ranks.swap(better, partner);
        for spot in [better, partner] {
            rows[spots[spot].0].cells[spots[spot].1].rank = ranks[spot];
        }
    }
}
