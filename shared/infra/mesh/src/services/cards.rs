//! Carries the [`Cards`] trait over gRPC, as a client and as a server.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::StreamExt;
use tokio_util::sync::CancellationToken;
use tonic::{Request, Response};
use vitrine_api::cards::{
    BrowseRequest, CardQuery, CatalogCounts, CollectionPage, ProductIdPage, Selection, SelectionQuery,
    StoreEdit,
};
use vitrine_api::lookup::{FacetQuery, FoundFacet, FoundInterest, FoundProduct, Lookup};
use vitrine_api::shopify::CatalogWebhook;
use vitrine_api::stock::Stock;
use vitrine_api::{Cards, Outcome};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::catalog::product::{CatalogRow, StockUpdate};
use vitrine_domain::merchandising::{Merchandising, Target};
use vitrine_domain::page::Card;
use vitrine_domain::snapshot::shelf::Shelf;
use vitrine_domain::{Error, InterestId, Result, ShopId, Time};
use vitrine_log::Snapshots;
use vitrine_runtime::Tasks;
use vitrine_runtime::changes::{Changes, Cursor};

use crate::convert::{argument, read, write};
use crate::pb::cards_service_client::CardsServiceClient;
use crate::pb::cards_service_server::{CardsService, CardsServiceServer};
use crate::protocol::{MESSAGE_BYTES, Replies, Reply, received, to_status};
use crate::snapshots::{ChunkStream, Downloads, Snapshot, Uploads, chunks_of, into_replies, pack, unpack};
use crate::stock::Mirror;
use crate::stock::updates;
use crate::{Peer, RoutesBuilder, pb};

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

    /// A shop's edits all go to one replica, which applies them in order and can read them back at once.
    fn editor(&self, shop: &ShopId) -> Peer {
        self.peer.pinned(shop)
    }
}

#[async_trait]
impl Snapshot for Shelf {
    const NAME: &'static str = "shelf";

    fn version(&self) -> u64 {
        self.version
    }

    async fn request(peer: Peer, shop: &ShopId, known_version: Option<u64>) -> Result<ChunkStream> {
        let request = pb::GetShelfRequest { shop: write(shop), known_version };
        Ok(chunks_of(received(client(peer).get_shelf(request).await)?, |message| message.chunk))
    }
}

#[async_trait]
impl Cards for RemoteCards {
    async fn upsert(&self, shop: &ShopId, rows: Vec<CatalogRow>, observed_at: Time) -> Result<Outcome> {
        let request = pb::UpsertProductsRequest {
            shop: write(shop),
            rows: write(&rows),
            observed_at: write(&observed_at),
        };
        read(received(client(self.editor(shop)).upsert_products(request).await)?.outcome)
    }

    async fn remove(&self, shop: &ShopId, ids: Vec<String>) -> Result<Outcome> {
        let request = pb::RemoveProductsRequest { shop: write(shop), ids };
        read(received(client(self.editor(shop)).remove_products(request).await)?.outcome)
    }

    async fn unpublish(&self, shop: &ShopId, variant_ids: Vec<String>) -> Result<Outcome> {
        let request = pb::UnpublishVariantsRequest { shop: write(shop), variant_ids };
        read(received(client(self.editor(shop)).unpublish_variants(request).await)?.outcome)
    }

    async fn collect(&self, shop: &ShopId, edit: StoreEdit) -> Result<Outcome> {
        let request = pb::EditCollectedItemsRequest { shop: write(shop), edit: write(&edit) };
        read(received(client(self.editor(shop)).edit_collected_items(request).await)?.outcome)
    }

    async fn product_ids(&self, shop: &ShopId, page_token: &str) -> Result<ProductIdPage> {
        let request = pb::ListProductIdsRequest { shop: write(shop), page_token: page_token.into() };
        read(received(client(self.editor(shop)).list_product_ids(request).await)?.page)
    }

    async fn update_stock(&self, shop: &ShopId, updates: Vec<StockUpdate>) -> Result<Outcome> {
        let request = pb::UpdateStockRequest { shop: write(shop), updates: write(&updates) };
        read(received(client(self.editor(shop)).update_stock(request).await)?.outcome)
    }

