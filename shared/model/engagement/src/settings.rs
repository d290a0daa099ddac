//! The `[ranking.engagement]` section.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use vitrine_domain::time::{DAY, MINUTE, days};
use vitrine_domain::{Error, Result};

use crate::window::WindowSize;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    #[serde(with = "humantime_serde")]
    pub slide: Duration,
    #[serde(with = "humantime_serde")]
    pub short_window: Duration,
    #[serde(with = "humantime_serde")]
    pub long_window: Duration,
    pub short_coefficient: f32,
    pub long_coefficient: f32,
    /// The percentiles at which a metric is clipped.
    pub clip_below: f64,
    pub clip_above: f64,
    /// With fewer orders than this in 30 days, listings are ordered by units sold.
    pub enough_orders: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            slide: 5 * MINUTE,
            short_window: DAY,
            long_window: days(7),
            short_coefficient: 1.0,
            long_coefficient: 1.0,
            clip_below: 1.0,
            clip_above: 99.0,
            enough_orders: 1_000,
        }
    }
}

impl Settings {
    pub fn check(&self) -> Result<()> {
        let spans =
            [Duration::from_secs(1), self.slide, self.short_window / 2, self.long_window / 2, days(45)];
        let coefficients = [self.short_coefficient, self.long_coefficient];
        let problem = if !spans.is_sorted() {
            "needs 1s <= slide, 2 x slide <= short_window <= long_window <= 90d"
        } else if !coefficients.iter().all(|coefficient| (0.0..=1e3).contains(coefficient)) {
            "needs short_coefficient and long_coefficient from 0 to 1,000"
        } else if !(0.0 <= self.clip_below && self.clip_below < self.clip_above && self.clip_above <= 100.0) {
            "needs 0 <= clip_below < clip_above <= 100"
        } else {
            return Ok(());
        };
        Err(Error::invalid(format!("ranking.engagement {problem}")))
    }

    pub(crate) fn short_size(&self) -> WindowSize {
        WindowSize { step: self.slide, length: self.short_window }
    }

    pub(crate) fn long_size(&self) -> WindowSize {
        WindowSize { step: self.slide, length: self.long_window }
    }
}
