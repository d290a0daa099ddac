//! Engagement joined with the catalogue: reports, mixcards, and the signals that pages read.

use std::sync::{Arc, OnceLock};

use vitrine_api::ranking::{ContextTotals, NamedProduct};
use vitrine_catalog::{Catalog, ShopCatalog};
use vitrine_domain::catalog::interest::Facet;
use vitrine_domain::catalog::product::category_levels;
use vitrine_domain::engagement::{Coefficients, ListingOrder, Mixcard, MixcardRow};
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, ProductKey, ProductNo, Result, ShopId, limits};
use vitrine_engagement::report::{Query, Report};
use vitrine_engagement::{Engagement, Exchange, Products, Ranked, Scores, Settings};

use crate::RankingService;
use crate::attributes::AttributeColumns;

/// A row keeps enough products for the longest carousel, after what a request excludes and what other
/// mixcards take.
const ROW_PRODUCTS: usize = 4 * limits::SLOTS;

/// Product scores, which are computed for the first mixcard that needs them and kept as long as their
/// snapshot.
pub type LazyScores = Arc<OnceLock<Scores<ProductNo>>>;

/// Returns a number that changes whenever the catalogue would change a snapshot. Stock counts only with
/// mixcard rows, which hold only what is in stock.
pub fn catalog_revision(catalog: &Catalog, has_rows: bool) -> u64 {
    catalog.table.revision << 32 ^ if has_rows { catalog.stock_revision } else { 0 }
}

/// Adds the engagement signals and the mixcard rows to a snapshot.
pub fn add_to_signals(
    signals: &mut Signals,
    engagement: &Engagement,
    settings: &Settings,
    catalog: &ShopCatalog,
    on_home: &[Mixcard],
    attributes: &AttributeColumns,
) -> LazyScores {
    signals.engagement = engagement.signals(settings, resolver(catalog));
    for product in &mut signals.products {
        product.clicks = signals.engagement.products.get(&product.no).map_or(1.0, |stats| stats.lift());
    }
    let lazy = LazyScores::default();
    for mixcard in on_home.iter().cloned() {
        let scores = lazy.get_or_init(|| engagement.product_scores(settings, resolver(catalog)));
        let products = top(Measures { scores, attributes, settings }, catalog, &mixcard, ROW_PRODUCTS)
            .iter()
            .map(|ranked| ranked.subject)
            .collect();
        let Mixcard { slug, title, home_row, .. } = mixcard;
        signals.engagement.rows.push(MixcardRow { slug, title, row: home_row as usize - 1, products });
    }
    lazy
}

/// Returns a lookup that locks the catalogue for each product, so that no stock update waits for a whole
/// pass.
fn resolver(catalog: &ShopCatalog) -> impl Fn(ProductKey) -> Option<ProductNo> {
    |key| catalog.read().resolve(key).map(|(no, _)| no)
}

/// A catalogue as reports see it.
pub struct Listed<'a>(pub &'a ShopCatalog);

impl Products for Listed<'_> {
    fn revision(&self) -> u64 {
        self.0.read().table.revision
    }

    fn resolve(&self, key: ProductKey) -> Option<(ProductNo, ProductKey)> {
        self.0.read().resolve(key).map(|(no, entry)| (no, entry.key))
    }
}

fn name(catalog: &ShopCatalog, no: ProductNo) -> NamedProduct {
    let named = catalog.read().table.get(no).map(|entry| (entry.id().into(), entry.title()));
    let (id, title) = named.unwrap_or_default();
    NamedProduct { id, title }
}

/// What a mixcard can weigh.
struct Measures<'a> {
    scores: &'a Scores<ProductNo>,
    attributes: &'a AttributeColumns,
    settings: &'a Settings,
}

