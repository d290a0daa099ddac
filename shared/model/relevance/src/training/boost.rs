//! Gradient boosting of oblivious trees, under a softmax over each example's candidates.

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use vitrine_domain::snapshot::learned::{Split, Tree};

use crate::model::features::FEATURES;

const BINS: usize = 32;
/// Each level chooses among this many features, drawn at random.
const SAMPLED_FEATURES: usize = 20;
const LEARNING_RATE: f32 = 0.25;
/// Pulls the value of a leaf with few examples towards 0.
const RIDGE: f32 = 20.0;

/// Holds the candidates of all examples end to end. `ends` says where each example stops.
#[derive(Default)]
pub struct TrainingSet {
    rows: Vec<[i16; FEATURES]>,
    scores: Vec<f32>,
    hits: Vec<bool>,
    ends: Vec<usize>,
}

impl TrainingSet {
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
struct Gradient {
    first: f32,
    second: f32,
}

impl Gradient {
    fn add(&mut self, other: Self) {
        self.first += other.first;
        self.second += other.second;
    }

    fn minus(self, other: Self) -> Self {
        Self { first: self.first - other.first, second: self.second - other.second }
    }

    fn gain(self) -> f32 {
        self.first * self.first / (self.second.max(0.0) + RIDGE)
    }
}

pub struct Booster {
    training_set: TrainingSet,
    /// For each feature, these are the values between its bins.
    edges: Vec<Vec<i16>>,
    /// For each row, this is the bin of each feature.
    bins: Vec<[u8; FEATURES]>,
}

impl Booster {
    pub fn new(mut training_set: TrainingSet) -> Self {
        let rows = std::mem::take(&mut training_set.rows);
        let edges: Vec<Vec<i16>> =
            (0..FEATURES).map(|feature| edges(&rows, &training_set.hits, feature)).collect();
        let bin = |row: &[i16; FEATURES]| {
            std::array::from_fn(|feature| edges[feature].partition_point(|edge| row[feature] > *edge) as u8)
        };
        Self { bins: rows.iter().map(bin).collect(), edges, training_set }
    }

    pub fn grow(&mut self, rng: &mut SmallRng) -> Tree {
        let gradients = self.gradients();
        let mut leaf_of = vec![0u8; gradients.len()];
        let splits = std::array::from_fn(|level| {
            let mut features: [usize; FEATURES] = std::array::from_fn(|feature| feature);
            features.shuffle(rng);
            let (feature, bin) =
                self.best_split(&gradients, &leaf_of, 1 << level, std::array::from_fn(|nth| features[nth]));
            leaf_of
                .iter_mut()
                .zip(&self.bins)
                .for_each(|(leaf, bins)| *leaf = *leaf << 1 | u8::from(usize::from(bins[feature]) > bin));
            Split { feature: feature as u8, above: self.edges[feature].get(bin).copied().unwrap_or(i16::MAX) }
        });
        let mut sums = [Gradient::default(); 1 << Tree::DEPTH];
        leaf_of.iter().zip(&gradients).for_each(|(leaf, gradient)| sums[usize::from(*leaf)].add(*gradient));
        // The cast saturates, which bounds how far one leaf can move a score.
        let leaves =
            sums.map(|sum| (LEARNING_RATE * -sum.first / (sum.second + RIDGE) / Tree::STEP).round() as i8);
        let factors = leaves.map(|steps| f32::exp(Tree::STEP * f32::from(steps)));
        self.training_set
            .scores
            .iter_mut()
            .zip(&leaf_of)
            .for_each(|(score, leaf)| *score *= factors[usize::from(*leaf)]);
        Tree { splits, leaves: [0, 1].map(|half| leaves.as_chunks().0[half]) }
    }

    fn gradients(&self) -> Vec<Gradient> {
        let TrainingSet { scores, hits, ends, .. } = &self.training_set;
        let mut gradients = Vec::with_capacity(scores.len());
        for &end in ends {
            let scores = &scores[gradients.len()..end];
            let hits = &hits[gradients.len()..end];
            let total: f32 = scores.iter().sum();
            let wanted = hits.iter().filter(|hit| **hit).count() as f32;
            // An order of many lines teaches more than one view, but not in proportion.
            let weight = wanted.sqrt();
            gradients.extend(scores.iter().zip(hits).map(|(score, is_hit)| {
                let chance = score / total;
                Gradient {
                    first: weight * (chance - f32::from(*is_hit) / wanted),
                    second: weight * chance * (1.0 - chance),
                }
            }));
        }
        gradients
    }

    /// Returns the feature to split on, and the last bin below the split.
    fn best_split(
        &self,
        gradients: &[Gradient],
        leaf_of: &[u8],
        leaves: usize,
        features: [usize; SAMPLED_FEATURES],
    ) -> (usize, usize) {
        let mut sums = vec![[[Gradient::default(); BINS]; SAMPLED_FEATURES]; leaves];
        for ((bins, leaf), gradient) in self.bins.iter().zip(leaf_of).zip(gradients) {
            for (sums, feature) in sums[usize::from(*leaf)].iter_mut().zip(features) {
                sums[usize::from(bins[feature]) % BINS].add(*gradient);
            }
        }
        let mut gains = [[0.0; BINS]; SAMPLED_FEATURES];
        for leaf in &sums {
            for (gains, by_bin) in gains.iter_mut().zip(leaf) {
                let mut all = Gradient::default();
                let mut below = Gradient::default();
                by_bin.iter().for_each(|gradient| all.add(*gradient));
                for (gain, gradient) in gains.iter_mut().zip(by_bin) {
                    below.add(*gradient);
                    *gain += below.gain() + all.minus(below).gain();
                }
            }
        }
        let splits = (0..SAMPLED_FEATURES).flat_map(|nth| (0..BINS).map(move |bin| (nth, bin)));
        splits
            .max_by(|a, b| gains[a.0][a.1].total_cmp(&gains[b.0][b.1]))
            .map_or((0, BINS - 1), |(nth, bin)| (features[nth], bin))
    }
}

/// Finds the edges of a feature's bins. The value 0 has a bin of its own. The other bins follow the hits as
/// much as the misses, since the values that matter are rare.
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
    use crate::model::features::Feature;
    use crate::model::forest::{Columns, quantize};

    #[test]
    fn learns_calibrated_chances_that_the_default_scores_miss() {
        // Of two candidates with equal defaults, shoppers take the one in their cart 8 times in 10.
        let candidate = |carts: u8| {
            let mut features = [1.0; FEATURES];
            features[Feature::Carts as usize] = carts.into();
            features
        };
        let mut training_set = TrainingSet::default();
        for example in 0..1_000 {
            (0..2).for_each(|carts| {
                training_set.push(candidate(carts).map(quantize), 1.0, (example % 10 < 8) == (carts == 1))
            });
            training_set.end_example();
        }
        let mut booster = Booster::new(training_set);
        let mut rng = SmallRng::seed_from_u64(1);
        let trees: Vec<Tree> = (0..20).map(|_| booster.grow(&mut rng)).collect();
        let scores = Columns::of((0..2).map(candidate)).scores(&trees);
        assert!((scores[1] / (scores[0] + scores[1]) - 0.8).abs() < 0.005, "{scores:?}");
    }
}
