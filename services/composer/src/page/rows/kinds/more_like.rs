//! The products that are like one of the shop's, where it has too few categories to give each row one.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    for anchor in &proposals.retrieved.anchors {
        let filter = proposals.filter(|candidate| anchor.products.contains(&candidate.listing.no));
        let spec = RowSpec::new(RowKind::MoreLike, Title::About(Template::MoreLike, anchor.listing), filter);
        proposals.add(RowSpec { weight: 0.6, is_mixed: false, widens: true, ..spec });
    }
}
