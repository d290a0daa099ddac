//! Lists for product and cart pages.

use vitrine_domain::Result;
use vitrine_domain::page::related::{Related, RelatedRequest};
use vitrine_proto::v1 as pb;

use crate::admission::ordinary;
use crate::call::{Call, ask};
use crate::convert::pages;

pub async fn list(call: Call, request: pb::RelatedProductsRequest) -> Result<pb::RelatedProductsResponse> {
    let shop = call.shop(&request.shop)?;
    let shopper = call.shopper(&shop, &request.visitor_id, &request.user_id, &request.user_token)?;
    let pb::RelatedProductsRequest { product_ids, limit, exclude, locale, .. } = request;
    let request = RelatedRequest { shop, shopper, product_ids, limit: limit as usize, exclude, locale };
    let is_ordinary = ordinary::related(&request);
    let Related { also_viewed, bought_together, similar, degraded } = call
        .serve_page(is_ordinary, |call| async move { ask!(call, composer.related(request)).await })
        .await?;
    let [also_viewed, bought_together, similar] = [also_viewed, bought_together, similar]
        .map(|list| list.iter().map(|product| pages::product(product)).collect());
    let degraded = degraded.iter().map(|leg| leg.name().into()).collect();
    Ok(pb::RelatedProductsResponse { also_viewed, bought_together, similar, degraded })
}
