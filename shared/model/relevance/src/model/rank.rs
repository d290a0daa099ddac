//! Scoring a pool of candidates and sorting it.

use vitrine_domain::snapshot::learned::Tree;

use super::explain;
use super::features::Extractor;
use super::forest::Columns;
use crate::catalog::CatalogView;
use crate::signal::Signal;
use crate::sources::{Candidate, Pool};
use crate::user::UserFeatures;

pub struct Ranked<'a> {
    /// The best candidate is first. A candidate's index here is its rank.
    pub candidates: Vec<Candidate<'a>>,
    extractor: Extractor,
    trees: &'a [Tree],
}

impl<'a> Ranked<'a> {
    /// `adjust` gives a factor for whatever the model does not know of, such as clicks on the page.
    pub fn new(
        pool: &Pool<'a, impl CatalogView<'a>>,
        user: &UserFeatures,
        adjust: impl Fn(&Candidate<'a>) -> f32,
    ) -> Self {
        let signals = pool.catalog().signals();
        let trees = &signals.learned.trees;
        let extractor = Extractor::new(signals, user);
        let candidates = pool.candidates();
        let mut scores = Columns::extract(&extractor, candidates).scores(trees);
        scores.iter_mut().zip(candidates).for_each(|(score, candidate)| *score *= adjust(candidate));
        let total: f32 = scores.iter().sum();

        // A key has the inverted score above the index, so that equal scores keep the order of their sources.
        let mut keys: Vec<u64> =
            (0..).zip(&scores).map(|(index, score)| u64::from(!score.to_bits()) << 32 | index).collect();
        keys.sort_unstable();
        let scored = |key: u64| {
            let index = key as u32 as usize;
            Candidate { score: scores[index] / total, ..candidates[index] }
        };
        Self { candidates: keys.into_iter().map(scored).collect(), extractor, trees }
    }

    /// Returns each signal's share of the candidate's score, largest first.
    pub fn explain(&self, candidate: &Candidate) -> Vec<(Signal, f32)> {
        explain::shares(&self.extractor, self.trees, self.extractor.features(candidate))
    }
}

#[cfg(test)]
mod tests {
    use vitrine_domain::ProductNo;
    use vitrine_domain::shopper::event::EventKind;

    use super::*;
    use crate::fixture::{Shop, rounded, shopper};
    use crate::sources::Source;

    #[test]
    fn scores_are_shares_of_the_total_and_explanations_split_them_by_signal() {
        let shop = Shop::new(3);
        let shopper = shopper(EventKind::View, &[]);
        let mut pool = Pool::new(&shop);
        pool.emit(ProductNo(2), [(Source::BoughtWith, 1.0)]);
        pool.emit(ProductNo(0), [(Source::BoughtWith, 1.0)]);
        pool.emit(ProductNo(1), [(Source::BoughtWith, 1.0), (Source::ViewedNext, 0.4)]);
        let doubled = |candidate: &Candidate| if candidate.listing.no.0 == 1 { 2.0 } else { 1.0 };
        let ranked = Ranked::new(&pool, &UserFeatures::new(&&shop, &shopper), doubled);

        // The scores are 0.1, 0.1 and 2 × (0.1 + 0.75 × 0.4). The equal ones stay in the order of the pool.
        let scores: Vec<_> =
            ranked.candidates.iter().map(|it| (it.listing.no.0, rounded(it.score))).collect();
        assert_eq!(scores, [(1, 0.8), (2, 0.1), (0, 0.1)]);
        let shares = ranked.explain(&ranked.candidates[0]);
        let shares: Vec<_> = shares.iter().map(|(signal, share)| (signal.name, rounded(*share))).collect();
        assert_eq!(shares, [("viewed_next", 0.75), ("bought_with", 0.25)]);
    }
}
