//! The products that the shopper has looked at and not bought since.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    if proposals.user.history.is_empty() {
        return;
    }
    let filter =
        proposals.filter_with_viewed(|candidate| candidate.interaction.is_some_and(|it| it.undecided));
    let spec = RowSpec::new(RowKind::KeepShopping, Title::Plain(Template::KeepShopping), filter);
    proposals.add(RowSpec { is_mixed: false, may_be_short: true, ..spec });
}

/// Returns whether the shopper has looked at enough products for a row of them.
pub fn can_fill(proposals: &Proposals) -> bool {
    proposals.user.history.iter().filter(|it| it.interaction.undecided).count()
        >= proposals.inputs.shortest_row()
}
