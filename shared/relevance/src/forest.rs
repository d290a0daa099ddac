//! Running candidates through the trees, side by side.

use vitrine_domain::learned::Tree;

use crate::features::{FEATURES, Feature, Features};

/// As many candidates as a few vector registers hold.
const LANES: usize = 32;

/// The upper half of a float, which keeps the order of values that are not negative.
#[inline]
pub fn coarse(value: f32) -> i16 {
    (value.to_bits() >> 16) as i16
}

/// The smallest value that [`coarse`] takes to this one.
pub fn fine(value: i16) -> f32 {
    f32::from_bits((value as u32) << 16)
}

/// The features of one page's candidates, in blocks by feature.
#[derive(Default)]
pub struct Columns {
    blocks: Vec<[[i16; LANES]; FEATURES]>,
    pub default_scores: Vec<f32>,
}

impl Columns {
    pub fn of(rows: impl ExactSizeIterator<Item = Features>) -> Self {
        let blocks = vec![[[0; LANES]; FEATURES]; rows.len().div_ceil(LANES)];
        let mut columns = Self { blocks, default_scores: Vec::with_capacity(rows.len()) };
        for (row, features) in rows.enumerate() {
            for (column, value) in columns.blocks[row / LANES].iter_mut().zip(features) {
                column[row % LANES] = coarse(value);
            }
            columns.default_scores.push(features[Feature::DefaultScore as usize]);
        }
        columns
    }

    pub fn row(&self, row: usize) -> [i16; FEATURES] {
        std::array::from_fn(|feature| self.blocks[row / LANES][feature][row % LANES])
    }

    /// Each candidate's default score, corrected by the trees.
    pub fn scores(&self, trees: &[Tree]) -> Vec<f32> {
        let mut scores = self.default_scores.clone();
        if !trees.is_empty() {
            self.correct(&mut scores, trees);
        }
        scores
    }

    pub fn correct(&self, scores: &mut [f32], trees: &[Tree]) {
        for (block, scores) in self.blocks.iter().zip(scores.chunks_mut(LANES)) {
            let mut sums = [0.0; LANES];
            for tree in trees {
                let mut leaves = [0u16; LANES];
                for split in &tree.splits {
                    for (leaf, value) in leaves.iter_mut().zip(&block[usize::from(split.feature)]) {
                        *leaf = *leaf << 1 | u16::from(*value > split.above);
                    }
                }
                let Ok(values) = <&[f32; 1 << crate::boost::DEPTH]>::try_from(tree.leaves.as_slice()) else {
                    continue;
                };
                sums.iter_mut()
                    .zip(leaves)
                    .for_each(|(sum, leaf)| *sum += values[usize::from(leaf) % values.len()]);
            }
            scores.iter_mut().zip(sums).for_each(|(score, sum)| *score *= f32::exp(sum));
        }
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::learned::Split;

    use super::*;
    use crate::boost::DEPTH;

    #[test]
    fn a_tree_multiplies_the_default_score_of_the_candidates_in_a_leaf() {
        let mut splits = vec![Split { feature: 0, above: i16::MAX }; DEPTH];
        splits[0] = Split { feature: Feature::Looks as u8, above: coarse(2.0) };
        let mut leaves = vec![0.0; 1 << DEPTH];
        leaves[1 << (DEPTH - 1)] = 4f32.ln();
        let row = |nth: u8| {
            let mut features = [0.5; FEATURES];
            features[Feature::Looks as usize] = f32::from(nth % 4);
            features
        };
        assert_eq!(
            Columns::of((0..40).map(row)).scores(&[Tree { splits, leaves }]),
            [0.5, 0.5, 0.5, 2.0].repeat(10)
        );
    }
}
