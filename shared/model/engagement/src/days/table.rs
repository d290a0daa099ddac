//! One context's counters, by subject.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::{Increment, IncrementKind, Slot, Sold};
use vitrine_domain::{CardId, ProductKey, Subject};

use crate::counter::{BANDS, Counter, band};
use crate::packed_sums::{PackedSums, Packing, Run, Sum};

/// One context's counters. Each is split in parts, since most subjects have only one of them on most
/// days.
#[derive(Default)]
pub struct CounterTable {
    pub shown: PackedSums<(), Shown>,
    pub viewed: PackedSums<(), Viewed>,
    pub sold: PackedSums<(), Sold>,
    pub unconfirmed: PackedSums<(), Sold>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Shown {
    impressions: [u32; BANDS + 1],
    clicks: [u32; BANDS + 1],
    position_sum: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Viewed {
    views: u32,
    adds: u32,
}

/// One part of a counter, which takes a third of the memory of a whole one.
#[derive(Clone, Copy)]
pub enum CounterPart {
    Shown(Shown),
    Viewed(Viewed),
    Sold(Sold),
    Unconfirmed(Sold),
}

impl CounterPart {
    pub fn add_to(self, counter: &mut Counter) {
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
            Self::Unconfirmed(sold) => {
                counter.add(&Counter { sold, unconfirmed_revenue: sold.revenue, ..Counter::default() });
            }
        }
    }

    pub fn of(increment: &Increment) -> Self {
        let one_at = |position| std::array::from_fn(|each| u32::from(each == band(position)));
        match increment.kind {
            IncrementKind::Impression(Slot { position, .. }) => Self::Shown(Shown {
                impressions: one_at(position),
                position_sum: position.into(),
                ..Shown::default()
            }),
            IncrementKind::Click(Slot { position, .. }) => {
                Self::Shown(Shown { clicks: one_at(position), ..Shown::default() })
            }
            IncrementKind::View => Self::Viewed(Viewed { views: 1, adds: 0 }),
            IncrementKind::AddToCart => Self::Viewed(Viewed { views: 0, adds: 1 }),
            IncrementKind::Sale { sold, .. } if increment.is_unconfirmed => Self::Unconfirmed(sold),
            IncrementKind::Sale { sold, .. } => Self::Sold(sold),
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

/// A table as reports see it.
#[derive(Clone, Copy)]
pub struct Visible<'a> {
    pub table: &'a CounterTable,
    /// The orders that have stayed unconfirmed no longer count.
    pub has_lapsed: bool,
}

impl CounterTable {
    pub fn contains(&mut self, subject: Subject) -> bool {
        self.shown.contains(subject)
            || self.viewed.contains(subject)
            || self.sold.contains(subject)
            || self.unconfirmed.contains(subject)
    }

    pub fn add(&mut self, subject: Subject, part: CounterPart) {
        match part {
            CounterPart::Shown(shown) => self.shown.add(subject, (), shown),
            CounterPart::Viewed(viewed) => self.viewed.add(subject, (), viewed),
            CounterPart::Sold(sold) => self.sold.add(subject, (), sold),
            CounterPart::Unconfirmed(sold) => self.unconfirmed.add(subject, (), sold),
        }
    }

    pub fn pack(&mut self, packing: Packing) {
        self.shown.pack(packing);
        self.viewed.pack(packing);
        self.sold.pack(packing);
        self.unconfirmed.pack(packing);
    }

    pub fn lines(&self) -> usize {
        self.shown.lines() + self.viewed.lines() + self.sold.lines() + self.unconfirmed.lines()
    }

    pub fn whole(&self) -> Visible<'_> {
        Visible { table: self, has_lapsed: false }
    }
}

impl<'a> Visible<'a> {
    fn runs(self) -> impl Iterator<Item = Run<'a, CounterPart>> {
        let CounterTable { shown, viewed, sold, unconfirmed } = self.table;
        let unconfirmed = (!self.has_lapsed).then(|| unconfirmed.runs(CounterPart::Unconfirmed));
        [shown.runs(CounterPart::Shown), viewed.runs(CounterPart::Viewed), sold.runs(CounterPart::Sold)]
            .into_iter()
            .chain(unconfirmed)
            .flatten()
    }

    /// Yields the parts in no order, which saves sorting them.
    pub fn parts(self) -> impl Iterator<Item = (Subject, CounterPart)> {
        let CounterTable { shown, viewed, sold, unconfirmed } = self.table;
        let shown = shown.parts().map(|(subject, (), shown)| (subject, CounterPart::Shown(shown)));
        let viewed = viewed.parts().map(|(subject, (), viewed)| (subject, CounterPart::Viewed(viewed)));
        let sold = sold.parts().map(|(subject, (), sold)| (subject, CounterPart::Sold(sold)));
        let unconfirmed = unconfirmed.parts().filter(move |_| !self.has_lapsed);
        let unconfirmed = unconfirmed.map(|(subject, (), sold)| (subject, CounterPart::Unconfirmed(sold)));
        shown.chain(viewed).chain(sold).chain(unconfirmed)
    }

    pub fn add_to(self, total: &mut Counter) {
        self.parts().for_each(|(_, part)| part.add_to(total));
    }
}

/// Yields one counter for each subject of the tables, in batches by the first byte of its id. Ids are hashes, so a
/// batch is small enough for the processor's cache.
pub fn summed<'a>(
    tables: impl Iterator<Item = Visible<'a>>,
) -> impl Iterator<Item = Vec<(Subject, Counter)>> {
    let mut runs: Vec<_> = tables.flat_map(Visible::runs).map(Iterator::peekable).collect();
    runs.retain_mut(|run| run.peek().is_some());
    let mut sums: HashMap<Subject, Counter> = HashMap::default();
    (0..=u8::MAX).map(move |first_byte| {
        let is_due = |(subject, _): &(Subject, CounterPart)| {
            let (Subject::Product(ProductKey(id)) | Subject::Card(CardId(id))) = subject;
            id.to_be_bytes()[0] == first_byte
        };
        for run in &mut runs {
            while let Some((subject, part)) = run.next_if(is_due) {
                part.add_to(sums.entry(subject).or_default());
            }
        }
        sums.drain().filter(|(_, sum)| *sum != Counter::default()).collect()
    })
}
