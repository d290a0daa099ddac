//! Keeps which variants make up each line of an order.

use foldhash::{HashMap, HashSet};
use vitrine_domain::ProductKey;
use vitrine_domain::order::{Alias, OrderMessage, Sale, VariantSale};

/// This many are kept of the confirmed lines, and as many of all the others.
pub const MAX_VARIANTS: usize = 500;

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

/// A line from before the catalogue knew its name is all of one variant.
pub fn add_renamed(kept: &mut Vec<VariantSale>, link: Option<u64>, line: &Sale, alias: &Alias) {
    let variant = alias.variant.filter(|_| room(kept, link) > 0);
    kept.extend(variant.map(|variant| all_of(link, variant, line)));
}

pub fn all_of(link: Option<u64>, variant: ProductKey, line: &Sale) -> VariantSale {
    let Sale { product, units, revenue, cost, is_priced, revised_at, arrived, .. } = *line;
    VariantSale { link, product, variant, units, revenue, cost, is_priced, revised_at, arrived }
}

pub fn room(kept: &[VariantSale], link: Option<u64>) -> usize {
    MAX_VARIANTS.saturating_sub(kept.iter().filter(|it| it.link.is_some() == link.is_some()).count())
}
