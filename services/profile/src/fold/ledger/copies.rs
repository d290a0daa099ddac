//! Finds the refunds that the shop's server has reported, and that have come again in its export.

use std::borrow::Cow;
use std::time::Duration;

use foldhash::HashSet;
use vitrine_domain::order::Reversal;
use vitrine_domain::shopper::event::Origin;
use vitrine_domain::time::HOUR;

/// An export may give a refund only its date, and that in another time zone.
const SAME_REFUND_WITHIN: Duration = HOUR.saturating_mul(36);

/// A copy may be in other lines, and under another id. So where both sources take the same thing back, under one id
/// or at about the same time, only the one that takes more units counts.
pub fn counted_once(reversals: &[Reversal]) -> Cow<'_, [Reversal]> {
    let partial = reversals.iter().filter(|it| it.link.is_none() && it.units != Reversal::ALL_UNITS);
    if !has_both_sources(partial.clone()) {
        return reversals.into();
    }
    let mut partial = Vec::from_iter(partial);
    let mut copies = HashSet::default();
    let mut unmatched = Vec::new();
    partial.sort_unstable_by_key(|it| (it.product, it.refund));
    for of_one_id in partial.chunk_by(|a, b| (a.product, a.refund) == (b.product, b.refund)) {
        match has_both_sources(of_one_id.iter().copied()) {
            true => copies.extend(of_lesser_source(of_one_id)),
            false => unmatched.extend(of_one_id),
        }
    }
    for of_product in unmatched.chunk_by_mut(|a: &&Reversal, b| a.product == b.product) {
        // A line without a variant may be a copy of any.
        let are_all_named = of_product.iter().all(|it| it.variant.is_some());
        let variant = |it: &Reversal| it.variant.filter(|_| are_all_named);
        of_product.sort_unstable_by_key(|it| (variant(it), it.time));
        let is_near = |a: &&Reversal, b: &&Reversal| {
            variant(a) == variant(b) && b.time.since(a.time) <= SAME_REFUND_WITHIN
        };
        copies.extend(of_product.chunk_by(is_near).flat_map(of_lesser_source));
    }
    reversals.iter().filter(|it| !copies.contains(&it.event)).copied().collect()
}

fn has_both_sources<'a>(reversals: impl Iterator<Item = &'a Reversal> + Clone) -> bool {
    [Origin::Trusted, Origin::Import].iter().all(|origin| reversals.clone().any(|it| it.origin == *origin))
}

/// Returns the lines of the source that takes fewer units, or else lacks prices.
fn of_lesser_source(lines: &[&Reversal]) -> impl Iterator<Item = u64> {
    let of = |origin: Origin| lines.iter().filter(move |it| it.origin == origin);
    let worth = |origin: &Origin| {
        let units: u64 = of(*origin).map(|it| u64::from(it.units)).sum();
        (units, of(*origin).all(|it| it.revenue.is_some()))
    };
    of(std::cmp::min_by_key(Origin::Trusted, Origin::Import, worth)).map(|it| it.event)
}
