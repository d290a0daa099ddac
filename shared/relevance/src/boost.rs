//! Gradient boosting of oblivious trees, under a softmax over each example's candidates.

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use vitrine_domain::learned::{Split, Tree};

use crate::features::FEATURES;

const BINS: usize = 32;
/// Each level chooses among this many features, drawn at random.
const DRAWN: usize = 14;
const LEARNING_RATE: f32 = 0.25;
/// Pulls a leaf with little behind it towards 0.
const RIDGE: f32 = 4.0;

/// Candidates, example after example.
#[derive(Default)]
pub struct Lessons {
    rows: Vec<[i16; FEATURES]>,
    scores: Vec<f32>,
    hits: Vec<bool>,
    ends: Vec<usize>,
}

impl Lessons {
    pub fn push(&mut self, features: [i16; FEATURES], score: f32, is_hit: bool) {
        self.rows.push(features);
        self.scores.push(score);
        self.hits.push(is_hit);
    }

    pub fn end_example(&mut self) {
        self.ends.push(self.rows.len());
    }

    pub fn examples(&self) -> usize {
        self.ends.len()
    }
}

/// The first and second derivatives of the loss.
#[derive(Clone, Copy, Default)]
struct Slope(f32, f32);

impl Slope {
    fn add(&mut self, other: Self) {
        (self.0, self.1) = (self.0 + other.0, self.1 + other.1);
    }

    fn gain(self) -> f32 {
        self.0 * self.0 / (self.1.max(0.0) + RIDGE)
    }
}

pub struct Booster {
    lessons: Lessons,
    /// By feature: the values between its bins, and each row's bin.
    edges: Vec<Vec<i16>>,
    bins: Vec<[u8; FEATURES]>,
}

impl Booster {
    pub fn new(mut lessons: Lessons) -> Self {
        let rows = std::mem::take(&mut lessons.rows);
        let edges: Vec<Vec<i16>> =
            (0..FEATURES).map(|feature| edges(&rows, &lessons.hits, feature)).collect();
        let bin = |row: &[i16; FEATURES]| {
            std::array::from_fn(|feature| edges[feature].partition_point(|edge| row[feature] > *edge) as u8)
        };
        Self { bins: rows.iter().map(bin).collect(), edges, lessons }
    }

    pub fn grow(&mut self, rng: &mut SmallRng) -> Tree {
        let slopes = self.slopes();
        let mut leaf_of = vec![0u8; slopes.len()];
        let splits = std::array::from_fn(|level| {
            let mut features: [usize; FEATURES] = std::array::from_fn(|feature| feature);
            features.shuffle(rng);
            let (feature, bin) =
                self.best_split(&slopes, &leaf_of, 1 << level, std::array::from_fn(|nth| features[nth]));
            leaf_of
                .iter_mut()
                .zip(&self.bins)
                .for_each(|(leaf, bins)| *leaf = *leaf << 1 | u8::from(usize::from(bins[feature]) > bin));
            Split { feature: feature as u8, above: self.edges[feature].get(bin).copied().unwrap_or(i16::MAX) }
        });
        let mut sums = [Slope::default(); 1 << Tree::DEPTH];
        leaf_of.iter().zip(&slopes).for_each(|(leaf, slope)| sums[usize::from(*leaf)].add(*slope));
        // The cast bounds the step.
        let leaves = sums.map(|sum| (LEARNING_RATE * -sum.0 / (sum.1 + RIDGE) / Tree::STEP).round() as i8);
        let factors = leaves.map(|steps| f32::exp(Tree::STEP * f32::from(steps)));
        self.lessons
            .scores
            .iter_mut()
            .zip(&leaf_of)
            .for_each(|(score, leaf)| *score *= factors[usize::from(*leaf)]);
        Tree { splits, leaves: [0, 1].map(|half| leaves.as_chunks().0[half]) }
    }

