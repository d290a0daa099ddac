//! Window scores: each metric smoothed, clipped and scaled, and the two windows summed.

use std::hash::Hash;

use foldhash::HashMap;
use vitrine_domain::engagement::{ClickStats, Metric};
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::{CardId, ProductKey, ProductNo, Subject};

use crate::mix::Scores;
use crate::window::{Measure, Reading};
use crate::{Engagement, Settings};

/// A rate is pulled towards the average as if by this many average successes.
const PRIOR: f64 = ClickStats::PRIOR as f64;

/// What one subject did in one window.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
struct Totals {
    impressions: i64,
    clicks: i64,
    views: i64,
    adds: i64,
    orders: i64,
    units: i64,
    revenue: i64,
    margin: i64,
    /// Views, adds and orders weighted by intent, in the older and in the newer half of the window.
    activity: [i64; 2],
}

impl Totals {
    fn add(&mut self, reading: &Reading, is_newer: bool) {
        let (total, kind) = match reading.measure {
            Measure::Impressions(_) => (&mut self.impressions, None),
            Measure::Clicks(_) => (&mut self.clicks, None),
            Measure::Views => (&mut self.views, Some(EventKind::View)),
            Measure::Adds => (&mut self.adds, Some(EventKind::AddToCart)),
            Measure::Orders => (&mut self.orders, Some(EventKind::Purchase)),
            Measure::Units => (&mut self.units, None),
            Measure::Revenue => (&mut self.revenue, None),
            Measure::Margin => (&mut self.margin, None),
        };
        *total = total.saturating_add(reading.amount);
        self.activity[usize::from(is_newer)] += kind.map_or(0, |kind| kind.intent() as i64 * reading.amount);
    }

    /// Successes and trials, if the metric is a rate. There are never fewer trials than successes.
    fn rate(&self, metric: Metric) -> Option<(i64, i64)> {
        let (hits, trials) = match metric {
            Metric::Conversion => (self.orders, self.views),
            Metric::AddToCartRate => (self.adds, self.views),
            Metric::ClickThrough => (self.clicks, self.impressions),
            _ => return None,
        };
        Some((hits, trials.max(hits)))
    }

    fn value(&self, metric: Metric, average_rate: f64) -> f64 {
        let smoothed = |hits: i64, expected: f64| (hits as f64 + PRIOR) / (expected + PRIOR);
        match (metric, self.rate(metric)) {
            (_, Some((hits, trials))) => smoothed(hits, trials as f64 * average_rate),
            (Metric::Revenue, _) => self.revenue as f64,
            (Metric::Margin, _) => self.margin as f64,
            (Metric::Units, _) => self.units as f64,
            _ => smoothed(self.activity[1], self.activity[0].max(0) as f64),
        }
    }
}

impl Engagement {
    /// Scores each product. `resolve` maps all of a product's ids to one number.
    pub fn product_scores(
        &self,
        settings: &Settings,
        resolve: impl Fn(ProductKey) -> Option<ProductNo>,
    ) -> Scores<ProductNo> {
        self.scores(settings, |subject| if let Subject::Product(key) = subject { resolve(key) } else { None })
    }

    pub fn card_scores(&self, settings: &Settings) -> Scores<CardId> {
        self.scores(settings, |subject| if let Subject::Card(card) = subject { Some(card) } else { None })
    }

    fn scores<S: Copy + Ord + Hash>(
        &self,
        settings: &Settings,
        choose: impl Fn(Subject) -> Option<S>,
    ) -> Scores<S> {
        let (subjects, totals) = self.totals(settings, choose);
        let mut rows: Vec<usize> =
            (0..subjects.len()).filter(|row| totals[*row][1] != Totals::default()).collect();
        rows.sort_by_cached_key(|row| {
            (std::cmp::Reverse((totals[*row][1].revenue, totals[*row][1].views)), subjects[*row])
        });
        let mut columns = Metric::ALL.map(|_| vec![0.0; rows.len()]);
        let mut idle = [0.0; Metric::COUNT];
        for (window, coefficient) in
            [settings.short_coefficient, settings.long_coefficient].into_iter().enumerate()
        {
            for metric in Metric::ALL {
                let average = average_rate(totals.iter().map(|own| &own[window]), metric);
                let values: Vec<f64> = totals.iter().map(|own| own[window].value(metric, average)).collect();
                let idle_value = Totals::default().value(metric, average);
                let scale = scale(&values, idle_value, settings);
                idle[metric as usize] += coefficient * scale(idle_value);
                for (score, row) in columns[metric as usize].iter_mut().zip(&rows) {
                    *score += coefficient * scale(values[*row]);
                }
            }
        }
        Scores::new(rows.iter().map(|row| subjects[*row]).collect(), columns, idle)
    }

