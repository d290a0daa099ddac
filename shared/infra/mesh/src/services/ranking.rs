//! Carries the [`Ranking`] trait over gRPC, as a client and as a server.

use std::sync::Arc;

use async_trait::async_trait;
use tonic::{Request, Response};
use vitrine_api::Ranking;
use vitrine_api::export::{ExportPage, ExportQuery};
use vitrine_api::ranking::{ArmTotals, AudienceInterest, ContextTotals, Daily, NamedProduct};
use vitrine_directory::Directory;
use vitrine_domain::engagement::{Coefficients, ListingOrder, Mixcard};
use vitrine_domain::shopper::fact::PageCount;
use vitrine_domain::snapshot::signals::Signals;
use vitrine_domain::{CardId, Result, ShopId, Time};
use vitrine_engagement::Ranked;
use vitrine_engagement::overview::SlotTotals;
use vitrine_engagement::report::{Query, Report};
use vitrine_log::Snapshots;
use vitrine_runtime::changes::{Changes, Cursor};

use crate::convert::{argument, read, write};
use crate::pb::ranking_service_client::RankingServiceClient;
use crate::pb::ranking_service_server::{RankingService, RankingServiceServer};
use crate::protocol::{MESSAGE_BYTES, Replies, Reply, received, to_status};
use crate::snapshots::{ChunkStream, Downloads, Snapshot, Uploads, chunks_of, into_replies};
use crate::{Peer, RoutesBuilder, pb};

pub struct RemoteRanking {
    peer: Peer,
    signals: Downloads<Signals>,
}

impl RemoteRanking {
    pub fn new(peer: Peer, published: Snapshots, directory: &Directory) -> Self {
        Self { signals: Downloads::new(&peer, published, directory), peer }
    }
}

#[async_trait]
impl Snapshot for Signals {
    const NAME: &'static str = "signals";

    fn version(&self) -> u64 {
        self.version
    }

    async fn request(peer: Peer, shop: &ShopId, known_version: Option<u64>) -> Result<ChunkStream> {
        let request = pb::GetSignalsRequest { shop: write(shop), known_version };
        Ok(chunks_of(received(client(peer).get_signals(request).await)?, |message| message.chunk))
    }
}

#[async_trait]
impl Ranking for RemoteRanking {
    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>> {
        let request = pb::ListAudienceInterestsRequest { shop: write(shop), limit: write(&limit) };
        read(received(client(self.peer.clone()).list_audience_interests(request).await)?.interests)
    }

