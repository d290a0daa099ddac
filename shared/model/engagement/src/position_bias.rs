//! Corrects clicks for position bias, by comparing them with what their slots usually earn.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{ClickStats, Slot};
use vitrine_domain::limits;

/// The last position of each group that is taken to earn alike.
const POSITIONS: [u32; 12] = [1, 2, 3, 4, 5, 6, 7, 8, 12, 24, 48, u32::MAX];
const CLASSES: usize = 1 + (1 + limits::CAROUSELS) * POSITIONS.len();
/// Good cards tend to get good slots, so slots and cards are estimated in turn, each given the other.
const ROUNDS: usize = 8;
/// A slot's rate is pulled towards the mean of all slots as if by this many clicks.
const PRIOR_CLICKS: f64 = 1.0;

/// A row and column of the home page, or a position in a listing.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SlotClass(u8);

impl SlotClass {
    pub const UNKNOWN: Self = Self(0);

    pub fn of(slot: Slot) -> Self {
        if slot.position == 0 {
            return Self::UNKNOWN;
        }
        let row = slot.row.map_or(0, |row| (usize::from(row) + 1).min(limits::CAROUSELS));
        Self((1 + row * POSITIONS.len() + POSITIONS.partition_point(|last| *last < slot.position)) as u8)
    }

    /// Returns the row and positions of a home page slot, both counted from 1.
    pub fn on_home(self) -> Option<(u32, RangeInclusive<u32>)> {
        let index = usize::from(self.0).checked_sub(1)?;
        let row = index / POSITIONS.len();
        let group = index % POSITIONS.len();
        let first = POSITIONS[..group].last().map_or(1, |before| before + 1);
        (row > 0).then(|| (row as u32, first..=POSITIONS[group].min(limits::SLOTS as u32)))
    }
}

/// How one subject did in one class of slot.
#[derive(Debug, Clone, Copy)]
pub struct Exposure<S> {
    pub subject: S,
    pub slot: SlotClass,
    pub impressions: i64,
    pub clicks: i64,
}

/// Estimates the click statistics of each subject that has had impressions. Returns none if nothing was
/// clicked.
pub fn estimate<S: Copy + Ord>(mut exposures: Vec<Exposure<S>>) -> Vec<(S, ClickStats)> {
    exposures.sort_unstable_by_key(|exposure| (exposure.subject, exposure.slot));
    let subjects: Vec<&[Exposure<S>]> = (exposures.chunk_by(|a, b| a.subject == b.subject))
        .filter(|own| own.iter().any(|exposure| exposure.impressions > 0))
        .collect();
    let clicks = |own: &[Exposure<S>]| own.iter().map(|exposure| exposure.clicks as f32).sum();
    let mut click_stats: Vec<ClickStats> =
        subjects.iter().map(|own| ClickStats { clicks: clicks(own), expected: clicks(own) }).collect();
    let all_clicks: f64 = click_stats.iter().map(|stats| f64::from(stats.clicks)).sum();
    if all_clicks == 0.0 {
        return Vec::new();
    }
    for _ in 0..ROUNDS {
        let rates = slot_rates(&subjects, &click_stats);
        let expected = |own: &&[Exposure<S>]| -> f64 {
            own.iter().map(|exposure| exposure.impressions as f64 * rates[usize::from(exposure.slot.0)]).sum()
        };
        // An ordinary card has a lift of 1, even where clicks come without their position.
        let scale = all_clicks / subjects.iter().map(expected).sum::<f64>();
        for (own, stats) in subjects.iter().zip(&mut click_stats) {
            stats.expected = (expected(own) * scale) as f32;
        }
    }
    subjects.iter().map(|own| own[0].subject).zip(click_stats).collect()
}

/// What an ordinary card earns from one impression in each class of slot.
fn slot_rates<S>(subjects: &[&[Exposure<S>]], click_stats: &[ClickStats]) -> [f64; CLASSES] {
    let mut clicks = [0.0; CLASSES];
    let mut chances = [0.0; CLASSES];
    for (own, stats) in subjects.iter().zip(click_stats) {
        for exposure in *own {
            clicks[usize::from(exposure.slot.0)] += exposure.clicks as f64;
            chances[usize::from(exposure.slot.0)] += exposure.impressions as f64 * f64::from(stats.lift());
        }
    }
    let mean = clicks.iter().sum::<f64>() / chances.iter().sum::<f64>();
    std::array::from_fn(|slot| (clicks[slot] + PRIOR_CLICKS) / (chances[slot] + PRIOR_CLICKS / mean))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_that_beats_its_poor_slot_outranks_one_with_more_clicks() {
        let exposure = |subject, row, impressions, clicks| {
            let slot = SlotClass::of(Slot { row: Some(row), position: 1 });
            Exposure { subject, slot, impressions, clicks }
        };
        // The top row earns five times what the fourth does, and "good" twice what the others do.
        let click_stats = estimate(vec![
            exposure("lucky", 0, 10_000, 1_000),
            exposure("plain", 0, 10_000, 1_000),
            exposure("plain", 3, 10_000, 200),
            exposure("good", 3, 10_000, 400),
            exposure("never shown", 0, 0, 7),
        ]);
        let [("good", good), ("lucky", lucky), ("plain", plain)] = click_stats[..] else {
            panic!("{click_stats:?}")
        };
        assert!((good.lift() / plain.lift() - 2.0).abs() < 0.1, "{click_stats:?}");
        assert!((lucky.lift() / plain.lift() - 1.0).abs() < 0.02, "{click_stats:?}");
    }
}
