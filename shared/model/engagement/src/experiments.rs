//! What an experiment's sums say, in intervals that stay valid however often they are read.
//!
//! They are the asymptotic confidence sequences of Waudby-Smith et al., "Time-uniform central limit
//! theory and asymptotic confidence sequences" (2024), taken on the logarithm of a mean or of a ratio.

#[cfg(test)]
mod simulation;

use vitrine_domain::engagement::experiment::Sums;

pub const CONFIDENCE: f64 = 0.95;
/// The chance that a sound split is ever reported as off.
const SPLIT_ALARM: f64 = 0.001;
/// Intervals are tightest, for their size of sample, around this many shoppers in an arm.
const TIGHTEST_AT: f64 = 5_000.0;
/// With fewer shoppers or hits than these, a mean is too far from normally distributed.
const MIN_SHOPPERS: f64 = 100.0;
const MIN_HITS: f64 = 10.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Interval {
    pub low: f64,
    pub high: f64,
}

/// A mean over one arm's shoppers.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Estimate {
    pub value: f64,
    pub interval: Option<Interval>,
    /// The change relative to the control: 0.1 is 10% more.
    pub lift: Option<f64>,
    pub lift_interval: Option<Interval>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct ArmResult {
    pub shoppers: i64,
    pub expected_share: f64,
    pub click_through: Estimate,
    pub conversion: Estimate,
    /// Revenue per shopper, in the units of the sums.
    pub revenue: Estimate,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Results {
    pub arms: Vec<ArmResult>,
    /// The first arm whose size is too far from its weight to be chance.
    pub off_split: Option<usize>,
}

/// Returns a result for each weight. The first arm is the control.
pub fn results(weights: &[u32], sums: &[Sums]) -> Results {
    let of_arm = |arm: usize| sums.get(arm).copied().unwrap_or_default();
    let whole: f64 = weights.iter().copied().map(f64::from).sum();
    // The comparisons with the control share the chance of a false finding.
    let risk = (1.0 - CONFIDENCE) / (weights.len().max(2) - 1) as f64;
    let result = |(arm, weight): (usize, &u32)| {
        let estimate = |sample: fn(Sums) -> Sample| {
            sample(of_arm(arm)).estimate((arm > 0).then(|| sample(of_arm(0))), risk)
        };
        ArmResult {
            shoppers: of_arm(arm).shoppers,
            expected_share: f64::from(*weight) / whole,
            click_through: estimate(|sums| Sample::share(sums.shoppers, sums.clickers)),
            conversion: estimate(|sums| Sample::share(sums.shoppers, sums.buyers)),
            revenue: estimate(Sample::revenue),
        }
    };
    let arms: Vec<ArmResult> = weights.iter().enumerate().map(result).collect();
    Results { off_split: off_split(&arms), arms }
}

fn off_split(arms: &[ArmResult]) -> Option<usize> {
    let all: f64 = arms.iter().map(|arm| arm.shoppers as f64).sum();
    arms.iter().position(|ArmResult { shoppers, expected_share: share, .. }| {
        let expected = all * share;
        let variance = all * share * (1.0 - share);
        let allowed = critical_value(all, SPLIT_ALARM / arms.len() as f64) * variance.sqrt();
        variance >= MIN_HITS && (*shoppers as f64 - expected).abs() > allowed
    })
}

/// How many standard errors a mean of this many shoppers may stray, with `risk` that it ever does.
/// A single look would allow 1.96 at a risk of 0.05.
fn critical_value(shoppers: f64, risk: f64) -> f64 {
    let surprise = -2.0 * risk.ln();
    let spread = shoppers * (surprise + surprise.ln_1p()) / TIGHTEST_AT;
    ((1.0 + 1.0 / spread) * (spread.ln_1p() + surprise)).sqrt()
}

/// A value for each shopper, most often 0.
#[derive(Clone, Copy)]
struct Sample {
    shoppers: f64,
    /// The shoppers whose value is not 0.
    hits: f64,
    sum: f64,
    squares: f64,
    /// The upper bound of any value.
    max: f64,
}

impl Sample {
    fn share(shoppers: i64, hits: i64) -> Self {
        let hits = hits as f64;
        Self { shoppers: shoppers as f64, hits, sum: hits, squares: hits, max: 1.0 }
    }

    fn revenue(sums: Sums) -> Self {
        let sum = sums.revenue as f64;
        let squares = sums.revenue_squares as f64;
        Self { sum, squares, max: f64::INFINITY, ..Self::share(sums.shoppers, sums.buyers) }
    }

    fn mean(self) -> f64 {
        self.sum / self.shoppers.max(1.0)
    }

    /// Returns the variance of the logarithm of the mean. It stays above 0 even if all shoppers are alike so
    /// far.
    fn variance(self) -> f64 {
        (self.squares / self.sum.powi(2) - 1.0 / self.shoppers).max(self.shoppers.powi(-2))
    }

    fn estimate(self, control: Option<Self>, risk: f64) -> Estimate {
        let is_enough = self.shoppers >= MIN_SHOPPERS && self.hits >= MIN_HITS && self.sum > 0.0;
        let interval = is_enough.then(|| {
            let factor = (critical_value(self.shoppers, 1.0 - CONFIDENCE) * self.variance().sqrt()).exp();
            Interval { low: self.mean() / factor, high: (self.mean() * factor).min(self.max) }
        });
        let base = control.filter(|control| control.sum > 0.0 && self.shoppers > 0.0);
        Estimate {
            value: self.mean(),
            interval,
            lift: base.map(|control| self.mean() / control.mean() - 1.0),
            lift_interval: base.and_then(|control| self.lift_over(control, risk)),
        }
    }

    fn lift_over(self, control: Self, risk: f64) -> Option<Interval> {
        let fewer = self.shoppers.min(control.shoppers);
        let pooled_rate = (self.hits + control.hits) / (self.shoppers + control.shoppers);
        if fewer < MIN_SHOPPERS || fewer * pooled_rate < MIN_HITS {
            return None;
        }
        // An arm with nothing has no logarithm. It is given half of one of the control's hits.
        let typical = control.sum / control.hits.max(1.0);
        let own = if self.sum > 0.0 {
            self
        } else {
            Self { sum: typical / 2.0, squares: typical.powi(2) / 2.0, ..self }
        };
        let harmonic = 2.0 / (1.0 / own.shoppers + 1.0 / control.shoppers);
        let factor = (critical_value(harmonic, risk) * (own.variance() + control.variance()).sqrt()).exp();
        let low = self.mean() / control.mean() / factor - 1.0;
        Some(Interval { low, high: own.mean() / control.mean() * factor - 1.0 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clicks(shoppers: i64, clickers: i64) -> Sums {
        Sums { shoppers, clickers, ..Sums::default() }
    }

    #[test]
    fn a_lift_matches_figures_worked_out_by_hand() {
        let arms = results(&[1, 1], &[clicks(5_000, 500), clicks(5_000, 650)]).arms;
        // 3.035 errors of √(0.87 / 650 + 0.9 / 500) = 0.05602 make a factor of 1.1853 around 1.3.
        let Estimate { value, lift, lift_interval, .. } = arms[1].click_through;
        let Interval { low, high } = lift_interval.unwrap();
        assert_eq!(
            [value, lift.unwrap(), low, high].map(|it| (it * 1e3).round()),
            [130.0, 300.0, 97.0, 541.0]
        );
        assert_eq!((arms[0].click_through.lift, arms[1].revenue), (None, Estimate::default()));
    }

    #[test]
    fn few_shoppers_give_no_interval_and_an_arm_without_clicks_is_found_worse() {
        let lift = |control, arm| results(&[1, 1], &[control, arm]).arms[1].click_through.lift_interval;
        assert_eq!([lift(clicks(99, 50), clicks(99, 5)), lift(clicks(900, 9), clicks(900, 2))], [None; 2]);
        let Interval { low, high } = lift(clicks(3_000, 300), clicks(3_000, 0)).unwrap();
        assert!(low == -1.0 && high < 0.0, "{high}");
    }

    #[test]
    fn a_split_is_off_when_chance_cannot_explain_it() {
        let off = |counts: &[i64]| {
            results(&[90, 10], &Vec::from_iter(counts.iter().map(|n| clicks(*n, 0)))).off_split
        };
        assert_eq!(
            [off(&[]), off(&[9_050, 950]), off(&[9_200, 800]), off(&[2_000])],
            [None, None, Some(0), Some(0)]
        );
    }
}
