//! Which products are bestsellers, and which are trending.

use vitrine_domain::ProductNo;
use vitrine_domain::shopper::source::RANKED_PER_SOURCE;

use crate::series::{Bucket, Series};

/// With fewer products than this, a theme looks further back.
const ENOUGH: usize = 20;
const TRENDING_LIFT: f32 = 1.3;
const TRENDING_INTENT: f32 = 3.0;
/// The most intent that one source can give a product in a day, by its views, adds and orders.
pub const ONE_SOURCE: f32 = (1 + 2 + 3) as f32 * RANKED_PER_SOURCE as f32;

/// A product's series under each of its names.
pub trait Activity<'a>: Iterator<Item = &'a Series> + Clone {}

impl<'a, T: Iterator<Item = &'a Series> + Clone> Activity<'a> for T {}

fn total<'a>(series: &impl Activity<'a>, now: u32, hours: u32, measure: fn(Bucket) -> f32) -> f32 {
    series.clone().flat_map(|series| series.window(now, hours)).map(measure).sum()
}

/// Returns the intent that one caller without a key could not have made up in a day.
fn proven_intent<'a>(series: &impl Activity<'a>, now: u32, hours: u32) -> f32 {
    let public = total(series, now, hours, |bucket| bucket.public_intent as f32);
    total(series, now, hours, Bucket::intent) - public.min(ONE_SOURCE)
}

/// The better-selling half of what sold in 30 days, best first.
pub fn bestsellers<'a>(
    products: impl Iterator<Item = (ProductNo, impl Activity<'a>)> + Clone,
    now: u32,
) -> Vec<ProductNo> {
    let mut sellers = best_in_widening_window(products, now, 30 * 24, now, |series, hours| {
        total(series, now, hours, |bucket| bucket.orders as f32)
    });
    sellers.truncate((sellers.len() / 2).max(ENOUGH));
    sellers
}

/// Returns the products that did clearly better in 24 hours than their 7-day rate predicted, the most
/// surprising first.
pub fn trending<'a>(
    products: impl Iterator<Item = (ProductNo, impl Activity<'a>)> + Clone,
    now: u32,
) -> Vec<ProductNo> {
    best_in_widening_window(products, now, 24, 8 * 24, |series, hours| {
        let recent = proven_intent(series, now, hours);
        if recent < TRENDING_INTENT {
            return 0.0;
        }
        let expected = total(series, now, 7 * hours, Bucket::intent) / 7.0;
        if recent < TRENDING_LIFT * expected { 0.0 } else { (recent - expected) / (expected + 1.0).sqrt() }
    })
}

/// The products that score above 0, best first, in the first window that has enough with proven activity.
fn best_in_widening_window<'a, A: Activity<'a>>(
    products: impl Iterator<Item = (ProductNo, A)> + Clone,
    now: u32,
    mut hours: u32,
    widest: u32,
    score: impl Fn(&A, u32) -> f32,
) -> Vec<ProductNo> {
    let mut best = Vec::new();
    let mut most_proven = 0;
    loop {
        let mut proven = 0;
        let mut scored = Vec::new();
        for (no, series) in products.clone() {
            let score = score(&series, hours);
            if score > 0.0 {
                proven += usize::from(proven < ENOUGH && proven_intent(&series, now, hours) > 0.0);
                scored.push((score, no));
            }
        }
        if (proven, scored.len()) > (most_proven, best.len()) {
            most_proven = proven;
            best = scored;
        }
        if most_proven >= ENOUGH || hours >= widest {
            best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            return best.into_iter().map(|(_, no)| no).collect();
        }
        hours *= 2;
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::{EventKind, Origin};

    use super::*;

    const NOW: u32 = 100_000;

    fn daily(orders: impl Iterator<Item = (u32, u32)>) -> Series {
        let mut series = Series::default();
        for (days_ago, orders) in orders {
            (0..orders)
                .for_each(|_| series.count(NOW - days_ago * 24, EventKind::Purchase, Origin::Import, NOW));
        }
        series
    }

    #[test]
    fn a_steady_seller_is_no_trend_and_old_sales_count_when_there_are_few() {
        let steady = daily((0..60).map(|day| (day, 10)));
        let rising = daily([(0, 9), (3, 1)].into_iter());
        let old = daily([(100, 50)].into_iter());
        let products = (0..).map(ProductNo).zip([&steady, &rising, &old].map(std::iter::once));
        assert_eq!(trending(products.clone(), NOW), [ProductNo(1)]);
        assert_eq!(bestsellers(products, NOW), [0, 2, 1].map(ProductNo));
    }
}
