//! The products of one of the shopper's or the audience's best interests.

use vitrine_domain::page::RowKind;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    let interests = &proposals.retrieved.interests;
    for (place, card) in interests.cards.iter().enumerate() {
        let theme = proposals.inputs.shelf.theme_of(card);
        // The interest is tested first, since few candidates match it.
        let filter = proposals.filter(|it| it.listing.matches(card.interest) && theme.contains(it.listing));
        let spec = RowSpec::new(RowKind::Interest, Title::Card(card), filter);
        let widens = proposals.inputs.is_young() && place >= interests.own;
        proposals.add(RowSpec { weight: 0.95, is_mixed: false, widens, ..spec });
    }
}
