//! Chooses the moments after the split at which pages are scored.

use vitrine_domain::ProductKey;
use vitrine_domain::shopper::steps::Step;

use super::source::{Products, is_sellable};

const MAX_PAGES: usize = 3_000;

/// A step after the split, and the sellable products that a page could have led to.
pub struct Trial<'a> {
    pub step: &'a Step<'a>,
    pub relevant: Vec<ProductKey>,
}

/// Returns trials that are spread evenly over the time after the split, oldest first.
pub fn trials<'a>(future: &'a [Step<'a>], products: &Products) -> Vec<Trial<'a>> {
    let trial = |step: &'a Step<'a>| {
        let mut relevant: Vec<ProductKey> = step.wanted().filter(|key| is_sellable(products, key)).collect();
        relevant.sort_unstable();
        relevant.dedup();
        (!relevant.is_empty()).then_some(Trial { step, relevant })
    };
    let all: Vec<Trial> = future.iter().filter_map(trial).collect();
    let stride = all.len().div_ceil(MAX_PAGES).max(1);
    all.into_iter().step_by(stride).collect()
}
