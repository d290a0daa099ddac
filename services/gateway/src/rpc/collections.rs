//! Merchandisers' collections, and the search of collection cards.

use vitrine_api::cards::CardQuery;
use vitrine_domain::{Error, Result, limits};
use vitrine_proto::v1 as pb;

use super::{Call, ask};
use crate::convert::catalog::{collection, read_collection};
use crate::convert::{pages, read_text};

pub async fn put(call: Call, request: pb::PutCollectionRequest) -> Result<pb::PutCollectionResponse> {
    let shop = call.shop(&request.shop)?;
    let collection =
        read_collection(request.collection.ok_or_else(|| Error::invalid("collection is missing"))?)?;
    let unmatched_ids = ask!(call, cards.put_collection(&shop, collection)).await?;
    Ok(pb::PutCollectionResponse { unmatched_ids })
}

pub async fn delete(
    call: Call,
    request: pb::DeleteCollectionRequest,
) -> Result<pb::DeleteCollectionResponse> {
    let shop = call.shop(&request.shop)?;
    limits::id("slug", &request.slug)?;
    ask!(call, cards.delete_collection(&shop, &request.slug)).await?;
    Ok(pb::DeleteCollectionResponse {})
}

pub async fn list(call: Call, request: pb::ListCollectionsRequest) -> Result<pb::ListCollectionsResponse> {
    let shop = call.shop(&request.shop)?;
    let collections = ask!(call, cards.collections(&shop)).await?;
    Ok(pb::ListCollectionsResponse { collections: collections.into_iter().map(collection).collect() })
}

pub async fn search(call: Call, request: pb::SearchCardsRequest) -> Result<pb::SearchCardsResponse> {
    let shop = call.shop(&request.shop)?;
    limits::text("text", &request.text, limits::TEXT_BYTES)?;
    limits::text("locale", &request.locale, limits::ID_BYTES)?;
    limits::at_most("limit", request.limit as usize, limits::PAGE_SIZE)?;
    let query = CardQuery {
        text: request.text,
        theme_slug: request.theme,
        interest: read_text("interest", &request.interest)?,
        locale: request.locale,
        limit: request.limit as usize,
    };
    let cards = ask!(call, cards.search(&shop, query)).await?;
    Ok(pb::SearchCardsResponse { cards: cards.into_iter().map(pages::card).collect() })
}
