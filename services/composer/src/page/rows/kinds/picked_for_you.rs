//! The best products that a shopper's history has led to.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;
use vitrine_domain::snapshot::similarity::ALIKE;
use vitrine_relevance::{Candidate, Source};

use super::keep_shopping;
use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

/// A product suits the shopper if it has one of this many of their best interests.
const INTERESTS: usize = 3;

/// This is the weight of a text that is just [`ALIKE`] that of a product with half of the shopper's attention.
const CLOSE_TEXT: f32 = 0.5 * ALIKE * ALIKE;

pub fn propose(proposals: &mut Proposals) {
    if proposals.user.history.is_empty() {
        return;
    }
    let interests = &proposals.user.interests;
    let is_young = proposals.inputs.is_young();
    let suits = |candidate: &Candidate| {
        // A model has weighed a popular product for this shopper too. Without one it would only be filler.
        let is_tied = if is_young {
            is_close(candidate)
        } else {
            candidate.signals.is_some() || candidate.is_related()
        };
        is_tied || interests.iter().take(INTERESTS).any(|it| candidate.listing.matches(it.interest))
    };
    let spec =
        RowSpec::new(RowKind::PickedForYou, Title::Plain(Template::PickedForYou), proposals.filter(suits));
    let first = RowSpec { may_be_short: true, ..spec };
    let mut second = RowSpec { title: Title::Plain(Template::MorePicks), weight: 0.85, ..first };
    // Viewed products that are too few for a row of their own end the second.
    if proposals.sets_viewed_apart() && !keep_shopping::can_fill(proposals) {
        second = RowSpec { filter: proposals.filter_with_viewed(suits), may_lead: false, ..second };
    }
    proposals.add(first);
    proposals.add(second);
}

/// Returns whether more than a few shared words lead from the shopper's products to the candidate.
fn is_close(candidate: &Candidate) -> bool {
    let others = [Source::ViewedNext, Source::TwoSteps, Source::BoughtWith, Source::Alike, Source::Nearby];
    candidate.interaction.is_some()
        || candidate.weight(Source::Similar) >= CLOSE_TEXT
        || others.into_iter().any(|source| candidate.weight(source) > 0.0)
}
