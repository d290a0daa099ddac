//! Writing shoppers' traits.

use vitrine_api::{Outcome, Refusal};
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Error, Result, ShopId, Time, limits};
use vitrine_proto::v1 as pb;

use crate::batch::{Batch, Validation};
use crate::call::{Call, ask};
use crate::convert::traits::{read_imported, read_update};

pub async fn put(call: Call, request: pb::PutTraitsRequest) -> Result<pb::PutTraitsResponse> {
    let shop = call.shop(&request.shop)?;
    let mut update = read_update(&request.visitor_id, &request.user_id, request.traits)?;
    update.change.replaces = true;
    ask!(call, ingest.write_traits(&shop, vec![update])).await?;
    Ok(pb::PutTraitsResponse {})
}

pub async fn update(call: Call, request: pb::UpdateTraitsRequest) -> Result<pb::UpdateTraitsResponse> {
    let shop = call.shop(&request.shop)?;
    let update = read_update(&request.visitor_id, &request.user_id, request.traits)?;
    // The fold leaves out what does not fit, but it cannot tell the caller.
    let mut traits = ask!(call, profiles.history(&shop, &update.shopper)).await?.traits;
    if traits.apply(&update.change, Time::now()) > 0 {
        return Err(Error::invalid(format!(
            "the shopper's traits would pass the limit of {}, or of {} bytes; set some to null",
            limits::TRAITS,
            limits::TRAIT_BYTES
        )));
    }
    ask!(call, ingest.write_traits(&shop, vec![update])).await?;
    Ok(pb::UpdateTraitsResponse {})
}

pub async fn import(call: Call, batch: Batch<pb::ImportTraitsRequest>) -> Result<pb::ImportTraitsResponse> {
    let shop = call.shop(&batch.head.shop)?;
    let (updates, validation) = Validation::split(batch.elements.into_iter().map(|it| read_imported(it?)));
    let outcome = Outcome { accepted: updates.len(), ..Outcome::default() };
    if !updates.is_empty() {
        ask!(call, ingest.write_traits(&shop, updates)).await?;
    }
    let (accepted, refused) = validation.report(outcome)?;
    Ok(pb::ImportTraitsResponse { accepted, refused })
}

/// What became of the traits in a call from Segment.
#[derive(Default)]
pub(super) struct Identified {
    /// The indexes of the messages whose traits are stored, in order.
    pub stored: Vec<usize>,
    pub refused: Vec<Refusal>,
}

/// Stores the traits of Segment's `identify` messages. A user's token is not enough, since a shopper could then
/// choose their own tier.
pub(super) async fn identify(
    call: &Call,
    shop: &ShopId,
    messages: Vec<(usize, Result<TraitUpdate>)>,
) -> Result<Identified> {
    let mut identified = Identified::default();
    let mut updates = Vec::new();
    for (index, update) in messages {
        let has_key = call.caller.may_act_for_shoppers();
        match if has_key { update } else { Err(Error::invalid("they need a key")) } {
            Ok(update) => {
                updates.push(update);
                identified.stored.push(index);
            }
            Err(error) => {
                identified
                    .refused
                    .push(Refusal { index, reason: format!("its traits were not stored: {error}") });
            }
        }
    }
    if !updates.is_empty() {
        ask!(call, ingest.write_traits(shop, updates)).await?;
    }
    Ok(identified)
}
