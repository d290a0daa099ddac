//! Which products are bestsellers, and which are trending.

use vitrine_domain::ProductNo;

use crate::series::{Bucket, Series};

/// With fewer products than this, a theme looks further back.
const ENOUGH: usize = 20;
const TRENDING_LIFT: f32 = 1.3;
const TRENDING_INTENT: f32 = 3.0;

/// A product's series under each of its names.
pub trait Activity<'a>: Iterator<Item = &'a Series> + Clone {}

impl<'a, T: Iterator<Item = &'a Series> + Clone> Activity<'a> for T {}

fn total<'a>(series: &impl Activity<'a>, now: u32, hours: u32, measure: fn(Bucket) -> f32) -> f32 {
    series.clone().flat_map(|series| series.window(now, hours)).map(measure).sum()
}

/// The better-selling half of what sold in 30 days, best first.
pub fn bestsellers<'a>(
    products: impl Iterator<Item = (ProductNo, impl Activity<'a>)> + Clone,
    now: u32,
) -> Vec<ProductNo> {
    let mut sellers = best_in_widening_window(products, 30 * 24, now, |series, hours| {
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
    best_in_widening_window(products, 24, 8 * 24, |series, hours| {
        let recent = total(series, now, hours, Bucket::intent);
        if recent < TRENDING_INTENT {
            return 0.0;
        }
        let expected = total(series, now, 7 * hours, Bucket::intent) / 7.0;
        if recent < TRENDING_LIFT * expected { 0.0 } else { (recent - expected) / (expected + 1.0).sqrt() }
    })
}

/// The products that score above 0, best first, in the first window that has enough of them.
fn best_in_widening_window<A>(
    products: impl Iterator<Item = (ProductNo, A)> + Clone,
    mut hours: u32,
    widest: u32,
    score: impl Fn(&A, u32) -> f32,
) -> Vec<ProductNo> {
    let mut best = Vec::new();
    loop {
        let scored = products.clone().map(|(no, series)| (score(&series, hours), no));
        let scored: Vec<_> = scored.filter(|(score, _)| *score > 0.0).collect();
        if scored.len() > best.len() {
            best = scored;
        }
        if best.len() >= ENOUGH || hours >= widest {
            best.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
            return best.into_iter().map(|(_, no)| no).collect();
        }
        hours *= 2;
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::shopper::event::EventKind;

    use super::*;

    const NOW: u32 = 100_000;

    fn daily(orders: impl Iterator<Item = (u32, u32)>) -> Series {
        let mut series = Series::default();
        for (days_ago, orders) in orders {
            (0..orders).for_each(|_| series.count(NOW - days_ago * 24, EventKind::Purchase, NOW));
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
