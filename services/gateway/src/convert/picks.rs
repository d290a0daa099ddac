//! Picks for many shoppers.

use vitrine_domain::engagement::Context;
use vitrine_domain::ids::check_slug;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::link::add_parameter;
use vitrine_domain::page::list::{List, ListKind};
use vitrine_domain::page::picks::{Picks, PicksPage, PicksRequest, Recipients, USUAL_PICKS};
use vitrine_domain::shop::ShopSettings;
use vitrine_domain::{Error, Result, ShopId, ShopperId, limits};
use vitrine_proto::v1 as pb;

use super::{criteria, page_token, pages};

/// The browser tag reads it. It starts with an underscore, as parameters do that are no part of a page's address.
const LINK_PARAMETER: &str = "_vitrine";

pub fn read_request(
    shop: ShopId,
    settings: &ShopSettings,
    request: pb::ListPicksRequest,
) -> Result<PicksRequest> {
    check_slug("campaign", &request.campaign)?;
    limits::at_most("count", request.count as usize, limits::SLOTS)?;
    let shopper = |(index, it): (usize, &pb::Recipient)| {
        let missing = || Error::invalid(format!("shoppers[{index}] needs a visitor_id or a user_id"));
        ShopperId::choose(&it.visitor_id, &it.user_id)?.ok_or_else(missing)
    };
    let recipients = match (request.all_shoppers, &request.shoppers[..]) {
        (true, []) => Recipients::All(page_token::read(&request.page_token)?.unwrap_or_default()),
        (false, named @ [_, ..]) => {
            Recipients::Named(named.iter().enumerate().map(shopper).collect::<Result<_>>()?)
        }
        _ => return Err(Error::invalid("give shoppers or all_shoppers, and not both")),
    };
    let page = PageRequest {
        shop,
        carousels: 1,
        slots: if request.count == 0 { USUAL_PICKS } else { request.count as usize },
        locale: request.locale,
        preview: request.preview,
        attributes: request.attributes,
        list: List { kind: ListKind::Picks, context: Context::Campaign(request.campaign) },
        ..PageRequest::default()
    };
    Ok(PicksRequest { page: criteria::narrowed(page, settings, request.market, request.filter)?, recipients })
}

/// `named` are the request's shoppers.
pub fn response(page: PicksPage, named: Vec<pb::Recipient>) -> pb::ListPicksResponse {
    let mut named = named.into_iter();
    let picks = |Picks { shopper, is_user, is_personal, products, attribution_token }| {
        let mut products: Vec<pb::Product> = products.iter().map(|product| pages::product(product)).collect();
        for (position, product) in (1..).zip(&mut products) {
            if !product.url.is_empty() && !attribution_token.is_empty() {
                add_parameter(&mut product.url, LINK_PARAMETER, &format!("{attribution_token}.{position}"));
            }
        }
        let pb::Recipient { visitor_id, user_id } = named.next().unwrap_or_default();
        pb::ShopperPicks {
            shopper: shopper.pseudonym(),
            visitor_id,
            user_id,
            is_user,
            personalized: is_personal,
            products,
            attribution_token,
        }
    };
    pb::ListPicksResponse {
        picks: page.picks.into_iter().map(picks).collect(),
        next_page_token: page.next.as_ref().map(page_token::write).unwrap_or_default(),
        degraded: page.degraded.iter().map(|leg| leg.name().into()).collect(),
        warnings: page.warnings,
    }
}
