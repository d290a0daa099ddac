//! Engagement reports, and the shop's own listings.

use vitrine_domain::engagement::Context;
use vitrine_domain::page::PageRequest;
use vitrine_domain::page::list::List;
use vitrine_domain::page::related::RankedListing;
use vitrine_domain::{Error, Result, ShopId, limits};
use vitrine_engagement::report::Query;
use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::engagement::{CounterWriter, listing_order};
use crate::convert::{page_token, read_text};
use crate::transport::{Amounts, ReportReply, ReportTable};

pub async fn report(call: Call, request: pb::GetEngagementRequest) -> Result<ReportReply> {
    let shop = call.shop(&request.shop)?;
    let context = read_text("context", &request.context)?.unwrap_or(Context::All);
    let mut query = read_query(context.clone(), &request.from, &request.to, &request.sort, request.limit)?;
    query.market = request.market;
    query.after = page_token::read(&request.page_token)?.unwrap_or_default();
    let as_csv = match request.format.as_str() {
        "" | "json" => false,
        "csv" => true,
        "spreadsheet" => return super::spreadsheet::report(&call, &shop, query).await,
        _ => return Err(Error::invalid("format must be json, csv or spreadsheet")),
    };
    let report = ask!(call, ranking.report(&shop, query)).await?;
    let writer = CounterWriter { currency: report.currency, with_margin: call.caller.sees_cost() };
    let mut report = writer.report(&context, report);
    if as_csv {
        let mut table = ReportTable::new(Amounts::MinorUnits, &report)?;
        table.add(&report)?;
        report.csv = table.finish()?;
    }
    Ok(ReportReply(report))
}

pub async fn contexts(call: Call, request: pb::ListContextsRequest) -> Result<pb::ListContextsResponse> {
    let shop = call.shop(&request.shop)?;
    let query = read_query(Context::All, &request.from, &request.to, &request.sort, request.limit)?;
    let query = Query { market: request.market, ..query };
    let totals = ask!(call, ranking.contexts(&shop, query)).await?;
    Ok(CounterWriter { currency: totals.currency, with_margin: call.caller.sees_cost() }.contexts(totals))
}

fn read_query(context: Context, from: &str, to: &str, sort: &str, limit: u32) -> Result<Query> {
    let from = read_text("from", from)?;
    let to = read_text("to", to)?;
    let sort = read_text("sort", sort)?;
    Ok(Query { from, to, sort: sort.unwrap_or_default(), limit: limit as usize, ..Query::of(context) })
}

pub async fn rank(call: Call, request: pb::RankListingRequest) -> Result<pb::RankListingResponse> {
    let pb::RankListingRequest {
        shop,
        product_ids,
        category,
        search,
        preview,
        visitor_id,
        user_id,
        market,
        filter,
        user_token,
    } = request;
    let page = pb::ComposeHomeRequest {
        shop,
        visitor_id,
        user_id,
        user_token,
        market,
        filter,
        preview,
        ..Default::default()
    };
    let page =
        PageRequest { list: read_listing(&category, &search)?, ..super::home::page_request(&call, page)? };
    let shop = page.shop.clone();
    product_ids.iter().try_for_each(|id| limits::text("a product id", id, limits::ID_BYTES))?;

    let (order, product_ids) = ask!(call, ranking.rank_listing(&shop, product_ids)).await?;
    let has_rules = call.directory().resolved_document(&shop).is_some_and(|it| it.orders_listings);
    let ranked = if page.shopper.is_some() || !page.criteria.is_empty() || has_rules {
        ask!(call, composer.rank(page, product_ids)).await?
    } else {
        // The ranking is returned even without a token, since it matters more than its measurement.
        let token = token_for(&call, &shop, page.list.context, preview, product_ids.is_empty()).await;
        RankedListing {
            product_ids,
            attribution_token: token.unwrap_or_default(),
            ..RankedListing::default()
        }
    };
    let RankedListing { product_ids, is_personal: personalized, attribution_token, warnings } = ranked;
    Ok(pb::RankListingResponse {
        product_ids,
        listing_order: listing_order(order).into(),
        attribution_token,
        personalized,
        warnings,
    })
}

pub async fn token(
    call: Call,
    request: pb::CreateAttributionTokenRequest,
) -> Result<pb::CreateAttributionTokenResponse> {
    let shop = call.shop(&request.shop)?;
    let context = read_listing(&request.category, &request.search)?.context;
    let attribution_token =
        token_for(&call, &shop, context, request.preview, request.product_count == Some(0)).await?;
    Ok(pb::CreateAttributionTokenResponse { attribution_token })
}

async fn token_for(
    call: &Call,
    shop: &ShopId,
    context: Context,
    preview: bool,
    is_empty: bool,
) -> Result<String> {
    if is_empty {
        return Ok(String::new());
    }
    ask!(call, ingest.attribution_token(shop, context, preview)).await
}

fn read_listing(category: &str, search: &str) -> Result<List> {
    limits::text("category", category, limits::TEXT_BYTES)?;
    limits::text("search", search, limits::TEXT_BYTES)?;
    Ok(List::of_listing(category, search))
}

pub async fn rotate(
    call: Call,
    request: pb::RotateAttributionKeyRequest,
) -> Result<pb::RotateAttributionKeyResponse> {
    let shop = call.shop(&request.shop)?;
    ask!(call, ingest.rotate_attribution_key(&shop)).await?;
    Ok(pb::RotateAttributionKeyResponse {})
}
