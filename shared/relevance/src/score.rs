//! Scoring a pool.

use vitrine_domain::learned::Tree;

use crate::features::Context;
use crate::forest::Columns;
use crate::{Candidate, CatalogView, Pool, UserFeatures};

pub struct Ranked<'a> {
    /// Best first.
    pub candidates: Vec<Candidate<'a>>,
    pub(crate) context: Context,
    pub(crate) trees: &'a [Tree],
}

impl<'a, G: CatalogView<'a>> Pool<'a, G> {
    pub(crate) fn columns(&self, context: &Context) -> Columns {
        context.columns(&self.candidates)
    }

    /// `adjust` gives a factor for whatever the model does not know of, such as clicks on the page.
    pub fn rank(self, user: &UserFeatures, adjust: impl Fn(&Candidate<'a>) -> f32) -> Ranked<'a> {
        let signals = self.goods.signals();
        let (context, trees) = (Context::new(signals, user), &signals.learned.trees);
        let mut scores = self.columns(&context).scores(trees);
        scores.iter_mut().zip(&self.candidates).for_each(|(score, candidate)| *score *= adjust(candidate));
        let total: f32 = scores.iter().sum();
        // Equal scores keep the order of their sources.
        let mut order: Vec<u64> =
            (0..).zip(&scores).map(|(place, score)| u64::from(!score.to_bits()) << 32 | place).collect();
        order.sort_unstable();
        let ranked = |key: u64| {
            let place = key as u32 as usize;
            Candidate { score: scores[place] / total, ..self.candidates[place] }
        };
        Ranked { candidates: order.into_iter().map(ranked).collect(), context, trees }
    }
}
