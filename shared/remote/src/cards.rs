//! The cards service, in another process.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use tokio_util::sync::CancellationToken;
use vitrine_api::cards::{
    BrowseRequest, CardQuery, CatalogCounts, CollectionPage, ProductIdPage, Selection, StoreEdit, Wanted,
};
use vitrine_api::lookup::{FoundInterest, FoundProduct, Lookup};
use vitrine_api::shopify::CatalogNews;
use vitrine_api::{Cards, Outcome};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::changes::{Changes, Cursor};
use vitrine_domain::merchandising::{Merchandising, Target};
use vitrine_domain::page::Card;
use vitrine_domain::product::{CatalogRow, StockUpdate};
use vitrine_domain::shelf::{Listing, Shelf};
use vitrine_domain::stock::Stock;
use vitrine_domain::{InterestId, ProductKey, Result, ShopId, Time};
use vitrine_log::Snapshots;
use vitrine_rpc::{Peer, Routes};
use vitrine_tasks::Tasks;

use crate::download::Downloads;
use crate::mirror::Mirror;
use crate::upload::Uploads;
use crate::{Snapshot, feed};

pub const ROLE: &str = "cards";

pub struct RemoteCards {
    peer: Peer,
    shelves: Downloads<Shelf>,
    mirror: Arc<Mirror>,
}

impl RemoteCards {
    /// Published stock is of no use once it is older than `max_stock_age`.
    pub fn new(
        tasks: &Tasks,
        peer: Peer,
        published: Snapshots,
        directory: &Directory,
        max_stock_age: Duration,
    ) -> Self {
        let mirror = Mirror::new(tasks, &peer, published.clone(), max_stock_age);
        Self { shelves: Downloads::new(&peer, published, directory), mirror, peer }
    }

    /// A shop's edits all go to one replica, where they take turns and can be read back at once.
    fn editor(&self, shop: &ShopId) -> Peer {
        self.peer.pinned(shop)
    }
}

#[async_trait]
impl Cards for RemoteCards {
    async fn upsert(&self, shop: &ShopId, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        self.editor(shop).write("upsert", (shop, rows, observed_at)).await
    }

    async fn remove(&self, shop: &ShopId, ids: Vec<String>) -> Result<Outcome> {
        self.editor(shop).write("remove", (shop, ids)).await
    }

    async fn unpublish(&self, shop: &ShopId, variant_ids: Vec<String>) -> Result<Outcome> {
        self.editor(shop).write("unpublish", (shop, variant_ids)).await
    }

    async fn collect(&self, shop: &ShopId, edit: StoreEdit) -> Result<Outcome> {
        self.editor(shop).write("collect", (shop, edit)).await
    }

    async fn product_ids(&self, shop: &ShopId, page_token: &str) -> Result<ProductIdPage> {
        self.editor(shop).read("product_ids", (shop, page_token)).await
    }

    async fn update_stock(&self, shop: &ShopId, updates: Vec<StockUpdate>) -> Result<Outcome> {
        self.editor(shop).write("update_stock", (shop, updates)).await
    }

    async fn follow_shopify(&self, shop: &ShopId, news: CatalogNews) -> Result<Outcome> {
        self.editor(shop).write("follow_shopify", (shop, news)).await
    }

    async fn counts(&self, shop: &ShopId) -> Result<CatalogCounts> {
        self.editor(shop).read("counts", shop).await
    }

    async fn knows(&self, shop: &ShopId, targets: Vec<Target>) -> Result<Vec<bool>> {
        self.editor(shop).read("knows", (shop, targets)).await
    }

    async fn select(&self, shop: &ShopId, wanted: Wanted) -> Result<Selection> {
        self.peer.read("select", (shop, wanted)).await
    }

    async fn draft_shelf(&self, shop: &ShopId, document: Merchandising, time: Time) -> Result<Arc<Shelf>> {
        self.peer.read("draft_shelf", (shop, document, time)).await
    }

    async fn find_products(&self, shop: &ShopId, lookup: Lookup<String>) -> Result<Vec<FoundProduct>> {
        self.editor(shop).read("find_products", (shop, lookup)).await
    }

