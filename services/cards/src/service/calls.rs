//! The calls of the `Cards` trait.

use std::sync::Arc;
use std::time::Instant;

use async_trait::async_trait;
use vitrine_api::cards::{
    BrowseRequest, CardQuery, CatalogCounts, CollectionPage, ProductIdPage, Selection, SelectionQuery,
    StoreEdit,
};
use vitrine_api::lookup::{FacetQuery, FoundFacet, FoundInterest, FoundProduct, Lookup};
use vitrine_api::shopify::CatalogWebhook;
use vitrine_api::stock::Stock;
use vitrine_api::{Cards, Outcome};
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};

use vitrine_domain::merchandising::{Merchandising, ResolvedDocument, Target};
use vitrine_domain::page::Card;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{InterestId, Result, ShopId, Time, limits};
use vitrine_runtime::blocking;
use vitrine_runtime::changes::{Changes, Cursor};

use super::CardsService;

use crate::naming::Namer;
use crate::{browse, collect, edit, ids, lookup, review, search, select};

#[async_trait]
impl Cards for CardsService {
    async fn upsert(&self, shop: &ShopId, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        limits::at_most("the list of rows", rows.len(), limits::ROWS_PER_BATCH)?;
        self.directory.create_if_new(shop).await?;
        self.edit(shop, move |catalog| edit::upsert(catalog, rows, observed_at.min(Time::now()))).await
    }

    async fn remove(&self, shop: &ShopId, ids: Vec<String>) -> Result<Outcome> {
        limits::at_most("the list of ids", ids.len(), limits::ROWS_PER_BATCH)?;
        self.edit(shop, move |catalog| edit::remove(catalog, &ids)).await
    }

    async fn unpublish(&self, shop: &ShopId, variant_ids: Vec<String>) -> Result<Outcome> {
        limits::at_most("the list of ids", variant_ids.len(), limits::ROWS_PER_BATCH)?;
        self.edit(shop, move |catalog| edit::unpublish(catalog, &variant_ids)).await
    }

    async fn collect(&self, shop: &ShopId, edit: StoreEdit) -> Result<Outcome> {
        self.directory.shop(shop)?;
        self.directory.create_if_new(shop).await?;
        self.edit(shop, move |catalog| collect::apply(catalog, edit)).await
    }

    async fn product_ids(&self, shop: &ShopId, page_token: &str) -> Result<ProductIdPage> {
        self.catalogs.catch_up().await?;
        let catalog = self.catalog(shop)?;
        let token = page_token.to_owned();
        let table = catalog.read().table.clone();
        blocking(move || ids::page(&table, &token)).await
    }

    async fn update_stock(&self, shop: &ShopId, updates: Vec<StockUpdate>) -> Result<Outcome> {
        limits::at_most("the list of updates", updates.len(), limits::ROWS_PER_BATCH)?;
        let catalog = self.catalog(shop)?;
        let mut markets = updates.iter().map(|update| &update.market).filter(|market| !market.is_empty());
        markets.try_for_each(|market| catalog.read().table.market(market).map(drop))?;
        self.write(shop, move |catalog| edit::update_stock(catalog, &updates, Time::now())).await
    }

    async fn follow_shopify(&self, shop: &ShopId, webhook: CatalogWebhook) -> Result<Outcome> {
        let settings = self.directory.shop(shop)?;
        self.edit(shop, move |catalog| {
            crate::shopify::follow(catalog, &settings.shopify, webhook, Time::now())
        })
        .await
    }

    async fn counts(&self, shop: &ShopId) -> Result<CatalogCounts> {
        let catalog = self.catalog(shop)?;
        let latest = self.state(shop).latest.load_full();
        let catalog = catalog.read();
        let sellable = catalog.stock.read().0.count_ones(..) as u32;
        let table = &catalog.table;
        Ok(CatalogCounts {
            products: table.products,
            variants: table.variants,
            sellable,
            collection_cards: latest.as_ref().map_or(0, |latest| latest.best_first.len() as u32),
            language: latest.map(|latest| latest.shelf.language.clone()).unwrap_or_default(),
            currency: table.currency,
            markets: table.markets.iter().map(|market| market.name.clone()).collect(),
        })
    }

    async fn knows(&self, shop: &ShopId, targets: Vec<Target>) -> Result<Vec<bool>> {
        self.catalogs.catch_up().await?;
        let latest = self.latest(shop).await?;
        let catalog = self.catalog(shop)?;
        blocking(move || Ok(select::knows(&latest, &catalog, &targets))).await
    }