    async fn report(&self, shop: &ShopId, query: Query) -> Result<Report<NamedProduct>> {
        let request = pb::GetReportRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.peer.clone()).get_report(request).await)?.report)
    }

    async fn contexts(&self, shop: &ShopId, query: Query) -> Result<ContextTotals> {
        let request = pb::ListContextsRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.peer.clone()).list_contexts(request).await)?.totals)
    }

    async fn count_pages(&self, shop: &ShopId, counts: Vec<PageCount>) -> Result<()> {
        let request = pb::CountPagesRequest { shop: write(shop), counts: write(&counts) };
        received(client(self.peer.clone()).count_pages(request).await).map(drop)
    }

    async fn export(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
        let request = pb::ExportCountersRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.peer.clone()).export_counters(request).await)?.page)
    }

    async fn daily(&self, shop: &ShopId) -> Result<Daily> {
        let request = pb::GetDailyTotalsRequest { shop: write(shop) };
        read(received(client(self.peer.clone()).get_daily_totals(request).await)?.daily)
    }

    async fn slots(&self, shop: &ShopId) -> Result<Vec<SlotTotals>> {
        let request = pb::ListSlotsRequest { shop: write(shop) };
        read(received(client(self.peer.clone()).list_slots(request).await)?.slots)
    }

    async fn top_products(
        &self,
        shop: &ShopId,
        mixcard: Mixcard,
        limit: usize,
    ) -> Result<Vec<Ranked<NamedProduct>>> {
        let request =
            pb::ListTopProductsRequest { shop: write(shop), mixcard: write(&mixcard), limit: write(&limit) };
        read(received(client(self.peer.clone()).list_top_products(request).await)?.products)
    }

    async fn top_cards(
        &self,
        shop: &ShopId,
        coefficients: Coefficients,
        limit: usize,
    ) -> Result<Vec<Ranked<CardId>>> {
        let request = pb::ListTopCardsRequest {
            shop: write(shop),
            coefficients: write(&coefficients),
            limit: write(&limit),
        };
        read(received(client(self.peer.clone()).list_top_cards(request).await)?.cards)
    }

    async fn catalog_mixcards(&self, shop: &ShopId) -> Result<Vec<Mixcard>> {
        let request = pb::ListMixcardsRequest { shop: write(shop) };
        read(received(client(self.peer.clone()).list_mixcards(request).await)?.mixcards)
    }

    async fn arm_totals(&self, shop: &ShopId, experiment: Time) -> Result<ArmTotals> {
        let request = pb::GetArmTotalsRequest { shop: write(shop), experiment: write(&experiment) };
        read(received(client(self.peer.clone()).get_arm_totals(request).await)?.totals)
    }

    async fn rank_listing(
        &self,
        shop: &ShopId,
        product_ids: Vec<String>,
    ) -> Result<(ListingOrder, Vec<String>)> {
        let request = pb::RankListingRequest { shop: write(shop), product_ids };
        let response = received(client(self.peer.clone()).rank_listing(request).await)?;
        Ok((read(response.order)?, response.product_ids))
    }

    async fn signals(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<Signals>>> {
        self.signals.newer(shop, known_version).await
    }

    async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        let request = pb::ListSignalChangesRequest { cursor: write(&cursor) };
        read(received(client(self.signals.source()).list_signal_changes(request).await)?.changes)
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        let call = |peer| {
            let request = pb::CatchUpRankingRequest { shop: write(shop) };
            async move { client(peer).catch_up_ranking(request).await }
        };
        self.peer.call_each(call).await.map(drop)
    }
}

