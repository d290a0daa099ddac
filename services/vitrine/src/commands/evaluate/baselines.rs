//! What a shop could show without Vitrine.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::Entry;
use vitrine_domain::shopper::steps::Step;
use vitrine_domain::time::days;
use vitrine_domain::{ProductKey, Time, keep_best};

use super::source::{Products, is_sellable};

/// Ranks by orders in the last 30 days, and then by all activity, which ranks a shop that has no orders.
pub fn bestsellers(past: &[Step], products: &Products, count: usize) -> Vec<ProductKey> {
    let since = past.last().map_or(Time(0), Step::time) - days(30);
    let mut counts: HashMap<ProductKey, (u32, u32)> = HashMap::new();
    for entry in past.iter().flat_map(|step| step.entries) {
        let (orders, activity) = counts.entry(entry.product).or_default();
        *orders += u32::from(entry.kind == EventKind::Purchase && entry.time >= since);
        *activity += 1;
    }
    let sellable = products.keys().filter(|key| is_sellable(products, key));
    let mut ranked: Vec<_> = sellable.map(|key| (Reverse(counts.get(key)), *key)).collect();
    keep_best(&mut ranked, count, Ord::cmp);
    ranked.into_iter().map(|(_, key)| key).collect()
}

/// Returns the shopper's own products, latest first, and then the bestsellers.
pub fn recently_viewed(
    before: &[Entry],
    bestsellers: &[ProductKey],
    products: &Products,
) -> impl Iterator<Item = ProductKey> {
    let mut shown = HashSet::new();
    let own = before.iter().rev().map(|entry| entry.product);
    own.chain(bestsellers.iter().copied()).filter(move |key| is_sellable(products, key) && shown.insert(*key))
}
