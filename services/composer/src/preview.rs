//! Pages at another time, or under a draft.

use std::sync::Arc;

use futures::future::try_join_all;
use vitrine_api::Deadline;
use vitrine_domain::engagement::{Mixcard, MixcardRow};
use vitrine_domain::merchandising::{Merchandising, Preview, PreviewRequest, ResolvedDocument};
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, Result, ShopId, Time};

use crate::fan_out::{Outcome, Overrides, no_stock};
use crate::page;
use crate::page::inputs::Inputs;
use crate::page::visit::Visit;
use crate::rules::{ActiveRules, top_products};
use crate::service::ComposerService;

impl ComposerService {
    pub(crate) async fn compose_preview(&self, request: PreviewRequest) -> Result<Preview> {
        let stages = |inputs: &Inputs, visit: &Visit| Preview {
            page: page::compose(inputs, visit),
            ..inputs.rules.map(summary).unwrap_or_default()
        };
        let page = request.page.clone();
        let Outcome { output, degraded } = self.with_preview_inputs(request, stages).await?;
        let mut preview = output.ok_or_else(no_stock)?;
        preview.page.degraded = degraded;
        self.add_attributes_to_page(&page, &mut preview.page).await?;
        Ok(preview)
    }

    /// Gathers the inputs that the request's document, time and arm would give, and runs `stages` on them.
    pub(crate) async fn with_preview_inputs<T>(
        &self,
        PreviewRequest { page, time, resolved, arm }: PreviewRequest,
        stages: impl FnOnce(&Inputs, &Visit) -> T,
    ) -> Result<Outcome<T>> {
        let page = PageRequest { explain: true, preview: true, for_staff: true, ..page };
        let deadline = Deadline::after(MINUTE);
        let shelf = self.shelf_for(&page.shop, &resolved, time, deadline).await?;
        let mixcard_rows = self.mixcard_rows(&page.shop, &resolved.document, &shelf, deadline).await;
        let (mut index, is_complete) =
            self.index_rules(&page.shop, resolved, shelf.clone(), None, deadline).await?;
        index.mixcard_rows = mixcard_rows;
        let mut outcome = self
            .with_inputs(&page, Some(&Overrides { index: Arc::new(index), shelf, time, arm }), stages)
            .await?;
        if !is_complete && !outcome.degraded.contains(&Leg::Cards) {
            outcome.degraded.push(Leg::Cards);
        }
        Ok(outcome)
    }

    /// Ranks the rows that the document's mixcards ask for. With `None`, those of the signals must do.
    async fn mixcard_rows(
        &self,
        shop: &ShopId,
        document: &Merchandising,
        shelf: &Shelf,
        deadline: Deadline,
    ) -> Option<Vec<MixcardRow>> {
        if !document.has_all_mixcards {
            return None;
        }
        let row = |mixcard: Mixcard| async move {
            let keys = top_products(&self.legs, shop, &mixcard, deadline).await?;
            let products = keys.into_iter().filter_map(|key| Some(shelf.find(key)?.no)).collect();
            let Mixcard { slug, title, home_row, .. } = mixcard;
            Result::<_>::Ok(MixcardRow { slug, title, row: home_row as usize - 1, products })
        };
        try_join_all(Mixcard::on_home(&document.mixcards).into_iter().map(row)).await.ok()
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
            .filter(|(_, schedule)| schedule.is_on(rules.moment))
            .map(|(it, _)| it.id.clone())
            .collect(),
        rules: rules.all().map(|rule| rule.id.clone()).collect(),
        experiment: rules.arm.map(|(experiment, _)| experiment.id.clone()).unwrap_or_default(),
        arm: rules.arm.map(|(_, arm)| arm.id.clone()).unwrap_or_default(),
    }
}