    async fn find_interests(
        &self,
        shop: &ShopId,
        lookup: Lookup<InterestId>,
        kind: &str,
    ) -> Result<Vec<FoundInterest>> {
        self.editor(shop).read("find_interests", (shop, lookup, kind)).await
    }

    async fn count_pages(&self, shop: &ShopId, time: Time, pages: u64) -> Result<()> {
        self.editor(shop).write("count_pages", (shop, time, pages)).await
    }

    async fn search(&self, shop: &ShopId, query: CardQuery) -> Result<Vec<Card>> {
        self.peer.read("search", (shop, query)).await
    }

    /// The pages of one list come from one replica, so that they follow one order.
    async fn browse(&self, shop: &ShopId, request: BrowseRequest) -> Result<CollectionPage> {
        self.peer.pinned(request.card).read("browse", (shop, request)).await
    }

    async fn shelf(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<Shelf>>> {
        self.shelves.newer(shop, held).await
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        self.shelves.changes(cursor).await
    }

    async fn stock(&self, shop: &ShopId) -> Result<Arc<Stock>> {
        self.mirror.of(shop).await
    }

    async fn listings(&self, shop: &ShopId, keys: &[ProductKey]) -> Result<Vec<Option<Listing>>> {
        self.peer.read("listings", (shop, keys)).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        let positions = self.peer.read_each("catch_up", shop).await?;
        self.mirror.reach(shop, positions.into_iter().min().unwrap_or(0)).await
    }
}

/// Once `shutdown` is cancelled, mirrors of stock are sent off to other replicas.
pub fn serve(
    routes: &mut Routes,
    cards: Arc<dyn Cards>,
    catalogs: Catalogs,
    directory: &Directory,
    shutdown: CancellationToken,
) {
    let uploads = Uploads::new(directory);
    routes
        .role(ROLE, cards)
        .unary("upsert", async |cards, (shop, rows, at)| cards.upsert(&shop, rows, at).await)
        .unary("remove", async |cards, (shop, ids)| cards.remove(&shop, ids).await)
        .unary("unpublish", async |cards, (shop, ids)| cards.unpublish(&shop, ids).await)
        .unary("collect", async |cards, (shop, edit)| cards.collect(&shop, edit).await)
        .unary("product_ids", async |cards, (shop, page): (_, String)| cards.product_ids(&shop, &page).await)
        .unary("update_stock", async |cards, (shop, updates)| cards.update_stock(&shop, updates).await)
        .unary("follow_shopify", async |cards, (shop, news)| cards.follow_shopify(&shop, news).await)
        .unary("counts", async |cards, shop| cards.counts(&shop).await)
        .unary("find_products", async |cards, (shop, lookup)| cards.find_products(&shop, lookup).await)
        .unary("find_interests", async |cards, (shop, lookup, kind): (_, _, String)| {
            cards.find_interests(&shop, lookup, &kind).await
        })
        .unary("count_pages", async |cards, (shop, time, pages)| cards.count_pages(&shop, time, pages).await)
        .unary("knows", async |cards, (shop, targets)| cards.knows(&shop, targets).await)
        .unary("select", async |cards, (shop, wanted)| cards.select(&shop, wanted).await)
        .unary("draft_shelf", async |cards, (shop, draft, time)| cards.draft_shelf(&shop, draft, time).await)
        .unary("search", async |cards, (shop, query)| cards.search(&shop, query).await)
        .unary("browse", async |cards, (shop, request)| cards.browse(&shop, request).await)
        .unary("listings", async |cards, (shop, keys): (_, Vec<_>)| cards.listings(&shop, &keys).await)
        .unary("changes", async |cards, cursor| cards.changes(cursor).await)
        .unary("catch_up", async |cards, shop| {
            cards.catch_up(&shop).await?;
            Ok(cards.stock(&shop).await?.position())
        })
        .stream(Shelf::NAME, move |cards, (shop, held)| {
            let uploads = uploads.clone();
            async move { uploads.send(&shop, cards.shelf(&shop, held).await) }
        })
        .stream(feed::METHOD, move |_, held| {
            let opening = feed::open(catalogs.clone(), held);
            let leaving = shutdown.child_token().cancelled_owned();
            async move { Ok(opening.await?.take_until(leaving)) }
        });
}