    async fn select(&self, shop: &ShopId, wanted: SelectionQuery) -> Result<Selection> {
        let latest = self.latest(shop).await?;
        let catalog = self.catalog(shop)?;
        let signals = self.state(shop).signals.load_full().unwrap_or_default();
        blocking(move || Ok(select::select(&latest, &catalog, &signals, &wanted))).await
    }

    async fn draft_shelf(&self, shop: &ShopId, document: Merchandising, time: Time) -> Result<Arc<Shelf>> {
        let resolved = ResolvedDocument::in_shop(0, document, &*self.directory.shop(shop)?)?;
        let state = self.state(shop);
        let refresher = self.refresher(shop, Arc::new(resolved))?;
        let shops = self.shops.clone();
        let id = shop.clone();
        blocking(move || {
            let mut draft = state.draft.lock();
            // A cloned builder shares the harvests and the products that the draft does not change.
            let mut builder =
                draft.take().map_or_else(|| state.builder.lock().clone(), |(builder, _)| builder);
            let shelf = refresher(&mut builder, Some(time), false).shelf.clone();
            *draft = Some((builder, Instant::now()));
            shops.work_queue.add(&id);
            Ok(shelf)
        })
        .await
    }

    async fn find_products(&self, shop: &ShopId, lookup: Lookup<String>) -> Result<Vec<FoundProduct>> {
        let latest = self.latest(shop).await?;
        let catalog = self.catalog(shop)?;
        blocking(move || lookup::products(&catalog, &latest.shelf, &lookup)).await
    }

    async fn find_interests(
        &self,
        shop: &ShopId,
        lookup: Lookup<InterestId>,
        kind: &str,
    ) -> Result<Vec<FoundInterest>> {
        let catalog = self.catalog(shop)?;
        let kind = kind.to_owned();
        blocking(move || lookup::interests(&catalog, &lookup, &kind)).await
    }

    async fn find_facets(&self, shop: &ShopId, query: FacetQuery) -> Result<Vec<FoundFacet>> {
        // A merchandiser who has just saved a choice expects to see it, and not to wait for a harvest.
        self.directory.latest_resolved_document(shop).await?;
        let latest = self.latest(shop).await?;
        let settings = self.directory.shop(shop)?.facets.with(&self.resolved_document(shop).wording);
        let catalog = self.catalog(shop)?;
        blocking(move || {
            let mut table = catalog.read().table.clone();
            table.interests.publish(&settings);
            latest.vocabulary.mark_kinds(&mut table);
            review::facets(&Namer { table: &table, vocabulary: &latest.vocabulary }, &query)
        })
        .await
    }

    async fn search(&self, shop: &ShopId, query: CardQuery) -> Result<Vec<Card>> {
        let latest = self.latest(shop).await?;
        let stock = self.stock(shop).await?;
        let settings = self.directory.shop(shop)?;
        let resolved = self.resolved_document(shop);
        blocking(move || search::search(&latest, &stock, &settings, &resolved, &query)).await
    }

    async fn browse(&self, shop: &ShopId, request: BrowseRequest) -> Result<CollectionPage> {
        let latest = self.latest(shop).await?;
        let settings = self.directory.shop(shop)?;
        let signals = self.state(shop).signals.load_full().unwrap_or_default();
        let resolved = self.resolved_document(shop);
        let catalog = self.catalogs.of(shop);
        let is_plain = request.criteria.is_empty();
        let browse = move || {
            if !is_plain {
                catalog.publish_table();
            }
            let table = catalog.table();
            let stock =
                table.market(&request.criteria.market)?.map_or(catalog.stock(), |market| &market.stock);
            browse::browse(&latest, (&table, &stock.published()), &signals, &settings, &resolved, &request)
        };
        // A filter reads the entry of each product on the list.
        if is_plain { browse() } else { blocking(browse).await }
    }

    async fn shelf(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Shelf>>> {
        Ok(Some(self.latest(shop).await?.shelf.clone()).filter(|shelf| Some(shelf.version) > known_version))
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        Ok(self.shops.changes.since(cursor))
    }

    async fn stock(&self, shop: &ShopId) -> Result<Arc<Stock>> {
        Ok(self.catalog(shop)?.stock().clone())
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.directory.latest_resolved_document(shop).await?;
        self.catalogs.catch_up().await?;
        self.catalogs.publish_facets(shop).await?;
        self.fetch_signals(shop).await?;
        self.refresh(shop, true).await.map(drop)
    }
}
