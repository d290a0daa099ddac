//! Mixcards.

use vitrine_domain::engagement::{Coefficients, Metric, Mixcard};
use vitrine_domain::{Error, ErrorKind, Result, ShopId};
use vitrine_proto::v1 as pb;

use crate::call::{Call, ask};
use crate::convert::mixcards::{mixcard, read_coefficients, read_mixcard, scored_card, scored_product};

pub async fn rank(call: Call, request: pb::RankByMixcardRequest) -> Result<pb::RankByMixcardResponse> {
    let shop = call.shop(&request.shop)?;
    let limit = request.limit as usize;
    let ranks_cards = request.cards;
    let with_margin = call.caller.sees_cost();
    let mixcard = requested_mixcard(&call, &shop, request).await?;
    guard_margin(&call, &mixcard.coefficients)?;
    let results = if !ranks_cards {
        let top = ask!(call, ranking.top_products(&shop, mixcard, limit)).await?;
        top.into_iter().map(|ranked| scored_product(ranked, with_margin)).collect()
    } else if mixcard.category.is_empty() && mixcard.brand.is_empty() {
        let top = ask!(call, ranking.top_cards(&shop, mixcard.coefficients, limit)).await?;
        top.into_iter().map(|ranked| scored_card(ranked, with_margin)).collect()
    } else {
        return Err(Error::invalid("cards cannot be ranked within a category or a brand"));
    };
    Ok(pb::RankByMixcardResponse { results })
}

async fn requested_mixcard(call: &Call, shop: &ShopId, request: pb::RankByMixcardRequest) -> Result<Mixcard> {
    let mixcard = match (request.slug.as_str(), request.coefficients) {
        ("", given @ Some(_)) => Mixcard { coefficients: read_coefficients(given), ..Mixcard::default() },
        ("", None) | (_, Some(_)) => return Err(Error::invalid("give a slug or coefficients, and not both")),
        (slug, None) => {
            let saved =
                ask!(call, ranking.mixcards(shop)).await?.into_iter().find(|saved| saved.slug == slug);
            saved.ok_or_else(|| Mixcard::unknown(slug))?
        }
    };
    let or_saved = |asked: String, saved| if asked.is_empty() { saved } else { asked };
    let category = or_saved(request.category, mixcard.category);
    let brand = or_saved(request.brand, mixcard.brand);
    Ok(Mixcard { category, brand, ..mixcard })
}

/// Even without scores, the order of a ranking that weighs margin tells which margins are higher.
pub fn guard_margin(call: &Call, coefficients: &Coefficients) -> Result<()> {
    if coefficients.weighs(Metric::Margin) && !call.caller.sees_cost() {
        let why = "a mixcard that weighs margin needs a key with the role admin or finance";
        return Err(Error::new(ErrorKind::PermissionDenied, why));
    }
    Ok(())
}

/// Only those who may save a mixcard may replace or delete it.
async fn guard_saved(call: &Call, shop: &ShopId, slug: &str) -> Result<()> {
    let saved = ask!(call, ranking.mixcards(shop)).await?;
    saved.iter().filter(|it| it.slug == slug).try_for_each(|it| guard_margin(call, &it.coefficients))
}

pub async fn put(call: Call, request: pb::PutMixcardRequest) -> Result<pb::PutMixcardResponse> {
    let shop = call.shop(&request.shop)?;
    let mixcard = read_mixcard(request.mixcard.ok_or_else(|| Error::invalid("mixcard is missing"))?);
    guard_margin(&call, &mixcard.coefficients)?;
    guard_saved(&call, &shop, &mixcard.slug).await?;
    ask!(call, ranking.put_mixcard(&shop, mixcard)).await?;
    Ok(pb::PutMixcardResponse {})
}

pub async fn delete(call: Call, request: pb::DeleteMixcardRequest) -> Result<pb::DeleteMixcardResponse> {
    let shop = call.shop(&request.shop)?;
    guard_saved(&call, &shop, &request.slug).await?;
    ask!(call, ranking.delete_mixcard(&shop, &request.slug)).await?;
    Ok(pb::DeleteMixcardResponse {})
}

pub async fn list(call: Call, request: pb::ListMixcardsRequest) -> Result<pb::ListMixcardsResponse> {
    let shop = call.shop(&request.shop)?;
    let mixcards = ask!(call, ranking.mixcards(&shop)).await?;
    Ok(pb::ListMixcardsResponse { mixcards: mixcards.into_iter().map(mixcard).collect() })
}
