//! What a shop's tallies add up to: counters for reports, and scores for rankings.
//!
//! Everything stored is a sum of integers, so the order of the tallies makes no difference until a
//! day is full.

mod appeal;
mod counter;
mod days;
pub mod experiments;
mod mix;
pub mod overview;
mod packed_sums;
pub mod report;
mod scores;
mod settings;
mod standings;
mod stored;
mod window;

use vitrine_domain::engagement::{Deed, Tallies, Tally};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::{DAY, days};
use vitrine_domain::{Subject, Time};

pub use crate::counter::{BANDS, Counter};
use crate::days::DailyCounters;
pub use crate::mix::{Ranked, Scores};
use crate::packed_sums::Packing;
pub use crate::settings::Settings;
use crate::window::{Measure, SlidingWindow, WindowSize};

/// The window that listings and cards are ranked by.
const MONTH: WindowSize = WindowSize { step: DAY, length: days(30) };
/// Purchases from browsers stay out of the rankings for this long after a trusted one.
pub const TRUSTED_FOR: std::time::Duration = days(7);
const TALLIES_BETWEEN_PACKINGS: usize = 100_000;

#[derive(Default)]
pub struct Engagement {
    days: DailyCounters,
    windows: SlidingWindow,
    month: SlidingWindow,
    /// The newest tally's time.
    now: Time,
    trusted_sale_at: Option<Time>,
    unpacked_tallies: usize,
}

impl Engagement {
    pub fn add(&mut self, tallies: &Tallies, settings: &Settings) {
        tallies.lines.iter().for_each(|tally| self.count(tally, settings));
        self.days.record_names(&tallies.contexts);
        self.unpacked_tallies += tallies.lines.len();
        if self.unpacked_tallies >= TALLIES_BETWEEN_PACKINGS {
            self.pack(Packing::IfDue);
        }
    }

    /// Packs every pending line. Otherwise past days, which get no more lines, would never be packed.
    pub fn compact(&mut self) {
        self.pack(Packing::Full);
    }

    fn pack(&mut self, packing: Packing) {
        self.unpacked_tallies = 0;
        self.days.pack(packing);
        self.windows.pack(packing);
        self.month.pack(packing);
    }

    fn count(&mut self, tally: &Tally, settings: &Settings) {
        self.now = self.now.max(tally.time);
        if matches!((tally.deed, tally.origin), (Deed::Sale { .. }, Origin::Trusted)) {
            self.trusted_sale_at = self.trusted_sale_at.max(Some(tally.time));
        }
        if !self.days.count(tally) {
            return;
        }
        let mut windows = self.windows.at(tally.time, self.now, settings.long_size());
        let mut month = self.month.at(tally.time, self.now, MONTH);
        let is_untrusted = tally.origin == Origin::Public;
        if let Deed::Sale { checkouts, .. } = tally.deed {
            month.add_checkouts(checkouts, is_untrusted);
        }
        // What happens on a card's landing list is to the card's credit.
        let is_exposure = matches!(tally.deed, Deed::Impression(_) | Deed::Click(_));
        let card = tally.context.and_then(|context| context.card()).filter(|_| !is_exposure);
        for (measure, amount) in Measure::of(tally.deed).filter(|_| tally.ranks) {
            let is_untrusted = is_untrusted && measure.is_sale();
            for subject in [Some(tally.subject), card.map(Subject::Card)].into_iter().flatten() {
                windows.add(subject, measure.in_any_slot(), is_untrusted, amount);
            }
            if measure.affects_listing_order() {
                month.add(tally.subject, measure, is_untrusted, amount);
            }
        }
    }

    /// Whether purchases from callers without a key count in rankings.
    fn counts_untrusted_orders(&self) -> bool {
        self.trusted_sale_at.is_none_or(|latest| self.now.since(latest) >= TRUSTED_FOR)
    }
}
