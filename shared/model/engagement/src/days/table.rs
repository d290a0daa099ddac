//! One context's counters, by subject.

use std::cell::OnceCell;

use serde::{Deserialize, Serialize};
use vitrine_domain::Subject;
use vitrine_domain::engagement::{Increment, IncrementKind, Slot, Sold};

use crate::counter::{BANDS, Counter, band};
use crate::packed_sums::{PackedSums, Packing, Sum};
use crate::runs::{self, Run};

/// A shorter table is added up again each time, since its totals would take more memory than its lines.
const FEWEST_LINES_TO_KEEP_TOTALS: usize = 256;

/// One context's counters. Each is split in parts, since most subjects have only one of them on most
/// days.
#[derive(Default)]
pub struct CounterTable {
    pub shown: PackedSums<(), Shown>,
    pub viewed: PackedSums<(), Viewed>,
    pub sold: PackedSums<(), Sold>,
    pub unconfirmed: PackedSums<(), Sold>,
    /// The totals with and without the unconfirmed orders. Any change to the lines must clear them.
    pub totals: OnceCell<Box<[Counter; 2]>>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Shown {
    pub impressions: [u32; BANDS + 1],
    pub clicks: [u32; BANDS + 1],
    pub position_sum: u64,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Viewed {
    pub views: u32,
    pub adds: u32,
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
        self.totals.take();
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
    pub fn runs(self) -> impl Iterator<Item = Run<'a, CounterPart>> {
        let CounterTable { shown, viewed, sold, unconfirmed, .. } = self.table;
        let unconfirmed = (!self.has_lapsed).then(|| unconfirmed.runs(|(), it| CounterPart::Unconfirmed(it)));
        [
            shown.runs(|(), it| CounterPart::Shown(it)),
            viewed.runs(|(), it| CounterPart::Viewed(it)),
            sold.runs(|(), it| CounterPart::Sold(it)),
        ]
        .into_iter()
        .chain(unconfirmed)
        .flatten()
    }

    /// Yields the parts in no order, which saves sorting them.
    pub fn parts(self) -> impl Iterator<Item = (Subject, CounterPart)> {
        let CounterTable { shown, viewed, sold, unconfirmed, .. } = self.table;
        let shown = shown.parts().map(|(subject, (), shown)| (subject, CounterPart::Shown(shown)));
        let viewed = viewed.parts().map(|(subject, (), viewed)| (subject, CounterPart::Viewed(viewed)));
        let sold = sold.parts().map(|(subject, (), sold)| (subject, CounterPart::Sold(sold)));
        let unconfirmed = unconfirmed.parts().filter(move |_| !self.has_lapsed);
        let unconfirmed = unconfirmed.map(|(subject, (), sold)| (subject, CounterPart::Unconfirmed(sold)));
        shown.chain(viewed).chain(sold).chain(unconfirmed)
    }

    pub fn add_to(self, total: &mut Counter) {
        let table = self.table;
        if table.lines() < FEWEST_LINES_TO_KEEP_TOTALS {
            return self.parts().for_each(|(_, part)| part.add_to(total));
        }
        let totals = table.totals.get_or_init(|| {
            let mut confirmed = Counter::default();
            Self { table, has_lapsed: true }.parts().for_each(|(_, part)| part.add_to(&mut confirmed));
            let mut all = confirmed;
            table.unconfirmed.parts().for_each(|(.., sold)| CounterPart::Unconfirmed(sold).add_to(&mut all));
            Box::new([all, confirmed])
        });
        total.add(&totals[usize::from(self.has_lapsed)]);
    }
}

/// Yields one counter for each subject of the tables, in batches by the first byte of its id. It is empty for a
/// subject whose orders have all been taken back.
pub fn summed<'a>(
    tables: impl Iterator<Item = Visible<'a>>,
) -> impl Iterator<Item = Vec<(Subject, Counter)>> {
    runs::summed(tables.flat_map(Visible::runs), |sum, _, part| part.add_to(sum))
}
