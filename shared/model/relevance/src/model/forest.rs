//! Running candidates through the trees, side by side.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, i8x32, i8x64, i16x32};
use vitrine_domain::snapshot::learned::Tree;

use super::features::{Extractor, FEATURES, Feature, Features};
use crate::sources::Candidate;

/// A block has as many candidates as a tree has leaves, so that one shuffle of bytes looks them all up.
const LANES: usize = 1 << Tree::DEPTH;

type Block = [[i16; LANES]; FEATURES];

/// Returns the upper half of a float, which keeps the order of values that are not negative.
#[inline]
pub fn quantize(value: f32) -> i16 {
    (value.to_bits() >> 16) as i16
}

/// Returns the smallest value that [`quantize`] takes to this one.
pub fn dequantize(value: i16) -> f32 {
    f32::from_bits((value as u32) << 16)
}

/// The features of one page's candidates, in blocks by feature.
pub struct Columns {
    blocks: Vec<Block>,
    pub default_scores: Vec<f32>,
}

impl Columns {
    fn with_capacity(rows: usize) -> Self {
        let blocks = vec![[[0; LANES]; FEATURES]; rows.div_ceil(LANES)];
        Self { blocks, default_scores: Vec::with_capacity(rows) }
    }

    pub fn of(rows: impl ExactSizeIterator<Item = Features>) -> Self {
        let mut columns = Self::with_capacity(rows.len());
        rows.for_each(|features| columns.push(features));
        columns
    }

    pub fn extract(extractor: &Extractor, candidates: &[Candidate]) -> Self {
        let mut columns = Self::with_capacity(candidates.len());
        // The loop is compiled for each kind of processor, chiefly to use its instruction that counts bits.
        dispatch!(Level::new(), _ => for candidate in candidates {
            columns.push(extractor.features(candidate));
        });
        columns
    }

    #[inline(always)]
    fn push(&mut self, features: Features) {
        let row = self.default_scores.len();
        for (column, value) in self.blocks[row / LANES].iter_mut().zip(&features) {
            column[row % LANES] = quantize(*value);
        }
        self.default_scores.push(features[Feature::DefaultScore as usize]);
    }

    pub fn row(&self, row: usize) -> [i16; FEATURES] {
        std::array::from_fn(|feature| self.blocks[row / LANES][feature][row % LANES])
    }

    /// Returns each candidate's default score, corrected by the trees.
    pub fn scores(&self, trees: &[Tree]) -> Vec<f32> {
        let mut scores = self.default_scores.clone();
        if !trees.is_empty() {
            self.correct(&mut scores, trees);
        }
        scores
    }

    pub fn correct(&self, scores: &mut [f32], trees: &[Tree]) {
        for (block, scores) in self.blocks.iter().zip(scores.chunks_mut(LANES)) {
            let steps = dispatch!(Level::new(), simd => steps(simd, block, trees));
            for (score, steps) in scores.iter_mut().zip(steps.as_flattened()) {
                *score *= f32::exp(Tree::STEP * f32::from(*steps));
            }
        }
    }
}

/// Sums the leaves that each candidate reaches.
#[inline(always)]
fn steps<S: Simd>(simd: S, block: &Block, trees: &[Tree]) -> [[i16; LANES / 2]; 2] {
    let mut sums = [i16x32::splat(simd, 0); 2];
    for Tree { splits, leaves } in trees {
        let mut indices = i8x64::splat(simd, 0);
        for split in splits {
            let (first, second) = block[usize::from(split.feature)].split_at(LANES / 2);
            let is_above = i16x32::from_slice(simd, first)
                .simd_gt(split.above)
                .narrow(i16x32::from_slice(simd, second).simd_gt(split.above));
            // A true lane holds -1, so subtracting it appends a 1 to the leaf's index.
            indices = indices + indices - is_above.to_vector();
        }
        let leaves = i8x32::load_array_ref(simd, &leaves[0]).combine(i8x32::load_array_ref(simd, &leaves[1]));
        let (first, second) = leaves.swizzle_dyn(indices.to_bytes()).widen();
        sums = [sums[0] + first, sums[1] + second];
    }
    [sums[0].to_array(), sums[1].to_array()]
}

#[cfg(test)]
mod tests {
    use rand::rngs::SmallRng;
    use rand::{RngExt, SeedableRng};
    use vitrine_domain::snapshot::learned::Split;

    use super::*;

    #[test]
    fn trees_multiply_each_default_score_by_the_leaves_that_a_plain_walk_reaches() {
        let mut rng = SmallRng::seed_from_u64(1);
        let rows: Vec<Features> = (0..150).map(|_| rng.random()).collect();
        let tree = |_| Tree {
            splits: [(); Tree::DEPTH].map(|()| Split {
                feature: rng.random_range(0..FEATURES as u8),
                above: quantize(rng.random()),
            }),
            leaves: rng.random(),
        };
        let trees: Vec<Tree> = (0..20).map(tree).collect();
        let walk = |row: &Features| {
            let leaf = |tree: &Tree| {
                let answers = tree.splits.map(|it| quantize(row[usize::from(it.feature)]) > it.above);
                let place = answers.into_iter().fold(0, |place, answer| place << 1 | usize::from(answer));
                f32::from(tree.leaves.as_flattened()[place])
            };
            row[Feature::DefaultScore as usize] * f32::exp(Tree::STEP * trees.iter().map(leaf).sum::<f32>())
        };
        assert_eq!(
            Columns::of(rows.iter().copied()).scores(&trees),
            rows.iter().map(walk).collect::<Vec<_>>()
        );
    }
}
