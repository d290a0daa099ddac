//! The products that the shopper has bought before.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::titles::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    if proposals.user.shopper.orders == 0 {
        return;
    }
    let filter = proposals.filter(|candidate| candidate.interaction.is_some_and(|it| it.orders > 0));
    let spec = RowSpec::new(RowKind::BuyAgain, Title::Plain(Template::BuyAgain), filter);
    let first = RowSpec { is_mixed: false, may_be_short: true, ..spec };
    proposals.add(first);
    proposals.add(RowSpec { title: Title::Plain(Template::BuyMore), weight: 0.9, ..first });
}
