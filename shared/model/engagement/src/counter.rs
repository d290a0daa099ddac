//! What one product or card did in one context.

use serde::{Deserialize, Serialize};
use vitrine_domain::Amount;
use vitrine_domain::engagement::Sold;
use vitrine_domain::exchange::ExchangeRate;
use vitrine_records::{Convert, Result, always_present, message, pb};

/// The number of position bands: 1–4, 5–12, 13–24, 25–48, and from 49.
pub const BANDS: usize = 5;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Counter {
    /// Impressions by position band. The last element counts those whose position is not known.
    pub impressions: [u64; BANDS + 1],
    pub clicks: [u64; BANDS + 1],
    /// The sum of the impressions' positions.
    pub position_sum: u64,
    pub views: u64,
    pub adds: u64,
    pub sold: Sold,
    /// The part of the revenue that only callers without a key have reported.
    pub unconfirmed_revenue: Amount,
}

/// A whole shop's counters on one day.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct DayTotals {
    pub all: Counter,
    /// The totals of home carousels and their cards' landing lists.
    pub attributed: Counter,
}

message!(DayTotals => DayTotals { all, attributed });
always_present!(Counter => Counter);

impl Convert<pb::Counter> for Counter {
    fn to_proto(&self) -> pb::Counter {
        let Self { impressions, clicks, position_sum, views, adds, sold, unconfirmed_revenue } = *self;
        pb::Counter {
            impressions: impressions.into(),
            clicks: clicks.into(),
            position_sum,
            views,
            adds,
            sold: sold.to_proto(),
            unconfirmed_revenue: unconfirmed_revenue.0,
        }
    }

    fn from_proto(proto: pb::Counter) -> Result<Self> {
        let pb::Counter { impressions, clicks, position_sum, views, adds, sold, unconfirmed_revenue } = proto;
        let by_band = |counts: Vec<u64>| std::array::from_fn(|band| counts.get(band).copied().unwrap_or(0));
        Ok(Self {
            impressions: by_band(impressions),
            clicks: by_band(clicks),
            position_sum,
            views,
            adds,
            sold: Sold::from_proto(sold)?,
            unconfirmed_revenue: Amount(unconfirmed_revenue),
        })
    }
}

pub(crate) fn band(position: u32) -> usize {
    match position {
        0 => BANDS,
        1..=4 => 0,
        5..=12 => 1,
        13..=24 => 2,
        25..=48 => 3,
        49.. => 4,
    }
}

/// Returns 0 if there were no trials.
fn rate(hits: f64, trials: u64) -> f64 {
    if trials == 0 { 0.0 } else { hits / trials as f64 }
}

impl Counter {
    pub fn add(&mut self, other: &Self) {
        for band in 0..=BANDS {
            self.impressions[band] += other.impressions[band];
            self.clicks[band] += other.clicks[band];
        }
        self.position_sum += other.position_sum;
        self.views += other.views;
        self.adds += other.adds;
        self.sold = self.sold.plus(other.sold);
        self.unconfirmed_revenue.0 = self.unconfirmed_revenue.0.saturating_add(other.unconfirmed_revenue.0);
    }

    /// Converts the money, or without a rate leaves it out.
    pub fn converted(self, rate: Option<ExchangeRate>) -> Self {
        let unconfirmed_revenue = rate.map_or(Amount(0), |rate| rate.convert(self.unconfirmed_revenue));
        Self { sold: self.sold.converted(rate), unconfirmed_revenue, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.views == 0 && *self == Self::default()
    }

    pub fn all_impressions(&self) -> u64 {
        self.impressions.iter().sum()
    }

    pub fn all_clicks(&self) -> u64 {
        self.clicks.iter().sum()
    }

    pub fn mean_position(&self) -> f64 {
        rate(self.position_sum as f64, self.impressions[..BANDS].iter().sum())
    }

    pub fn click_through(&self) -> f64 {
        self.per_impression(self.all_clicks() as f64)
    }

    pub fn per_impression(&self, amount: f64) -> f64 {
        rate(amount, self.all_impressions())
    }

    pub fn adds_per_view(&self) -> f64 {
        rate(self.adds as f64, self.views)
    }

    pub fn orders_per_view(&self) -> f64 {
        rate(self.sold.orders as f64, self.views)
    }
}
