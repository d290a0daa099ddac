//! Pages and landing lists.

use vitrine_api::cards::{BrowseRequest, CollectionPage};
use vitrine_domain::engagement::experiment::BucketingKey;
use vitrine_domain::merchandising::Segment;
use vitrine_domain::page::PageRequest;
use vitrine_domain::{Result, ShopId, ShopperId, limits};
use vitrine_proto::v1 as pb;

use crate::admission::ordinary;
use crate::call::{Call, ask};
use crate::convert::pages;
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
    Ok(PageRequest { for_staff: call.caller.sees_rules(), ..read_page_request(shop, shopper, request) })
}

pub fn read_page_request(
    shop: ShopId,
    shopper: Option<ShopperId>,
    request: pb::ComposeHomeRequest,
) -> PageRequest {
    PageRequest {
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
        for_staff: false,
    }
}

pub async fn browse(
    call: Call,
    request: pb::BrowseCollectionRequest,
) -> Result<pb::BrowseCollectionResponse> {
    let shop = call.shop(&request.shop)?;
    limits::at_most("page_size", request.page_size as usize, limits::PAGE_SIZE)?;
    limits::text("locale", &request.locale, limits::ID_BYTES)?;
    let shopper = call.shopper(&shop, &request.visitor_id, &request.user_id, &request.user_token)?;
    let matters =
        |_: &ShopperId| call.directory().resolved_document(&shop).is_some_and(|it| it.hides_by_audience);
    let segment = match shopper.filter(matters) {
        Some(shopper) => ask!(call, composer.segment(&shop, shopper)).await?,
        None => Segment::default(),
    };
    let request = BrowseRequest {
        segment,
        card: request.card.parse()?,
        locale: request.locale,
        preview: request.preview,
        page_size: request.page_size as usize,
        page_token: request.page_token,
    };
    let is_ordinary = ordinary::collection(&request);
    let CollectionPage { card, products, attribution_token, next_page_token } = call
        .serve_page(is_ordinary, |call| async move { ask!(call, cards.browse(&shop, request)).await })
        .await?;
    Ok(pb::BrowseCollectionResponse {
        id: card.id.to_string(),
        title: card.title,
        url: card.url,
        theme: pages::theme(card.theme).into(),
        product_count: card.product_count,
        products: products.iter().map(|product| pages::product(product)).collect(),
        next_page_token,
        attribution_token,
    })
}
