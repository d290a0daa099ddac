//! Chooses the moments after the split at which pages are scored.

use vitrine_domain::ProductKey;
use vitrine_domain::shopper::steps::Step;

use super::source::{Articles, is_sellable};

const MOST_PAGES: usize = 3_000;

/// A step after the split, and the sellable products that a page could have led to.
pub struct Trial<'a> {
    pub step: &'a Step<'a>,
    pub wanted: Vec<ProductKey>,
}

/// Spread evenly over the time after the split, oldest first.
pub fn trials<'a>(future: &'a [Step<'a>], articles: &Articles) -> Vec<Trial<'a>> {
    let trial = |step: &'a Step<'a>| {
        let mut wanted: Vec<ProductKey> = step.wanted().filter(|key| is_sellable(articles, key)).collect();
        wanted.sort_unstable();
        wanted.dedup();
        (!wanted.is_empty()).then_some(Trial { step, wanted })
    };
    let all: Vec<Trial> = future.iter().filter_map(trial).collect();
    let stride = all.len().div_ceil(MOST_PAGES).max(1);
    all.into_iter().step_by(stride).collect()
}
