//! The calls that the composer answers.

use async_trait::async_trait;
use futures::future::join_all;
use vitrine_api::{Composer, Deadline};
use vitrine_domain::merchandising::{Preview, PreviewRequest};
use vitrine_domain::page::diagnosis::Diagnosis;
use vitrine_domain::page::landing::{Landing, LandingRequest};
use vitrine_domain::page::list::{List, ListKind};
use vitrine_domain::page::picks::{PicksPage, PicksRequest};
use vitrine_domain::page::related::RankedListing;
use vitrine_domain::page::related::{Related, RelatedRequest};
use vitrine_domain::page::{Leg, Page, PageRequest};
use vitrine_domain::{CardId, ProductKey, Result, ShopId, limits};

use crate::cache::REFRESH_DEADLINE;
use crate::compile::{LOOKUP_DEADLINE, Urgency};
use crate::fan_out::{Outcome, no_stock};
use crate::page;
use crate::page::diagnosis::diagnose;
use crate::page::inputs::Inputs;
use crate::page::personal;
use crate::page::related::related;
use crate::page::visit::Visit;
use crate::service::ComposerService;

#[async_trait]
impl Composer for ComposerService {
    async fn compose(&self, request: PageRequest) -> Result<Page> {
        let Outcome { output, degraded } = self.with_inputs(&request, None, page::compose).await?;
        self.counters.degraded(&degraded);
        if !request.preview {
            self.count_served(&request.shop, &self.cache(&request.shop));
        }
        let mut page = Page { degraded, ..output.unwrap_or_default() };
        self.add_attributes_to_page(&request, &mut page).await?;
        Ok(page)
    }

    async fn related(&self, mut request: RelatedRequest) -> Result<Related> {
        request.check()?;
        request.page.list = List::any(ListKind::Related);
        let limit = limits::page_size("limit", request.limit)?;
        let Outcome { output, degraded } =
            self.with_inputs(&request.page, None, |inputs, visit| related(inputs, visit, limit)).await?;
        let mut related = Related { degraded, ..output.unwrap_or_default() };
        let lists = [&mut related.also_viewed, &mut related.bought_together, &mut related.similar];
        let products = lists.into_iter().flat_map(|list| &mut list.products).collect();
        self.add_attributes(&request.page, products, &mut related.warnings).await?;
        Ok(related)
    }

    async fn picks(&self, request: PicksRequest) -> Result<PicksPage> {
        self.compose_picks(request).await
    }

    async fn count_hidden(&self, shop: &ShopId, cards: Vec<CardId>) -> Result<Vec<u32>> {
        let request = PageRequest { shop: shop.clone(), ..PageRequest::default() };
        let counts = |inputs: &Inputs, _: &Visit| {
            // Polled cards are the last of the shelf's.
            let polled = inputs.shelf.cards.iter().rev().take_while(|card| card.polled_until.is_some());
            let count =
                |id: CardId| if polled.clone().any(|card| card.id == id) { 0 } else { inputs.hidden_in(id) };
            cards.into_iter().map(count).collect()
        };
        self.with_inputs(&request, None, counts).await?.output.ok_or_else(no_stock)
    }

    async fn diagnose(&self, request: PreviewRequest, product_id: &str) -> Result<Diagnosis> {
        limits::id("product_id", product_id)?;
        self.directory.shop(&request.page.shop)?;
        self.cache(&request.page.shop).publish_table().await?;
        let product = ProductKey::of(product_id);
        let Outcome { output, degraded } =
            self.with_preview_inputs(request, |inputs, visit| diagnose(inputs, visit, product)).await?;
        Ok(Diagnosis { degraded, ..output.ok_or_else(no_stock)? })
    }

    async fn preview(&self, request: PreviewRequest) -> Result<Preview> {
        self.compose_preview(request).await
    }

    async fn landing(&self, request: LandingRequest) -> Result<Landing> {
        self.compose_landing(request).await
    }

    async fn rank(&self, request: PageRequest, product_ids: Vec<String>) -> Result<RankedListing> {
        let outcome =
            self.with_inputs(&request, None, |inputs, visit| personal::rank(inputs, visit, product_ids));
        outcome.await?.output.ok_or_else(no_stock)
    }

    async fn take_rules(&self, shop: &ShopId) -> Result<()> {
        self.directory.latest_resolved_document(shop).await?;
        self.compile(shop, &self.cache(shop), Deadline::after(LOOKUP_DEADLINE), Urgency::Immediate).await
    }

    async fn report_pages(&self, shop: &ShopId) -> Result<()> {
        self.report_served(shop).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.directory.find(shop).await?;
        let cache = self.cache(shop);
        self.legs.catalogs.catch_up().await?;
        self.legs.catalogs.publish_facets(shop).await?;
        cache.publish_table().await?;
        let deadline = Deadline::after(REFRESH_DEADLINE);
        self.views.forget(shop);
        let refreshes =
            [Leg::Cards, Leg::Ranking, Leg::Stock].map(|leg| cache.refresh(leg, &self.legs, deadline));
        join_all(refreshes).await.into_iter().collect::<Result<()>>()?;
        self.take_rules(shop).await
    }
}
