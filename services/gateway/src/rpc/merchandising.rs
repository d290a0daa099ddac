//! The merchandising document and its history.

use vitrine_directory::{Edit, check_merchandising};
use vitrine_domain::engagement::Mixcard;
use vitrine_domain::merchandising::{Merchandising, NamedInterest, Problems, Revision, Source, Target};
use vitrine_domain::{Error, Result, ShopId};
use vitrine_proto::v1 as pb;

use super::mixcards;
use crate::call::{Call, ask};
use crate::convert::merchandising::{merchandising, problems, read_merchandising, revision};

pub async fn get(call: Call, request: pb::GetMerchandisingRequest) -> Result<pb::GetMerchandisingResponse> {
    let shop = call.shop(&request.shop)?;
    let number = Some(request.revision).filter(|number| *number > 0);
    let (found, document) = call.directory().merchandising(&shop, number).await?;
    Ok(pb::GetMerchandisingResponse {
        merchandising: Some(merchandising(document)),
        revision: Some(revision(found)),
        time_zone: call.directory().shop(&shop)?.time_zone.clone(),
    })
}

pub async fn save(
    call: Call,
    request: pb::SaveMerchandisingRequest,
) -> Result<pb::SaveMerchandisingResponse> {
    let shop = call.shop(&request.shop)?;
    let draft = request.merchandising.ok_or_else(|| Error::invalid("merchandising is missing"))?;
    let mut found = Problems::default();
    let document = read_merchandising(&mut found, draft);
    let latest = call.directory().latest_resolved_document(&shop).await?;
    guard_mixcards(&call, &shop, &document, &latest.document).await?;
    if request.validate_only {
        let document = document.with_experiment_times_of(&latest.document);
        check_merchandising(&document, &latest.document, &mut found);
        let warnings = problems(warnings(&call, &shop, &document).await?);
        return Ok(pb::SaveMerchandisingResponse { revision: None, problems: problems(found), warnings });
    }
    found.into_result()?;
    let replace = |latest: &mut Merchandising| {
        *latest = document.clone().with_experiment_times_of(latest);
        Ok(())
    };
    let saved = revise(&call, &shop, &request.note, Some(request.base_revision), replace).await?;
    // The document is saved by now, so a failure to get warnings must not fail the call.
    let warnings = warnings(&call, &shop, &document).await.map(problems).unwrap_or_default();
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
    let latest = call.directory().latest_resolved_document(&shop).await?;
    guard_mixcards(&call, &shop, &earlier, &latest.document).await?;
    let note =
        if request.note.is_empty() { format!("Back to revision {}", request.revision) } else { request.note };
    let restore = |latest: &mut Merchandising| {
        *latest = Merchandising { experiments: std::mem::take(&mut latest.experiments), ..earlier.clone() };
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
    let saved = call.directory().revise(shop, Edit { author, note, base }, change).await?;
    if let Err(error) = ask!(call, composer.take_rules(shop)).await {
        tracing::warn!(%error, "pages will take the saved rules later");
    }
    Ok(saved)
}

/// Refuses a new row for a mixcard that the caller may not rank by, since the row would show its order.
pub async fn guard_mixcards(
    call: &Call,
    shop: &ShopId,
    draft: &Merchandising,
    saved: &Merchandising,
) -> Result<()> {
    let is_new =
        |source: &&Source| matches!(source, Source::Mixcard(_)) && saved.sources().all(|it| it != *source);
    let new: Vec<&Source> = draft.sources().filter(is_new).collect();
    if new.is_empty() || call.caller.sees_cost() {
        return Ok(());
    }
    let all = ask!(call, ranking.mixcards(shop)).await?;
    let mut named = all.iter().filter(|it| new.contains(&&Source::Mixcard(it.slug.clone())));
    named.try_for_each(|mixcard| mixcards::guard_margin(call, &mixcard.coefficients))
}

/// Lists what the document names and the shop lacks. It may come later, so none of it stops a save.
async fn warnings(call: &Call, shop: &ShopId, document: &Merchandising) -> Result<Problems> {
    let (fields, targets): (Vec<String>, Vec<Target>) = targets_in(document).unzip();
    let mut warnings = Problems::default();
    if !targets.is_empty() {
        for (field, is_known) in fields.iter().zip(ask!(call, cards.knows(shop, targets)).await?) {
            warnings.require(field, is_known, "nothing in the shop matches it yet");
        }
    }
    if document.sources().any(|source| matches!(source, Source::Mixcard(_))) {
        let saved = ask!(call, ranking.mixcards(shop)).await?;
        warnings.each("layouts", &document.layouts, |warnings, layout| {
            warnings.each("rows", &layout.rows, |warnings, row| match &row.source {
                Source::Mixcard(slug) if saved.iter().all(|saved| saved.slug != *slug) => {
                    warnings.add("mixcard", Mixcard::unknown(slug));
                }
                _ => {}
            })
        });
    }
    Ok(warnings)
}

fn targets_in(document: &Merchandising) -> impl Iterator<Item = (String, Target)> {
    let in_rules = document.rules.iter().enumerate().flat_map(|(index, rule)| {
        let liked = match rule.audience.interest.clone() {
            Some(NamedInterest::Brand(brand)) => Some(Target::Brand(brand)),
            Some(NamedInterest::Category(path)) => Some(Target::Category(path)),
            Some(NamedInterest::Interest(_)) | None => None,
        };
        let named = [("target", Some(rule.target.clone())), ("audience", liked)];
        named.into_iter().filter_map(move |(part, it)| {
            Some((format!("rules[{index}].{part}.{}", it.as_ref()?.field()), it?))
        })
    });
    let in_collections = document.collections.iter().enumerate().flat_map(|(index, collection)| {
        collection.product_ids.iter().enumerate().map(move |(position, id)| {
            (format!("collections[{index}].product_ids[{position}]"), Target::Product(id.clone()))
        })
    });
    in_rules.chain(in_collections)
}
