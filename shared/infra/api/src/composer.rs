//! The composer.

use async_trait::async_trait;
use vitrine_domain::merchandising::{Preview, PreviewRequest};
use vitrine_domain::page::diagnosis::Diagnosis;
use vitrine_domain::page::landing::{Landing, LandingRequest};
use vitrine_domain::page::picks::{PicksPage, PicksRequest};
use vitrine_domain::page::related::RankedListing;
use vitrine_domain::page::related::{Related, RelatedRequest};
use vitrine_domain::page::{Page, PageRequest};
use vitrine_domain::{CardId, Result, ShopId};

#[async_trait]
pub trait Composer: Send + Sync {
    /// Fails only for a bad request or an unknown shop. A failed leg gives a degraded page.
    async fn compose(&self, request: PageRequest) -> Result<Page>;

    /// Fails and degrades as a page does.
    async fn related(&self, request: RelatedRequest) -> Result<Related>;

    /// Fails if the cards service does, or the stock is too old to trust.
    async fn landing(&self, request: LandingRequest) -> Result<Landing>;

    /// Orders a shop's own listing by the shopper's history and by rules. Without either, the order stays as it is.
    async fn rank(&self, request: PageRequest, product_ids: Vec<String>) -> Result<RankedListing>;

    /// Picks products for many shoppers. Fails rather than pick without their profiles or current stock.
    async fn picks(&self, request: PicksRequest) -> Result<PicksPage>;

    /// Returns how many of each card's products the rules hide from a new shopper.
    async fn count_hidden(&self, shop: &ShopId, cards: Vec<CardId>) -> Result<Vec<u32>>;

    /// Explains what becomes of one product as a preview is composed.
    async fn diagnose(&self, request: PreviewRequest, product_id: &str) -> Result<Diagnosis>;

    /// Sends the count of pages served to ranking now, rather than in a few seconds.
    async fn report_pages(&self, shop: &ShopId) -> Result<()>;

    /// Composes a page at another time or under a draft, with explanations. Its tokens count nothing.
    async fn preview(&self, request: PreviewRequest) -> Result<Preview>;

    /// Puts the shop's latest merchandising document in force now, rather than within moments.
    async fn take_rules(&self, shop: &ShopId) -> Result<()>;

    /// Takes the latest snapshots now.
    async fn catch_up(&self, shop: &ShopId) -> Result<()>;
}
