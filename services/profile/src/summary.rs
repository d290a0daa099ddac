//! What a shopper's history and orders add up to.

use foldhash::HashSet;
use vitrine_api::profiles::{BoughtSize, Summary};
use vitrine_catalog::Catalog;
use vitrine_domain::Amount;
use vitrine_domain::catalog::interest::PriceBand;
use vitrine_domain::catalog::product::Variant;
use vitrine_domain::catalog::size::Size;
use vitrine_domain::order::Order;
use vitrine_domain::shopper::event::EventKind;
use vitrine_domain::shopper::profile::{Entry, Profile};

use crate::fold::{kept_by, orders_in_format_1};

/// Each size takes the decoding of a product, so only this many categories get one.
const MOST_SIZES: usize = 10;

/// `orders` has the ledger's record of each of the profile's orders, in their order.
pub fn summary(profile: &Profile, orders: &[Option<Box<Order>>], catalog: &Catalog) -> Summary {
    let entries = &profile.history.entries;
    // A sign-in can leave a user with two links to one order, of which the more trusted one counts.
    let mut linked: Vec<_> = profile
        .orders
        .iter()
        .zip(orders)
        .filter_map(|(placed, order)| Some((placed, order.as_deref()?)))
        .collect();
    linked.sort_by_key(|(placed, _)| (placed.order, !placed.origin.is_trusted()));
    linked.dedup_by_key(|(placed, _)| placed.order);

    // The ledger forgets an unconfirmed order before the history does, and a full history one that the ledger has.
    let mut standing: HashSet<_> =
        purchases(entries).map(|it| it.order.map(u64::from).ok_or(it.time)).collect();
    let mut lines = Vec::new();
    for (placed, order) in linked {
        let kept = kept_by(Some(placed), order);
        standing.extend(kept.iter().any(|(sold, _)| sold.orders > 0).then_some(Ok(placed.order)));
        lines.extend(kept);
    }
    lines.extend(orders_in_format_1(profile).flat_map(|order| kept_by(None, &order)));

    let spend = |counts_trusted: bool| {
        let counted = lines.iter().filter(|(_, origin)| counts_trusted || !origin.is_trusted());
        Amount(counted.fold(0, |sum, (sold, _)| sum.saturating_add(sold.revenue.0)))
    };
    let paid = lines.iter().filter(|(sold, _)| sold.units > 0 && sold.revenue.0 > 0);
    let paid = median(paid.map(|(sold, _)| Amount(sold.revenue.0 / sold.units)));
    let looked_at = || median(entries.iter().filter_map(|entry| catalog.resolve(entry.product)?.1.price()));
    Summary {
        orders: standing.len() as u32,
        spend: spend(true),
        unconfirmed_spend: spend(false),
        currency: catalog.table.currency,
        first_seen_at: entries.first().map(|entry| entry.time),
        last_seen_at: entries.last().map(|entry| entry.time),
        price_band: paid.or_else(looked_at).map(PriceBand::of),
        sizes: sizes(entries, catalog),
    }
}

fn purchases(entries: &[Entry]) -> impl DoubleEndedIterator<Item = &Entry> {
    entries.iter().filter(|entry| entry.kind == EventKind::Purchase)
}

fn median(prices: impl Iterator<Item = Amount>) -> Option<Amount> {
    let mut prices: Vec<Amount> = prices.collect();
    let middle = prices.len().checked_sub(1)? / 2;
    Some(*prices.select_nth_unstable(middle).1)
}

fn sizes(entries: &[Entry], catalog: &Catalog) -> Vec<BoughtSize> {
    let mut categories = HashSet::default();
    let sized = purchases(entries).rev().filter(|entry| entry.size != Size::default());
    let listed = sized.filter_map(|entry| Some((entry.size, catalog.resolve(entry.product)?.1)));
    let latest =
        listed.filter(|(_, listed)| categories.insert(catalog.table.groups(*listed)[0])).take(MOST_SIZES);
    let named = latest.filter_map(|(size, listed)| {
        let product = listed.product();
        Some(BoughtSize { size: label(size, &product.variants)?, category: product.category.join(" > ") })
    });
    named.collect()
}

/// A history keeps only a size's code, which sizes far apart can share. If the product has both, neither is named.
fn label(size: Size, variants: &[Variant]) -> Option<String> {
    let labels: Vec<&str> =
        variants.iter().filter(|it| Size::of(it) == size).filter_map(Size::label).collect();
    // Of `32/30` and `32/34`, the code stands for the waist alone.
    let starts: Vec<&str> =
        labels.iter().filter_map(|label| label.split('/').next()).map(str::trim).collect();
    let agree = |labels: &Vec<&str>| labels.iter().all(|label| label.eq_ignore_ascii_case(labels[0]));
    Some([labels, starts].into_iter().find(agree)?.first()?.to_string())
}
