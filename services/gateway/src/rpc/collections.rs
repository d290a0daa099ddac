//! Merchandisers' collections, and the search of collection cards.

use vitrine_api::cards::CardQuery;
use vitrine_domain::catalog::theme::Collection;
use vitrine_domain::merchandising::{Action, Merchandising, Problems, Target, index_of, put_in, unknown};
use vitrine_domain::page::CardBody;
use vitrine_domain::{Error, Result, limits};
use vitrine_proto::v1 as pb;

use super::merchandising::revise;
use crate::call::{Call, ask};
use crate::convert::merchandising::{collection, read_collection};
use crate::convert::{pages, read_text};

pub async fn put(call: Call, request: pb::PutCollectionRequest) -> Result<pb::PutCollectionResponse> {
    let shop = call.shop(&request.shop)?;
    let mut problems = Problems::default();
    let new = request.collection.ok_or_else(|| Error::invalid("collection is missing"))?;
    let new = read_collection(&mut problems, new);
    problems.into_result()?;
    let targets = new.product_ids.iter().cloned().map(Target::Product).collect();
    let known = ask!(call, cards.knows(&shop, targets)).await?;
    let put = |Merchandising { collections, .. }: &mut Merchandising| {
        put_in(collections, new.clone());
        Ok(())
    };
    revise(&call, &shop, "", request.base_revision, put).await?;
    let unmatched = new.product_ids.into_iter().zip(known).filter(|(_, is_known)| !is_known);
    Ok(pb::PutCollectionResponse { unmatched_ids: unmatched.map(|(id, _)| id).collect() })
}

pub async fn delete(
    call: Call,
    request: pb::DeleteCollectionRequest,
) -> Result<pb::DeleteCollectionResponse> {
    let shop = call.shop(&request.shop)?;
    let slug = &request.slug;
    limits::id("slug", slug)?;
    let delete = |Merchandising { collections, .. }: &mut Merchandising| {
        collections.remove(index_of(collections, slug).ok_or_else(|| unknown::<Collection>(slug))?);
        Ok(())
    };
    revise(&call, &shop, "", None, delete).await.map(|_| pb::DeleteCollectionResponse {})
}

pub async fn list(call: Call, request: pb::ListCollectionsRequest) -> Result<pb::ListCollectionsResponse> {
    let resolved = call.directory().latest_resolved_document(&call.shop(&request.shop)?).await?;
    let collections = resolved.document.collections.iter().cloned().map(collection).collect();
    Ok(pb::ListCollectionsResponse { collections })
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
    let mut cards = ask!(call, cards.search(&shop, query)).await?;
    let resolved = call.directory().resolved_document(&shop).unwrap_or_default();
    if resolved.document.rules.iter().any(|rule| rule.action == Action::Hide) {
        let ids =
            cards.iter().map(|card| card.collection().map(|link| link.id).unwrap_or_default()).collect();
        let hidden = ask!(call, composer.count_hidden(&shop, ids)).await?;
        for (card, hidden) in cards.iter_mut().zip(hidden) {
            if let CardBody::Collection(link, _) = &mut card.body {
                link.product_count = link.product_count.saturating_sub(hidden);
            }
        }
    }
    Ok(pb::SearchCardsResponse { cards: cards.into_iter().map(pages::card).collect() })
}
