//! Revises a confirmed line variant by variant.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use foldhash::{HashMap, HashSet};
use vitrine_domain::order::{Order, OrderMessage, Reversal, Sale, VariantSale};
use vitrine_domain::{ProductKey, Time};

use super::lines::{add, revised};
use super::variants::{MAX_VARIANTS, all_of, room};

/// Each product's variants, as lines of their own.
pub type Parts = HashMap<ProductKey, ByVariant>;
type ByVariant = BTreeMap<ProductKey, Sale>;

/// Leaves out a line whose variants do not account for every unit.
fn parts(lines: &[Sale], variants: &[VariantSale]) -> Parts {
    let lines: HashMap<_, _> = lines.iter().map(|line| (line.product, line)).collect();
    let mut parts = Parts::default();
    for it in variants.iter().filter(|it| it.link.is_none()) {
        if let Some(line) = lines.get(&it.product) {
            parts.entry(it.product).or_default().insert(it.variant, part_of(line, it));
        }
    }
    parts.retain(|product, parts| sum(parts).is_some_and(|sum| sum.units == lines[product].units));
    parts
}

fn part_of(line: &Sale, variant: &VariantSale) -> Sale {
    let VariantSale { units, revenue, cost, is_priced, revised_at, arrived, .. } = *variant;
    Sale { units, revenue, cost, is_priced, revised_at, arrived, ..*line }
}

fn revision(sale: &Sale) -> (Time, Time) {
    (sale.revised_at, sale.arrived)
}

fn sum(parts: &ByVariant) -> Option<Sale> {
    parts.values().copied().reduce(|mut sum, part| {
        add(&mut sum, part);
        sum
    })
}

/// A trusted report revises only the variants that it names, as it does only the products that it names. Returns
/// what that makes of the confirmed lines, where both they and the message name their variants.
pub fn merged(order: &mut Order, message: &OrderMessage) -> Parts {
    let mut merged = Parts::default();
    if message.variants.is_empty() || order.variants.is_empty() {
        return merged;
    }
    let mut known = parts(&order.confirmed, &order.variants);
    let mut named = parts(&message.sales, &message.variants);
    for line in &order.confirmed {
        let Some((mut parts, mut named)) = known.remove(&line.product).zip(named.remove(&line.product))
        else {
            continue;
        };
        // A report of the product as a whole holds over earlier ones, and its prices over a repeat without any.
        let is_outdated = parts.values().chain(named.values()).all(|part| revision(part) < revision(line));
        let is_repriced = sum(&parts).is_some_and(|sum| sum.revenue != line.revenue);
        if is_outdated || (is_repriced && parts.keys().eq(named.keys())) {
            continue;
        }
        let swapped_out = take_swapped_out(&mut parts, &mut named);
        order.swapped_out.retain(|it| it.product != line.product || !swapped_out.contains_key(&it.variant));
        order.swapped_out.extend(swapped_out.iter().map(|(variant, part)| all_of(None, *variant, part)));
        order.swapped_out.truncate(MAX_VARIANTS);
        for (variant, new) in named {
            match parts.entry(variant) {
                Entry::Occupied(mut part) => _ = part.insert(revised(*part.get(), new)),
                Entry::Vacant(part) => _ = part.insert(new),
            }
        }
        merged.insert(line.product, parts);
    }
    merged
}

/// Where each of two reports has as many units of variants that the other lacks, an edit has swapped them. Removes
/// the earlier report's, and returns them.
fn take_swapped_out(known: &mut ByVariant, named: &mut ByVariant) -> ByVariant {
    let only_in = |own: &ByVariant, other: &ByVariant| -> ByVariant {
        own.iter()
            .filter(|(variant, _)| !other.contains_key(variant))
            .map(|(key, part)| (*key, *part))
            .collect()
    };
    let (dropped, added) = (only_in(known, named), only_in(named, known));
    let units = |parts| sum(parts).map(|sum| sum.units);
    let latest = |parts: &ByVariant| parts.values().map(revision).max();
    if units(&dropped) != units(&added) {
        return ByVariant::new();
    }
    let (report, earlier) =
        if latest(&added) >= latest(&dropped) { (known, dropped) } else { (named, added) };
    report.retain(|variant, _| !earlier.contains_key(variant));
    earlier
}

/// In an exchange, one size is refunded and another is sold, so both belong to the order.
pub fn bring_back_refunded(order: &mut Order) {
    if order.swapped_out.is_empty() {
        return;
    }
    let refunds = order.reversals.iter().filter(|it| it.link.is_none() && it.units != Reversal::ALL_UNITS);
    let refunded: HashSet<_> = refunds.map(|it| (it.product, it.variant)).collect();
    let is_refunded = |it: &mut VariantSale| refunded.contains(&(Some(it.product), Some(it.variant)));
    let mut known = parts(&order.confirmed, &order.variants);
    let mut changed = HashSet::default();
    for old in order.swapped_out.extract_if(.., is_refunded) {
        let Some(parts) = known.get_mut(&old.product) else { continue };
        let Some(line) = sum(parts) else { continue };
        parts.entry(old.variant).or_insert(part_of(&line, &old));
        changed.insert(old.product);
    }
    known.retain(|product, _| changed.contains(product));
    put(order, known);
}

/// Gives the confirmed lines the variants from [`merged`], and their sums.
pub fn put(order: &mut Order, merged: Parts) {
    if merged.is_empty() {
        return;
    }
    order.variants.retain(|it| it.link.is_some() || !merged.contains_key(&it.product));
    let mut new = Vec::new();
    for line in &mut order.confirmed {
        let Some(parts) = merged.get(&line.product) else { continue };
        let Sale { units, revenue, cost, is_priced, .. } = sum(parts).unwrap_or(*line);
        *line = Sale { units, revenue, cost, is_priced, ..*line };
        new.extend(parts.iter().map(|(variant, part)| all_of(None, *variant, part)));
    }
    new.truncate(room(&order.variants, None));
    order.variants.extend(new);
}