    /// An order of many lines teaches more than one view, but not in proportion.
    fn slopes(&self) -> Vec<Slope> {
        let Lessons { scores, hits, ends, .. } = &self.lessons;
        let mut slopes = Vec::with_capacity(scores.len());
        for &end in ends {
            let (scores, hits) = (&scores[slopes.len()..end], &hits[slopes.len()..end]);
            let (total, wanted) =
                (scores.iter().sum::<f32>(), hits.iter().filter(|hit| **hit).count() as f32);
            let weight = wanted.sqrt();
            slopes.extend(scores.iter().zip(hits).map(|(score, is_hit)| {
                let chance = score / total;
                Slope(weight * (chance - f32::from(*is_hit) / wanted), weight * chance * (1.0 - chance))
            }));
        }
        slopes
    }

    /// The feature, and the last bin below the split.
    fn best_split(
        &self,
        slopes: &[Slope],
        leaf_of: &[u8],
        leaves: usize,
        features: [usize; DRAWN],
    ) -> (usize, usize) {
        let mut sums = vec![[[Slope::default(); BINS]; DRAWN]; leaves];
        for ((bins, leaf), slope) in self.bins.iter().zip(leaf_of).zip(slopes) {
            for (sums, feature) in sums[usize::from(*leaf)].iter_mut().zip(features) {
                sums[usize::from(bins[feature]) % BINS].add(*slope);
            }
        }
        let mut gains = [[0.0; BINS]; DRAWN];
        for leaf in &sums {
            for (gains, by_bin) in gains.iter_mut().zip(leaf) {
                let (mut all, mut below) = (Slope::default(), Slope::default());
                by_bin.iter().for_each(|slope| all.add(*slope));
                for (gain, slope) in gains.iter_mut().zip(by_bin) {
                    below.add(*slope);
                    *gain += below.gain() + Slope(all.0 - below.0, all.1 - below.1).gain();
                }
            }
        }
        let splits = (0..DRAWN).flat_map(|nth| (0..BINS).map(move |bin| (nth, bin)));
        splits
            .max_by(|a, b| gains[a.0][a.1].total_cmp(&gains[b.0][b.1]))
            .map_or((0, BINS - 1), |(nth, bin)| (features[nth], bin))
    }
}

/// 0 has a bin of its own. The others follow the hits as much as the misses, since the values that
/// matter are rare.
fn edges(rows: &[[i16; FEATURES]], hits: &[bool], feature: usize) -> Vec<i16> {
    let stride = rows.len() / hits.iter().filter(|hit| **hit).count().max(1);
    let sampled =
        rows.iter().zip(hits).enumerate().filter(|(nth, (_, is_hit))| **is_hit || nth % stride == 0);
    let mut values: Vec<i16> = sampled.map(|(_, (row, _))| row[feature]).filter(|value| *value > 0).collect();
    values.sort_unstable();
    let quantiles = (1..BINS - 1).filter_map(|nth| values.get(nth * values.len() / (BINS - 1)).copied());
    let mut edges: Vec<i16> = [0].into_iter().chain(quantiles).collect();
    edges.dedup();
    edges
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;
    use crate::features::Feature;
    use crate::forest::{Columns, coarse};

    #[test]
    fn learns_calibrated_chances_that_the_default_scores_miss() {
        // Of two candidates with equal defaults, shoppers take the one in their cart 8 times in 10.
        let candidate = |carts: u8| {
            let mut features = [1.0; FEATURES];
            features[Feature::Carts as usize] = carts.into();
            features
        };
        let mut lessons = Lessons::default();
        for example in 0..1_000 {
            (0..2).for_each(|carts| {
                lessons.push(candidate(carts).map(coarse), 1.0, (example % 10 < 8) == (carts == 1))
            });
            lessons.end_example();
        }
        let (mut booster, mut rng) = (Booster::new(lessons), SmallRng::seed_from_u64(1));
        let trees: Vec<Tree> = (0..20).map(|_| booster.grow(&mut rng)).collect();
        let scores = Columns::of((0..2).map(candidate)).scores(&trees);
        assert!((scores[1] / (scores[0] + scores[1]) - 0.8).abs() < 0.005, "{scores:?}");
    }
}
