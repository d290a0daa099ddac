//! Adds up what cancellations, refunds and returns take from each line of an order.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::{HashMap, HashSet};
use vitrine_domain::order::{Order, Reversal, Sale, VariantSale};
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::HOUR;
use vitrine_domain::{Amount, ProductKey};

/// An export may give a refund only its date, and that in another time zone.
const SAME_REFUND_WITHIN: Duration = HOUR.saturating_mul(36);

/// A refund that the shop's server has reported comes again in its export, under another id and perhaps in other
/// lines. So where both take a product back at about the same time, only the one that takes more units counts.
pub fn counted_once(reversals: &[Reversal]) -> Cow<'_, [Reversal]> {
    let partial = reversals.iter().filter(|it| it.link.is_none() && it.units != Reversal::ALL_UNITS);
    let has = |origin| partial.clone().any(|it| it.origin == origin);
    if !has(Origin::Trusted) || !has(Origin::Import) {
        return reversals.into();
    }
    let mut partial = Vec::from_iter(partial);
    partial.sort_unstable_by_key(|it| (it.product, it.time));
    let mut repeats = HashSet::default();
    for near in partial.chunk_by(|a, b| a.product == b.product && b.time.since(a.time) <= SAME_REFUND_WITHIN)
    {
        let of = |origin: Origin| near.iter().filter(move |it| it.origin == origin);
        let worth = |origin: &Origin| {
            let units: u64 = of(*origin).map(|it| u64::from(it.units)).sum();
            (units, of(*origin).all(|it| it.revenue.is_some()))
        };
        repeats.extend(of(std::cmp::min_by_key(Origin::Trusted, Origin::Import, worth)).map(|it| it.event));
    }
    reversals.iter().filter(|it| !repeats.contains(&it.event)).copied().collect()
}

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
        for &Reversal { product, variant, link, units, revenue, credit_note, .. } in reversals {
            let unpriced_units = if revenue.is_none() { units } else { 0 };
            let revenue = revenue.unwrap_or_default().0;
            let credited = credit_note.map_or(0, |_| revenue);
            let sum = all.sums.entry((product, link)).or_default().entry(variant).or_default();
            *sum = sum.plus(Reversed { units, unpriced_units, revenue, credited, ..Reversed::default() });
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
        let taken = |(variant, reversed): (Option<ProductKey>, Reversed)| {
            let Some((variant, bought)) = variant.zip(bought) else { return reversed };
            match bought.iter().find(|it| it.variant == variant) {
                Some(own) => reversed.within(own, bought, sale),
                // An export lists a cancelled size apart from the order's purchases.
                None if reversed.units == Reversal::ALL_UNITS => Reversed::default(),
                None => reversed,
            }
        };
        by_variant.into_iter().map(taken).fold(Reversed::default(), Reversed::plus)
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
        }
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
