//! What shoppers did next, as examples to learn from and to judge by.

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use vitrine_domain::ProductNo;
use vitrine_domain::learned::Tree;

use crate::boost::{Booster, Lessons};
use crate::explain::{SIGNALS, Signal};
use crate::features::Context;
use crate::forest::{Columns, fine};
use crate::{CatalogView, Pool, Shopper, UserFeatures};

const MOST_TREES: usize = 64;
/// With fewer examples than these, the defaults are safer than anything learned.
const FEWEST_LESSONS: usize = 400;
const FEWEST_TESTS: usize = 50;
/// The best candidates by default score are all learned from, and one in so many of the others.
const HEAD: usize = 20;
const THINNING: f32 = 8.0;

pub struct Examples {
    lessons: Lessons,
    tests: Vec<Test>,
    rng: SmallRng,
}

/// A held-out example, with all its candidates.
struct Test {
    columns: Columns,
    context: Context,
    /// The places of the candidates that the shopper went on to, and how many products that was in all.
    hits: Vec<usize>,
    wanted: usize,
}

/// New trees, and the NDCG of them and of the current ones on the held-out examples.
pub struct Verdict {
    pub trees: Vec<Tree>,
    pub new: f32,
    pub current: f32,
    tests: Vec<Test>,
}

impl Verdict {
    /// The new trees' NDCG with each signal hidden in turn, and with no trees.
    pub fn without(&self) -> Vec<(&'static str, f32)> {
        let hiding = |signal: &Signal| {
            let row = |test: &Test, place| signal.hide(&test.context, test.columns.row(place).map(fine));
            ndcg(&self.tests, |test| {
                Columns::of((0..test.columns.default_scores.len()).map(|place| row(test, place)))
                    .scores(&self.trees)
            })
        };
        let no_trees = ndcg(&self.tests, |test| test.columns.scores(&[]));
        SIGNALS.iter().map(|signal| (signal.name, hiding(signal))).chain([("trees", no_trees)]).collect()
    }
}

impl Default for Examples {
    /// Seeded, so that every replica learns the same from the same history.
    fn default() -> Self {
        Self { lessons: Lessons::default(), tests: Vec::new(), rng: SmallRng::seed_from_u64(0) }
    }
}

impl Examples {
    /// `goods` and `shopper` must know nothing from after the moment when the shopper went on to `wanted`.
    pub fn add<'a>(
        &mut self,
        goods: &'a impl CatalogView<'a>,
        shopper: &'a Shopper,
        wanted: &[ProductNo],
        held_out: bool,
    ) {
        let user = UserFeatures::new(goods, shopper);
        let pool = Pool::gather(goods, &user);
        let hits: Vec<usize> = (0..pool.candidates.len())
            .filter(|place| wanted.contains(&pool.candidates[*place].listing.no))
            .collect();
        if hits.is_empty() {
            return;
        }
        let context = Context::new(goods.signals(), &user);
        let columns = pool.columns(&context);
        if held_out {
            return self.tests.push(Test { columns, context, hits, wanted: wanted.len() });
        }
        let mut order: Vec<usize> = (0..pool.candidates.len()).collect();
        order.sort_by(|a, b| columns.default_scores[*b].total_cmp(&columns.default_scores[*a]));
        let thinning = (THINNING / (hits.len() as f32).sqrt()).max(2.0);
        for (rank, place) in order.into_iter().enumerate() {
            let is_hit = hits.contains(&place);
            let stands_for = if is_hit || rank < HEAD { 1.0 } else { thinning };
            if self.rng.random::<f32>() * stands_for < 1.0 {
                self.lessons.push(columns.row(place), columns.default_scores[place] * stands_for, is_hit);
            }
        }
        self.lessons.end_example();
    }

    /// `None` if there is too little to learn from.
    pub fn train(mut self, current: &[Tree]) -> Option<Verdict> {
        if self.lessons.examples() < FEWEST_LESSONS || self.tests.len() < FEWEST_TESTS {
            return None;
        }
        let mut booster = Booster::new(std::mem::take(&mut self.lessons));
        let mut scores: Vec<Vec<f32>> = self.tests.iter().map(|test| test.columns.scores(&[])).collect();
        let (mut trees, mut best) = (Vec::new(), (self.loss(&scores), 0));
        // Trees are added until the held-out examples stop gaining by them.
        while trees.len() < MOST_TREES.min(best.1 + 12) {
            trees.push(booster.grow(&mut self.rng));
            self.tests
                .iter()
                .zip(&mut scores)
                .for_each(|(test, scores)| test.columns.correct(scores, &trees[trees.len() - 1..]));
            let loss = self.loss(&scores);
            if loss < best.0 {
                best = (loss, trees.len());
            }
        }
        trees.truncate(best.1);
        let with = |trees: &[Tree]| ndcg(&self.tests, |test| test.columns.scores(trees));
        Some(Verdict { new: with(&trees), current: with(current), trees, tests: self.tests })
    }

    /// The cross-entropy of the softmax over each test's candidates.
    fn loss(&self, scores: &[Vec<f32>]) -> f32 {
        let loss = |(test, scores): (&Test, &Vec<f32>)| {
            let total: f32 = scores.iter().sum();
            test.hits.iter().map(|hit| (total / scores[*hit]).ln()).sum::<f32>() / test.hits.len() as f32
        };
        self.tests.iter().zip(scores).map(loss).sum()
    }
}

fn ndcg(tests: &[Test], scores: impl Fn(&Test) -> Vec<f32>) -> f32 {
    let gain = |rank: usize| 1.0 / (rank as f32 + 2.0).log2();
    let ndcg = |test: &Test| {
        let scores = scores(test);
        let rank = |hit: &usize| {
            (0..scores.len()).filter(|other| (scores[*other], hit) > (scores[*hit], other)).count()
        };
        test.hits.iter().map(rank).map(gain).sum::<f32>() / (0..test.wanted).map(gain).sum::<f32>()
    };
    tests.iter().map(ndcg).sum::<f32>() / tests.len() as f32
}
