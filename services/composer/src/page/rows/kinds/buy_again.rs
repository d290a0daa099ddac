//! The products that the shopper has bought before.

use vitrine_domain::page::RowKind;
use vitrine_domain::page::template::Template;

use super::proposals::Proposals;
use crate::page::rows::row::{RowSpec, Title};

pub fn propose(proposals: &mut Proposals) {
    if proposals.user.shopper.orders == 0 {
        return;
    }
    let (filter, has_just_bought) = proposals.purchases();
    let spec = RowSpec::new(RowKind::BuyAgain, Title::Plain(Template::BuyAgain), filter);
    let first = RowSpec { is_mixed: false, may_be_short: true, may_lead: !has_just_bought, ..spec };
    proposals.add(first);
    proposals.add(RowSpec { title: Title::Plain(Template::BuyMore), weight: 0.9, ..first });
}
