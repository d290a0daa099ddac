//! What shoppers did next, as examples to learn from and to judge by.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use vitrine_domain::ProductNo;
use vitrine_domain::snapshot::learned::Tree;

use super::boost::{Booster, TrainingSet};
use crate::catalog::CatalogView;
use crate::model::explain::{FeatureGroup, GROUPS};
use crate::model::features::Extractor;
use crate::model::forest::{Columns, dequantize};
use crate::shopper::Shopper;
use crate::sources::retrieve;
use crate::user::UserFeatures;

const MOST_TREES: usize = 96;
/// Training stops after this many trees that have not lowered the loss on the held-out examples.
const PATIENCE: usize = 12;
/// With fewer examples than these, the defaults are safer than anything learned.
const FEWEST_TRAINING_EXAMPLES: usize = 400;
const FEWEST_TEST_EXAMPLES: usize = 50;
/// This many of the best candidates by default score are always learned from.
const HEAD: usize = 20;
/// One in this many of the other candidates is sampled.
const DOWNSAMPLING: f32 = 8.0;

pub struct Examples {
    training_set: TrainingSet,
    tests: Vec<TestExample>,
    rng: SmallRng,
}

/// A held-out example, with all its candidates.
struct TestExample {
    columns: Columns,
    extractor: Extractor,
    /// The indices of the candidates that the shopper went on to.
    hits: Vec<usize>,
    /// How many products the shopper went on to, whether or not they were candidates.
    wanted: usize,
}

/// New trees, with their NDCG and that of the current trees on the held-out examples.
pub struct TrainedModel {
    pub trees: Vec<Tree>,
    pub new: f32,
    pub current: f32,
    tests: Vec<TestExample>,
}

impl TrainedModel {
    /// Returns the new trees' NDCG with each signal hidden in turn, and with no trees.
    pub fn without(&self) -> Vec<(&'static str, f32)> {
        let hiding = |group: &FeatureGroup| {
            let row = |test: &TestExample, index| {
                group.hide(&test.extractor, test.columns.row(index).map(dequantize))
            };
            ndcg(&self.tests, |test| {
                Columns::of((0..test.columns.default_scores.len()).map(|index| row(test, index)))
                    .scores(&self.trees)
            })
        };
        let no_trees = ndcg(&self.tests, |test| test.columns.scores(&[]));
        GROUPS.iter().map(|group| (group.signal.name, hiding(group))).chain([("trees", no_trees)]).collect()
    }
}

impl Default for Examples {
    /// The sampling is seeded, so that every replica learns the same from the same history.
    fn default() -> Self {
        Self { training_set: TrainingSet::default(), tests: Vec::new(), rng: SmallRng::seed_from_u64(0) }
    }
}

impl Examples {
    /// `catalog` and `shopper` must know nothing from after the moment when the shopper went on to `wanted`.
    /// Returns whether the example is of use, which it is only if one of those was a candidate.
    pub fn add<'a>(
        &mut self,
        catalog: impl CatalogView<'a>,
        shopper: &'a Shopper,
        wanted: &[ProductNo],
        held_out: bool,
    ) -> bool {
        let user = UserFeatures::new(&catalog, shopper);
        let pool = retrieve(catalog, &user);
        let candidates = pool.candidates();
        let hits: Vec<usize> =
            (0..candidates.len()).filter(|index| wanted.contains(&candidates[*index].listing.no)).collect();
        if hits.is_empty() {
            return false;
        }
        let extractor = Extractor::new(pool.catalog().signals(), &user);
        let columns = Columns::extract(&extractor, candidates);
        if held_out {
            self.tests.push(TestExample { columns, extractor, hits, wanted: wanted.len() });
            return true;
        }
        let mut order: Vec<usize> = (0..candidates.len()).collect();
        order.sort_by(|a, b| columns.default_scores[*b].total_cmp(&columns.default_scores[*a]));
        let downsampling = (DOWNSAMPLING / (hits.len() as f32).sqrt()).max(2.0);
        for (rank, index) in order.into_iter().enumerate() {
            let is_hit = hits.contains(&index);
            let stands_for = if is_hit || rank < HEAD { 1.0 } else { downsampling };
            if self.rng.random::<f32>() * stands_for < 1.0 {
                self.training_set.push(
                    columns.row(index),
                    columns.default_scores[index] * stands_for,
                    is_hit,
                );
            }
        }
        self.training_set.end_example();
        true
    }

    /// Returns `None` if there is too little to learn from.
    pub fn train(mut self, current: &[Tree]) -> Option<TrainedModel> {
        if self.training_set.examples() < FEWEST_TRAINING_EXAMPLES || self.tests.len() < FEWEST_TEST_EXAMPLES
        {
            return None;
        }
        let mut booster = Booster::new(std::mem::take(&mut self.training_set));
        let mut scores: Vec<Vec<f32>> = self.tests.iter().map(|test| test.columns.scores(&[])).collect();
        let mut trees = Vec::new();
        let mut best_loss = self.loss(&scores);
        let mut best_count = 0;
        while trees.len() < MOST_TREES.min(best_count + PATIENCE) {
            trees.push(booster.grow(&mut self.rng));
            self.tests
                .iter()
                .zip(&mut scores)
                .for_each(|(test, scores)| test.columns.correct(scores, &trees[trees.len() - 1..]));
            let loss = self.loss(&scores);
            if loss < best_loss {
                best_loss = loss;
                best_count = trees.len();
            }
        }
        trees.truncate(best_count);
        let with = |trees: &[Tree]| ndcg(&self.tests, |test| test.columns.scores(trees));
        Some(TrainedModel { new: with(&trees), current: with(current), trees, tests: self.tests })
    }

    /// Returns the cross-entropy of the softmax over each test's candidates.
    fn loss(&self, scores: &[Vec<f32>]) -> f32 {
        let loss = |(test, scores): (&TestExample, &Vec<f32>)| {
            let total: f32 = scores.iter().sum();
            test.hits.iter().map(|hit| (total / scores[*hit]).ln()).sum::<f32>() / test.hits.len() as f32
        };
        self.tests.iter().zip(scores).map(loss).sum()
    }
}

fn ndcg(tests: &[TestExample], scores: impl Fn(&TestExample) -> Vec<f32>) -> f32 {
    let gain = |rank: usize| 1.0 / (rank as f32 + 2.0).log2();
    let ndcg = |test: &TestExample| {
        let scores = scores(test);
        let rank = |hit: &usize| {
            (0..scores.len()).filter(|other| (scores[*other], hit) > (scores[*hit], other)).count()
        };
        test.hits.iter().map(rank).map(gain).sum::<f32>() / (0..test.wanted).map(gain).sum::<f32>()
    };
    tests.iter().map(ndcg).sum::<f32>() / tests.len() as f32
}
