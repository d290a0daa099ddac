//! A shop's article cards, and which of them suit each interest.

use std::sync::Arc;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::page::Content;
use crate::{InterestId, keep_best};

/// What an article card's id is made from, in place of a theme's slug. No slug has a space.
pub const ARTICLE_SLUG: &str = "article card";

/// An index into [`Articles::cards`], and how well that article suits.
pub type ScoredArticle = (u32, f32);

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Articles {
    /// The article cards, newest first.
    pub cards: Vec<Arc<Content>>,
    /// Maps an interest to an index into `matches`. Interests with the same first facet share an entry.
    pub by_interest: HashMap<InterestId, u32>,
    pub matches: Vec<Vec<ScoredArticle>>,
    /// The indexes of the articles that suit the whole audience, best first, followed by the newest.
    pub of_audience: Vec<u32>,
}

impl Articles {
    /// Returns the best articles for interests with these strengths, best first. The newer article wins a
    /// tie.
    pub fn best_for(
        &self,
        interests: impl Iterator<Item = (InterestId, f32)>,
        count: usize,
    ) -> Vec<ScoredArticle> {
        let mut scores: HashMap<u32, f32> = HashMap::default();
        for (interest, strength) in interests {
            for (article, score) in
                self.by_interest.get(&interest).iter().flat_map(|at| &self.matches[**at as usize])
            {
                *scores.entry(*article).or_default() += strength * score;
            }
        }
        let mut best: Vec<ScoredArticle> = scores.into_iter().collect();
        keep_best(&mut best, count, |a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
        best
    }
}

/// Adds the articles of `others` that `chosen` lacks, with a score of 0, until it holds `count`.
pub fn top_up(chosen: &mut Vec<ScoredArticle>, others: impl Iterator<Item = u32>, count: usize) {
    for other in others.take(count) {
        if chosen.len() < count && !chosen.iter().any(|(article, _)| *article == other) {
            chosen.push((other, 0.0));
        }
    }
}
