//! Sliding windows over event time. A slice holds only what happened in it.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use vitrine_domain::engagement::IncrementKind;
use vitrine_domain::{Subject, Time};
use vitrine_records::{Convert, Result, pb};

use crate::packed_sums::{PackedSums, Packing};
use crate::position_bias::SlotClass;
use crate::runs::Run;

/// The size of a window, which covers the current slice and enough earlier ones to make up the length.
#[derive(Debug, Clone, Copy)]
pub struct WindowSize {
    pub step: Duration,
    pub length: Duration,
}

impl WindowSize {
    fn slice_of(self, time: Time) -> Time {
        Time(time.0 - time.0.rem_euclid(self.step.as_millis() as i64))
    }

    /// Returns the window's lower bound. The slices that start after it are in the window.
    pub fn edge(self, now: Time) -> Time {
        self.slice_of(now) - self.length
    }

    pub fn newer_half(self) -> Self {
        Self { length: self.length / 2, ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Measure {
    Impressions(SlotClass),
    Clicks(SlotClass),
    Views,
    Adds,
    Orders,
    Units,
    Revenue,
    Margin,
}

impl Measure {
    /// Returns what an increment adds to each measure in rankings.
    pub fn of(kind: IncrementKind) -> impl Iterator<Item = (Self, i64)> {
        let one = |measure| [(measure, 1), (measure, 0), (measure, 0), (measure, 0)];
        let amounts = match kind {
            IncrementKind::Impression(slot) => one(Self::Impressions(SlotClass::of(slot))),
            IncrementKind::Click(slot) => one(Self::Clicks(SlotClass::of(slot))),
            IncrementKind::View => one(Self::Views),
            IncrementKind::AddToCart => one(Self::Adds),
            IncrementKind::Sale { capped, .. } => [
                (Self::Orders, capped.orders),
                (Self::Units, capped.units),
                (Self::Revenue, capped.revenue.0),
                (Self::Margin, capped.margin.0),
            ],
        };
        amounts.into_iter().filter(|(_, amount)| *amount != 0)
    }

    pub fn in_any_slot(self) -> Self {
        match self {
            Self::Impressions(_) => Self::Impressions(SlotClass::UNKNOWN),
            Self::Clicks(_) => Self::Clicks(SlotClass::UNKNOWN),
            other => other,
        }
    }

    pub fn is_sale(self) -> bool {
        matches!(self, Self::Orders | Self::Units | Self::Revenue | Self::Margin)
    }

    pub fn affects_listing_order(self) -> bool {
        !matches!(self, Self::Adds | Self::Revenue | Self::Margin)
    }
}

#[derive(Default)]
pub struct SlidingWindow(BTreeMap<Time, Slice>);

#[derive(Default)]
struct Slice {
    /// The amounts by measure, and by whether they are from an untrusted purchase.
    amounts: PackedSums<(Measure, bool), i64>,
    /// The numbers of trusted and of untrusted orders.
    checkouts: [i64; 2],
    /// It is worked out when it is first asked for after a change.
    by_slot: OnceCell<BySlot>,
}

/// The impressions and the clicks in each class of slot.
pub type BySlot = BTreeMap<SlotClass, [u64; 2]>;

impl Slice {
    fn by_slot(&self) -> &BySlot {
        self.by_slot.get_or_init(|| {
            let mut slots = BySlot::new();
            for (_, (measure, _), amount) in self.amounts.parts().filter(|(.., amount)| *amount != 0) {
                match measure {
                    Measure::Impressions(slot) => slots.entry(slot).or_default()[0] += amount as u64,
                    Measure::Clicks(slot) => slots.entry(slot).or_default()[1] += amount as u64,
                    _ => {}
                }
            }
            slots
        })
    }
}

/// Adds to one slice, or to nothing if that slice has left the window.
pub struct SliceWriter<'a>(Option<&'a mut Slice>);

impl SliceWriter<'_> {
    pub fn add(&mut self, subject: Subject, measure: Measure, is_untrusted: bool, amount: i64) {
        if let Some(slice) = &mut self.0 {
            slice.by_slot.take();
            slice.amounts.add(subject, (measure, is_untrusted), amount);
        }
    }

    pub fn add_checkouts(&mut self, checkouts: i8, is_untrusted: bool) {
        if let Some(slice) = &mut self.0 {
            slice.checkouts[usize::from(is_untrusted)] += i64::from(checkouts);
        }
    }
}

/// What one subject did in one slice, or a part of that.
pub struct Reading {
    pub slice: Time,
    pub subject: Subject,
    pub measure: Measure,
    pub amount: i64,
}

impl SlidingWindow {
    pub fn stored(&self) -> impl Iterator<Item = pb::Slice> {
        self.0.iter().map(|(start, slice)| pb::Slice {
            start: start.0,
            amounts: slice.amounts.to_proto(),
            trusted_checkouts: slice.checkouts[0],
            untrusted_checkouts: slice.checkouts[1],
        })
    }

    pub fn load(&mut self, stored: pb::Slice) -> Result<()> {
        let checkouts = [stored.trusted_checkouts, stored.untrusted_checkouts];
        self.0.insert(
            Time(stored.start),
            Slice { amounts: PackedSums::from_proto(stored.amounts)?, checkouts, ..Slice::default() },
        );
        Ok(())
    }

    /// Slides the window to `now`, and returns a writer for the slice of `time`.
    pub fn at(&mut self, time: Time, now: Time, size: WindowSize) -> SliceWriter<'_> {
        let slice = size.slice_of(time);
        let edge = size.edge(now);
        while let Some(oldest) = self.0.first_entry().filter(|oldest| *oldest.key() <= edge) {
            oldest.remove();
        }
        SliceWriter((slice > edge).then(|| self.0.entry(slice).or_default()))
    }

    pub fn readings(&self, with_untrusted: bool) -> impl Iterator<Item = Reading> {
        self.0.iter().flat_map(move |(start, slice)| {
            slice.amounts.parts().filter_map(move |(subject, (measure, is_untrusted), amount)| {
                let counts = amount != 0 && (with_untrusted || !is_untrusted);
                counts.then_some(Reading { slice: *start, subject, measure, amount })
            })
        })
    }

    pub fn by_slot(&self) -> BySlot {
        let mut slots = BySlot::new();
        for (slot, [impressions, clicks]) in self.0.values().flat_map(Slice::by_slot) {
            let sum = slots.entry(*slot).or_default();
            *sum = [sum[0] + impressions, sum[1] + clicks];
        }
        slots
    }

    /// Returns the same amounts as [`Self::readings`], as sorted runs.
    pub fn runs(&self, with_untrusted: bool) -> impl Iterator<Item = Run<'_, (Measure, i64)>> {
        let read = move |(measure, is_untrusted): (Measure, bool), amount| {
            (measure, if with_untrusted || !is_untrusted { amount } else { 0 })
        };
        self.0.values().flat_map(move |slice| slice.amounts.runs(read))
    }

    pub fn pack(&mut self, packing: Packing) {
        self.0.values_mut().for_each(|slice| slice.amounts.pack(packing));
    }

    pub fn checkouts(&self, with_untrusted: bool) -> i64 {
        self.0.values().map(|slice| slice.checkouts[0] + slice.checkouts[1] * i64::from(with_untrusted)).sum()
    }
}
