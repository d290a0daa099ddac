//! A whole shop's counters, by day and by slot.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::Day;

pub use crate::counter::DayTotals;
use crate::window::Measure;
use crate::{CounterRow, Engagement, RowCursor};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SlotTotals {
    /// The row and the positions are counted from 1.
    pub row: u32,
    pub positions: RangeInclusive<u32>,
    pub impressions: u64,
    pub clicks: u64,
}

impl Engagement {
    pub fn by_day(&self) -> BTreeMap<Day, DayTotals> {
        self.days.totals()
    }

    /// Returns a page of all the counters, and where the next one starts.
    pub fn rows(
        &self,
        start: RowCursor,
        last: Day,
        count: usize,
    ) -> (Vec<CounterRow<'_>>, Option<RowCursor>) {
        self.days.rows(start, last, count)
    }

    /// Returns the home page's totals over 30 days, by row and then by position.
    pub fn by_slot(&self) -> Vec<SlotTotals> {
        let mut slots = BTreeMap::new();
        for reading in self.month.readings(true) {
            let (slot, which) = match reading.measure {
                Measure::Impressions(slot) => (slot, 0),
                Measure::Clicks(slot) => (slot, 1),
                _ => continue,
            };
            slots.entry(slot).or_insert([0; 2])[which] += reading.amount as u64;
        }
        let placed = slots.into_iter().filter_map(|(slot, [impressions, clicks])| {
            let (row, positions) = slot.on_home()?;
            Some(SlotTotals { row, positions, impressions, clicks })
        });
        placed.collect()
    }
}
