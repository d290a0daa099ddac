//! A table of metric scores, and the exact top of a mixcard over it.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{Coefficients, Metric};
use vitrine_domain::{ProductNo, keep_best};

/// A block of this many rows is skipped at once, if its extremes show that none can make the list.
const BLOCK: usize = 32;

/// A column for each metric, and a row for each subject with activity in the long window.
#[derive(Debug)]
pub struct Scores<S> {
    /// The subjects, sorted by the long window's revenue and then its views. This order settles ties.
    pub subjects: Vec<S>,
    pub columns: [Vec<f32>; Metric::COUNT],
    /// The scores of every other subject.
    pub idle: [f32; Metric::COUNT],
    /// The same subjects in rising order.
    active: Vec<S>,
    extremes: [Extremes; Metric::COUNT],
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Ranked<S> {
    pub subject: S,
    pub score: f32,
    /// Each metric's score, summed over the two windows.
    pub metrics: [f32; Metric::COUNT],
}

impl<S: Copy + Ord> Scores<S> {
    pub(crate) fn new(
        subjects: Vec<S>,
        columns: [Vec<f32>; Metric::COUNT],
        idle: [f32; Metric::COUNT],
    ) -> Self {
        let mut active = subjects.clone();
        active.sort_unstable();
        Self {
            extremes: columns.each_ref().map(|column| Extremes::of(column)),
            subjects,
            columns,
            idle,
            active,
        }
    }

    /// Returns the best `count` of the subjects that `admits` accepts. `everyone` lists all subjects in
    /// rising order, and is read only as far as those without activity could make the list.
    pub fn top(
        &self,
        coefficients: &Coefficients,
        count: usize,
        everyone: impl Iterator<Item = S>,
        admits: impl Fn(S) -> bool,
    ) -> Vec<Ranked<S>> {
        let active = |(score, row): (f32, usize)| self.ranked(row, score);
        let mut best: Vec<_> = self.best_rows(coefficients, count, &admits).into_iter().map(active).collect();
        let score = weigh(coefficients, self.idle);
        let ahead = best.partition_point(|ranked| ranked.score >= score);
        let mut active = self.active.iter().peekable();
        let idle = everyone.filter(|subject| {
            while active.next_if(|other| *other < subject).is_some() {}
            active.peek() != Some(&subject) && admits(*subject)
        });
        best.splice(
            ahead..ahead,
            idle.take(count - ahead).map(|subject| Ranked { subject, score, metrics: self.idle }),
        );
        best.truncate(count);
        best
    }

    fn ranked(&self, row: usize, score: f32) -> Ranked<S> {
        Ranked { subject: self.subjects[row], score, metrics: self.metrics(row) }
    }

    fn metrics(&self, row: usize) -> [f32; Metric::COUNT] {
        std::array::from_fn(|metric| self.columns[metric][row])
    }

