//! Keeps the memory of old days from growing by days times products: past a budget, the oldest are merged into
//! calendar months. Each day keeps its own totals.

use std::ops::RangeInclusive;

use vitrine_domain::engagement::Day;

use super::table::Visible;
use super::{CounterTable, DailyCounters};
use crate::packed_sums::Packing;

/// The days whose listings have expired keep this many lines together, which is about 30 MB.
pub const OLD_LINES: usize = 2_000_000;

impl DailyCounters {
    pub(super) fn merged_month(&self, day: Day) -> Option<RangeInclusive<Day>> {
        self.months
            .range(..=day)
            .next_back()
            .map(|(first, _)| first.month())
            .filter(|month| month.contains(&day))
    }

    pub(super) fn merge_months(&mut self, budget: usize) {
        let expired = self.listings_expired();
        loop {
            let mut old = self.days.range(..=expired).map(|(day, counters)| (day, counters.all.lines()));
            if old.clone().map(|(_, lines)| lines).sum::<usize>() <= budget {
                return;
            }
            match old.find(|(_, lines)| *lines > 0).map(|(day, _)| day.month()) {
                Some(month) if *month.end() <= expired => self.merge(month),
                _ => return,
            }
        }
    }

    fn merge(&mut self, month: RangeInclusive<Day>) {
        let mut merged = CounterTable::default();
        for day in Vec::from_iter(self.days.range(month.clone()).map(|(day, _)| *day)) {
            let has_lapsed = self.has_lapsed(day);
            let counters = self.days.entry(day).or_default();
            let table = std::mem::take(&mut counters.all);
            for (subject, part) in (Visible { table: &table, has_lapsed }).parts() {
                merged.add(subject, part);
                part.add_to(&mut counters.summed.all);
            }
            merged.pack(Packing::IfDue);
        }
        merged.pack(Packing::Full);
        self.months.insert(*month.start(), merged);
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use vitrine_domain::engagement::Context;

    use super::super::ALL_DAYS;
    use super::super::tests::view;
    use super::*;

    #[test]
    fn merging_bounds_the_lines_and_changes_no_total_even_of_late_events() {
        let [mut merged, mut plain] = <[DailyCounters; 2]>::default();
        for round in 0..2 {
            for (day, product) in (0..390).flat_map(|day| (0..20).map(move |product| (day, product))) {
                merged.count(&view(day, product << 56, &Context::All));
                plain.count(&view(day, product << 56, &Context::All));
            }
            merged.pack(Packing::Full);
            merged.merge_months(1_000);
            let tables = merged.days.values().map(|counters| &counters.all).chain(merged.months.values());
            assert!(tables.map(CounterTable::lines).sum::<usize>() <= 90 * 20 + 1_000 + 13 * 20, "{round}");
            assert_eq!(merged.totals(), plain.totals());
            let by_subject = |days: &DailyCounters, range| BTreeMap::from_iter(days.counters(None, range));
            assert_eq!(by_subject(&merged, ALL_DAYS), by_subject(&plain, ALL_DAYS));
            // These days are in February and March 1970.
            assert_eq!(merged.span(None, Some(Day(40)), Some(Day(60))), [Some(Day(31)), Some(Day(89))]);
            assert_eq!(by_subject(&merged, Day(40)..=Day(60)), by_subject(&plain, Day(31)..=Day(89)));
        }
        assert!((390..440).all(|day| merged.count(&view(day, 1, &Context::All))));
        assert_eq!((merged.oldest(), merged.months.keys().next()), (Some(Day(31)), Some(&Day(31))));
    }
}
