//! The counters, by day, context and subject.

mod limits;
mod months;
mod rows;
mod stored;
mod summary;
mod table;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use vitrine_domain::Subject;
use vitrine_domain::engagement::{
    Context, ContextKey, ContextKind, Day, Increment, IncrementKind, KEPT_DAYS, LISTING_DAYS,
};
use vitrine_domain::exchange::ExchangeRate;
use vitrine_domain::shopper::event::Origin;

use self::limits::{CONTEXTS, UNVERIFIED_SUBJECTS};
pub use self::rows::{CounterRow, RowCursor};
use self::summary::Summary;
use self::table::{CounterPart, CounterTable, Visible};
use crate::counter::{Counter, DayTotals};
use crate::packed_sums::Packing;
use crate::runs::Run;

/// A shop sends its orders with a key on a day if it has sent one within this many days on each side of it.
const KEYED_WITHIN_DAYS: i32 = 7;
pub const ALL_DAYS: RangeInclusive<Day> = Day(i32::MIN)..=Day(i32::MAX);

#[derive(Default)]
pub struct DailyCounters {
    days: BTreeMap<Day, DayCounters>,
    /// The counters of `all` for the months whose days have been merged, by each month's first day.
    months: BTreeMap<Day, CounterTable>,
    /// The names of the listings that some day has counters for.
    names: HashMap<ContextKey, Context>,
    summary: Option<Summary>,
}

#[derive(Default)]
struct DayCounters {
    all: CounterTable,
    listings: BTreeMap<ContextKind, BTreeMap<ContextKey, CounterTable>>,
    /// The totals of the listings that have expired, and of the counters that have gone to the day's month.
    summed: DayTotals,
    has_keyed_orders: bool,
    /// How many unverified subjects the day has seen, including those evicted since.
    unverified_subjects: u32,
    listing_counters: u32,
    /// The subjects that may be evicted to make room.
    unverified: HashSet<Subject>,
}

/// Whether what happens in such a listing is to the home page's credit.
fn is_attributed(kind: ContextKind) -> bool {
    matches!(kind, ContextKind::Home | ContextKind::Card)
}

impl DailyCounters {
    /// Returns false for an unknown id on a day that has had too many of them. Rankings then leave it out.
    pub fn count(&mut self, increment: &Increment) -> bool {
        let day = increment.day;
        let newest = self.newest();
        let days_before = self.days.len();
        if days_before >= KEPT_DAYS && Some(day) < self.oldest() {
            return true;
        }
        self.summary.iter_mut().for_each(|summary| summary.add(increment));
        let counted = if newest.is_some_and(|newest| day.0 <= newest.0 - LISTING_DAYS) {
            self.count_late(increment);
            true
        } else {
            let counters = self.days.entry(day).or_default();
            if counters.must_evict_for(increment) {
                self.summary = None;
            }
            counters.count(increment)
        };
        if self.days.len() > days_before {
            self.expire();
        }
        counted
    }

    /// Counts on a day whose listings have expired.
    fn count_late(&mut self, increment: &Increment) {
        let part = CounterPart::of(increment);
        let has_lapsed = increment.is_unconfirmed && self.has_lapsed(increment.day);
        let month = self.merged_month(increment.day);
        let counters = self.days.entry(increment.day).or_default();
        if increment.context.is_some_and(|key| is_attributed(key.kind)) && !has_lapsed {
            part.add_to(&mut counters.summed.attributed);
        }
        match month.and_then(|month| self.months.get_mut(month.start())) {
            None => counters.all.add(increment.subject, part),
            Some(_) if has_lapsed => {}
            Some(month) => {
                month.add(increment.subject, part);
                part.add_to(&mut counters.summed.all);
            }
        }
    }

    /// Whether the day's unconfirmed orders have left the totals. They do so at the end of the next day, if the
    /// shop was sending its orders with a key.
    fn has_lapsed(&self, day: Day) -> bool {
        let has_keyed =
            |from: i32, to: i32| self.days.range(Day(from)..=Day(to)).any(|(_, it)| it.has_keyed_orders);
        self.newest().is_some_and(|newest| newest.0 > day.0 + 1)
            && has_keyed(day.0 - KEYED_WITHIN_DAYS, day.0)
            && has_keyed(day.0, day.0 + KEYED_WITHIN_DAYS)
    }

