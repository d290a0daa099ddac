//! The mixcards of a document: those that it has yet to take over from the catalogue, and who may change which.

use std::time::Duration;

use vitrine_api::Deadline;
use vitrine_domain::engagement::Mixcard;
use vitrine_domain::merchandising::{Merchandising, Source, find};
use vitrine_domain::{Error, ErrorKind, Result, ShopId};

use crate::call::{Call, ask};

/// After this long without an answer from ranking, the rest of a document is read and saved without it.
const PATIENCE: Duration = Duration::from_secs(5);

/// Asks ranking for the mixcards that release 0.1.0 put in the catalogue. Returns `None` if the document has taken
/// them over, or ranking is down.
pub async fn lacking_from(call: &Call, shop: &ShopId, document: &Merchandising) -> Option<Vec<Mixcard>> {
    if document.has_all_mixcards {
        return None;
    }
    let call = Call { deadline: call.deadline.min(Deadline::after(PATIENCE)), ..call.clone() };
    ask!(call, ranking.catalog_mixcards(shop)).await.ok()
}

pub async fn completed(call: &Call, shop: &ShopId, document: Merchandising) -> Merchandising {
    match lacking_from(call, shop, &document).await {
        Some(others) => document.with_other_mixcards(&others),
        None => document,
    }
}

pub fn require_all(document: &Merchandising) -> Result<()> {
    let why = "the shop's mixcards cannot be read while ranking is down";
    if document.has_all_mixcards { Ok(()) } else { Err(Error::unavailable(why)) }
}

/// Even without scores, the order of a ranking that weighs margin tells which margins are higher.
pub fn guard_confidential(call: &Call, mixcard: &Mixcard) -> Result<()> {
    if mixcard.is_confidential() && !call.caller.sees_cost() {
        let why = "a mixcard that weighs margin or an attribute needs a key with the role admin or finance";
        return Err(Error::new(ErrorKind::PermissionDenied, why));
    }
    Ok(())
}

/// Only those who may rank by a mixcard may add, change or delete it, or give it a row, which would show its order.
pub fn guard_change(call: &Call, before: &Merchandising, after: &Merchandising) -> Result<()> {
    let is_a_new_row =
        |source: &Source| matches!(source, Source::Mixcard(_)) && before.sources().all(|it| it != source);
    if before.mixcards == after.mixcards
        && before.has_all_mixcards == after.has_all_mixcards
        && !after.sources().any(is_a_new_row)
    {
        return Ok(());
    }
    require_all(before)?;
    let is_touched = |mixcard: &&Mixcard| {
        find(&before.mixcards, &mixcard.slug) != find(&after.mixcards, &mixcard.slug)
            || (after.has_row_for(mixcard) && !before.has_row_for(mixcard))
    };
    let mut confidential = before.mixcards.iter().chain(&after.mixcards).filter(|it| it.is_confidential());
    confidential.find(is_touched).map_or(Ok(()), |mixcard| guard_confidential(call, mixcard))
}

/// Leaves the mixcards that the caller may not change as they are in `latest`, so that the rest can be rolled back.
pub fn keep_confidential(call: &Call, latest: &Merchandising, restored: &mut Merchandising) {
    if call.caller.sees_cost() {
        return;
    }
    let all = latest.mixcards.iter().chain(&restored.mixcards);
    let slugs = Vec::from_iter(all.filter(|mixcard| mixcard.is_confidential()).map(|it| it.slug.clone()));
    restored.mixcards.retain(|mixcard| !slugs.contains(&mixcard.slug));
    restored.mixcards.extend(latest.mixcards.iter().filter(|it| slugs.contains(&it.slug)).cloned());
}
