//! Experiments: their arms, who is in which, and what is counted of them.

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::merchandising::or_home;
use crate::page::list::ListKind;
use crate::{Amount, Time};

const DEFAULT_WEIGHT: u32 = 50;
/// One shopper's revenue is capped at this, so that sums of squares stay exact.
const MAX_REVENUE: i64 = 1_000_000_000_000_000;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub id: String,
    pub name: String,
    /// Requests for this layout take part.
    pub layout: String,
    /// The first arm is the control.
    pub arms: Vec<Arm>,
    pub started_at: Option<Time>,
    pub stopped_at: Option<Time>,
    /// The names of the kinds of list that take part.
    pub lists: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Arm {
    pub id: String,
    /// The arm's relative share of shoppers. 0 asks for the default.
    pub weight: u32,
    pub layout: String,
    pub unpersonalised: bool,
    pub ranking: RankingSettings,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct RankingSettings {
    pub group_share: Option<f32>,
    pub collection_row: Option<bool>,
    pub click_weight: Option<f32>,
    pub conversion_weight: Option<f32>,
    pub personal_weight: Option<f32>,
}

/// An arm of an experiment. A shop runs one experiment at a time, so the start time identifies it, even if
/// ids are reused.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Assignment {
    pub experiment: Time,
    pub arm: u8,
}

/// The hash that decides the arm of a shopper who has none yet.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct BucketingKey(u64);

impl BucketingKey {
    /// Prefers the visitor id, so that signing in does not change the arm.
    pub fn of(visitor_id: &str, user_id: &str) -> Option<Self> {
        let id = [visitor_id, user_id].map(str::trim).into_iter().find(|id| !id.is_empty())?;
        Some(Self(xxh3_64(id.as_bytes())))
    }
}

impl Experiment {
    pub fn is_running(&self) -> bool {
        self.started_at.is_some() && self.stopped_at.is_none()
    }

    /// Returns whether a request for this kind of list takes part. `layout` is the one that a page asks for.
    pub fn covers(&self, kind: ListKind, layout: &str) -> bool {
        let is_on_layout = || or_home(&self.layout) == or_home(layout);
        match kind {
            ListKind::Picks => false,
            _ if self.lists.is_empty() => is_on_layout(),
            _ => {
                self.lists.iter().any(|name| name == kind.name())
                    && (kind != ListKind::Home || is_on_layout())
            }
        }
    }

    pub fn weights(&self) -> impl Iterator<Item = u32> {
        self.arms.iter().map(|arm| if arm.weight == 0 { DEFAULT_WEIGHT } else { arm.weight })
    }

    /// Keeps the arm that is `stored` in the shopper's profile, or else draws one. Each experiment draws
    /// independently.
    pub fn assign(&self, bucketing_key: BucketingKey, stored: Option<Assignment>) -> Option<Assignment> {
        let experiment = self.started_at?;
        stored.filter(|stored| stored.experiment == experiment).or_else(|| {
            let hash = xxh3_64_with_seed(&bucketing_key.0.to_le_bytes(), experiment.0 as u64);
            let drawn = hash.checked_rem(self.weights().sum::<u32>().into())?;
            let mut sum = 0;
            let arm = self.weights().position(|weight| {
                sum += u64::from(weight);
                drawn < sum
            });
            Some(Assignment { experiment, arm: arm? as u8 })
        })
    }
}

/// What a profile keeps of its shopper's part in an experiment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Enrolment {
    pub assignment: Assignment,
    pub since: Time,
    /// When the latest event arrived while the experiment ran.
    pub seen_at: Time,
    pub outcome: Outcome,
    /// Format 1 kept the hashes of the outcome's orders here. They go to the ledger with the profile's sales.
    pub orders: Vec<u64>,
}

/// What one shopper did during an experiment.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Outcome {
    pub clicked: bool,
    pub orders: i64,
    pub revenue: Amount,
}

/// Sums over an arm's shoppers, from which means and variances follow. The fold sends changes to them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sums {
    pub shoppers: i64,
    pub clickers: i64,
    pub buyers: i64,
    pub revenue: i128,
    pub revenue_squares: i128,
}

impl From<Outcome> for Sums {
    fn from(Outcome { clicked, orders, revenue }: Outcome) -> Self {
        let revenue = i128::from(revenue.0.clamp(0, MAX_REVENUE));
        let clickers = clicked.into();
        let buyers = (orders > 0).into();
        Self { shoppers: 1, clickers, buyers, revenue, revenue_squares: revenue * revenue }
    }
}

impl Sums {
    pub fn plus(self, other: Self) -> Self {
        self.join(other, 1)
    }

    pub fn minus(self, other: Self) -> Self {
        self.join(other, -1)
    }

    fn join(self, other: Self, sign: i64) -> Self {
        Self {
            shoppers: self.shoppers + sign * other.shoppers,
            clickers: self.clickers + sign * other.clickers,
            buyers: self.buyers + sign * other.buyers,
            revenue: self.revenue + i128::from(sign) * other.revenue,
            revenue_squares: self.revenue_squares.saturating_add(i128::from(sign) * other.revenue_squares),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shoppers_split_by_weight_keep_their_arm_and_are_split_anew_by_the_next_experiment() {
        let arms = [90, 10].map(|weight| Arm { weight, ..Arm::default() });
        let started =
            |at| Experiment { arms: arms.to_vec(), started_at: Some(Time(at)), ..Experiment::default() };
        let first = started(1);
        let second = started(2);
        let keys = || (0..20_000).map(|n| BucketingKey::of(&format!("v{n}"), "").unwrap());
        let is_held_out =
            |experiment: &Experiment, bucketing_key| experiment.assign(bucketing_key, None).unwrap().arm == 1;
        let in_one = keys().filter(|bucketing_key| is_held_out(&first, *bucketing_key)).count();
        let in_both = keys()
            .filter(|bucketing_key| {
                is_held_out(&first, *bucketing_key) && is_held_out(&second, *bucketing_key)
            })
            .count();
        assert!((1_870..2_130).contains(&in_one) && (155..245).contains(&in_both), "{in_one} {in_both}");

        let stored = Some(Assignment { experiment: Time(1), arm: 1 });
        assert!(keys().all(|bucketing_key| first.assign(bucketing_key, stored) == stored
            && second.assign(bucketing_key, stored) != stored));
        assert_eq!(BucketingKey::of("v1", "ann"), BucketingKey::of("v1", ""));
    }
}