    pub fn record_names(&mut self, contexts: &[Context]) {
        for context in contexts {
            if let Some(key) =
                context.key().filter(|key| !self.names.contains_key(key) && self.contains(*key))
            {
                self.names.insert(key, context.clone());
            }
        }
        if self.names.len() > 5 * CONTEXTS * (self.days.len().min(LISTING_DAYS as usize) + 1) {
            self.forget_unused_names();
        }
    }

    pub fn pack(&mut self, packing: Packing) {
        for DayCounters { all, listings, .. } in self.days.values_mut() {
            listings.values_mut().flat_map(BTreeMap::values_mut).chain([all]).for_each(|it| it.pack(packing));
        }
        self.months.values_mut().for_each(|table| table.pack(packing));
        self.summary.iter_mut().for_each(|summary| summary.pack(packing));
        self.merge_months(months::OLD_LINES);
    }

    /// Returns the last day whose listings have expired.
    fn listings_expired(&self) -> Day {
        Day(self.newest().unwrap_or_default().0 - LISTING_DAYS)
    }

    fn expire(&mut self) {
        let expired = self.days.range(..=self.listings_expired()).filter(|(_, it)| !it.listings.is_empty());
        let expired: Vec<_> =
            expired.map(|(day, counters)| (*day, self.attributed(*day, counters))).collect();
        for (day, attributed) in &expired {
            let counters = self.days.entry(*day).or_default();
            counters.summed.attributed = *attributed;
            counters.listings.clear();
            counters.listing_counters = 0;
            counters.unverified = HashSet::default();
        }
        if !expired.is_empty() {
            self.forget_unused_names();
        }
        while let Some(oldest) = self.oldest() {
            // The days of a merged month can only go together.
            let going = self.merged_month(oldest).unwrap_or(oldest..=oldest);
            if self.days.len() - self.days.range(going.clone()).count() < KEPT_DAYS {
                break;
            }
            self.summary = None;
            self.months.remove(going.start());
            self.days.retain(|day, _| !going.contains(day));
        }
    }

    fn forget_unused_names(&mut self) {
        let mut names = std::mem::take(&mut self.names);
        names.retain(|key, _| self.contains(*key));
        self.names = names;
    }

    fn contains(&self, context: ContextKey) -> bool {
        let mut recent = self.days.values().rev().take(LISTING_DAYS as usize);
        recent.any(|counters| counters.table(Some(context)).is_some())
    }

    pub fn oldest(&self) -> Option<Day> {
        self.days.keys().next().copied()
    }

    pub fn newest(&self) -> Option<Day> {
        self.days.keys().next_back().copied()
    }

    /// Returns the first and the last day that a report covers. It cannot cut a merged month.
    pub fn span(&self, context: Option<ContextKey>, from: Option<Day>, to: Option<Day>) -> [Option<Day>; 2] {
        if context.is_some() {
            let first = self.days.keys().find(|day| **day > self.listings_expired()).copied();
            return [from.or(first), to.or(self.newest())];
        }
        let from = from.map(|day| self.merged_month(day).map_or(day, |month| *month.start()));
        let to = to.map(|day| self.merged_month(day).map_or(day, |month| *month.end()));
        [from.or(self.oldest()), to.or(self.newest())]
    }

