//! The best products of any sort, for a shopper who has a history.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::titles::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};
use crate::page::rows::supply::Filter;

pub fn propose(proposals: &mut Proposals) {
    if proposals.user.history.is_empty() {
        return;
    }
    let first = RowSpec::new(RowKind::PickedForYou, Title::Plain(Template::PickedForYou), Filter::ANY);
    proposals.add(first);
    proposals.add(RowSpec { title: Title::Plain(Template::MorePicks), weight: 0.85, ..first });
}