    async fn follow_shopify(&self, shop: &ShopId, webhook: CatalogWebhook) -> Result<Outcome> {
        let request = pb::ApplyCatalogWebhookRequest { shop: write(shop), webhook: write(&webhook) };
        read(received(client(self.editor(shop)).apply_catalog_webhook(request).await)?.outcome)
    }

    async fn counts(&self, shop: &ShopId) -> Result<CatalogCounts> {
        let request = pb::GetCatalogCountsRequest { shop: write(shop) };
        read(received(client(self.editor(shop)).get_catalog_counts(request).await)?.counts)
    }

    async fn knows(&self, shop: &ShopId, targets: Vec<Target>) -> Result<Vec<bool>> {
        let request = pb::CheckTargetsRequest { shop: write(shop), targets: write(&targets) };
        Ok(received(client(self.editor(shop)).check_targets(request).await)?.known)
    }

    async fn select(&self, shop: &ShopId, query: SelectionQuery) -> Result<Selection> {
        let request = pb::SelectProductsRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.peer.clone()).select_products(request).await)?.selection)
    }

    async fn find_products(&self, shop: &ShopId, lookup: Lookup<String>) -> Result<Vec<FoundProduct>> {
        let request = pb::FindProductsRequest { shop: write(shop), lookup: write(&lookup) };
        read(received(client(self.editor(shop)).find_products(request).await)?.products)
    }

    async fn find_interests(
        &self,
        shop: &ShopId,
        lookup: Lookup<InterestId>,
        kind: &str,
    ) -> Result<Vec<FoundInterest>> {
        let request =
            pb::FindInterestsRequest { shop: write(shop), lookup: write(&lookup), kind: kind.into() };
        read(received(client(self.editor(shop)).find_interests(request).await)?.interests)
    }

    async fn find_facets(&self, shop: &ShopId, query: FacetQuery) -> Result<Vec<FoundFacet>> {
        let request = pb::FindFacetsRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.editor(shop)).find_facets(request).await)?.facets)
    }

    async fn search(&self, shop: &ShopId, query: CardQuery) -> Result<Vec<Card>> {
        let request = pb::SearchCardsRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.peer.clone()).search_cards(request).await)?.cards)
    }

    async fn browse(&self, shop: &ShopId, query: BrowseRequest) -> Result<CollectionPage> {
        let request = pb::BrowseCollectionRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.peer.clone()).browse_collection(request).await)?.page)
    }

    async fn shelf(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Shelf>>> {
        self.shelves.newer(shop, known_version).await
    }

    async fn draft_shelf(&self, shop: &ShopId, document: Merchandising, time: Time) -> Result<Arc<Shelf>> {
        let request =
            pb::BuildDraftShelfRequest { shop: write(shop), document: write(&document), time: write(&time) };
        let messages = received(client(self.peer.clone()).build_draft_shelf(request).await)?;
        let shelf = unpack(chunks_of(messages, |message| message.chunk)).await?;
        shelf.ok_or_else(|| Error::unavailable("cards sent no shelf"))
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        let request = pb::ListShelfChangesRequest { cursor: write(&cursor) };
        read(received(client(self.shelves.source()).list_shelf_changes(request).await)?.changes)
    }

    async fn stock(&self, shop: &ShopId) -> Result<Arc<Stock>> {
        self.mirror.of(shop).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        let call = |peer| {
            let request = pb::CatchUpCardsRequest { shop: write(shop) };
            async move { client(peer).catch_up_cards(request).await }
        };
        let responses = self.peer.call_each(call).await?;
        let position = responses.iter().map(|response| response.stock_position).min();
        self.mirror.reach(shop, position.unwrap_or(0)).await
    }
}

