//! Adds up what cancellations, refunds and returns take from each line of an order.

use std::collections::BTreeMap;

use foldhash::HashMap;
use vitrine_domain::order::{CancelledUnits, Order, Reversal, Sale, VariantSale};
use vitrine_domain::{Amount, ProductKey};

/// The sum of some reversals.
#[derive(Clone, Copy, Default)]
pub struct Reversed {
    pub units: u32,
    /// These go at the line's average price.
    pub unpriced_units: u32,
    /// These came without a price too, and the revenue has what their variants were sold for.
    pub valued_units: u32,
    pub revenue: i64,
    /// The part of the revenue that credit notes give.
    pub credited: i64,
    /// These are of known variants, and `cost` is theirs. Others go at the average.
    pub costed_units: u32,
    pub cost: i64,
    cancelled: Option<CancelledUnits>,
}

/// A product or the whole order, and the link of a caller without a key.
type LineKey = (Option<ProductKey>, Option<u64>);

#[derive(Default)]
pub struct Reversals {
    /// Each line's sums, by the variant that they name.
    sums: HashMap<LineKey, BTreeMap<Option<ProductKey>, Reversed>>,
    bought: HashMap<LineKey, Vec<VariantSale>>,
}

impl Reversals {
    pub fn new(reversals: &[Reversal]) -> Self {
        let mut all = Self::default();
        for &Reversal { product, variant, link, units, revenue, credit_note, cancelled, .. } in reversals {
            let unpriced_units = if revenue.is_none() { units } else { 0 };
            let revenue = revenue.unwrap_or_default().0;
            let credited = credit_note.map_or(0, |_| revenue);
            let sum = all.sums.entry((product, link)).or_default().entry(variant).or_default();
            *sum = sum.plus(Reversed {
                units,
                unpriced_units,
                revenue,
                credited,
                cancelled,
                ..Reversed::default()
            });
        }
        all
    }

    /// `reversals` are those of the order's that count.
    pub fn of_order(order: &Order, reversals: &[Reversal]) -> Self {
        let mut all = Self::new(reversals);
        if order.has_failed() {
            let units = Reversal::ALL_UNITS;
            let whole = Reversed { units, unpriced_units: units, ..Reversed::default() };
            all.sums.insert((None, None), [(None, whole)].into());
        }
        for variant in order.variants.iter().filter(|_| !reversals.is_empty()) {
            all.bought.entry((Some(variant.product), variant.link)).or_default().push(*variant);
        }
        all
    }

    /// Returns what the trusted reversals take from a sale, with those of its own `link`.
    pub fn of_sale(&self, sale: &Sale, link: Option<u64>) -> Reversed {
        let links = [None].into_iter().chain(link.map(Some));
        let keys = links.flat_map(|link| [(None, link), (Some(sale.product), link)]);
        let mut by_variant: BTreeMap<Option<ProductKey>, Reversed> = BTreeMap::new();
        for (variant, reversed) in keys.filter_map(|key| self.sums.get(&key)).flatten() {
            let sum = by_variant.entry(*variant).or_default();
            *sum = sum.plus(*reversed);
        }
        // The variants say nothing unless they account for every unit.
        let is_whole = |all: &&Vec<VariantSale>| all.iter().map(|it| it.units).sum::<u32>() == sale.units;
        let bought = self.bought.get(&(Some(sale.product), link)).filter(is_whole);
        let unnamed = by_variant.remove(&None).unwrap_or_default();
        let mut taken = Reversed::default();
        let mut cancelled = Reversed::default();
        for (variant, reversed) in by_variant {
            let as_listed = reversed.cancelled.map(|listed| Reversed::as_listed(listed, sale));
            let own = match bought.map(|all| (all, all.iter().find(|it| Some(it.variant) == variant))) {
                Some((all, Some(own))) => Some(reversed.within(own, all, sale)),
                // An export lists a cancelled size apart from the order's purchases.
                Some(_) if reversed.units == Reversal::ALL_UNITS => None,
                _ => Some(as_listed.unwrap_or(reversed)),
            };
            taken = taken.plus(own.unwrap_or_default());
            cancelled = cancelled.plus(as_listed.map(|it| own.unwrap_or(it)).unwrap_or_default());
        }
        if unnamed.pays_for(cancelled) { taken } else { taken.plus(unnamed) }
    }
}

impl Reversed {
    fn plus(self, other: Self) -> Self {
        Self {
            units: self.units.saturating_add(other.units),
            unpriced_units: self.unpriced_units.saturating_add(other.unpriced_units),
            valued_units: self.valued_units.saturating_add(other.valued_units),
            revenue: self.revenue.saturating_add(other.revenue),
            credited: self.credited.saturating_add(other.credited),
            costed_units: self.costed_units.saturating_add(other.costed_units),
            cost: self.cost.saturating_add(other.cost),
            cancelled: self.cancelled.max(other.cancelled),
        }
    }

    /// A sale without prices has the same one for every variant.
    fn as_listed(CancelledUnits { units, revenue }: CancelledUnits, sale: &Sale) -> Self {
        match revenue.filter(|_| sale.is_priced) {
            Some(Amount(revenue)) => Self { units, valued_units: units, revenue, ..Self::default() },
            None => Self { units, unpriced_units: units, ..Self::default() },
        }
    }

    /// Whether these refunds, which name no variant, are the money for the variants that have been cancelled.
    fn pays_for(self, cancelled: Self) -> bool {
        self.units != Reversal::ALL_UNITS
            && (1..=cancelled.units).contains(&self.units)
            && (self.unpriced_units == self.units
                || cancelled.unpriced_units > 0
                || share(Amount(cancelled.revenue), self.units, cancelled.units).0 == self.revenue)
    }

    /// Takes no more units than `own` has, at its price and its cost. `all` are the sale's variants.
    fn within(self, own: &VariantSale, all: &[VariantSale], sale: &Sale) -> Self {
        // The sale's own figures hold, since they may be from another report. The variants only divide them.
        let own_part = |total: Option<Amount>, figure: fn(&VariantSale) -> Option<Amount>, units: u32| {
            let total = total.unwrap_or_default();
            let sum = all.iter().map(|it| Some(i128::from(figure(it)?.0))).sum::<Option<i128>>();
            let whole = match figure(own).zip(sum.filter(|sum| *sum > 0)) {
                Some((own, sum)) => Amount((i128::from(total.0) * i128::from(own.0) / sum) as i64),
                None => share(total, own.units, sale.units),
            };
            share(whole, units, own.units).0
        };
        let units = self.units.min(own.units);
        let valued_units = self.unpriced_units.min(own.units);
        let priced = if valued_units == own.units { Self::default() } else { self };
        let paid_for = |units| own_part(sale.revenue, |it| it.revenue, units);
        // As with a whole line, only a credit note takes back more than was paid.
        let most = paid_for(own.units).max(priced.credited);
        Self {
            units,
            unpriced_units: 0,
            valued_units,
            revenue: priced.revenue.saturating_add(paid_for(valued_units)).min(most),
            credited: priced.credited,
            costed_units: units,
            cost: own_part(sale.cost, |it| it.cost, units),
            cancelled: None,
        }
    }
}

pub fn share(amount: Amount, part: u32, whole: u32) -> Amount {
    if part == whole {
        amount
    } else {
        Amount((i128::from(amount.0) * i128::from(part) / i128::from(whole)) as i64)
    }
}
