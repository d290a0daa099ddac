//! The products of one of the shopper's or the audience's best interests.

use vitrine_domain::page::RowKind;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    let interests = &proposals.retrieved.interests;
    for (place, card) in interests.cards.iter().enumerate() {
        let filter = proposals.filter_of_card(card);
        let spec = RowSpec::new(RowKind::Interest, Title::Card(card), filter);
        let widens =
            (proposals.inputs.is_young() || proposals.user.history.is_empty()) && place >= interests.own;
        proposals.add(RowSpec { weight: 0.95, is_mixed: false, widens, ..spec });
    }
}
