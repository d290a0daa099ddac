//! Carries the [`Profiles`] trait over gRPC, as a client and as a server.

use std::sync::Arc;

use async_trait::async_trait;
use tonic::{Request, Response};
use vitrine_api::Profiles;
use vitrine_api::export::{ExportPage, ExportQuery};
use vitrine_api::profiles::{ProfileExport, ProfileView, Sample, ShopperPage};
use vitrine_domain::page::picks::ScanCursor;
use vitrine_domain::shopper::profile::History;
use vitrine_domain::{Result, ShopId, ShopperId};
use vitrine_records::Convert;

use crate::convert::{argument, read, write};
use crate::pb::profile_service_client::ProfileServiceClient;
use crate::pb::profile_service_server::{ProfileService, ProfileServiceServer};
use crate::protocol::{MESSAGE_BYTES, Reply, received, to_status};
use crate::{Peer, RoutesBuilder, pb};

pub struct RemoteProfiles(pub Peer);

#[async_trait]
impl Profiles for RemoteProfiles {
    async fn history(&self, shop: &ShopId, shopper: &ShopperId) -> Result<History> {
        let request = pb::GetHistoryRequest { shop: write(shop), shopper: write(shopper) };
        read(received(client(self.0.clone()).get_history(request).await)?.history)
    }

    async fn get(&self, shop: &ShopId, shoppers: &[ShopperId]) -> Result<Vec<Option<ProfileView>>> {
        let request = pb::GetProfilesRequest {
            shop: write(shop),
            shoppers: shoppers.iter().map(Convert::to_proto).collect(),
        };
        read(received(client(self.0.clone()).get_profiles(request).await)?.results)
    }

    async fn export(&self, shop: &ShopId, shopper: &ShopperId) -> Result<Option<ProfileExport>> {
        let request = pb::ExportProfileRequest { shop: write(shop), shopper: write(shopper) };
        read(received(client(self.0.clone()).export_profile(request).await)?.export)
    }

    async fn export_table(&self, shop: &ShopId, query: ExportQuery) -> Result<ExportPage> {
        let request = pb::ExportTableRequest { shop: write(shop), query: write(&query) };
        read(received(client(self.0.clone()).export_table(request).await)?.page)
    }

    async fn sample(&self, shop: &ShopId, from_part: u16) -> Result<Sample> {
        let request = pb::SampleHistoriesRequest { shop: write(shop), from_part: write(&from_part) };
        read(received(client(self.0.clone()).sample_histories(request).await)?.sample)
    }

    async fn scan(&self, shop: &ShopId, from: ScanCursor, limit: usize) -> Result<ShopperPage> {
        let request = pb::ScanShoppersRequest { shop: write(shop), from: write(&from), limit: write(&limit) };
        read(received(client(self.0.clone()).scan_shoppers(request).await)?.page)
    }

    async fn catch_up(&self) -> Result<()> {
        let request = pb::CatchUpProfilesRequest {};
        received(client(self.0.clone()).catch_up_profiles(request).await).map(drop)
    }
}

fn client(peer: Peer) -> ProfileServiceClient<Peer> {
    ProfileServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

pub fn serve(routes: &mut RoutesBuilder, service: Arc<dyn Profiles>) {
    let server = ProfileServiceServer::new(Server(service));
    routes.add("profile", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server(Arc<dyn Profiles>);

#[async_trait]
impl ProfileService for Server {
    async fn get_history(&self, request: Request<pb::GetHistoryRequest>) -> Reply<pb::GetHistoryResponse> {
        let pb::GetHistoryRequest { shop, shopper } = request.into_inner();
        let history = self.0.history(&argument(shop)?, &argument(shopper)?).await.map_err(to_status)?;
        Ok(Response::new(pb::GetHistoryResponse { history: write(&history) }))
    }

    async fn get_profiles(&self, request: Request<pb::GetProfilesRequest>) -> Reply<pb::GetProfilesResponse> {
        let pb::GetProfilesRequest { shop, shoppers } = request.into_inner();
        let results =
            self.0.get(&argument(shop)?, &argument::<Vec<_>, _, _>(shoppers)?).await.map_err(to_status)?;
        Ok(Response::new(pb::GetProfilesResponse { results: write(&results) }))
    }

    async fn export_profile(
        &self,
        request: Request<pb::ExportProfileRequest>,
    ) -> Reply<pb::ExportProfileResponse> {
        let pb::ExportProfileRequest { shop, shopper } = request.into_inner();
        let export = self.0.export(&argument(shop)?, &argument(shopper)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ExportProfileResponse { export: write(&export) }))
    }

    async fn export_table(&self, request: Request<pb::ExportTableRequest>) -> Reply<pb::ExportTableResponse> {
        let pb::ExportTableRequest { shop, query } = request.into_inner();
        let page = self.0.export_table(&argument(shop)?, argument(query)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ExportTableResponse { page: write(&page) }))
    }

    async fn sample_histories(
        &self,
        request: Request<pb::SampleHistoriesRequest>,
    ) -> Reply<pb::SampleHistoriesResponse> {
        let pb::SampleHistoriesRequest { shop, from_part } = request.into_inner();
        let sample = self.0.sample(&argument(shop)?, argument(from_part)?).await.map_err(to_status)?;
        Ok(Response::new(pb::SampleHistoriesResponse { sample: write(&sample) }))
    }

    async fn scan_shoppers(
        &self,
        request: Request<pb::ScanShoppersRequest>,
    ) -> Reply<pb::ScanShoppersResponse> {
        let pb::ScanShoppersRequest { shop, from, limit } = request.into_inner();
        let page =
            self.0.scan(&argument(shop)?, argument(from)?, argument(limit)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ScanShoppersResponse { page: write(&page) }))
    }

    async fn catch_up_profiles(
        &self,
        _: Request<pb::CatchUpProfilesRequest>,
    ) -> Reply<pb::CatchUpProfilesResponse> {
        self.0.catch_up().await.map_err(to_status)?;
        Ok(Response::new(pb::CatchUpProfilesResponse {}))
    }
}
