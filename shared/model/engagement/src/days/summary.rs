//! The counters of `all` summed over every day, so that their report reads one line for each subject.

use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{Day, Increment, Sold};
use vitrine_domain::exchange::ExchangeRate;
use vitrine_domain::{Amount, Subject};

use super::table::{CounterPart, Shown, Viewed, Visible};
use super::{ALL_DAYS, DailyCounters};
use crate::Counter;
use crate::packed_sums::{PackedSums, Packing, Sum};
use crate::runs::{self, Run};

/// It is not stored. It follows each increment, and is made again once counters have left the days.
pub struct Summary {
    sums: PackedSums<(), Line>,
    pub totals: Counter,
    /// The days whose unconfirmed orders it leaves out.
    lapsed: Vec<Day>,
}

/// A counter, without the parts that most subjects lack.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Line {
    viewed: Viewed,
    shown: Option<Shown>,
    /// All that was sold, and the part of its revenue that is unconfirmed.
    sold: Option<(Sold, Amount)>,
}

impl Line {
    fn of(part: CounterPart) -> Self {
        match part {
            CounterPart::Shown(shown) => Self { shown: Some(shown), ..Self::default() },
            CounterPart::Viewed(viewed) => Self { viewed, ..Self::default() },
            CounterPart::Sold(sold) => Self { sold: Some((sold, Amount(0))), ..Self::default() },
            CounterPart::Unconfirmed(sold) => Self { sold: Some((sold, sold.revenue)), ..Self::default() },
        }
    }

    #[inline]
    fn counter(&self) -> Counter {
        let Shown { impressions, clicks, position_sum } = self.shown.unwrap_or_default();
        let (sold, unconfirmed_revenue) = self.sold.unwrap_or_default();
        Counter {
            impressions: impressions.map(u64::from),
            clicks: clicks.map(u64::from),
            position_sum,
            views: self.viewed.views.into(),
            adds: self.viewed.adds.into(),
            sold,
            unconfirmed_revenue,
        }
    }
}

impl Sum for Line {
    fn plus(self, other: Self) -> Self {
        let sold =
            |a: (Sold, Amount), b: (Sold, Amount)| (a.0.plus(b.0), Amount(a.1.0.saturating_add(b.1.0)));
        Self {
            viewed: self.viewed.plus(other.viewed),
            shown: self.shown.into_iter().chain(other.shown).reduce(Sum::plus),
            sold: self.sold.into_iter().chain(other.sold).reduce(sold),
        }
    }
}

impl Summary {
    pub(super) fn add(&mut self, increment: &Increment) {
        if increment.is_unconfirmed && self.lapsed.binary_search(&increment.day).is_ok() {
            return;
        }
        let part = CounterPart::of(increment);
        part.add_to(&mut self.totals);
        self.sums.add(increment.subject, (), Line::of(part));
    }

    pub(super) fn pack(&mut self, packing: Packing) {
        self.sums.pack(packing);
    }

    pub fn runs(&self, rate: Option<ExchangeRate>) -> [Run<'_, Counter>; 2] {
        self.sums.runs(move |(), line| line.counter().converted(rate))
    }

    pub fn for_each(&self, mut visit: impl FnMut(Subject, &Counter)) {
        self.sums.for_each(|subject, line| visit(subject, &line.counter()));
    }
}

impl DailyCounters {
    /// Brings the summary up to date. Returns whether it had to be made anew.
    pub fn summarise(&mut self) -> bool {
        let lapsed: Vec<Day> = self.days.keys().copied().filter(|day| self.has_lapsed(*day)).collect();
        if self.summary.as_ref().is_some_and(|summary| summary.lapsed == lapsed) {
            return false;
        }
        self.summary = None;
        let mut totals = Counter::default();
        let runs = self.tables(None, ALL_DAYS).into_iter().flat_map(Visible::runs);
        let sums = PackedSums::of_batches(runs::summed(runs, |line: &mut Line, _, part| {
            part.add_to(&mut totals);
            *line = line.plus(Line::of(part));
        }));
        self.summary = Some(Summary { sums, totals, lapsed });
        true
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};
    use vitrine_domain::engagement::{Context, IncrementKind, Slot};
    use vitrine_domain::shopper::event::Origin;

    use super::super::limits::UNVERIFIED_SUBJECTS;
    use super::super::tests::view;
    use super::*;

    fn assert_is_the_sum_of_the_days(days: &DailyCounters) {
        let summary = days.summary.as_ref().unwrap();
        let mut found = BTreeMap::new();
        summary.for_each(|subject, counter| assert!(found.insert(subject, *counter).is_none()));
        found.retain(|_, counter| !counter.is_empty());
        assert!(found == days.counters(None, ALL_DAYS).collect());
        let mut totals = Counter::default();
        found.values().for_each(|counter| totals.add(counter));
        assert_eq!(summary.totals, totals);
    }

    #[test]
    fn it_stays_the_sum_of_the_days_while_they_lapse_merge_and_expire() {
        let rng = &mut StdRng::seed_from_u64(1);
        let mut days = DailyCounters::default();
        let mut followed = 0;
        for step in 0..3_000 {
            let day = step / 6 - if rng.random_bool(0.2) { rng.random_range(0..450) } else { 0 };
            let sold = Sold::line(2, Some(Amount(rng.random_range(1..100))), Some(Amount(5)));
            let sale = IncrementKind::Sale { sold, capped: sold, checkouts: 1 };
            let shown = IncrementKind::Impression(Slot { row: None, position: 7 });
            let seen = view(day, rng.random_range(0..40) << 58, &Context::All);
            days.count(&match rng.random_range(0..8) {
                0 => Increment { kind: sale, origin: Origin::Trusted, ..seen },
                1..4 => Increment { kind: sale, is_unconfirmed: true, ..seen },
                4 => Increment { kind: shown, ..seen },
                _ => seen,
            });
            if step % 50 == 0 {
                days.pack(Packing::Full);
                days.merge_months(100);
            }
            if step % 2 == 0 {
                followed += usize::from(!days.summarise());
                assert_is_the_sum_of_the_days(&days);
            }
        }
        assert!(followed > 700 && days.oldest() > Some(Day(0)) && !days.months.is_empty(), "{followed}");
    }

    #[test]
    fn evicted_ids_leave_it() {
        let mut days = DailyCounters::default();
        days.summarise();
        for id in 0..=UNVERIFIED_SUBJECTS as u64 {
            days.count(&Increment { verified: false, ..view(0, id, &Context::All) });
        }
        days.summarise();
        assert_is_the_sum_of_the_days(&days);
    }
}
