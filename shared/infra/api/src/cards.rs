//! The cards service: the catalogue, stock and collection cards.

use std::sync::Arc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::catalog::collect::CollectedItem;
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};
use vitrine_domain::catalog::theme::Collection;
use vitrine_domain::merchandising::{Merchandising, Segment, Target};
use vitrine_domain::page::criteria::Criteria;
use vitrine_domain::page::{Card, CollectionLink};
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{CardId, Currency, InterestId, ProductKey, ProductNo, Result, ShopId, Time};
use vitrine_runtime::changes::{Changes, Cursor};

use crate::Outcome;
use crate::lookup::{FacetQuery, FoundFacet, FoundInterest, FoundProduct, Lookup};
use crate::shopify::CatalogWebhook;
use crate::stock::Stock;

/// A write returns once it is durable and applied to stock. Titles, prices and cards follow with
/// the next shelf.
#[async_trait]
pub trait Cards: Send + Sync {
    /// Adds or replaces variants, and creates the shop if it is new. `observed_at` is when the
    /// rows' availability was true.
    async fn upsert(&self, shop: &ShopId, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome>;

    /// Removes products or single variants. An id that matches nothing is refused.
    async fn remove(&self, shop: &ShopId, ids: Vec<String>) -> Result<Outcome>;

    /// Takes variants off sale until they are upserted again. Only a variant's own id matches.
    async fn unpublish(&self, shop: &ShopId, variant_ids: Vec<String>) -> Result<Outcome>;

    /// Changes a collector's store, and with it those products that no feed has. The outcome is
    /// that of the items to put.
    async fn collect(&self, shop: &ShopId, edit: StoreEdit) -> Result<Outcome>;

    /// `page_token` is empty for the first page.
    async fn product_ids(&self, shop: &ShopId, page_token: &str) -> Result<ProductIdPage>;

    /// An id that matches nothing is refused.
    async fn update_stock(&self, shop: &ShopId, updates: Vec<StockUpdate>) -> Result<Outcome>;

    /// Webhooks may come twice and in any order. What changes nothing is refused, with the reason.
    async fn follow_shopify(&self, shop: &ShopId, webhook: CatalogWebhook) -> Result<Outcome>;

    async fn counts(&self, shop: &ShopId) -> Result<CatalogCounts>;

    /// Returns, for each target, whether the shop has it.
    async fn knows(&self, shop: &ShopId, targets: Vec<Target>) -> Result<Vec<bool>>;

    /// Resolves the products that rules and layouts name.
    async fn select(&self, shop: &ShopId, query: SelectionQuery) -> Result<Selection>;

    /// Builds the shelf as it would be at `time` with the document's collections.
    async fn draft_shelf(&self, shop: &ShopId, document: Merchandising, time: Time) -> Result<Arc<Shelf>>;

    /// Returns the most popular products first.
    async fn find_products(&self, shop: &ShopId, lookup: Lookup<String>) -> Result<Vec<FoundProduct>>;

    /// Returns the interests with the most products first. A `kind` keeps only single facets of that kind.
    async fn find_interests(
        &self,
        shop: &ShopId,
        lookup: Lookup<InterestId>,
        kind: &str,
    ) -> Result<Vec<FoundInterest>>;

    /// Returns the largest facets of each kind.
    async fn find_facets(&self, shop: &ShopId, query: FacetQuery) -> Result<Vec<FoundFacet>>;

    /// Returns the matching collection cards, best first.
    async fn search(&self, shop: &ShopId, query: CardQuery) -> Result<Vec<Card>>;

    async fn browse(&self, shop: &ShopId, request: BrowseRequest) -> Result<CollectionPage>;

    /// Returns the latest snapshot, unless its version is no higher than `known_version`.
    async fn shelf(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Shelf>>>;

    /// Lists the shops whose shelf has changed since `cursor`, among those whose shelf has been asked for.
    async fn changes(&self, cursor: Cursor) -> Result<Changes>;

    /// Returns the shop's stock, which stays current from then on.
    async fn stock(&self, shop: &ShopId) -> Result<Arc<Stock>>;

    /// Returns once the shelf reflects the whole catalogue and ranking's latest snapshot.
    async fn catch_up(&self, shop: &ShopId) -> Result<()>;
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct StoreEdit {
    pub collector: String,
    /// A product that is new or has changed comes with its row.
    pub put: Vec<(CollectedItem, Option<CatalogRow>)>,
    /// The ids of the items to remove.
    pub remove: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CatalogCounts {
    pub products: u32,
    pub variants: u32,
    pub sellable: u32,
    pub collection_cards: u32,
    pub currency: Option<Currency>,
    /// The language of the latest shelf, or an empty string.
    pub language: String,
    pub markets: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ProductIdPage {
    pub products: Vec<ProductIds>,
    /// The token is empty after the last page.
    pub next_page_token: String,
}

/// Every name that a product goes by.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ProductIds {
    pub id: String,
    pub handle: String,
    pub variants: Vec<VariantIds>,
    /// The product came from the shop's own page, and no feed has it.
    pub collected: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct VariantIds {
    pub id: String,
    pub sku: String,
    pub published: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct SelectionQuery {
    pub products: Vec<ProductKey>,
    /// Each interest comes with how many of its most popular products to return.
    pub interests: Vec<(InterestId, usize)>,
    pub collections: Vec<Collection>,
}

/// An answer to each element of [`SelectionQuery`], in order. Lists hold only sellable products.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Selection {
    pub products: Vec<Option<ProductNo>>,
    pub interests: Vec<Vec<ProductNo>>,
    pub collections: Vec<Vec<ProductNo>>,
}

/// Every part that is given must match.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct CardQuery {
    pub text: String,
    pub theme_slug: String,
    /// Finds the cards of this interest and, if it has one facet, of every interest with that facet.
    pub interest: Option<InterestId>,
    pub locale: String,
    /// 0 asks for the default.
    pub limit: usize,
}

/// Asks for the next products of a card's list.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct BrowseRequest {
    pub card: CardId,
    pub locale: String,
    /// Rules that hide products from an audience are checked against this.
    pub segment: Segment,
    pub criteria: Criteria,
    /// The products that earlier pages have shown, or that the shopper is not to see. They still count.
    pub left_out: Vec<ProductNo>,
    /// Whether to go by the products' numbers, from after `after`, rather than by what sells.
    pub is_by_number: bool,
    pub after: Option<ProductNo>,
    pub count: usize,
    /// Those of these products that are on the list follow the `count`, however low they rank.
    pub promoted: Vec<ProductNo>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct CollectionPage {
    pub card: CollectionLink,
    pub products: Vec<ProductNo>,
    /// This many of the first products were picked by hand, and keep their order.
    pub picked: usize,
}
