//! Mixcards.

use vitrine_domain::engagement::Mixcard;
use vitrine_domain::merchandising::{Merchandising, find, index_of, put_in, unknown};
use vitrine_domain::{Error, Result, ShopId};
use vitrine_proto::v1 as pb;

use super::merchandising::mixcards::{guard_confidential, require_all};
use super::merchandising::{latest, revise};
use crate::call::{Call, ask};
use crate::convert::mixcards::{mixcard, read_mixcard, scored_card, scored_product};

pub async fn rank(call: Call, request: pb::RankByMixcardRequest) -> Result<pb::RankByMixcardResponse> {
    let shop = call.shop(&request.shop)?;
    let limit = request.limit as usize;
    let ranks_cards = request.cards;
    let with_margin = call.caller.sees_cost();
    let mixcard = requested_mixcard(&call, &shop, request).await?;
    guard_confidential(&call, &mixcard)?;
    let results = if !ranks_cards {
        let top = ask!(call, ranking.top_products(&shop, mixcard, limit)).await?;
        top.into_iter().map(|ranked| scored_product(ranked, with_margin)).collect()
    } else if mixcard.category.is_empty() && mixcard.brand.is_empty() && mixcard.attributes.is_empty() {
        let top = ask!(call, ranking.top_cards(&shop, mixcard.coefficients, limit)).await?;
        top.into_iter().map(|ranked| scored_card(ranked, with_margin)).collect()
    } else {
        return Err(Error::invalid(
            "cards cannot be ranked within a category or a brand, or by an attribute",
        ));
    };
    Ok(pb::RankByMixcardResponse { results })
}

async fn requested_mixcard(call: &Call, shop: &ShopId, request: pb::RankByMixcardRequest) -> Result<Mixcard> {
    let pb::RankByMixcardRequest { coefficients, attributes, .. } = request;
    let mixcard = match (request.slug.as_str(), coefficients.is_some() || !attributes.is_empty()) {
        ("", true) => read_mixcard(pb::Mixcard { coefficients, attributes, ..pb::Mixcard::default() }),
        ("", false) | (_, true) => return Err(Error::invalid("give a slug or coefficients, and not both")),
        (slug, false) => {
            let (_, all) = saved(call, shop).await?;
            find(&all, slug).cloned().ok_or_else(|| unknown::<Mixcard>(slug))?
        }
    };
    let or_saved = |asked: String, saved| if asked.is_empty() { saved } else { asked };
    let category = or_saved(request.category, mixcard.category);
    let brand = or_saved(request.brand, mixcard.brand);
    Ok(Mixcard { category, brand, ..mixcard })
}

/// Returns the number of the document's latest revision, and its mixcards.
async fn saved(call: &Call, shop: &ShopId) -> Result<(u32, Vec<Mixcard>)> {
    let (revision, document) = latest(call, shop).await?;
    require_all(&document).map(|()| (revision, document.mixcards))
}

pub async fn put(call: Call, request: pb::PutMixcardRequest) -> Result<pb::PutMixcardResponse> {
    let shop = call.shop(&request.shop)?;
    let new = read_mixcard(request.mixcard.ok_or_else(|| Error::invalid("mixcard is missing"))?);
    guard_confidential(&call, &new)?;
    // A job that sends the same mixcards again and again must not push other changes out of the history.
    let (revision, all) = saved(&call, &shop).await?;
    if all.contains(&new) && request.base_revision.is_none_or(|base| base == revision) {
        return Ok(pb::PutMixcardResponse {});
    }
    let put = |Merchandising { mixcards, .. }: &mut Merchandising| {
        put_in(mixcards, new.clone());
        Ok(())
    };
    revise(&call, &shop, "", request.base_revision, put).await.map(|_| pb::PutMixcardResponse {})
}

pub async fn delete(call: Call, request: pb::DeleteMixcardRequest) -> Result<pb::DeleteMixcardResponse> {
    let shop = call.shop(&request.shop)?;
    let slug = &request.slug;
    let delete = |document: &mut Merchandising| {
        require_all(document)?;
        document.mixcards.remove(index_of(&document.mixcards, slug).ok_or_else(|| unknown::<Mixcard>(slug))?);
        Ok(())
    };
    revise(&call, &shop, "", None, delete).await.map(|_| pb::DeleteMixcardResponse {})
}

pub async fn list(call: Call, request: pb::ListMixcardsRequest) -> Result<pb::ListMixcardsResponse> {
    let (_, mut mixcards) = saved(&call, &call.shop(&request.shop)?).await?;
    mixcards.sort_by(|a, b| a.slug.cmp(&b.slug));
    Ok(pb::ListMixcardsResponse { mixcards: mixcards.into_iter().map(mixcard).collect() })
}
