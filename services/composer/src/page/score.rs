//! Scoring candidates: roughly, the chance that each is what the shopper wants next.

use super::Inputs;
use super::pool::{Candidate, Pool};
use super::taste::Taste;

const BOUGHT_WITH: f32 = 0.15;
const AFFINITY: f32 = 0.1;
const POPULARITY: f32 = 0.2;

/// What a score is the sum of.
#[derive(Debug, Clone, Copy, Default)]
pub struct Parts {
    pub seen: f32,
    pub habit: f32,
    pub viewed_next: f32,
    pub bought_with: f32,
    pub affinity: f32,
    pub popularity: f32,
}

impl Parts {
    /// Each with its name, and its reason in words.
    pub fn named(self) -> [(&'static str, &'static str, f32); 6] {
        [
            ("seen", "The shopper looked at it lately", self.seen),
            ("habit", "The shopper has bought it before", self.habit),
            ("viewed_next", "Others viewed it after what this shopper viewed", self.viewed_next),
            ("bought_with", "It is often bought with what this shopper chose", self.bought_with),
            ("affinity", "It matches the shopper's interests", self.affinity),
            ("popularity", "It does well with all shoppers", self.popularity),
        ]
    }
}

/// The pool's candidates, best first.
pub fn rank<'a>(inputs: &Inputs, taste: &Taste, pool: Pool<'a>) -> Vec<Candidate<'a>> {
    let mut candidates = pool.candidates;
    let habits = inputs.signals.habits;
    // Stands in for the popularity of a product that nobody has seen yet.
    let unseen = 0.1 / inputs.shelf.listings.len().max(1) as f32;
    // A shopper who orders many things at once wants more than one of them next.
    let appetite = taste.own.iter().map(|(trace, _)| trace.habit).sum::<f32>().max(1.0);
    for Candidate { listing, parts, score, .. } in &mut candidates {
        let performance = |signals: &vitrine_domain::signals::ProductSignals| {
            signals.popularity * (signals.clicks * signals.conversion.sqrt()).sqrt()
        };
        let performance = inputs.signals.of(listing.no).map_or(0.0, performance) + unseen;
        let liked = taste
            .subjects
            .iter()
            .filter(|subject| subject.affinity > 0.0 && listing.matches(subject.card.interest));
        let affinity: f32 =
            liked.map(|subject| subject.affinity * (performance / subject.card.audience).min(1.0)).sum();
        *parts = Parts {
            seen: parts.seen * habits.revisit * 0.6,
            habit: parts.habit * habits.reorder,
            viewed_next: parts.viewed_next * (1.0 - habits.revisit),
            bought_with: parts.bought_with * BOUGHT_WITH,
            affinity: affinity * AFFINITY,
            popularity: performance * POPULARITY * appetite,
        };
        *score = parts.named().iter().map(|(.., part)| part).sum();
    }
    // Stable, so that equal scores keep the order of their sources.
    candidates.sort_by_cached_key(|candidate| std::cmp::Reverse(candidate.score.to_bits()));
    candidates.iter_mut().for_each(|candidate| super::kinds::mark(inputs, taste, candidate));
    candidates
}