fn client(peer: Peer) -> RankingServiceClient<Peer> {
    RankingServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

pub fn serve(routes: &mut RoutesBuilder, ranking: Arc<dyn Ranking>, directory: &Directory) {
    let server = RankingServiceServer::new(Server { ranking, uploads: Uploads::new(directory) });
    routes.add("ranking", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server {
    ranking: Arc<dyn Ranking>,
    uploads: Uploads,
}

#[async_trait]
impl RankingService for Server {
    async fn list_audience_interests(
        &self,
        request: Request<pb::ListAudienceInterestsRequest>,
    ) -> Reply<pb::ListAudienceInterestsResponse> {
        let pb::ListAudienceInterestsRequest { shop, limit } = request.into_inner();
        let interests = self.ranking.audience(&argument(shop)?, argument(limit)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListAudienceInterestsResponse { interests: write(&interests) }))
    }

    async fn get_report(&self, request: Request<pb::GetReportRequest>) -> Reply<pb::GetReportResponse> {
        let pb::GetReportRequest { shop, query } = request.into_inner();
        let report = self.ranking.report(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::GetReportResponse { report: write(&report) }))
    }

    async fn list_contexts(
        &self,
        request: Request<pb::ListContextsRequest>,
    ) -> Reply<pb::ListContextsResponse> {
        let pb::ListContextsRequest { shop, query } = request.into_inner();
        let totals = self.ranking.contexts(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListContextsResponse { totals: write(&totals) }))
    }

    async fn count_pages(&self, request: Request<pb::CountPagesRequest>) -> Reply<pb::CountPagesResponse> {
        let pb::CountPagesRequest { shop, counts } = request.into_inner();
        self.ranking.count_pages(&argument(shop)?, argument(counts)?).await.map_err(to_status)?;
        Ok(Response::new(pb::CountPagesResponse {}))
    }

    async fn export_counters(
        &self,
        request: Request<pb::ExportCountersRequest>,
    ) -> Reply<pb::ExportCountersResponse> {
        let pb::ExportCountersRequest { shop, query } = request.into_inner();
        let page = self.ranking.export(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ExportCountersResponse { page: write(&page) }))
    }

    async fn get_daily_totals(
        &self,
        request: Request<pb::GetDailyTotalsRequest>,
    ) -> Reply<pb::GetDailyTotalsResponse> {
        let pb::GetDailyTotalsRequest { shop } = request.into_inner();
        let daily = self.ranking.daily(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::GetDailyTotalsResponse { daily: write(&daily) }))
    }

    async fn list_slots(&self, request: Request<pb::ListSlotsRequest>) -> Reply<pb::ListSlotsResponse> {
        let pb::ListSlotsRequest { shop } = request.into_inner();
        let slots = self.ranking.slots(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListSlotsResponse { slots: write(&slots) }))
    }

    async fn list_top_products(
        &self,
        request: Request<pb::ListTopProductsRequest>,
    ) -> Reply<pb::ListTopProductsResponse> {
        let pb::ListTopProductsRequest { shop, mixcard, limit } = request.into_inner();
        let products = self
            .ranking
            .top_products(&argument(shop)?, argument(mixcard)?, argument(limit)?)
            .await
            .map_err(to_status)?;
        Ok(Response::new(pb::ListTopProductsResponse { products: write(&products) }))
    }

    async fn list_top_cards(
        &self,
        request: Request<pb::ListTopCardsRequest>,
    ) -> Reply<pb::ListTopCardsResponse> {
        let pb::ListTopCardsRequest { shop, coefficients, limit } = request.into_inner();
        let cards = self
            .ranking
            .top_cards(&argument(shop)?, argument(coefficients)?, argument(limit)?)
            .await
            .map_err(to_status)?;
        Ok(Response::new(pb::ListTopCardsResponse { cards: write(&cards) }))
    }

    async fn list_mixcards(
        &self,
        request: Request<pb::ListMixcardsRequest>,
    ) -> Reply<pb::ListMixcardsResponse> {
        let pb::ListMixcardsRequest { shop } = request.into_inner();
        let mixcards = self.ranking.catalog_mixcards(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListMixcardsResponse { mixcards: write(&mixcards) }))
    }

    async fn get_arm_totals(
        &self,
        request: Request<pb::GetArmTotalsRequest>,
    ) -> Reply<pb::GetArmTotalsResponse> {
        let pb::GetArmTotalsRequest { shop, experiment } = request.into_inner();
        let totals =
            self.ranking.arm_totals(&argument(shop)?, argument(experiment)?).await.map_err(to_status)?;
        Ok(Response::new(pb::GetArmTotalsResponse { totals: write(&totals) }))
    }

    async fn catch_up_ranking(
        &self,
        request: Request<pb::CatchUpRankingRequest>,
    ) -> Reply<pb::CatchUpRankingResponse> {
        let pb::CatchUpRankingRequest { shop } = request.into_inner();
        self.ranking.catch_up(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::CatchUpRankingResponse {}))
    }

    async fn rank_listing(&self, request: Request<pb::RankListingRequest>) -> Reply<pb::RankListingResponse> {
        let pb::RankListingRequest { shop, product_ids } = request.into_inner();
        let (order, product_ids) =
            self.ranking.rank_listing(&argument(shop)?, product_ids).await.map_err(to_status)?;
        Ok(Response::new(pb::RankListingResponse { order: write(&order), product_ids }))
    }

    type GetSignalsStream = Replies<pb::GetSignalsResponse>;

    async fn get_signals(&self, request: Request<pb::GetSignalsRequest>) -> Reply<Self::GetSignalsStream> {
        let pb::GetSignalsRequest { shop, known_version } = request.into_inner();
        let shop = argument(shop)?;
        let newer = self.ranking.signals(&shop, known_version).await.map_err(to_status)?;
        Ok(into_replies(self.uploads.send(&shop, newer), |chunk| pb::GetSignalsResponse { chunk }))
    }

    async fn list_signal_changes(
        &self,
        request: Request<pb::ListSignalChangesRequest>,
    ) -> Reply<pb::ListSignalChangesResponse> {
        let changes =
            self.ranking.changes(argument(request.into_inner().cursor)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ListSignalChangesResponse { changes: write(&changes) }))
    }
}