fn top(
    Measures { scores, attributes, settings }: Measures,
    catalog: &ShopCatalog,
    mixcard: &Mixcard,
    count: usize,
) -> Vec<Ranked<ProductNo>> {
    let category = category_levels(&mixcard.category);
    let brand = mixcard.brand.trim();
    let facets = [
        (!category.is_empty()).then_some(Facet::Category(category)),
        (!brand.is_empty()).then(|| Facet::Brand(brand.into())),
    ];
    let (interests, sellable, span) = {
        let Catalog { table, stock, .. } = &*catalog.read();
        let interests: Option<Vec<_>> =
            facets.iter().flatten().map(|facet| table.interests.number(facet.id())).collect();
        (interests, stock.read(), table.number_bound() as u32)
    };
    let Some(interests) = interests else { return Vec::new() };
    let has = |no, wanted| {
        let table = &catalog.read().table;
        table.get(no).is_some_and(|entry| table.interests_of(entry).any(|interest| interest == wanted))
    };
    let admits = |no| sellable.contains(no) && interests.iter().all(|wanted| has(no, *wanted));
    if mixcard.attributes.is_empty() {
        return scores.top(&mixcard.coefficients, count, (0..span).map(ProductNo), admits);
    }
    let bonuses = attributes.bonuses(&mixcard.attributes, catalog, settings);
    scores.top_with_bonuses(&mixcard.coefficients, count, &bonuses, admits)
}

impl RankingService {
    /// Reads a shop's engagement off the threads that serve requests, once every fact so far is in it.
    pub(crate) async fn read<T: Send + 'static>(
        &self,
        shop: &ShopId,
        read: impl FnOnce(&mut Engagement, &Settings, &ShopCatalog) -> T + Send + 'static,
    ) -> Result<T> {
        self.0.directory.shop(shop)?;
        self.0.progress.catch_up().await?;
        let settings = self.0.state.lock().engagement.clone();
        let catalog = self.0.catalogs.of(shop);
        self.with_counts(shop, move |counts| read(&mut counts.engagement, &settings, &catalog)).await
    }

    pub(crate) async fn exchange(&self, shop: &ShopId) -> Result<Exchange> {
        let rates = self.0.directory.shop(shop)?.exchange_rates.clone();
        let currency = self.0.catalogs.of(shop).read_async(|catalog| catalog.table.currency).await?;
        Ok(Exchange { currency, rates })
    }

    pub(crate) async fn engagement_report(
        &self,
        shop: &ShopId,
        query: Query,
    ) -> Result<Report<NamedProduct>> {
        query.check()?;
        let exchange = self.exchange(shop).await?;
        self.read(shop, move |engagement, settings, catalog| {
            engagement.report(&query, settings, &Listed(catalog), &exchange).described(|no| name(catalog, no))
        })
        .await
    }

    pub(crate) async fn context_totals(&self, shop: &ShopId, query: Query) -> Result<ContextTotals> {
        query.check()?;
        let exchange = self.exchange(shop).await?;
        self.read(shop, move |engagement, _, _| engagement.listings(&query, &exchange)).await
    }

    pub(crate) async fn order_listing(
        &self,
        shop: &ShopId,
        mut ids: Vec<String>,
    ) -> Result<(ListingOrder, Vec<String>)> {
        limits::at_most("product_ids", ids.len(), limits::RANKED_PRODUCTS)?;
        let signals = self.current(shop).await?;
        let catalog = self.0.catalogs.of(shop);
        let engagement = &signals.engagement;
        let resolve = resolver(&catalog);
        let score = |id: &str| {
            resolve(ProductKey::of(id))
                .map_or(engagement.idle_listing_score, |no| engagement.listing_score(no))
        };
        ids.sort_by_cached_key(|id| std::cmp::Reverse(score(id).to_bits()));
        Ok((engagement.order, ids))
    }

    pub(crate) async fn best_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>> {
        mixcard.check_weights()?;
        let count = limits::page_size("limit", limit)?;
        self.current(shop).await?;
        let (lazy, attributes) =
            self.0.latest(shop).map(|latest| (latest.scores, latest.attributes)).unwrap_or_default();
        self.read(shop, move |engagement, settings, catalog| {
            let scores = lazy.get_or_init(|| engagement.product_scores(settings, resolver(catalog)));
            let named = |Ranked { subject, score, metrics }| Ranked {
                subject: name(catalog, subject),
                score,
                metrics,
            };
            top(Measures { scores, attributes: &attributes, settings }, catalog, &mixcard, count)
                .into_iter()
                .map(named)
                .collect()
        })
        .await
    }

    pub(crate) async fn best_cards(
        &self,
        shop: &ShopId,
        coefficients: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>> {
        coefficients.check()?;
        let count = limits::page_size("limit", limit)?;
        self.read(shop, move |engagement, settings, _| {
            engagement.card_scores(settings).top(&coefficients, count, std::iter::empty(), |_| true)
        })
        .await
    }
}
