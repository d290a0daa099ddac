//! Products and stock.

use vitrine_domain::{Currency, Result, Time, limits};
use vitrine_proto::v1 as pb;

use crate::batch::{Batch, Validation};
use crate::call::{Call, ask};
use crate::convert::catalog::{id_page, read_row, read_stock_update};
use crate::convert::{read_time, text};

pub async fn upsert(
    call: Call,
    batch: Batch<pb::UpsertProductsRequest>,
) -> Result<pb::UpsertProductsResponse> {
    let shop = call.shop(&batch.head.shop)?;
    let observed_at = read_time("observe_time", batch.head.observe_time)?.unwrap_or_else(Time::now);
    let (rows, validation) = Validation::split(batch.elements.into_iter().map(|row| read_row(row?)));
    let (accepted, refused) = validation.report(ask!(call, cards.upsert(&shop, rows, observed_at)).await?)?;
    Ok(pb::UpsertProductsResponse { accepted, refused })
}

pub async fn remove(
    call: Call,
    batch: Batch<pb::RemoveProductsRequest>,
) -> Result<pb::RemoveProductsResponse> {
    let shop = call.shop(&batch.head.shop)?;
    let (ids, validation) = Validation::split(batch.elements.into_iter().map(read_id));
    let (accepted, refused) = validation.report(ask!(call, cards.remove(&shop, ids)).await?)?;
    Ok(pb::RemoveProductsResponse { accepted, refused })
}

pub async fn unpublish(
    call: Call,
    batch: Batch<pb::UnpublishVariantsRequest>,
) -> Result<pb::UnpublishVariantsResponse> {
    let shop = call.shop(&batch.head.shop)?;
    let (ids, validation) = Validation::split(batch.elements.into_iter().map(read_id));
    let (accepted, refused) = validation.report(ask!(call, cards.unpublish(&shop, ids)).await?)?;
    Ok(pb::UnpublishVariantsResponse { accepted, refused })
}

fn read_id(id: Result<String>) -> Result<String> {
    id.and_then(|id| limits::id("the id", &id).map(|()| id))
}

pub async fn product_ids(
    call: Call,
    request: pb::ListProductIdsRequest,
) -> Result<pb::ListProductIdsResponse> {
    let shop = call.shop(&request.shop)?;
    ask!(call, cards.product_ids(&shop, &request.page_token)).await.map(id_page)
}

pub async fn update_stock(
    call: Call,
    batch: Batch<pb::UpdateStockRequest>,
) -> Result<pb::UpdateStockResponse> {
    let shop = call.shop(&batch.head.shop)?;
    let read = |mut update: pb::StockUpdate| {
        if update.market.is_empty() {
            update.market.clone_from(&batch.head.market);
        }
        read_stock_update(update)
    };
    let (updates, validation) = Validation::split(batch.elements.into_iter().map(|update| read(update?)));
    let ids: Vec<String> = updates.iter().map(|update| update.product_id.clone()).collect();
    let outcome = ask!(call, cards.update_stock(&shop, updates)).await?;
    // The service got only valid updates, so it refuses only those that match nothing.
    let unmatched_ids =
        outcome.refused.iter().filter_map(|refusal| ids.get(refusal.index).cloned()).collect();
    let (accepted, refused) = validation.report(outcome)?;
    Ok(pb::UpdateStockResponse { accepted, refused, unmatched_ids })
}

pub async fn counts(call: Call, request: pb::GetCatalogRequest) -> Result<pb::GetCatalogResponse> {
    let shop = call.shop(&request.shop)?;
    let counts = ask!(call, cards.counts(&shop)).await?;
    Ok(pb::GetCatalogResponse {
        products: counts.products,
        variants: counts.variants,
        sellable: counts.sellable,
        collection_cards: counts.collection_cards,
        currency: text(counts.currency.map(Currency::code)),
        markets: counts.markets,
    })
}

pub async fn await_pages(call: Call, request: pb::AwaitPagesRequest) -> Result<pb::AwaitPagesResponse> {
    call.backend.services.settle(&call.shop(&request.shop)?).await?;
    Ok(pb::AwaitPagesResponse {})
}
