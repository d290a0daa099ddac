//! Previews a page at another time, with a draft document or in an arm of an experiment.

use std::sync::Arc;

use vitrine_directory::check_merchandising;

use vitrine_domain::engagement::experiment::{Arm, Experiment};
use vitrine_domain::merchandising::{
    Merchandising, Preview, PreviewRequest, Problems, ResolvedDocument, index_of, unknown,
};
use vitrine_domain::{Error, Result, ShopperId, Time};
use vitrine_proto::v1 as pb;

use super::home;
use super::merchandising::{latest, mixcards};
use crate::call::{Call, ask};
use crate::convert::criteria::read_market;
use crate::convert::merchandising::read_merchandising;
use crate::convert::{pages, read_text, read_time};

pub async fn home(call: Call, request: pb::PreviewHomeRequest) -> Result<pb::PreviewHomeResponse> {
    let request = read_request(&call, request).await?;
    let Preview { page, layout, campaigns, rules, experiment, arm } =
        ask!(call, composer.preview(request)).await?;
    Ok(pb::PreviewHomeResponse { page: Some(pages::page(page)), layout, campaigns, rules, experiment, arm })
}

pub async fn read_request(call: &Call, request: pb::PreviewHomeRequest) -> Result<PreviewRequest> {
    let page = request.page.unwrap_or_default();
    let shop = call.shop(&page.shop)?;
    let mut resolved = call.directory().latest_resolved_document(&shop).await?;
    let settings = call.directory().shop(&shop)?;
    let calendar = settings.calendar(&read_market(&page.market))?;
    let time = match (read_time("time", request.time)?, read_text("local_time", &request.local_time)?) {
        (Some(_), Some(_)) => return Err(Error::invalid("give time or local_time, and not both")),
        (time, minute) => time.or(minute.map(|minute| calendar.instant(minute))).unwrap_or_else(Time::now),
    };
    if let Some(draft) = request.draft {
        let mut problems = Problems::default();
        let (_, saved) = latest(call, &shop).await?;
        let draft = read_merchandising(&mut problems, draft).in_place_of(&saved);
        // A draft may be previewed even if a running experiment forbids saving it.
        let experiments = saved.experiments.iter().filter(|it| !it.is_running()).cloned().collect();
        check_merchandising(
            &draft,
            &Merchandising { experiments, ..Merchandising::default() },
            &mut problems,
        );
        problems.into_result()?;
        mixcards::guard_change(call, &saved, &draft)?;
        resolved = Arc::new(ResolvedDocument::in_shop(resolved.revision, draft, &settings)?);
    }
    let arm = find_arm(&resolved.document.experiments, &request.experiment, &request.arm)?;
    // A preview asks for no proof of the user.
    let shopper = ShopperId::choose(&page.visitor_id, &page.user_id)?;
    Ok(PreviewRequest { page: home::read_page_request(call, shop, shopper, page)?, time, resolved, arm })
}

fn find_arm(experiments: &[Experiment], id: &str, arm: &str) -> Result<Option<(usize, usize)>> {
    if id.is_empty() && arm.is_empty() {
        return Ok(None);
    }
    let index = index_of(experiments, id).ok_or_else(|| unknown::<Experiment>(id))?;
    Ok(Some((index, index_of(&experiments[index].arms, arm).ok_or_else(|| unknown::<Arm>(arm))?)))
}
