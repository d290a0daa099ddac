//! Pages at another time, or under a draft.

use std::sync::Arc;

use vitrine_api::Deadline;
use vitrine_domain::merchandising::{Preview, PreviewRequest, ResolvedDocument};
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, Result, ShopId, Time};

use crate::fan_out::{Outcome, Overrides, no_stock};
use crate::page;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::rules::ActiveRules;
use crate::service::ComposerService;

impl ComposerService {
    pub(crate) async fn compose_preview(&self, request: PreviewRequest) -> Result<Preview> {
        let PreviewRequest { page, time, resolved, arm } = request;
        let page = PageRequest { explain: true, preview: true, for_staff: true, ..page };
        let deadline = Deadline::after(MINUTE);
        let shelf = self.shelf_for(&page.shop, &resolved, time, deadline).await?;
        let (index, is_complete) =
            self.index_rules(&page.shop, resolved, shelf.clone(), None, deadline).await?;
        let stages = |inputs: &Inputs, visit: &Visit| Preview {
            page: page::compose(inputs, visit),
            ..inputs.rules.map(summary).unwrap_or_default()
        };
        let Outcome { output, mut degraded } =
            self.with_inputs(&page, Some(&Overrides { index, shelf, time, arm }), stages).await?;
        if !is_complete && !degraded.contains(&Leg::Cards) {
            degraded.push(Leg::Cards);
        }
        let mut preview = output.ok_or_else(no_stock)?;
        preview.page.degraded = degraded;
        Ok(preview)
    }

    /// Returns the shop's own shelf, unless other collections would be on than now, or other facets public.
    async fn shelf_for(
        &self,
        shop: &ShopId,
        resolved: &ResolvedDocument,
        time: Time,
        deadline: Deadline,
    ) -> Result<Arc<Shelf>> {
        let running = |resolved: &ResolvedDocument, time| {
            Vec::from_iter(resolved.active_collections(time).map(|it| (it.fingerprint, it.theme)))
        };
        let saved = self.directory.resolved_document(shop).unwrap_or_default();
        if running(resolved, time) != running(&saved, Time::now())
            || resolved.wording.published != saved.wording.published
        {
            let document = resolved.document.clone();
            return self
                .legs
                .cards
                .call("draft_shelf", deadline, |cards| cards.draft_shelf(shop, document, time))
                .await;
        }
        let cache = self.cache(shop);
        cache.warm(&self.legs, deadline).await?;
        cache.shelf().ok_or_else(|| Error::unavailable("the shop has no shelf yet"))
    }
}

fn summary(rules: &ActiveRules) -> Preview {
    let resolved = &rules.index.resolved;
    let campaigns = resolved.document.campaigns.iter().zip(&resolved.campaigns);
    Preview {
        page: Page::default(),
        layout: rules.layout.map(|layout| layout.id.clone()).unwrap_or_default(),
        campaigns: campaigns
            .filter(|(_, window)| window.contains(rules.now))
            .map(|(it, _)| it.id.clone())
            .collect(),
        rules: resolved.rules_on(rules.now, &rules.segment).map(|rule| rule.id.clone()).collect(),
        experiment: rules.arm.map(|(experiment, _)| experiment.id.clone()).unwrap_or_default(),
        arm: rules.arm.map(|(_, arm)| arm.id.clone()).unwrap_or_default(),
    }
}
