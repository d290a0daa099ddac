//! The exact top of a mixcard, in one pass over the columns that it weighs.

use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{Coefficients, Metric};
use vitrine_domain::keep_best;

use crate::Scores;

/// So many rows' scores stay in the fastest cache while the columns are added to them.
const BLOCK: usize = 1_024;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ranked<S> {
    pub subject: S,
    pub score: f32,
    /// Each metric's two windows, summed.
    pub metrics: [f32; Metric::COUNT],
}

impl<S: Copy + Ord> Scores<S> {
    /// The best `count` of the subjects that `admits` lets in. `everyone` lists all that there are,
    /// for those without activity, and is read only as far as they could make the list.
    pub fn top(
        &self,
        coefficients: &Coefficients,
        count: usize,
        everyone: impl Iterator<Item = S>,
        admits: impl Fn(S) -> bool,
    ) -> Vec<Ranked<S>> {
        let active = |(score, row): (f32, usize)| Ranked {
            subject: self.subjects[row],
            score,
            metrics: std::array::from_fn(|metric| self.columns[metric][row]),
        };
        let mut best: Vec<_> = self.best_rows(coefficients, count, &admits).into_iter().map(active).collect();
        let score = coefficients.0.iter().zip(self.idle).fold(0.0, |sum, (weight, idle)| sum + weight * idle);
        let ahead = best.partition_point(|ranked| ranked.score >= score);
        let idle = everyone.filter(|subject| admits(*subject) && self.active.binary_search(subject).is_err());
        best.splice(
            ahead..ahead,
            idle.take(count - ahead).map(|subject| Ranked { subject, score, metrics: self.idle }),
        );
        best.truncate(count);
        best
    }

    fn best_rows(
        &self,
        coefficients: &Coefficients,
        count: usize,
        admits: impl Fn(S) -> bool,
    ) -> Vec<(f32, usize)> {
        let order = |a: &(f32, usize), b: &(f32, usize)| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1));
        let (mut best, mut bar) = (Vec::with_capacity(2 * count), f32::NEG_INFINITY);
        let mut block = [0.0; BLOCK];
        for start in (0..self.subjects.len()).step_by(BLOCK) {
            let scores = &mut block[..BLOCK.min(self.subjects.len() - start)];
            scores.fill(0.0);
            for (weight, column) in
                coefficients.0.iter().zip(&self.columns).filter(|(weight, _)| **weight != 0.0)
            {
                scores.iter_mut().zip(&column[start..]).for_each(|(score, value)| *score += weight * value);
            }
            // Without a branch, so that it is vectorised. Most blocks end here.
            if !scores.iter().fold(false, |any, score| any | (*score > bar)) {
                continue;
            }
            for (row, score) in (start..).zip(scores.iter().copied()) {
                if score > bar && admits(self.subjects[row]) {
                    best.push((score, row));
                }
                if best.len() > 2 * count {
                    keep_best(&mut best, count, order);
                    bar = best.last().map_or(f32::INFINITY, |last| last.0);
                }
            }
        }
        keep_best(&mut best, count, order);
        best
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_top_is_that_of_a_full_sort_across_blocks_ties_and_idle_subjects() {
        let subjects: Vec<usize> = (0..3 * BLOCK + 7).map(|row| row * 2).collect();
        let value = |subject: usize, metric: usize| (subject * (metric + 3) * 7_919 % 1_013 / 8) as f32;
        let columns =
            std::array::from_fn(|metric| subjects.iter().map(|subject| value(*subject, metric)).collect());
        let scores = Scores { active: subjects.clone(), subjects, columns, idle: [2.0; Metric::COUNT] };
        let (everyone, admits) = (0..8 * BLOCK, |subject: usize| !subject.is_multiple_of(3));
        for weights in [
            [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            [-1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            [1.0, -2.0, 0.5, 0.0, 3.0, 1.0, -1.0],
        ] {
            let key = |subject: &usize| {
                let is_idle = !scores.subjects.contains(subject);
                let term =
                    |metric: usize| weights[metric] * if is_idle { 2.0 } else { value(*subject, metric) };
                (-(2.0 * (0..Metric::COUNT).map(term).sum::<f32>()) as i64, is_idle, *subject)
            };
            let mut sorted: Vec<usize> = everyone.clone().filter(|subject| admits(*subject)).collect();
            sorted.sort_by_cached_key(key);
            for count in [0, 1, 100, sorted.len()] {
                let top = scores.top(&Coefficients(weights), count, everyone.clone(), admits);
                assert!(
                    top.iter().map(|ranked| ranked.subject).eq(sorted[..count].iter().copied()),
                    "{weights:?}"
                );
            }
        }
    }
}
