//! Shoppers' profiles, and the audience that they add up to.

use vitrine_api::profiles::ProfileView;
use vitrine_api::ranking::AudienceInterest;
use vitrine_domain::{Error, Result, Time, limits};
use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::profiles::{interest, profile, read_shopper};
use crate::convert::{self, timestamp};

/// Keeps a full batch within the 4 MiB that gRPC clients accept by default.
const HISTORY_IN_A_BATCH: usize = 100;
const DEFAULT_AUDIENCE_INTERESTS: usize = 50;

pub async fn get(call: Call, request: pb::GetProfileRequest) -> Result<pb::GetProfileResponse> {
    let shop = call.shop(&request.shop)?;
    let shopper = read_shopper(&request.visitor_id, &request.user_id)?;
    let shoppers = [shopper];
    let view = ask!(call, profiles.get(&shop, &shoppers)).await?.pop().flatten().ok_or_else(unknown)?;
    Ok(pb::GetProfileResponse { profile: Some(profile(view)) })
}

pub async fn get_batch(
    call: Call,
    request: pb::BatchGetProfilesRequest,
) -> Result<pb::BatchGetProfilesResponse> {
    let shop = call.shop(&request.shop)?;
    limits::at_most("shoppers", request.shoppers.len(), limits::PROFILES_PER_BATCH)?;
    let shoppers = request.shoppers.iter().map(|shopper| read_shopper(&shopper.visitor_id, &shopper.user_id));
    let shoppers = shoppers.collect::<Result<Vec<_>>>()?;
    let views = ask!(call, profiles.get(&shop, &shoppers)).await?;
    let abridged = |mut view: ProfileView| {
        view.history.truncate(HISTORY_IN_A_BATCH);
        profile(view)
    };
    let results = (request.shoppers.into_iter().zip(views))
        .map(|(shopper, view)| pb::ShopperProfile { shopper: Some(shopper), profile: view.map(abridged) });
    Ok(pb::BatchGetProfilesResponse { results: results.collect() })
}

pub async fn export(call: Call, request: pb::ExportProfileRequest) -> Result<pb::ExportProfileResponse> {
    let pb::ExportProfileRequest { shop, visitor_id, user_id } = request;
    let shop = call.shop(&shop)?;
    let shopper = read_shopper(&visitor_id, &user_id)?;
    ask!(call, profiles.catch_up()).await?;
    let kept = ask!(call, profiles.export(&shop, &shopper)).await?.ok_or_else(unknown)?;
    Ok(pb::ExportProfileResponse {
        shop: shop.to_string(),
        shopper: Some(pb::Shopper { visitor_id, user_id }),
        export_time: Some(timestamp(Time::now())),
        ..convert::profile_export::export(kept)
    })
}

pub async fn erase(call: Call, request: pb::EraseProfileRequest) -> Result<pb::EraseProfileResponse> {
    let shop = call.shop(&request.shop)?;
    let shopper = read_shopper(&request.visitor_id, &request.user_id)?;
    ask!(call, ingest.erase(&shop, &shopper)).await?;
    Ok(pb::EraseProfileResponse {})
}

pub async fn audience(
    call: Call,
    request: pb::ListAudienceInterestsRequest,
) -> Result<pb::ListAudienceInterestsResponse> {
    let shop = call.shop(&request.shop)?;
    let limit = if request.limit == 0 { DEFAULT_AUDIENCE_INTERESTS } else { request.limit as usize };
    limits::at_most("limit", limit, limits::PAGE_SIZE)?;
    let shared = |entry: AudienceInterest| pb::AudienceInterest {
        interest: Some(interest(&entry.interest, entry.label)),
        share: entry.share,
    };
    let interests = ask!(call, ranking.audience(&shop, limit)).await?;
    Ok(pb::ListAudienceInterestsResponse { interests: interests.into_iter().map(shared).collect() })
}

fn unknown() -> Error {
    Error::not_found("the shopper is unknown, or has been erased")
}
