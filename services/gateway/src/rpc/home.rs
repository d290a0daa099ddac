//! Pages and landing lists.

use vitrine_domain::engagement::experiment::BucketingKey;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::landing::{Landing, LandingRequest};
use vitrine_domain::{Result, ShopId, ShopperId};
use vitrine_proto::v1 as pb;

use crate::admission::ordinary;
use crate::call::{Call, ask};
use crate::convert::pages;
use crate::convert::{criteria, page_token};
use crate::transport::PageReply;

pub async fn compose(call: Call, request: pb::ComposeHomeRequest) -> Result<PageReply> {
    let request = page_request(&call, request)?;
    let is_ordinary = ordinary::page(&request);
    call.serve_page(is_ordinary, |call| async move { ask!(call, composer.compose(request)).await })
        .await
        .map(PageReply)
}

pub fn page_request(call: &Call, request: pb::ComposeHomeRequest) -> Result<PageRequest> {
    let shop = call.shop(&request.shop)?;
    let shopper = call.shopper(&shop, &request.visitor_id, &request.user_id, &request.user_token)?;
    Ok(PageRequest {
        for_staff: call.caller.sees_rules(),
        ..read_page_request(call, shop, shopper, request)?
    })
}

pub fn read_page_request(
    call: &Call,
    shop: ShopId,
    shopper: Option<ShopperId>,
    request: pb::ComposeHomeRequest,
) -> Result<PageRequest> {
    let settings = call.directory().shop(&shop)?;
    let page = PageRequest {
        shop,
        shopper,
        bucketing_key: BucketingKey::of(&request.visitor_id, &request.user_id),
        layout: request.layout,
        carousels: request.carousels as usize,
        slots: request.slots as usize,
        cart: request.cart,
        latest_views: request.latest_views,
        exclude: request.exclude,
        locale: request.locale,
        explain: request.explain,
        preview: request.preview,
        attributes: request.attributes,
        cursor: page_token::read(&request.page_token)?.unwrap_or_default(),
        ..PageRequest::default()
    };
    criteria::narrowed(page, &settings, request.market, request.filter)
}

pub async fn browse(
    call: Call,
    request: pb::BrowseCollectionRequest,
) -> Result<pb::BrowseCollectionResponse> {
    let pb::BrowseCollectionRequest {
        shop,
        card,
        locale,
        page_size,
        page_token,
        preview,
        visitor_id,
        user_id,
        user_token,
        market,
        filter,
        attributes,
    } = request;
    let page = pb::ComposeHomeRequest {
        shop,
        visitor_id,
        user_id,
        user_token,
        locale,
        preview,
        market,
        filter,
        page_token,
        attributes,
        ..Default::default()
    };
    let request = LandingRequest {
        page: page_request(&call, page)?,
        card: card.parse()?,
        page_size: page_size as usize,
    };
    let is_ordinary = ordinary::collection(&request);
    let Landing { card, products, attribution_token, next, warnings } = call
        .serve_page(is_ordinary, |call| async move { ask!(call, composer.landing(request)).await })
        .await?;
    Ok(pb::BrowseCollectionResponse {
        id: card.id.to_string(),
        title: card.title,
        url: card.url,
        theme: pages::theme(card.theme).into(),
        product_count: card.product_count,
        products: products.iter().map(|product| pages::product(product)).collect(),
        next_page_token: pages::next_page_token(next.as_ref()),
        attribution_token,
        warnings,
    })
}
