//! Pages at another time, or under a draft.

use std::sync::Arc;

use vitrine_api::Deadline;
use vitrine_domain::merchandising::{Edition, Preview, PreviewRequest};
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::shelf::Shelf;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, Result, ShopId, Time};

use super::{ActiveRules, RuleIndex};
use crate::page::{self, Inputs, Visit};
use crate::{ComposerService, no_stock};

/// What a preview has in place of the shop's own.
pub struct Overrides {
    pub index: RuleIndex,
    pub shelf: Arc<Shelf>,
    pub time: Time,
    pub arm: Option<(usize, usize)>,
}

impl ComposerService {
    pub(crate) async fn compose_preview(&self, request: PreviewRequest) -> Result<Preview> {
        let PreviewRequest { page, time, edition, arm } = request;
        let (page, deadline) =
            (PageRequest { explain: true, preview: true, for_staff: true, ..page }, Deadline::after(MINUTE));
        let shelf = self.shelf_for(&page.shop, &edition, time, deadline).await?;
        let (index, is_complete) =
            self.index_rules(&page.shop, (edition, shelf.clone()), None, deadline).await?;
        let steps = |inputs: &Inputs, visit: &Visit| Preview {
            page: Page { carousels: page::compose(inputs, visit), degraded: Vec::new() },
            ..inputs.rules.map(summary).unwrap_or_default()
        };
        let (preview, mut degraded) =
            self.with_rules(&page, Some(&Overrides { index, shelf, time, arm }), steps).await?;
        if !is_complete && !degraded.contains(&Leg::Cards) {
            degraded.push(Leg::Cards);
        }
        let mut preview = preview.ok_or_else(no_stock)?;
        preview.page.degraded = degraded;
        Ok(preview)
    }

    /// The shop's own, unless other collections would be on.
    async fn shelf_for(
        &self,
        shop: &ShopId,
        edition: &Edition,
        time: Time,
        deadline: Deadline,
    ) -> Result<Arc<Shelf>> {
        let running = |edition: &Edition, time| {
            Vec::from_iter(edition.running_collections(time).map(|it| (it.fingerprint, it.theme)))
        };
        if running(edition, time) != running(&self.directory.edition(shop).unwrap_or_default(), Time::now()) {
            let document = edition.document.clone();
            return self
                .legs
                .cards
                .call("draft_shelf", deadline, |cards| cards.draft_shelf(shop, document, time))
                .await;
        }
        let cache = self.cache(shop);
        cache.warm(&self.legs, deadline).await?;
        cache
            .cards()
            .map(|cards| cards.shelf.clone())
            .ok_or_else(|| Error::unavailable("the shop has no shelf yet"))
    }
}

fn summary(ruling: &ActiveRules) -> Preview {
    let edition = &ruling.index.edition;
    let campaigns = edition.document.campaigns.iter().zip(&edition.campaigns);
    let (experiment, arm) =
        ruling.arm.map(|(experiment, arm)| (experiment.id.clone(), arm.id.clone())).unwrap_or_default();
    Preview {
        page: Page::default(),
        layout: ruling.layout.map(|layout| layout.id.clone()).unwrap_or_default(),
        campaigns: campaigns
            .filter(|(_, window)| window.contains(ruling.now))
            .map(|(it, _)| it.id.clone())
            .collect(),
        rules: edition.rules_on(ruling.now, &ruling.segment).map(|rule| rule.id.clone()).collect(),
        experiment,
        arm,
    }
}
