//! The scores of Vitrine's pages and of the baselines, as a table.

use std::collections::HashSet;
use std::fmt;

use vitrine_domain::ProductKey;

use super::metrics::{Grid, Mean, Shown, is_hit, variety};
use super::source::Products;
use super::trial::Trial;

const COLUMNS: [&str; 3] = ["vitrine", "bestsellers", "recently viewed"];

pub struct Report<'a> {
    grid: &'a Grid,
    products: &'a Products,
    scores: [Scores; COLUMNS.len()],
}

#[derive(Default)]
struct Scores {
    n2dcg: Mean,
    /// Vitrine's n2dcg less this baseline's, page by page.
    gain: Mean,
    hits: Mean,
    discovery: Mean,
    collection_hits: Mean,
    variety: Mean,
    shown: HashSet<ProductKey>,
}

impl<'a> Report<'a> {
    pub fn new(grid: &'a Grid, products: &'a Products) -> Self {
        Self { grid, products, scores: Default::default() }
    }

    pub fn add(
        &mut self,
        Trial { step, relevant }: &Trial,
        ours: Shown,
        collection_hit: bool,
        baselines: [Shown; 2],
    ) {
        let grid = self.grid;
        let products = self.products;
        let shopper = step.shopper;
        let is_new = |key: &ProductKey| step.before.iter().all(|entry| entry.product != *key);
        let new: Vec<ProductKey> = relevant.iter().copied().filter(is_new).collect();
        let category =
            |key: &ProductKey| Some(&products.get(key)?.product.category).filter(|path| !path.is_empty());
        for (scores, page) in self.scores.iter_mut().zip([&ours].into_iter().chain(&baselines)) {
            scores.n2dcg.add(shopper, grid.n2dcg(page, relevant));
            scores.hits.add(shopper, Some(is_hit(page, relevant).into()));
            scores.discovery.add(shopper, grid.n2dcg(page, &new));
            scores.variety.add(shopper, variety(page, category));
            scores.shown.extend(page.iter().flatten());
        }
        self.scores[0].collection_hits.add(shopper, Some(collection_hit.into()));
        for (scores, page) in self.scores[1..].iter_mut().zip(&baselines) {
            let both = grid.n2dcg(&ours, relevant).zip(grid.n2dcg(page, relevant));
            scores.gain.add(shopper, both.map(|(ours, theirs)| ours - theirs));
        }
    }
}

impl fmt::Display for Report<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let means = |metric: fn(&Scores) -> &Mean| {
            let estimates = self.scores.each_ref().map(|scores| metric(scores).estimate());
            estimates.map(|it| it.map_or("-".into(), |(mean, margin)| format!("{mean:.3} ± {margin:.3}")))
        };
        let sellable = self.products.values().filter(|listed| listed.is_sellable).count() as f64;
        let coverage = |scores: &Scores| format!("{:.3}", scores.shown.len() as f64 / sellable);
        for (name, [ours, bestsellers, recent]) in [
            ("", COLUMNS.map(String::from)),
            ("n2dcg", means(|scores| &scores.n2dcg)),
            ("vitrine's gain in n2dcg", means(|scores| &scores.gain)),
            ("hit rate", means(|scores| &scores.hits)),
            ("discovery", means(|scores| &scores.discovery)),
            ("collection-card hit rate", means(|scores| &scores.collection_hits)),
            ("catalogue coverage", self.scores.each_ref().map(coverage)),
            ("variety", means(|scores| &scores.variety)),
        ] {
            writeln!(f, "{name:<24}{ours:>18}{bestsellers:>18}{recent:>18}")?;
        }
        write!(f, "\n± gives a 95% confidence interval, clustered by shopper.")
    }
}