fn client(peer: Peer) -> CardsServiceClient<Peer> {
    CardsServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

/// Once `shutdown` is cancelled, streams of stock end, so that their mirrors move to other replicas.
pub fn serve(
    routes: &mut RoutesBuilder,
    cards: Arc<dyn Cards>,
    catalogs: Catalogs,
    directory: &Directory,
    shutdown: CancellationToken,
) {
    let server =
        CardsServiceServer::new(Server { cards, catalogs, uploads: Uploads::new(directory), shutdown });
    routes.add("cards", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server {
    cards: Arc<dyn Cards>,
    catalogs: Catalogs,
    uploads: Uploads,
    shutdown: CancellationToken,
}

#[async_trait]
impl CardsService for Server {
    async fn upsert_products(
        &self,
        request: Request<pb::UpsertProductsRequest>,
    ) -> Reply<pb::UpsertProductsResponse> {
        let pb::UpsertProductsRequest { shop, rows, observed_at } = request.into_inner();
        let outcome = self
            .cards
            .upsert(&argument(shop)?, argument(rows)?, argument(observed_at)?)
            .await
            .map_err(to_status)?;
        Ok(Response::new(pb::UpsertProductsResponse { outcome: write(&outcome) }))
    }

    async fn remove_products(
        &self,
        request: Request<pb::RemoveProductsRequest>,
    ) -> Reply<pb::RemoveProductsResponse> {
        let pb::RemoveProductsRequest { shop, ids } = request.into_inner();
        let outcome = self.cards.remove(&argument(shop)?, ids).await.map_err(to_status)?;
        Ok(Response::new(pb::RemoveProductsResponse { outcome: write(&outcome) }))
    }

    async fn unpublish_variants(
        &self,
        request: Request<pb::UnpublishVariantsRequest>,
    ) -> Reply<pb::UnpublishVariantsResponse> {
        let pb::UnpublishVariantsRequest { shop, variant_ids } = request.into_inner();
        let outcome = self.cards.unpublish(&argument(shop)?, variant_ids).await.map_err(to_status)?;
        Ok(Response::new(pb::UnpublishVariantsResponse { outcome: write(&outcome) }))
    }

    async fn edit_collected_items(
        &self,
        request: Request<pb::EditCollectedItemsRequest>,
    ) -> Reply<pb::EditCollectedItemsResponse> {
        let pb::EditCollectedItemsRequest { shop, edit } = request.into_inner();
        let outcome = self.cards.collect(&argument(shop)?, argument(edit)?).await.map_err(to_status)?;
        Ok(Response::new(pb::EditCollectedItemsResponse { outcome: write(&outcome) }))
    }

    async fn list_product_ids(
        &self,
        request: Request<pb::ListProductIdsRequest>,
    ) -> Reply<pb::ListProductIdsResponse> {
        let pb::ListProductIdsRequest { shop, page_token } = request.into_inner();
        let page = self.cards.product_ids(&argument(shop)?, &page_token).await.map_err(to_status)?;
        Ok(Response::new(pb::ListProductIdsResponse { page: write(&page) }))
    }

    async fn update_stock(&self, request: Request<pb::UpdateStockRequest>) -> Reply<pb::UpdateStockResponse> {
        let pb::UpdateStockRequest { shop, updates } = request.into_inner();
        let outcome =
            self.cards.update_stock(&argument(shop)?, argument(updates)?).await.map_err(to_status)?;
        Ok(Response::new(pb::UpdateStockResponse { outcome: write(&outcome) }))
    }

    async fn apply_catalog_webhook(
        &self,
        request: Request<pb::ApplyCatalogWebhookRequest>,
    ) -> Reply<pb::ApplyCatalogWebhookResponse> {
        let pb::ApplyCatalogWebhookRequest { shop, webhook } = request.into_inner();
        let outcome =
            self.cards.follow_shopify(&argument(shop)?, argument(webhook)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ApplyCatalogWebhookResponse { outcome: write(&outcome) }))
    }

    async fn get_catalog_counts(
        &self,
        request: Request<pb::GetCatalogCountsRequest>,
    ) -> Reply<pb::GetCatalogCountsResponse> {
        let pb::GetCatalogCountsRequest { shop } = request.into_inner();
        let counts = self.cards.counts(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::GetCatalogCountsResponse { counts: write(&counts) }))
    }

    async fn check_targets(
        &self,
        request: Request<pb::CheckTargetsRequest>,
    ) -> Reply<pb::CheckTargetsResponse> {
        let pb::CheckTargetsRequest { shop, targets } = request.into_inner();
        let known = self.cards.knows(&argument(shop)?, argument(targets)?).await.map_err(to_status)?;
        Ok(Response::new(pb::CheckTargetsResponse { known }))
    }

    async fn select_products(
        &self,
        request: Request<pb::SelectProductsRequest>,
    ) -> Reply<pb::SelectProductsResponse> {
        let pb::SelectProductsRequest { shop, query } = request.into_inner();
        let selection = self.cards.select(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::SelectProductsResponse { selection: write(&selection) }))
    }

    async fn find_products(
        &self,
        request: Request<pb::FindProductsRequest>,
    ) -> Reply<pb::FindProductsResponse> {
        let pb::FindProductsRequest { shop, lookup } = request.into_inner();
        let products =
            self.cards.find_products(&argument(shop)?, argument(lookup)?).await.map_err(to_status)?;
        Ok(Response::new(pb::FindProductsResponse { products: write(&products) }))
    }

    async fn find_interests(
        &self,
        request: Request<pb::FindInterestsRequest>,
    ) -> Reply<pb::FindInterestsResponse> {
        let pb::FindInterestsRequest { shop, lookup, kind } = request.into_inner();
        let interests =
            self.cards.find_interests(&argument(shop)?, argument(lookup)?, &kind).await.map_err(to_status)?;
        Ok(Response::new(pb::FindInterestsResponse { interests: write(&interests) }))
    }

    async fn find_facets(&self, request: Request<pb::FindFacetsRequest>) -> Reply<pb::FindFacetsResponse> {
        let pb::FindFacetsRequest { shop, query } = request.into_inner();
        let facets = self.cards.find_facets(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::FindFacetsResponse { facets: write(&facets) }))
    }

    async fn search_cards(&self, request: Request<pb::SearchCardsRequest>) -> Reply<pb::SearchCardsResponse> {
        let pb::SearchCardsRequest { shop, query } = request.into_inner();
        let cards = self.cards.search(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::SearchCardsResponse { cards: write(&cards) }))
    }

    async fn browse_collection(
        &self,
        request: Request<pb::BrowseCollectionRequest>,
    ) -> Reply<pb::BrowseCollectionResponse> {
        let pb::BrowseCollectionRequest { shop, query } = request.into_inner();
        let page = self.cards.browse(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::BrowseCollectionResponse { page: write(&page) }))
    }

    type GetShelfStream = Replies<pb::GetShelfResponse>;

    async fn get_shelf(&self, request: Request<pb::GetShelfRequest>) -> Reply<Self::GetShelfStream> {
        let pb::GetShelfRequest { shop, known_version } = request.into_inner();
        let shop = argument(shop)?;
        let newer = self.cards.shelf(&shop, known_version).await.map_err(to_status)?;
        Ok(into_replies(self.uploads.send(&shop, newer), |chunk| pb::GetShelfResponse { chunk }))
    }

    type BuildDraftShelfStream = Replies<pb::BuildDraftShelfResponse>;

    async fn build_draft_shelf(
        &self,
        request: Request<pb::BuildDraftShelfRequest>,
    ) -> Reply<Self::BuildDraftShelfStream> {
        let pb::BuildDraftShelfRequest { shop, document, time } = request.into_inner();
        let shelf = self
            .cards
            .draft_shelf(&argument(shop)?, argument(document)?, argument(time)?)
            .await
            .map_err(to_status)?;
        Ok(into_replies(pack(shelf), |chunk| pb::BuildDraftShelfResponse { chunk }))
    }

    async fn list_shelf_changes(
        &self,
        request: Request<pb::ListShelfChangesRequest>,
    ) -> Reply<pb::ListShelfChangesResponse> {
        let changes = self.cards.changes(argument(request.into_inner().cursor)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListShelfChangesResponse { changes: write(&changes) }))
    }

    type WatchStockStream = Replies<pb::WatchStockResponse>;

    async fn watch_stock(&self, request: Request<pb::WatchStockRequest>) -> Reply<Self::WatchStockStream> {
        let updates = updates::open(self.catalogs.clone(), request.into_inner().known_position)
            .await
            .map_err(to_status)?;
        let updates = updates.take_until(self.shutdown.child_token().cancelled_owned());
        Ok(Response::new(updates.map(|update| Ok(write(&update))).boxed()))
    }

    async fn catch_up_cards(
        &self,
        request: Request<pb::CatchUpCardsRequest>,
    ) -> Reply<pb::CatchUpCardsResponse> {
        let shop = argument(request.into_inner().shop)?;
        self.cards.catch_up(&shop).await.map_err(to_status)?;
        let stock = self.cards.stock(&shop).await.map_err(to_status)?;
        Ok(Response::new(pb::CatchUpCardsResponse { stock_position: stock.position() }))
    }
}
