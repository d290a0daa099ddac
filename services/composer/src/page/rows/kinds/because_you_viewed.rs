//! The products that are viewed after one of the shopper's two latest, read like it or share its category.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;
use vitrine_domain::snapshot::similarity::ALIKE;
use vitrine_domain::text::are_quoted_alike;
use vitrine_relevance::Source;

use super::proposals::Proposals;

use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    let mut previous = None;
    let sources =
        [[Source::AfterLatest, Source::SimilarToLatest], [Source::AfterSecond, Source::SimilarToSecond]];
    for ([viewed_next, similar], item) in sources.into_iter().zip(&proposals.user.latest) {
        if !item.interaction.viewed() {
            continue;
        }
        let anchor = item.listing;
        // Two products can share a title, and two rows must not.
        let shown = proposals.inputs.summary(anchor);
        if previous
            .replace(shown.clone())
            .is_some_and(|previous| are_quoted_alike(previous.title(), shown.title()))
        {
            continue;
        }
        let [category, _] = anchor.groups;
        let filter = proposals.filter(|candidate| {
            let same_category = category != 0 && category == candidate.listing.groups[0];
            (candidate.weight(viewed_next) > 0.0
                || candidate.weight(similar) >= ALIKE * ALIKE
                || same_category)
                && candidate.listing.no != anchor.no
        });
        let title = Title::About(Template::BecauseYouViewed, anchor);
        proposals.add(RowSpec { is_mixed: false, ..RowSpec::new(RowKind::BecauseYouViewed, title, filter) });
    }
}
