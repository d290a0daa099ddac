//! The best products that a shopper's history has led to.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

/// A product suits the shopper if it has one of this many of their best interests.
const INTERESTS: usize = 3;

pub fn propose(proposals: &mut Proposals) {
    if proposals.user.history.is_empty() {
        return;
    }
    let interests = &proposals.user.interests;
    let is_young = proposals.inputs.is_young();
    let filter = proposals.filter(|candidate| {
        // A model has weighed a popular product for this shopper too. Without one it would only be filler.
        (!is_young && candidate.signals.is_some())
            || candidate.is_related()
            || interests.iter().take(INTERESTS).any(|it| candidate.listing.matches(it.interest))
    });
    let spec = RowSpec::new(RowKind::PickedForYou, Title::Plain(Template::PickedForYou), filter);
    let first = RowSpec { may_be_short: true, ..spec };
    proposals.add(first);
    proposals.add(RowSpec { title: Title::Plain(Template::MorePicks), weight: 0.85, ..first });
}
