//! Carries the [`Ingest`] trait over gRPC, as a client and as a server.

use std::sync::Arc;

use async_trait::async_trait;
use tonic::{Request, Response};
use vitrine_api::ingest::EventBatch;
use vitrine_api::shopify::OrderWebhook;
use vitrine_api::{Ingest, Outcome};
use vitrine_domain::engagement::Context;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Result, ShopId, ShopperId};

use crate::convert::{argument, read, write};
use crate::pb::ingest_service_client::IngestServiceClient;
use crate::pb::ingest_service_server::{IngestService, IngestServiceServer};
use crate::protocol::{MESSAGE_BYTES, Reply, received, to_status};
use crate::{Peer, RoutesBuilder, pb};

pub struct RemoteIngest(pub Peer);

#[async_trait]
impl Ingest for RemoteIngest {
    /// A source's events all go to one replica, which bounds its weight.
    async fn record(&self, batch: EventBatch) -> Result<Outcome> {
        let request = pb::RecordEventsRequest { batch: write(&batch) };
        let peer = batch.source.map_or_else(|| self.0.clone(), |source| self.0.pinned(source));
        read(received(client(peer).record_events(request).await)?.outcome)
    }

    async fn follow_shopify(&self, shop: &ShopId, webhook: OrderWebhook) -> Result<Outcome> {
        let request = pb::ApplyOrderWebhookRequest { shop: write(shop), webhook: write(&webhook) };
        read(received(client(self.0.clone()).apply_order_webhook(request).await)?.outcome)
    }

    async fn write_traits(&self, shop: &ShopId, updates: Vec<TraitUpdate>) -> Result<()> {
        let request = pb::WriteTraitsRequest { shop: write(shop), updates: write(&updates) };
        received(client(self.0.clone()).write_traits(request).await).map(drop)
    }

    async fn erase(&self, shop: &ShopId, shopper: &ShopperId) -> Result<()> {
        let request = pb::EraseShopperRequest { shop: write(shop), shopper: write(shopper) };
        received(client(self.0.clone()).erase_shopper(request).await).map(drop)
    }

    async fn attribution_token(&self, shop: &ShopId, context: Context, preview: bool) -> Result<String> {
        let request =
            pb::IssueAttributionTokenRequest { shop: write(shop), context: write(&context), preview };
        Ok(received(client(self.0.clone()).issue_attribution_token(request).await)?.token)
    }

    async fn rotate_attribution_key(&self, shop: &ShopId) -> Result<()> {
        let request = pb::RotateAttributionKeyRequest { shop: write(shop) };
        received(client(self.0.clone()).rotate_attribution_key(request).await).map(drop)
    }
}

fn client(peer: Peer) -> IngestServiceClient<Peer> {
    IngestServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

pub fn serve(routes: &mut RoutesBuilder, service: Arc<dyn Ingest>) {
    let server = IngestServiceServer::new(Server(service));
    routes.add("ingest", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server(Arc<dyn Ingest>);

#[async_trait]
impl IngestService for Server {
    async fn record_events(
        &self,
        request: Request<pb::RecordEventsRequest>,
    ) -> Reply<pb::RecordEventsResponse> {
        let pb::RecordEventsRequest { batch } = request.into_inner();
        let outcome = self.0.record(argument(batch)?).await.map_err(to_status)?;
        Ok(Response::new(pb::RecordEventsResponse { outcome: write(&outcome) }))
    }

    async fn apply_order_webhook(
        &self,
        request: Request<pb::ApplyOrderWebhookRequest>,
    ) -> Reply<pb::ApplyOrderWebhookResponse> {
        let pb::ApplyOrderWebhookRequest { shop, webhook } = request.into_inner();
        let outcome = self.0.follow_shopify(&argument(shop)?, argument(webhook)?).await.map_err(to_status)?;
        Ok(Response::new(pb::ApplyOrderWebhookResponse { outcome: write(&outcome) }))
    }

    async fn write_traits(&self, request: Request<pb::WriteTraitsRequest>) -> Reply<pb::WriteTraitsResponse> {
        let pb::WriteTraitsRequest { shop, updates } = request.into_inner();
        self.0.write_traits(&argument(shop)?, argument(updates)?).await.map_err(to_status)?;
        Ok(Response::new(pb::WriteTraitsResponse {}))
    }

    async fn erase_shopper(
        &self,
        request: Request<pb::EraseShopperRequest>,
    ) -> Reply<pb::EraseShopperResponse> {
        let pb::EraseShopperRequest { shop, shopper } = request.into_inner();
        self.0.erase(&argument(shop)?, &argument(shopper)?).await.map_err(to_status)?;
        Ok(Response::new(pb::EraseShopperResponse {}))
    }

    async fn issue_attribution_token(
        &self,
        request: Request<pb::IssueAttributionTokenRequest>,
    ) -> Reply<pb::IssueAttributionTokenResponse> {
        let pb::IssueAttributionTokenRequest { shop, context, preview } = request.into_inner();
        let token = self
            .0
            .attribution_token(&argument(shop)?, argument(context)?, preview)
            .await
            .map_err(to_status)?;
        Ok(Response::new(pb::IssueAttributionTokenResponse { token }))
    }

    async fn rotate_attribution_key(
        &self,
        request: Request<pb::RotateAttributionKeyRequest>,
    ) -> Reply<pb::RotateAttributionKeyResponse> {
        let pb::RotateAttributionKeyRequest { shop } = request.into_inner();
        self.0.rotate_attribution_key(&argument(shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::RotateAttributionKeyResponse {}))
    }
}
