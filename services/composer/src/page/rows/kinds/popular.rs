//! The products that have had recent activity.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    if proposals.inputs.signals.products.is_empty() {
        return;
    }
    let filter = proposals.filter(|candidate| candidate.signals.is_some_and(|it| it.popularity > 0.0));
    // A shopper with a history should rather see the same products under a personal title.
    // A new visitor should rather see another part of the shop than a second such row.
    let [weight, of_second] = if proposals.user.history.is_empty() { [0.85, 0.4] } else { [0.8, 0.68] };
    let first = RowSpec { weight, ..RowSpec::new(RowKind::Popular, Title::Plain(Template::Popular), filter) };
    proposals.add(first);
    proposals.add(RowSpec { title: Title::Plain(Template::MorePopular), weight: of_second, ..first });
}
