//! The products that are bought with the strongest of those that the shopper bought or put in a cart.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;
use vitrine_relevance::Source;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    let Some(anchor) = proposals.user.chosen().next() else { return };
    let filter = proposals.filter(|candidate| candidate.weight(Source::BoughtWithFirst) > 0.0);
    proposals.add(RowSpec::new(
        RowKind::BoughtWith,
        Title::About(Template::BoughtWith, anchor.listing),
        filter,
    ));
}
