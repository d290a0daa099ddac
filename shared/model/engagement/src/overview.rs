//! A whole shop's counters, by day and by slot.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};
use vitrine_domain::Currency;
use vitrine_domain::engagement::Day;
use vitrine_domain::shopper::market::slug_of;

pub use crate::counter::DayTotals;
use crate::days::ALL_DAYS;
use crate::{CounterRow, Engagement, Exchange, RowCursor};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SlotTotals {
    /// The row and the positions are counted from 1.
    pub row: u32,
    pub positions: RangeInclusive<u32>,
    pub impressions: u64,
    pub clicks: u64,
}

/// Some of one market's counters.
#[derive(Default)]
pub struct CounterPage<'a> {
    pub market: &'a str,
    pub currency: Option<Currency>,
    pub rows: Vec<CounterRow<'a>>,
    /// The key of the market and the row at which the next page starts.
    pub next: Option<(u64, RowCursor)>,
}

impl Engagement {
    /// Returns the totals of all markets in the shop's currency, and the markets whose money they leave out.
    pub fn by_day(&self, exchange: &Exchange) -> (BTreeMap<Day, DayTotals>, Vec<String>) {
        let selection = self.markets.select(None, exchange);
        let mut sums: BTreeMap<Day, DayTotals> = BTreeMap::new();
        for (market, rate) in &selection.markets {
            for (day, DayTotals { all, attributed }) in market.days.totals() {
                let sum = sums.entry(day).or_default();
                sum.all.add(&all.converted(*rate));
                sum.attributed.add(&attributed.converted(*rate));
            }
        }
        (sums, selection.without_rate(None, &ALL_DAYS))
    }

    /// Returns a page of the counters of one market or of all, each in its own currency. `shop` is the shop's.
    pub fn rows(
        &self,
        slug: Option<&str>,
        days: RangeInclusive<Day>,
        start: Option<(u64, RowCursor)>,
        count: usize,
        shop: Option<Currency>,
    ) -> CounterPage<'_> {
        let first_row = RowCursor { day: *days.start(), ..RowCursor::default() };
        let (first_key, row) = start.unwrap_or((0, first_row));
        let later = self.markets.0.range(first_key..);
        let mut later = later.filter(|(_, it)| slug.is_none_or(|slug| slug == slug_of(&it.market)));
        let Some((&key, own)) = later.next() else { return CounterPage::default() };
        let (rows, next) = own.days.rows(if key == first_key { row } else { first_row }, *days.end(), count);
        CounterPage {
            market: slug_of(&own.market),
            currency: self.markets.currency(&own.market, shop),
            rows,
            next: next.map(|row| (key, row)).or_else(|| Some((*later.next()?.0, first_row))),
        }
    }

    /// Returns the home page's totals over 30 days, by row and then by position.
    pub fn by_slot(&self) -> Vec<SlotTotals> {
        let placed = self.month.by_slot().into_iter().filter_map(|(slot, [impressions, clicks])| {
            let (row, positions) = slot.on_home()?;
            Some(SlotTotals { row, positions, impressions, clicks })
        });
        placed.collect()
    }
}
