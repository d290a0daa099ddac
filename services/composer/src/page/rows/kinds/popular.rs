//! The products that have had recent activity.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    let filter = proposals.filter(|candidate| candidate.signals.is_some_and(|it| it.popularity > 0.0));
    // A shopper with a history should rather see the same products under a personal title.
    let weight = if proposals.user.history.is_empty() { 0.95 } else { 0.8 };
    let first = RowSpec { weight, ..RowSpec::new(RowKind::Popular, Title::Plain(Template::Popular), filter) };
    proposals.add(first);
    proposals.add(RowSpec { title: Title::Plain(Template::MorePopular), weight: 0.85 * weight, ..first });
}