    fn visible<'a>(&self, day: Day, table: &'a CounterTable) -> Visible<'a> {
        Visible { table, has_lapsed: table.unconfirmed.lines() > 0 && self.has_lapsed(day) }
    }

    /// A `context` of `None` means `all`.
    fn tables(&self, context: Option<ContextKey>, days: RangeInclusive<Day>) -> Vec<Visible<'_>> {
        let of_days = self.days.iter().filter(|(day, _)| days.contains(day));
        let of_days =
            of_days.filter_map(|(day, counters)| Some(self.visible(*day, counters.table(context)?)));
        let overlaps = |first: &Day| first <= days.end() && days.start() <= first.month().end();
        let months = self.months.iter().filter(|(first, _)| context.is_none() && overlaps(first));
        of_days.chain(months.map(|(_, table)| table.whole())).collect()
    }

    /// Yields one counter for each subject.
    fn counters(
        &self,
        context: Option<ContextKey>,
        days: RangeInclusive<Day>,
    ) -> impl Iterator<Item = (Subject, Counter)> {
        table::summed(self.tables(context, days).into_iter()).flatten().filter(|(_, sum)| !sum.is_empty())
    }

    /// Returns the summary if it answers for these days. Call [`Self::summarise`] first.
    fn summary_for(&self, context: Option<ContextKey>, days: &RangeInclusive<Day>) -> Option<&Summary> {
        let has_all_days = [self.oldest(), self.newest()].iter().flatten().all(|day| days.contains(day));
        self.summary.as_ref().filter(|_| context.is_none() && has_all_days)
    }

    /// Visits each subject that has a counter, once.
    pub fn for_each(
        &self,
        context: Option<ContextKey>,
        days: RangeInclusive<Day>,
        mut visit: impl FnMut(Subject, &Counter),
    ) {
        match self.summary_for(context, &days) {
            Some(summary) => summary.for_each(|subject, counter| {
                if !counter.is_empty() {
                    visit(subject, counter);
                }
            }),
            None => self.counters(context, days).for_each(|(subject, counter)| visit(subject, &counter)),
        }
    }

    /// Returns the counters for merging with other markets', with their money converted.
    pub fn runs(
        &self,
        context: Option<ContextKey>,
        days: RangeInclusive<Day>,
        rate: Option<ExchangeRate>,
    ) -> Vec<Run<'_, Counter>> {
        match self.summary_for(context, &days) {
            Some(summary) => summary.runs(rate).into(),
            None => vec![Box::new(
                self.counters(context, days).map(move |(subject, it)| (subject, it.converted(rate))),
            )],
        }
    }

    /// Visits each subject at least once, even one whose counters add up to nothing.
    pub fn for_each_subject(
        &self,
        context: Option<ContextKey>,
        days: RangeInclusive<Day>,
        mut visit: impl FnMut(Subject),
    ) {
        match self.summary_for(context, &days) {
            Some(summary) => summary.for_each(|subject, _| visit(subject)),
            None => {
                table::summed(self.tables(context, days).into_iter()).flatten().for_each(|(it, _)| visit(it))
            }
        }
    }

    pub fn total(&self, context: Option<ContextKey>, days: RangeInclusive<Day>) -> Counter {
        if let Some(summary) = self.summary_for(context, &days) {
            return summary.totals;
        }
        let mut total = Counter::default();
        self.tables(context, days).into_iter().for_each(|table| table.add_to(&mut total));
        total
    }

    fn attributed(&self, day: Day, counters: &DayCounters) -> Counter {
        let mut total = counters.summed.attributed;
        let own = counters.listings.iter().filter(|(kind, _)| is_attributed(**kind));
        own.flat_map(|(_, tables)| tables.values()).for_each(|it| self.visible(day, it).add_to(&mut total));
        total
    }

    pub fn totals(&self) -> BTreeMap<Day, DayTotals> {
        let of = |(&day, counters): (&Day, &DayCounters)| {
            let mut all = counters.summed.all;
            self.visible(day, &counters.all).add_to(&mut all);
            (day, DayTotals { all, attributed: self.attributed(day, counters) })
        };
        self.days.iter().map(of).collect()
    }

    pub fn listings(&self, days: RangeInclusive<Day>) -> Vec<(&Context, Counter)> {
        let mut totals: HashMap<ContextKey, Counter> = HashMap::default();
        for (day, counters) in self.days.iter().filter(|(day, _)| days.contains(day)) {
            for (key, table) in counters.listings.values().flatten() {
                self.visible(*day, table).add_to(totals.entry(*key).or_default());
            }
        }
        totals.into_iter().filter_map(|(key, total)| Some((self.names.get(&key)?, total))).collect()
    }
}

impl DayCounters {
    fn table(&self, context: Option<ContextKey>) -> Option<&CounterTable> {
        context.map_or(Some(&self.all), |key| self.listings.get(&key.kind)?.get(&key))
    }

    fn count(&mut self, increment: &Increment) -> bool {
        let part = CounterPart::of(increment);
        self.has_keyed_orders |= increment.origin == Origin::Trusted
            && matches!(increment.kind, IncrementKind::Sale { sold, .. } if sold.orders > 0);
        self.make_room_for_subject(increment);
        self.all.add(increment.subject, part);
        if let Some(key) = increment.context {
            let table = self.listings.entry(key.kind).or_default().entry(key).or_default();
            self.listing_counters += u32::from(!table.contains(increment.subject));
            table.add(increment.subject, part);
            self.trim_listings(key.kind);
        }
        increment.verified || self.unverified_subjects as usize <= UNVERIFIED_SUBJECTS
    }
}

