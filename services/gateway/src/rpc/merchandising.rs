//! The merchandising document and its history.

pub mod mixcards;
mod warnings;

use vitrine_directory::{Edit, check_merchandising};
use vitrine_domain::merchandising::{Merchandising, Problems, Revision};
use vitrine_domain::{Error, Result, ShopId};
use vitrine_proto::v1 as pb;

use self::warnings::warnings;
use crate::call::{Call, ask};
use crate::convert::merchandising::{merchandising, problems, read_merchandising, revision};

pub async fn get(call: Call, request: pb::GetMerchandisingRequest) -> Result<pb::GetMerchandisingResponse> {
    let shop = call.shop(&request.shop)?;
    let mut number = Some(request.revision).filter(|number| *number > 0);
    if request.previous {
        let latest = call.directory().latest_resolved_document(&shop).await?.revision;
        let previous = number.unwrap_or(latest).checked_sub(1);
        number = Some(previous.ok_or_else(|| Error::not_found("the shop has saved no revision yet"))?);
    }
    let (found, document) = call.directory().merchandising(&shop, number).await?;
    let document = mixcards::completed(&call, &shop, document).await;
    let warnings =
        if request.with_warnings { warnings(&call, &shop, &document).await } else { Problems::default() };
    Ok(pb::GetMerchandisingResponse {
        merchandising: Some(merchandising(document)),
        revision: Some(revision(found)),
        time_zone: call.directory().shop(&shop)?.time_zone.clone(),
        warnings: problems(warnings),
    })
}

/// Returns the number and the document of the latest revision.
pub async fn latest(call: &Call, shop: &ShopId) -> Result<(u32, Merchandising)> {
    let resolved = call.directory().latest_resolved_document(shop).await?;
    Ok((resolved.revision, mixcards::completed(call, shop, resolved.document.clone()).await))
}

pub async fn save(
    call: Call,
    request: pb::SaveMerchandisingRequest,
) -> Result<pb::SaveMerchandisingResponse> {
    let shop = call.shop(&request.shop)?;
    let draft = request.merchandising.ok_or_else(|| Error::invalid("merchandising is missing"))?;
    let mut found = Problems::default();
    let draft = read_merchandising(&mut found, draft);
    if request.validate_only {
        let (_, latest) = latest(&call, &shop).await?;
        let draft = draft.in_place_of(&latest);
        mixcards::guard_change(&call, &latest, &draft)?;
        check_merchandising(&draft, &latest, &mut found);
        let warnings = match found.found.is_empty() {
            true => problems(warnings(&call, &shop, &draft).await),
            false => Vec::new(),
        };
        return Ok(pb::SaveMerchandisingResponse { revision: None, problems: problems(found), warnings });
    }
    found.into_result()?;
    let replace = |latest: &mut Merchandising| {
        *latest = draft.clone().in_place_of(latest);
        Ok(())
    };
    let saved = revise(&call, &shop, &request.note, Some(request.base_revision), replace).await?;
    // The document is saved by now, so a failure to read it back must not fail the call.
    let document =
        call.directory().merchandising(&shop, Some(saved.number)).await.map_or(draft, |(_, it)| it);
    let warnings = problems(warnings(&call, &shop, &document).await);
    Ok(pb::SaveMerchandisingResponse { revision: Some(revision(saved)), problems: Vec::new(), warnings })
}

pub async fn revisions(call: Call, request: pb::ListRevisionsRequest) -> Result<pb::ListRevisionsResponse> {
    let revisions = call.directory().revisions(&call.shop(&request.shop)?).await?;
    Ok(pb::ListRevisionsResponse { revisions: revisions.into_iter().map(revision).collect() })
}

pub async fn roll_back(
    call: Call,
    request: pb::RollBackMerchandisingRequest,
) -> Result<pb::RollBackMerchandisingResponse> {
    let shop = call.shop(&request.shop)?;
    let (_, earlier) = call.directory().merchandising(&shop, Some(request.revision)).await?;
    let earlier = mixcards::completed(&call, &shop, earlier).await;
    let note =
        if request.note.is_empty() { format!("Back to revision {}", request.revision) } else { request.note };
    let restore = |latest: &mut Merchandising| {
        let mut restored = Merchandising { experiments: latest.experiments.clone(), ..earlier.clone() };
        mixcards::keep_confidential(&call, latest, &mut restored);
        *latest = restored.in_place_of(latest);
        Ok(())
    };
    let saved = revise(&call, &shop, &note, Some(request.base_revision), restore).await?;
    Ok(pb::RollBackMerchandisingResponse { revision: Some(revision(saved)) })
}

/// Returns once the change is saved, and in force on this replica's pages.
pub async fn revise(
    call: &Call,
    shop: &ShopId,
    note: &str,
    base: Option<u32>,
    change: impl Fn(&mut Merchandising) -> Result<()>,
) -> Result<Revision> {
    let author = &call.backend.credentials.author(call.authorization.as_ref());
    let latest = call.directory().latest_resolved_document(shop).await?;
    let in_catalog = mixcards::lacking_from(call, shop, &latest.document).await;
    let guarded = |document: &mut Merchandising| {
        let before = document.clone();
        change(document)?;
        mixcards::guard_change(call, &before, document)
    };
    let edit = Edit { author, note, base, catalog_mixcards: in_catalog.as_deref() };
    let saved = call.directory().revise(shop, edit, guarded).await?;
    if let Err(error) = ask!(call, composer.take_rules(shop)).await {
        tracing::warn!(%error, "pages will take the saved rules later");
    }
    Ok(saved)
}
