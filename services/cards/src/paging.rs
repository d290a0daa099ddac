//! The next products of a card's list.

use std::cmp::Reverse;

use foldhash::HashSet;
use vitrine_api::cards::BrowseRequest;
use vitrine_domain::engagement::EngagementSignals;
use vitrine_domain::{ProductNo, keep_best, keep_best_unsorted};

/// Returns the products, and how many of the first were picked by hand. Those are the first `picked` of `products`
/// too. The others follow by what sells, and then in the theme's order. Promoted products that rank lower come last.
pub fn next(
    products: &[ProductNo],
    picked: usize,
    engagement: &EngagementSignals,
    request: &BrowseRequest,
) -> (Vec<ProductNo>, usize) {
    let left_out: HashSet<ProductNo> = request.left_out.iter().copied().collect();
    let mut best = Vec::new();
    let mut worst = None;
    let wanted: HashSet<ProductNo> =
        request.promoted.iter().copied().filter(|no| !left_out.contains(no)).collect();
    for (index, no) in products.iter().enumerate() {
        // A score's bits sort as the score does.
        let rank = match request.is_by_number {
            true => (Reverse(0), no.index()),
            false if index < picked => (Reverse(u32::MAX), index),
            false => (Reverse(engagement.listing_score(*no).to_bits()), index),
        };
        if worst.is_none_or(|worst| rank < worst) && Some(*no) > request.after && !left_out.contains(no) {
            best.push((rank, *no));
        }
        if best.len() > 2 * request.count {
            keep_best_unsorted(&mut best, request.count, Ord::cmp);
            worst = best.iter().map(|(rank, _)| *rank).max();
        }
    }
    keep_best(&mut best, request.count, Ord::cmp);
    let picked = best.iter().take_while(|((score, _), _)| *score == Reverse(u32::MAX)).count();
    let mut best: Vec<ProductNo> = best.into_iter().map(|(_, no)| no).collect();
    if !wanted.is_empty() {
        let lower = Vec::from_iter(products.iter().filter(|no| wanted.contains(no) && !best.contains(no)));
        best.extend(lower);
    }
    (best, picked)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::browse::tests::request;

    #[test]
    fn picked_products_lead_and_the_others_follow_by_merit_and_then_in_the_themes_order() {
        let products = [6, 5, 4, 3, 2, 1, 0].map(ProductNo);
        let engagement = EngagementSignals {
            listing_scores: [0.0, 9.0, 0.0, 4.0, 0.0, 2.0].into_iter().collect(),
            ..Default::default()
        };
        let next = |request: BrowseRequest| {
            let (products, picked) = next(&products, 2, &engagement, &request);
            (products.iter().map(|no| no.0).collect::<Vec<_>>(), picked)
        };
        assert_eq!(next(request()), (vec![6, 5, 1, 3, 4, 2, 0], 2));
        let left_out = vec![ProductNo(6), ProductNo(1)];
        assert_eq!(
            next(BrowseRequest { left_out: left_out.clone(), count: 2, ..request() }),
            (vec![5, 3], 1)
        );
        let promoted = [0, 1, 9].map(ProductNo).into();
        assert_eq!(next(BrowseRequest { promoted, count: 3, ..request() }), (vec![6, 5, 1, 0], 2));
        let by_number =
            BrowseRequest { left_out, is_by_number: true, after: Some(ProductNo(0)), ..request() };
        assert_eq!(next(by_number), (vec![2, 3, 4, 5], 0));
    }
}