#[cfg(test)]
pub mod tests {
    use vitrine_domain::engagement::Sold;
    use vitrine_domain::{Amount, ProductKey, Time};

    use super::*;

    pub fn view(day: i32, product: u64, context: &Context) -> Increment {
        Increment {
            time: Time(0),
            day: Day(day),
            origin: Origin::Public,
            subject: Subject::Product(ProductKey(product)),
            verified: true,
            context: context.key(),
            kind: IncrementKind::View,
            affects_ranking: true,
            is_unconfirmed: false,
        }
    }

    #[test]
    fn listings_go_after_90_days_and_all_keeps_its_latest_400_with_data() {
        let mut days = DailyCounters::default();
        let home = Context::Mixcard("stars".into());
        days.count(&view(0, 1, &home));
        days.record_names(std::slice::from_ref(&home));
        days.count(&view(89, 1, &Context::All));
        assert_eq!((days.listings(ALL_DAYS).len(), days.names.len()), (1, 1));
        days.count(&view(90, 1, &Context::All));
        days.count(&view(0, 1, &home));
        assert_eq!((days.listings(ALL_DAYS).len(), days.names.len()), (0, 0));
        assert_eq!(days.totals()[&Day(0)].attributed.views, 2);

        assert!((1..=397).all(|n| days.count(&view(100 * n, 1, &Context::All))));
        assert_eq!(days.oldest(), Some(Day(0)));
        days.count(&view(50, 1, &Context::All));
        days.count(&view(1, 1, &Context::All));
        assert_eq!((days.oldest(), days.days.len()), (Some(Day(50)), 400));
    }

    #[test]
    fn a_long_days_totals_follow_each_change_and_the_lapse_of_its_orders() {
        let mut days = DailyCounters::default();
        let sale = |day, origin: Origin| {
            let sold = Sold::line(1, Some(Amount(10)), None);
            let kind = IncrementKind::Sale { sold, capped: sold, checkouts: 1 };
            Increment { origin, kind, is_unconfirmed: !origin.is_trusted(), ..view(day, 1, &Context::All) }
        };
        assert!((0..1_000).all(|product| days.count(&view(1, product, &Context::All))));
        let mut after = |increment: Increment| {
            days.count(&increment);
            let Counter { views, sold, .. } = days.totals()[&Day(1)].all;
            (views, sold.revenue.0)
        };
        assert_eq!(after(sale(1, Origin::Trusted)), (1_000, 10));
        assert_eq!(after(view(1, 7, &Context::All)), (1_001, 10));
        assert_eq!(after(sale(1, Origin::Public)), (1_001, 20));
        assert_eq!(after(sale(3, Origin::Trusted)), (1_001, 10));
    }

    #[test]
    fn an_unconfirmed_order_lapses_after_the_next_day_while_keyed_orders_come() {
        let mut days = DailyCounters::default();
        let mut sell = |day, origin: Origin, revenue| {
            let sold = Sold::line(1, Some(Amount(revenue)), None);
            let kind = IncrementKind::Sale { sold, capped: sold, checkouts: 1 };
            days.count(&Increment {
                origin,
                kind,
                is_unconfirmed: !origin.is_trusted(),
                ..view(day, 1, &Context::All)
            });
            let (_, total) = days.counters(None, ALL_DAYS).next().unwrap();
            assert_eq!(
                days.totals().values().map(|it| it.all.sold.revenue.0).sum::<i64>(),
                total.sold.revenue.0
            );
            [total.sold.revenue.0, total.unconfirmed_revenue.0]
        };
        assert_eq!(sell(1, Origin::Public, 1), [1, 1]);
        assert_eq!(sell(4, Origin::Import, 10), [11, 1]);
        assert_eq!(sell(5, Origin::Trusted, 100), [111, 1]);
        assert_eq!(sell(6, Origin::Public, 1_000), [1_111, 1_001]);
        assert_eq!(sell(7, Origin::Trusted, 100), [1_211, 1_001]);
        // The order from before the first key stays, and so does one after the last.
        assert_eq!(sell(8, Origin::Public, 2), [213, 3]);
        assert_eq!(sell(30, Origin::Public, 2), [215, 5]);
    }
}
