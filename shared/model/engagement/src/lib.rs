//! What a shop's increments add up to: counters for reports, and scores for rankings.
//!
//! Everything stored is a sum of integers, so the order of the increments makes no difference until a
//! day is full.

mod counter;
mod days;
pub mod experiments;
mod markets;
mod mix;
mod names;
pub mod overview;
mod packed_sums;
mod position_bias;
pub mod report;
mod runs;
mod scores;
mod settings;
mod signals;
mod stored;
mod window;

use vitrine_domain::engagement::{Increment, IncrementKind, Increments};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::shopper::market::InMarket;
use vitrine_domain::time::{DAY, days};
use vitrine_domain::{Subject, Time};

pub use crate::counter::{BANDS, Counter};
pub use crate::days::{CounterRow, RowCursor};
pub use crate::markets::Exchange;
use crate::markets::Markets;
pub use crate::mix::{Ranked, Scores};
use crate::names::Names;
pub use crate::names::Products;
use crate::packed_sums::Packing;
pub use crate::scores::attribute_scores;
pub use crate::settings::Settings;
use crate::window::{Measure, SlidingWindow, WindowSize};

/// The window that listings and cards are ranked by.
const MONTH: WindowSize = WindowSize { step: DAY, length: days(30) };
/// Purchases from browsers stay out of the rankings for this long after a trusted one.
pub const TRUSTED_FOR: std::time::Duration = days(7);
const INCREMENTS_BETWEEN_PACKINGS: usize = 100_000;

#[derive(Default)]
pub struct Engagement {
    markets: Markets,
    /// What the catalogue makes of the ids in the markets' summaries.
    names: Names,
    windows: SlidingWindow,
    month: SlidingWindow,
    /// The newest increment's time.
    now: Time,
    trusted_sale_at: Option<Time>,
    unpacked_increments: usize,
    /// How many refunds match no order.
    pub waiting_refunds: i64,
}

impl Engagement {
    pub fn add(&mut self, increments: &Increments, settings: &Settings) {
        increments.lines.iter().for_each(|increment| self.count(increment, &increments.market, settings));
        self.waiting_refunds += i64::from(increments.waiting_refunds);
        if !increments.contexts.is_empty() {
            self.markets.days_of(&increments.market).record_names(&increments.contexts);
        }
        self.unpacked_increments += increments.lines.len();
        if self.unpacked_increments >= INCREMENTS_BETWEEN_PACKINGS {
            self.pack(Packing::IfDue);
        }
    }

    /// Packs every pending line. Otherwise past days, which get no more lines, would never be packed.
    pub fn compact(&mut self) {
        self.pack(Packing::Full);
    }

    fn pack(&mut self, packing: Packing) {
        self.unpacked_increments = 0;
        self.markets.each_mut().for_each(|days| days.pack(packing));
        self.windows.pack(packing);
        self.month.pack(packing);
    }

    fn count(&mut self, increment: &Increment, market: &InMarket, settings: &Settings) {
        self.now = self.now.max(increment.time);
        if matches!((increment.kind, increment.origin), (IncrementKind::Sale { .. }, Origin::Trusted)) {
            self.trusted_sale_at = self.trusted_sale_at.max(Some(increment.time));
        }
        self.names.note(increment.subject);
        if !self.markets.days_of(market).count(increment) {
            return;
        }
        let mut windows = self.windows.at(increment.time, self.now, settings.long_size());
        let mut month = self.month.at(increment.time, self.now, MONTH);
        let is_untrusted = increment.origin == Origin::Public;
        if let IncrementKind::Sale { checkouts, .. } = increment.kind {
            month.add_checkouts(checkouts, is_untrusted);
        }
        // What happens on a card's landing list is to the card's credit.
        let is_exposure = matches!(increment.kind, IncrementKind::Impression(_) | IncrementKind::Click(_));
        let card = increment.context.and_then(|context| context.card()).filter(|_| !is_exposure);
        for (measure, amount) in Measure::of(increment.kind).filter(|_| increment.affects_ranking) {
            let is_untrusted = is_untrusted && measure.is_sale();
            for subject in [Some(increment.subject), card.map(Subject::Card)].into_iter().flatten() {
                windows.add(subject, measure.in_any_slot(), is_untrusted, amount);
            }
            if measure.affects_listing_order() {
                month.add(increment.subject, measure, is_untrusted, amount);
            }
        }
    }

    /// Whether purchases from callers without a key count in rankings.
    fn counts_untrusted_orders(&self) -> bool {
        self.trusted_sale_at.is_none_or(|latest| self.now.since(latest) >= TRUSTED_FOR)
    }
}
