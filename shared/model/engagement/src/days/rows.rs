//! Every counter as a row, a page at a time.

use std::ops::RangeInclusive;

use vitrine_domain::Subject;
use vitrine_domain::engagement::{Context, ContextKey, Day};

use super::{DailyCounters, table};
use crate::Counter;

pub struct CounterRow<'a> {
    /// One day, or a merged month.
    pub days: RangeInclusive<Day>,
    /// It is `None` for `all`.
    pub context: Option<ContextKey>,
    pub name: Option<&'a Context>,
    pub subject: Subject,
    pub counter: Counter,
}

/// Where a page starts. It stays valid while counters are added.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowCursor {
    pub day: Day,
    /// The listing's kind, the length of its name and its hash, or zeros for `all`.
    pub context: [u64; 3],
    /// The first byte of the subjects' ids.
    pub batch: usize,
}

impl DailyCounters {
    /// Returns at least `count` rows from `start` to the day `last` if there are as many, and where the rest start.
    pub fn rows(
        &self,
        start: RowCursor,
        last: Day,
        count: usize,
    ) -> (Vec<CounterRow<'_>>, Option<RowCursor>) {
        let mut rows = Vec::new();
        let mut done = None;
        for (&day, counters) in self.days.range(start.day..) {
            let month = self.merged_month(day);
            let days = month.clone().unwrap_or(day..=day);
            if *days.start() > last {
                break;
            }
            if done.replace(*days.start()) == Some(*days.start()) {
                continue;
            }
            let all =
                month.map_or(self.visible(day, &counters.all), |month| self.months[month.start()].whole());
            let listings = counters.listings.values().flatten();
            for (context, table) in
                [(None, all)].into_iter().chain(listings.map(|(key, it)| (Some(*key), self.visible(day, it))))
            {
                let words = context.map_or([0; 3], |key| [key.kind as u64 + 1, key.length.into(), key.hash]);
                let cursor = |batch| RowCursor { day, context: words, batch };
                if cursor(usize::MAX) < start {
                    continue;
                }
                let name = context.map_or(Some(&Context::All), |key| self.names.get(&key));
                for (batch, counters) in table::summed([table].into_iter()).enumerate() {
                    if rows.len() >= count {
                        return (rows, Some(cursor(batch)));
                    }
                    let row = |(subject, counter)| CounterRow {
                        days: days.clone(),
                        context,
                        name,
                        subject,
                        counter,
                    };
                    let is_due = |(_, counter): &(_, Counter)| cursor(batch) >= start && !counter.is_empty();
                    rows.extend(counters.into_iter().filter(is_due).map(row));
                }
            }
        }
        (rows, None)
    }
}

#[cfg(test)]
mod tests {
    use super::super::tests::view;
    use super::*;
    use crate::packed_sums::Packing;

    #[test]
    fn pages_of_any_size_have_each_row_once() {
        let mut days = DailyCounters::default();
        for (day, product) in
            [0, 1, 40, 200, 201].into_iter().flat_map(|day| (0..9).map(move |it| (day, it << 58)))
        {
            days.count(&view(day, product, &Context::Search((product % 5).to_string())));
        }
        days.pack(Packing::Full);
        days.merge_months(9);
        let read = |count| {
            let mut cursor = Some(RowCursor::default());
            let mut all = Vec::new();
            while let Some((rows, next)) = cursor.map(|start| days.rows(start, Day(200), count)) {
                all.extend(
                    rows.into_iter().map(|row| (row.days, row.context, row.subject, row.counter.views)),
                );
                cursor = next;
            }
            all
        };
        // January is one row for each product, and day 200 has each in a listing too.
        assert_eq!((read(1_000).len(), read(1_000).iter().map(|row| row.3).sum::<u64>()), (36, 45));
        assert!(read(1) == read(1_000) && read(7) == read(1_000));
    }
}
