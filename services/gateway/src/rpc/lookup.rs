//! Finding products and interests by name.

use vitrine_api::lookup::{FoundInterest, FoundProduct, Lookup};
use vitrine_domain::Result;
use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::{pages, profiles};

pub async fn products(call: Call, request: pb::FindProductsRequest) -> Result<pb::FindProductsResponse> {
    let shop = call.shop(&request.shop)?;
    let lookup = Lookup { text: request.text, ids: request.ids, limit: request.limit as usize };
    lookup.check()?;
    let to_message = |FoundProduct { summary, sellable, asked_id }| pb::FoundProduct {
        product: Some(pages::product(&summary)),
        sellable,
        asked_id,
    };
    let found = ask!(call, cards.find_products(&shop, lookup)).await?;
    Ok(pb::FindProductsResponse { products: found.into_iter().map(to_message).collect() })
}

pub async fn interests(call: Call, request: pb::FindInterestsRequest) -> Result<pb::FindInterestsResponse> {
    let shop = call.shop(&request.shop)?;
    let kind = profiles::read_facet_kind(request.kind)?;
    let ids = request.ids.iter().map(|id| id.parse()).collect::<Result<_>>()?;
    let lookup = Lookup { text: request.text, ids, limit: request.limit as usize };
    lookup.check()?;
    let to_message = |FoundInterest { interest, label, products }| pb::FoundInterest {
        interest: Some(profiles::interest(&interest, label)),
        products,
    };
    let found = ask!(call, cards.find_interests(&shop, lookup, &kind)).await?;
    Ok(pb::FindInterestsResponse { interests: found.into_iter().map(to_message).collect() })
}