    /// The subjects, and each one's totals in the short and the long window.
    fn totals<S: Copy + Eq + Hash>(
        &self,
        settings: &Settings,
        choose: impl Fn(Subject) -> Option<S>,
    ) -> (Vec<S>, Vec<[Totals; 2]>) {
        let edges = [settings.short_size(), settings.long_size()]
            .map(|size| (size.edge(self.now), size.newer_half().edge(self.now)));
        let mut subjects = Vec::new();
        let mut totals = Vec::new();
        let mut rows: HashMap<S, usize> = HashMap::default();
        for reading in self.windows.readings(self.counts_untrusted_orders()) {
            let Some(subject) = choose(reading.subject) else { continue };
            let row = *rows.entry(subject).or_insert_with(|| {
                subjects.push(subject);
                totals.push([Totals::default(); 2]);
                totals.len() - 1
            });
            for (own, (edge, middle)) in totals[row].iter_mut().zip(edges) {
                if reading.slice > edge {
                    own.add(&reading, reading.slice > middle);
                }
            }
        }
        (subjects, totals)
    }
}

/// Clips and scales a numeric attribute's values as a metric's are, as if they held in both windows. A value that is
/// missing is not a number, and scores 0.
pub fn attribute_scores<'a>(values: &'a [f32], settings: &Settings) -> impl Iterator<Item = f32> + use<'a> {
    let given: Vec<f64> =
        values.iter().filter(|value| !value.is_nan()).map(|value| f64::from(*value)).collect();
    let scale = scale(&given, f64::NAN, settings);
    let windows = settings.short_coefficient + settings.long_coefficient;
    values.iter().map(move |value| if value.is_nan() { 0.0 } else { windows * scale(f64::from(*value)) })
}

fn average_rate<'a>(totals: impl Iterator<Item = &'a Totals>, metric: Metric) -> f64 {
    let (hits, trials) =
        totals.filter_map(|own| own.rate(metric)).fold((0, 0), |a, b| (a.0 + b.0, a.1 + b.1));
    hits as f64 / trials.max(1) as f64
}

/// Returns a function that clips a value and maps it to 0..=1. The percentiles leave out idle values, or a
/// shop where under 1% of products sold would have no scale of revenue at all.
fn scale(values: &[f64], idle: f64, settings: &Settings) -> impl Fn(f64) -> f32 + use<> {
    let mut active_values: Vec<f64> = values.iter().copied().filter(|value| *value != idle).collect();
    let mut percentile = |percent: f64| {
        let rank = (percent * active_values.len() as f64 / 100.0).ceil() as usize;
        if active_values.is_empty() {
            idle
        } else {
            *active_values.select_nth_unstable_by(rank.max(1) - 1, f64::total_cmp).1
        }
    };
    let low = percentile(settings.clip_below).min(idle);
    let high = percentile(settings.clip_above).max(idle);
    move |value| if high > low { ((value.clamp(low, high) - low) / (high - low)) as f32 } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_order_from_one_view_does_not_beat_a_proven_seller() {
        let conversion =
            |orders, views| Totals { orders, views, ..Totals::default() }.value(Metric::Conversion, 0.02);
        assert_eq!((conversion(1, 1), conversion(45, 1_000)), (6.0 / 5.02, 2.0));
    }

    #[test]
    fn an_attribute_is_scaled_from_its_lowest_value_to_its_highest() {
        let settings = Settings { short_coefficient: 0.5, long_coefficient: 1.5, ..Settings::default() };
        let scores = |values: &[f32]| Vec::from_iter(attribute_scores(values, &settings));
        assert_eq!(scores(&[3.0, f32::NAN, 5.0, 4.5]), [0.0, 0.0, 2.0, 1.5]);
        assert_eq!([scores(&[f32::NAN]), scores(&[7.0])], [[0.0]; 2]);
    }

    #[test]
    fn an_outlier_is_clipped_and_idle_products_do_not_flatten_the_scale() {
        let values: Vec<f64> = (1..=99).map(f64::from).chain([1e9]).chain(vec![0.0; 50_000]).collect();
        let scale = scale(&values, 0.0, &Settings::default());
        assert_eq!([0.0, 33.0, 99.0, 1e9].map(scale), [0.0, 1.0 / 3.0, 1.0, 1.0]);
    }
}
