//! Bounds what one source adds in a day to a product's or a card's standing, and to an experiment.
//!
//! The tallies lie in a table of fixed size, so no flood can grow it. A new tally takes the place of the one in its
//! slot, which errs on the side of counting.

use parking_lot::Mutex;
use vitrine_domain::order::UNCONFIRMED_UNITS;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::message::Action;
use vitrine_domain::shopper::source::{RANKED_PER_SOURCE, Source};
use vitrine_domain::time::DAY;
use vitrine_domain::{ShopId, ShopperKey, Subject, Time};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

const SLOTS: usize = 1 << 22;
/// A card is shown far more often than it is clicked.
const RANKED_IMPRESSIONS: u8 = 20;
const SHOPPERS_IN_EXPERIMENTS: u8 = 20;
const UNITS_IN_EXPERIMENTS: u8 = 50;

#[derive(Clone, Copy)]
enum Tally {
    Event(EventKind, Subject),
    /// Whether this shopper is among those that the source may bring to an experiment.
    Admitted(ShopperKey),
    Shoppers,
    Units,
}

#[derive(Default)]
pub struct SourceWeights {
    /// Each slot has 24 bits of a tally's hash, and then its count. It is allocated at the first event.
    slots: Mutex<Vec<u32>>,
}

impl SourceWeights {
    /// Marks what in the action is past its source's weight.
    pub fn weigh(&self, action: &mut Action, shop: &ShopId, source: Source, shopper: ShopperKey, now: Time) {
        let day = now.since(Time(0)).as_secs() / DAY.as_secs();
        let mut slots = self.slots.lock();
        if slots.is_empty() {
            *slots = vec![0; SLOTS];
        }
        let scope = [source.0, day, xxh3_64(shop.as_str().as_bytes())];
        let mut tallies =
            Tallies { slots: &mut slots, seed: xxh3_64(scope.map(u64::to_le_bytes).as_flattened()) };
        let kind = action.kind;
        if kind.is_reversal() {
            return;
        }
        for line in &mut action.lines {
            line.is_excess =
                !tallies.add(Tally::Event(kind, Subject::Product(line.product)), 1, RANKED_PER_SOURCE);
        }
        let Some(measurement) = &mut action.measurement else { return };
        let (exposure, limit) = match kind {
            EventKind::Impression => (kind, RANKED_IMPRESSIONS),
            _ => (EventKind::Click, RANKED_PER_SOURCE),
        };
        for cell in &mut measurement.cells {
            cell.is_excess = !tallies.add(Tally::Event(exposure, cell.subject), 1, limit);
        }
        let is_shown = measurement.showing.as_ref().is_some_and(|showing| showing.assignment.is_some());
        let units = action.lines.iter().map(|line| line.quantity.min(UNCONFIRMED_UNITS)).sum();
        measurement.experiment = measurement.experiment.filter(|_| match kind {
            EventKind::Purchase => tallies.add(Tally::Units, units, UNITS_IN_EXPERIMENTS),
            _ => !is_shown || tallies.admit(shopper),
        });
    }
}

/// One source's tallies for one shop and day.
struct Tallies<'a> {
    slots: &'a mut [u32],
    seed: u64,
}

impl Tallies<'_> {
    /// Adds to a tally unless that would take it past `limit`, and returns whether it did.
    fn add(&mut self, tally: Tally, amount: u32, limit: u8) -> bool {
        let words = match tally {
            Tally::Event(kind, Subject::Product(product)) => [0, kind as u64, product.0],
            Tally::Event(kind, Subject::Card(card)) => [1, kind as u64, card.0],
            Tally::Admitted(shopper) => [2, 0, u128::from_le_bytes(shopper.0) as u64],
            Tally::Shoppers => [3, 0, 0],
            Tally::Units => [4, 0, 0],
        };
        let hash = xxh3_64_with_seed(words.map(u64::to_le_bytes).as_flattened(), self.seed);
        let slot = &mut self.slots[hash as usize % SLOTS];
        let mark = (hash >> 32) as u32 & !0xff;
        let count = if *slot & !0xff == mark { *slot & 0xff } else { 0 }.saturating_add(amount);
        let is_within = count <= limit.into();
        if is_within && amount > 0 {
            *slot = mark | count;
        }
        is_within
    }

    fn admit(&mut self, shopper: ShopperKey) -> bool {
        let is_known = !self.add(Tally::Admitted(shopper), 0, 0);
        is_known
            || (self.add(Tally::Shoppers, 1, SHOPPERS_IN_EXPERIMENTS)
                && self.add(Tally::Admitted(shopper), 1, 1))
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductKey;

    use super::*;

    #[test]
    fn a_tally_stops_at_its_limit_and_an_admitted_shopper_stays_admitted() {
        let mut slots = vec![0; SLOTS];
        let mut tallies = Tallies { slots: &mut slots, seed: 1 };
        let view = |product| Tally::Event(EventKind::View, Subject::Product(ProductKey(product)));
        assert_eq!([1, 1, 1, 2].map(|product| tallies.add(view(product), 1, 2)), [true, true, false, true]);
        assert_eq!([40, 11, 10].map(|units| tallies.add(Tally::Units, units, 50)), [true, false, true]);
        for _ in 0..2 {
            assert_eq!(
                (0..100).filter(|n| tallies.admit(ShopperKey([*n; 16]))).collect::<Vec<_>>(),
                Vec::from_iter(0..20)
            );
        }
    }
}
