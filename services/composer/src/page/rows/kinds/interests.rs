//! The products of one of the shopper's or the audience's best interests.

use vitrine_domain::page::RowKind;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    for card in proposals.interests {
        let theme = proposals.inputs.shelf.theme_of(card);
        // The interest is tested first, since few candidates match it.
        let filter = proposals.filter(|it| it.listing.matches(card.interest) && theme.contains(it.listing));
        let spec = RowSpec::new(RowKind::Interest, Title::Card(card), filter);
        proposals.add(RowSpec { weight: 0.95, is_mixed: false, ..spec });
    }
}
