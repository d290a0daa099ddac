//! Lists for product and cart pages.

use vitrine_domain::Result;
use vitrine_domain::page::related::RelatedList;
use vitrine_domain::page::related::{Related, RelatedRequest};
use vitrine_proto::v1 as pb;

use super::home;
use crate::admission::ordinary;
use crate::call::{Call, ask};
use crate::convert::pages;

pub async fn list(call: Call, request: pb::RelatedProductsRequest) -> Result<pb::RelatedProductsResponse> {
    let pb::RelatedProductsRequest {
        shop,
        product_ids: cart,
        limit,
        exclude,
        locale,
        visitor_id,
        user_id,
        user_token,
        market,
        filter,
        preview,
        attributes,
    } = request;
    let page = pb::ComposeHomeRequest {
        shop,
        visitor_id,
        user_id,
        user_token,
        cart,
        exclude,
        locale,
        preview,
        market,
        filter,
        attributes,
        ..Default::default()
    };
    let request = RelatedRequest { page: home::page_request(&call, page)?, limit: limit as usize };
    let is_ordinary = ordinary::related(&request);
    let Related { also_viewed, bought_together, similar, degraded, warnings } = call
        .serve_page(is_ordinary, |call| async move { ask!(call, composer.related(request)).await })
        .await?;
    let products = |list: &RelatedList| list.products.iter().map(|product| pages::product(product)).collect();
    Ok(pb::RelatedProductsResponse {
        also_viewed: products(&also_viewed),
        bought_together: products(&bought_together),
        similar: products(&similar),
        also_viewed_token: also_viewed.attribution_token,
        bought_together_token: bought_together.attribution_token,
        similar_token: similar.attribution_token,
        degraded: degraded.iter().map(|leg| leg.name().into()).collect(),
        warnings,
    })
}
