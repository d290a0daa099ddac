//! The counters, by day, context and subject.

mod limits;
mod stored;

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::{HashMap, HashSet};
use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{
    Context, ContextKey, ContextKind, Day, Increment, IncrementKind, KEPT_DAYS, Slot, Sold,
};
use vitrine_domain::{CardId, ProductKey, Subject};

use self::limits::{CONTEXTS, UNVERIFIED_SUBJECTS};
use crate::counter::{BANDS, Counter, DayTotals, band};
use crate::packed_sums::{PackedSums, Packing, Run, Sum};

#[derive(Default)]
pub struct DailyCounters {
    days: BTreeMap<Day, DayCounters>,
    /// The names of the listings that some day has counters for.
    names: HashMap<ContextKey, Context>,
}

#[derive(Default)]
struct DayCounters {
    all: CounterTable,
    listings: BTreeMap<ContextKind, BTreeMap<ContextKey, CounterTable>>,
    /// How many unverified subjects the day has seen, including those evicted since.
    unverified_subjects: u32,
    listing_counters: u32,
    /// The subjects that may be evicted to make room.
    unverified: HashSet<Subject>,
}

/// One context's counters. Each is split in three parts, since most subjects have only one of them on most
/// days.
#[derive(Default)]
struct CounterTable {
    shown: PackedSums<(), Shown>,
    viewed: PackedSums<(), Viewed>,
    sold: PackedSums<(), Sold>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Shown {
    impressions: [u32; BANDS + 1],
    clicks: [u32; BANDS + 1],
    position_sum: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Viewed {
    views: u32,
    adds: u32,
}

/// One part of a counter, which takes a third of the memory of a whole one.
#[derive(Clone, Copy)]
enum CounterPart {
    Shown(Shown),
    Viewed(Viewed),
    Sold(Sold),
}

impl CounterPart {
    fn add_to(self, counter: &mut Counter) {
        match self {
            Self::Shown(Shown { impressions, clicks, position_sum }) => {
                let impressions = impressions.map(u64::from);
                let clicks = clicks.map(u64::from);
                counter.add(&Counter { impressions, clicks, position_sum, ..Counter::default() });
            }
            Self::Viewed(Viewed { views, adds }) => {
                counter.views += u64::from(views);
                counter.adds += u64::from(adds);
            }
            Self::Sold(sold) => counter.sold = counter.sold.plus(sold),
        }
    }
}

impl Sum for Shown {
    fn plus(self, other: Self) -> Self {
        let each =
            |a: [u32; BANDS + 1], b: [u32; BANDS + 1]| std::array::from_fn(|n| a[n].saturating_add(b[n]));
        Self {
            impressions: each(self.impressions, other.impressions),
            clicks: each(self.clicks, other.clicks),
            position_sum: self.position_sum + other.position_sum,
        }
    }
}

impl Sum for Viewed {
    fn plus(self, other: Self) -> Self {
        Self { views: self.views.saturating_add(other.views), adds: self.adds.saturating_add(other.adds) }
    }
}

impl Sum for Sold {
    fn plus(self, other: Self) -> Self {
        Sold::plus(self, other)
    }
}

impl DailyCounters {
    /// Returns false for an unknown id on a day that has had too many of them. Rankings then leave it out.
    pub fn count(&mut self, increment: &Increment) -> bool {
        let newest = self.newest();
        if newest.is_some_and(|newest| increment.day.0 <= newest.0 - KEPT_DAYS) {
            return true;
        }
        let counted = self.days.entry(increment.day).or_default().count(increment);
        if newest < Some(increment.day) {
            self.expire(increment.day);
        }
        counted
    }

    pub fn record_names(&mut self, contexts: &[Context]) {
        for context in contexts {
            if let Some(key) =
                context.key().filter(|key| !self.names.contains_key(key) && self.contains(*key))
            {
                self.names.insert(key, context.clone());
            }
        }
        if self.names.len() > 5 * CONTEXTS * (self.days.len() + 1) {
            self.forget_unused_names();
        }
    }

    pub fn pack(&mut self, packing: Packing) {
        for DayCounters { all, listings, .. } in self.days.values_mut() {
            for table in listings.values_mut().flat_map(BTreeMap::values_mut).chain([all]) {
                table.shown.pack(packing);
                table.viewed.pack(packing);
                table.sold.pack(packing);
            }
        }
    }

    fn expire(&mut self, newest: Day) {
        let before = self.days.len();
        self.days.retain(|day, _| day.0 > newest.0 - KEPT_DAYS);
        if self.days.len() < before {
            self.forget_unused_names();
        }
    }

    fn forget_unused_names(&mut self) {
        let mut names = std::mem::take(&mut self.names);
        names.retain(|key, _| self.contains(*key));
        self.names = names;
    }

    fn contains(&self, context: ContextKey) -> bool {
        self.days.values().rev().any(|counters| counters.table(Some(context)).is_some())
    }

    pub fn oldest(&self) -> Option<Day> {
        self.days.keys().next().copied()
    }

    pub fn newest(&self) -> Option<Day> {
        self.days.keys().next_back().copied()
    }

    fn counters_of_days(&self, days: RangeInclusive<Day>) -> impl Iterator<Item = &DayCounters> {
        self.days.iter().filter(move |(day, _)| days.contains(day)).map(|(_, counters)| counters)
    }

    /// Yields one counter for each subject. A `context` of `None` means `all`.
    pub fn counters(
        &self,
        context: Option<ContextKey>,
        days: RangeInclusive<Day>,
    ) -> impl Iterator<Item = (Subject, Counter)> {
        let tables = self.counters_of_days(days).filter_map(move |counters| counters.table(context));
        let mut runs: Vec<_> = tables.flat_map(CounterTable::runs).map(Iterator::peekable).collect();
        let mut sums: HashMap<Subject, Counter> = HashMap::default();
        // Ids are hashes, so those that start with one byte are few enough for the processor's cache.
        (0..=u8::MAX).flat_map(move |first_byte| {
            let is_due = |(subject, _): &(Subject, CounterPart)| {
                let (Subject::Product(ProductKey(id)) | Subject::Card(CardId(id))) = subject;
                id.to_be_bytes()[0] == first_byte
            };
            for run in &mut runs {
                while let Some((subject, part)) = run.next_if(is_due) {
                    part.add_to(sums.entry(subject).or_default());
                }
            }
            Vec::from_iter(sums.drain().filter(|(_, sum)| *sum != Counter::default()))
        })
    }

    pub fn totals(&self) -> BTreeMap<Day, DayTotals> {
        let of = |counters: &DayCounters| {
            let mut totals = DayTotals::default();
            counters.all.parts().for_each(|part| part.add_to(&mut totals.all));
            let own = [ContextKind::Home, ContextKind::Card]
                .into_iter()
                .filter_map(|kind| counters.listings.get(&kind));
            let parts = own.flat_map(BTreeMap::values).flat_map(CounterTable::parts);
            parts.for_each(|part| part.add_to(&mut totals.attributed));
            totals
        };
        self.days.iter().map(|(day, counters)| (*day, of(counters))).collect()
    }

    pub fn listings(&self, days: RangeInclusive<Day>) -> Vec<(&Context, Counter)> {
        let mut totals: HashMap<ContextKey, Counter> = HashMap::default();
        for (key, table) in
            self.counters_of_days(days).flat_map(|counters| counters.listings.values().flatten())
        {
            let total = totals.entry(*key).or_default();
            table.parts().for_each(|part| part.add_to(total));
        }
        totals.into_iter().filter_map(|(key, total)| Some((self.names.get(&key)?, total))).collect()
    }
}

impl DayCounters {
    fn table(&self, context: Option<ContextKey>) -> Option<&CounterTable> {
        context.map_or(Some(&self.all), |key| self.listings.get(&key.kind)?.get(&key))
    }

    fn count(&mut self, increment: &Increment) -> bool {
        self.make_room_for_subject(increment);
        self.all.count(increment);
        if let Some(key) = increment.context {
            let table = self.listings.entry(key.kind).or_default().entry(key).or_default();
            self.listing_counters += u32::from(!table.contains(increment.subject));
            table.count(increment);
            self.trim_listings(key.kind);
        }
        increment.verified || self.unverified_subjects as usize <= UNVERIFIED_SUBJECTS
    }
}

impl CounterTable {
    fn contains(&mut self, subject: Subject) -> bool {
        self.shown.contains(subject) || self.viewed.contains(subject) || self.sold.contains(subject)
    }

    fn count(&mut self, increment: &Increment) {
        let one_at = |position| std::array::from_fn(|each| u32::from(each == band(position)));
        let shown = match increment.kind {
            IncrementKind::Impression(Slot { position, .. }) => {
                Shown { impressions: one_at(position), position_sum: position.into(), ..Shown::default() }
            }
            IncrementKind::Click(Slot { position, .. }) => {
                Shown { clicks: one_at(position), ..Shown::default() }
            }
            IncrementKind::View => {
                return self.viewed.add(increment.subject, (), Viewed { views: 1, adds: 0 });
            }
            IncrementKind::AddToCart => {
                return self.viewed.add(increment.subject, (), Viewed { views: 0, adds: 1 });
            }
            IncrementKind::Sale { sold, .. } => return self.sold.add(increment.subject, (), sold),
        };
        self.shown.add(increment.subject, (), shown);
    }

    fn runs(&self) -> impl Iterator<Item = Run<'_, CounterPart>> {
        [
            self.shown.runs(CounterPart::Shown),
            self.viewed.runs(CounterPart::Viewed),
            self.sold.runs(CounterPart::Sold),
        ]
        .into_iter()
        .flatten()
    }

    /// Yields the parts in no order, which saves sorting them.
    fn parts_by_subject(&self) -> impl Iterator<Item = (Subject, CounterPart)> {
        let shown = self.shown.parts().map(|(subject, (), shown)| (subject, CounterPart::Shown(shown)));
        let viewed = self.viewed.parts().map(|(subject, (), viewed)| (subject, CounterPart::Viewed(viewed)));
        let sold = self.sold.parts().map(|(subject, (), sold)| (subject, CounterPart::Sold(sold)));
        shown.chain(viewed).chain(sold)
    }

    fn parts(&self) -> impl Iterator<Item = CounterPart> {
        self.parts_by_subject().map(|(_, part)| part)
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::Time;
    use vitrine_domain::shopper::event::Origin;

    use super::*;

    fn view(days: &mut DailyCounters, day: i32, context: &Context) {
        days.count(&Increment {
            time: Time(0),
            day: Day(day),
            origin: Origin::Public,
            subject: Subject::Product(ProductKey(0)),
            verified: true,
            context: context.key(),
            kind: IncrementKind::View,
            affects_ranking: true,
        });
        days.record_names(std::slice::from_ref(context));
    }

    #[test]
    fn a_day_and_its_search_terms_go_after_90() {
        let mut days = DailyCounters::default();
        view(&mut days, 1, &Context::Search("hat".into()));
        view(&mut days, 90, &Context::All);
        assert_eq!((days.oldest(), days.names.len()), (Some(Day(1)), 1));
        view(&mut days, 91, &Context::All);
        view(&mut days, 1, &Context::Search("late".into()));
        assert_eq!((days.oldest(), days.names.len()), (Some(Day(90)), 0));
    }
}