    fn best_rows(
        &self,
        coefficients: &Coefficients,
        count: usize,
        admits: impl Fn(S) -> bool,
    ) -> Vec<(f32, usize)> {
        let weighed =
            || (0..Metric::COUNT).map(|metric| (coefficients.0[metric], metric)).filter(|term| term.0 != 0.0);
        // Rounding never reverses an order, so no row's score is above its block's ceiling.
        let mut ceilings = vec![0.0; self.subjects.len().div_ceil(BLOCK)];
        for (weight, metric) in weighed() {
            let Extremes { lowest, highest } = &self.extremes[metric];
            add(&mut ceilings, weight, if weight > 0.0 { highest } else { lowest });
        }
        let mut best = TopRows::new(count);
        for (start, ceiling) in (0..).step_by(BLOCK).zip(ceilings) {
            if ceiling > best.threshold {
                let scores = &mut [0.0; BLOCK][..BLOCK.min(self.subjects.len() - start)];
                weighed().for_each(|(weight, metric)| add(scores, weight, &self.columns[metric][start..]));
                for (row, score) in (start..).zip(scores) {
                    best.offer(*score, row, || admits(self.subjects[row]));
                }
            }
        }
        best.into_sorted()
    }
}

impl Scores<ProductNo> {
    /// Works as [`Self::top`] does, and adds to each product's score what `bonuses` has at its number. A product
    /// without activity can then win, so every one is looked at.
    pub fn top_with_bonuses(
        &self,
        coefficients: &Coefficients,
        count: usize,
        bonuses: &[f32],
        admits: impl Fn(ProductNo) -> bool,
    ) -> Vec<Ranked<ProductNo>> {
        let mut best = TopRows::new(count);
        for (row, no) in self.subjects.iter().enumerate() {
            let bonus = bonuses.get(no.index()).unwrap_or(&0.0);
            best.offer(weigh(coefficients, self.metrics(row)) + bonus, row, || admits(*no));
        }
        // The products without activity count as further rows, by number.
        let first_idle = self.subjects.len();
        let idle_score = weigh(coefficients, self.idle);
        for (no, bonus) in (0..).map(ProductNo).zip(bonuses) {
            best.offer(idle_score + bonus, first_idle + no.index(), || {
                self.active.binary_search(&no).is_err() && admits(no)
            });
        }
        let ranked = |(score, row): (f32, usize)| match row.checked_sub(first_idle) {
            Some(no) => Ranked { subject: ProductNo(no as u32), score, metrics: self.idle },
            None => self.ranked(row, score),
        };
        best.into_sorted().into_iter().map(ranked).collect()
    }
}

fn weigh(coefficients: &Coefficients, metrics: [f32; Metric::COUNT]) -> f32 {
    coefficients.0.iter().zip(metrics).fold(0.0, |sum, (weight, metric)| sum + weight * metric)
}

fn add(sums: &mut [f32], weight: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// The lowest and the highest value in each block of a column.
#[derive(Debug)]
struct Extremes {
    lowest: Vec<f32>,
    highest: Vec<f32>,
}

impl Extremes {
    fn of(column: &[f32]) -> Self {
        let each = |pick: fn(f32, f32) -> f32| {
            column.chunks(BLOCK).filter_map(|block| block.iter().copied().reduce(pick)).collect()
        };
        Self { lowest: each(f32::min), highest: each(f32::max) }
    }
}

/// The best rows so far, which are offered in rising order, and the score that another must beat.
struct TopRows {
    rows: Vec<(f32, usize)>,
    count: usize,
    threshold: f32,
}

impl TopRows {
    fn new(count: usize) -> Self {
        Self { rows: Vec::with_capacity(2 * count + 1), count, threshold: f32::NEG_INFINITY }
    }

    fn into_sorted(mut self) -> Vec<(f32, usize)> {
        keep_best(&mut self.rows, self.count, Self::order);
        self.rows
    }

    fn order(a: &(f32, usize), b: &(f32, usize)) -> Ordering {
        b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
    }

    fn offer(&mut self, score: f32, row: usize, is_admitted: impl FnOnce() -> bool) {
        if score > self.threshold && is_admitted() {
            self.rows.push((score, row));
            if self.rows.len() > 2 * self.count {
                self.threshold = self.rows.select_nth_unstable_by(self.count, Self::order).1.0;
                self.rows.truncate(self.count);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bonus_lifts_active_and_idle_products_alike() {
        let columns = std::array::from_fn(|_| vec![1.0, 0.5]);
        let scores = Scores::new(vec![ProductNo(3), ProductNo(0)], columns, [0.0; Metric::COUNT]);
        let conversion = Coefficients([1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0]);
        let top = scores.top_with_bonuses(&conversion, 4, &[0.75, 2.0, 9.0, 0.0, 1.0, 0.0], |no| no.0 != 2);
        assert_eq!(
            Vec::from_iter(top.iter().map(|it| (it.subject.0, it.score))),
            [(1, 2.0), (0, 1.25), (3, 1.0), (4, 1.0)]
        );
    }

    #[test]
    fn the_top_is_that_of_a_full_sort_across_blocks_ties_and_idle_subjects() {
        let subjects: Vec<usize> = (0..100 * BLOCK + 7).map(|row| row * 2).collect();
        let value = |subject: usize, metric: usize| (subject * (metric + 3) * 7_919 % 1_013 / 8) as f32;
        let columns =
            std::array::from_fn(|metric| subjects.iter().map(|subject| value(*subject, metric)).collect());
        let scores = Scores::new(subjects, columns, [2.0; Metric::COUNT]);
        let everyone = 0..250 * BLOCK;
        let admits = |subject: usize| !subject.is_multiple_of(3);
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
