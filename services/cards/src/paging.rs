//! One page of a card's products, in the order of what sells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use vitrine_domain::catalog::sellable::Sellable;
use vitrine_domain::engagement::EngagementSignals;
use vitrine_domain::{Error, ProductNo, Result};

/// A sort key: the bits of a product's score, which sort as the score does, and then its index in the theme's
/// order.
type Rank = (Reverse<u32>, usize);

/// Returns the page, and the token of the next one.
pub fn page(
    products: &[ProductNo],
    sellable: &Sellable,
    engagement: &EngagementSignals,
    token: &str,
    size: usize,
) -> Result<(Vec<ProductNo>, String)> {
    let after = resume(products, token)?;
    // The heap keeps one more product than the page, to tell whether another page follows.
    let mut best: BinaryHeap<Rank> = BinaryHeap::with_capacity(size + 1);
    for (index, no) in products.iter().enumerate().filter(|(_, no)| sellable.contains(**no)) {
        let rank = (Reverse(engagement.listing_score(*no).to_bits()), index);
        if Some(rank) <= after {
            continue;
        }
        if best.len() <= size {
            best.push(rank);
        } else if let Some(mut worst) = best.peek_mut().filter(|worst| rank < **worst) {
            *worst = rank;
        }
    }
    let best = best.into_sorted_vec();
    let token = |(Reverse(score), index): Rank| format!("{score}-{index}-{}", products[index].0);
    let next = if best.len() > size { token(best[size - 1]) } else { String::new() };
    Ok((best.iter().take(size).map(|(_, index)| products[*index]).collect(), next))
}

/// Returns the rank after which a page starts. A token also names the last product shown, so that paging
/// survives a harvest.
fn resume(products: &[ProductNo], token: &str) -> Result<Option<Rank>> {
    if token.is_empty() {
        return Ok(None);
    }
    let numbers: Option<Vec<u32>> = token.splitn(3, '-').map(|part| part.parse().ok()).collect();
    let Some(&[score, index, last]) = numbers.as_deref() else {
        return Err(Error::invalid("page_token is not one that this call gave"));
    };
    Ok(Some((Reverse(score), products.iter().position(|no| no.0 == last).unwrap_or(index as usize))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_follow_merit_and_then_the_themes_order_and_skip_what_is_sold_out() {
        let products = [6, 5, 4, 3, 2, 1, 0].map(ProductNo);
        let sellable = Sellable([0, 1, 2, 3, 5, 6].into_iter().collect());
        let engagement = EngagementSignals {
            listing_scores: [0.0, 2.5, 0.0, 2.5, 9.0, 0.5].into_iter().collect(),
            ..EngagementSignals::default()
        };
        let mut token = String::new();
        let mut pages = Vec::new();
        while pages.is_empty() || !token.is_empty() {
            let shown;
            (shown, token) = page(&products, &sellable, &engagement, &token, 2).unwrap();
            pages.push(shown.iter().map(|no| no.0).collect::<Vec<_>>());
        }
        assert_eq!(pages, [[3, 1], [5, 6], [2, 0]]);
        assert!(page(&products, &sellable, &engagement, "1-2", 2).is_err());
    }
}
