//! Keeping the candidates in order of score.

use vitrine_relevance::Candidate;

/// Sorts the candidates best first after their scores have changed. Equal ones keep their order.
pub fn restore(candidates: &mut [Candidate]) {
    if !candidates.is_sorted_by(|a, b| a.score >= b.score) {
        candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}
