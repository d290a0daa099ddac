//! Keeps which variants make up each line of an order.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use foldhash::{HashMap, HashSet};
use vitrine_domain::ProductKey;
use vitrine_domain::order::{Alias, Order, OrderMessage, Sale, VariantSale};

use super::lines::{add, revised};

/// This many are kept of the confirmed lines, and as many of all the others.
const MAX_VARIANTS: usize = 500;

/// Each product's variants with their units, sorted.
type Units = HashMap<ProductKey, Vec<(ProductKey, u32)>>;

fn units<'a>(variants: impl Iterator<Item = &'a VariantSale>) -> Units {
    let mut units = Units::default();
    variants.for_each(|it| units.entry(it.product).or_default().push((it.variant, it.units)));
    units.values_mut().for_each(|list| list.sort_unstable());
    units
}

/// A line has the variants of the latest report that names any, at the prices that hold. `lines` are those of
/// `link`, with the message taken.
pub fn take(kept: &mut Vec<VariantSale>, link: Option<u64>, lines: &[Sale], message: &OrderMessage) {
    if message.variants.is_empty() {
        return;
    }
    let known = units(kept.iter().filter(|it| it.link == link));
    let named = units(message.variants.iter());
    let reported: HashMap<_, _> = message.sales.iter().map(|sale| (sale.product, sale)).collect();
    let holds = |line: &&Sale| {
        let Some((sale, named)) = reported.get(&line.product).zip(named.get(&line.product)) else {
            return false;
        };
        let is_latest = (sale.revised_at, sale.arrived) == (line.revised_at, line.arrived);
        match known.get(&line.product) {
            Some(known) if known == named => sale.is_priced && (is_latest || sale.revenue == line.revenue),
            Some(_) => is_latest,
            None => sale.units == line.units,
        }
    };
    let replaced: HashSet<ProductKey> = lines.iter().filter(holds).map(|line| line.product).collect();
    kept.retain(|it| it.link != link || !replaced.contains(&it.product));
    let new = message.variants.iter().filter(|it| replaced.contains(&it.product));
    kept.extend(new.take(room(kept, link)).map(|it| VariantSale { link, ..*it }));
}

/// Each product's variants, as lines of their own.
pub type Parts = HashMap<ProductKey, BTreeMap<ProductKey, Sale>>;

/// Leaves out a line whose variants do not account for every unit.
fn parts(lines: &[Sale], variants: &[VariantSale]) -> Parts {
    let lines: HashMap<_, _> = lines.iter().map(|line| (line.product, line)).collect();
    let mut parts = Parts::default();
    for it in variants.iter().filter(|it| it.link.is_none()) {
        let VariantSale { product, variant, units, revenue, cost, is_priced, revised_at, arrived, .. } = *it;
        if let Some(line) = lines.get(&product) {
            let part = Sale { units, revenue, cost, is_priced, revised_at, arrived, ..**line };
            parts.entry(product).or_default().insert(variant, part);
        }
    }
    parts.retain(|product, parts| sum(parts).is_some_and(|sum| sum.units == lines[product].units));
    parts
}

fn sum(parts: &BTreeMap<ProductKey, Sale>) -> Option<Sale> {
    parts.values().copied().reduce(|mut sum, part| {
        add(&mut sum, part);
        sum
    })
}

/// A trusted report revises only the variants that it names, as it does only the products that it names. Returns
/// what that makes of the confirmed lines, where both they and the message name their variants.
pub fn merged(order: &Order, message: &OrderMessage) -> Parts {
    let mut merged = Parts::default();
    if message.variants.is_empty() || order.variants.is_empty() {
        return merged;
    }
    let mut known = parts(&order.confirmed, &order.variants);
    let mut named = parts(&message.sales, &message.variants);
    let revision = |sale: &Sale| (sale.revised_at, sale.arrived);
    for line in &order.confirmed {
        let Some((mut parts, named)) = known.remove(&line.product).zip(named.remove(&line.product)) else {
            continue;
        };
        // A report of the product as a whole holds over earlier ones, and its prices over a repeat without any.
        let is_outdated = parts.values().chain(named.values()).all(|part| revision(part) < revision(line));
        let is_repriced = sum(&parts).is_some_and(|sum| sum.revenue != line.revenue);
        if is_outdated || (is_repriced && parts.keys().eq(named.keys())) {
            continue;
        }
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

/// A line from before the catalogue knew its name is all of one variant.
pub fn add_renamed(kept: &mut Vec<VariantSale>, link: Option<u64>, line: &Sale, alias: &Alias) {
    let variant = alias.variant.filter(|_| room(kept, link) > 0);
    kept.extend(variant.map(|variant| all_of(link, variant, line)));
}

fn all_of(link: Option<u64>, variant: ProductKey, line: &Sale) -> VariantSale {
    let Sale { product, units, revenue, cost, is_priced, revised_at, arrived, .. } = *line;
    VariantSale { link, product, variant, units, revenue, cost, is_priced, revised_at, arrived }
}

fn room(kept: &[VariantSale], link: Option<u64>) -> usize {
    MAX_VARIANTS.saturating_sub(kept.iter().filter(|it| it.link.is_some() == link.is_some()).count())
}
