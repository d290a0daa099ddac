//! Carries the [`Maintenance`] trait over gRPC, as a client and as a server.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt, stream};
use tonic::{Request, Response};
use vitrine_api::Deadline;
use vitrine_api::administration::{Chunks, Contents, Maintenance};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Result, ShopId};

use crate::client::next_message;
use crate::convert::{argument, write};
use crate::pb::maintenance_service_client::MaintenanceServiceClient;
use crate::pb::maintenance_service_server::{MaintenanceService, MaintenanceServiceServer};
use crate::protocol::{MESSAGE_BYTES, Replies, Reply, received, to_status};
use crate::{Peer, RoutesBuilder, pb};

const BACKUP_START_TIMEOUT: Duration = Duration::from_secs(600);

pub struct RemoteMaintenance(pub Peer);

#[async_trait]
impl Maintenance for RemoteMaintenance {
    async fn delete_shop(&self, shop: &ShopId) -> Result<()> {
        let request = pb::DeleteShopRequest { shop: write(shop) };
        let peer = self.0.pinned(shop).with_deadline(Deadline::after(HOUR));
        received(client(peer).delete_shop(request).await).map(drop)
    }

    async fn back_up(&self, contents: Contents) -> Result<Chunks> {
        let request = pb::BackUpRequest { contents: write(&contents) };
        let peer = self.0.clone().with_deadline(Deadline::after(BACKUP_START_TIMEOUT));
        let messages = received(client(peer).back_up(request).await)?;
        let chunks = stream::try_unfold(messages, |mut messages| async move {
            let message = next_message(&mut messages, HOUR).await?;
            Ok(message.map(|message| (message.chunk.into(), messages)))
        });
        Ok(chunks.boxed())
    }
}

fn client(peer: Peer) -> MaintenanceServiceClient<Peer> {
    MaintenanceServiceClient::new(peer).max_decoding_message_size(MESSAGE_BYTES)
}

pub fn serve(routes: &mut RoutesBuilder, service: Arc<dyn Maintenance>) {
    let server = MaintenanceServiceServer::new(Server(service));
    routes.add("profile", server.max_decoding_message_size(MESSAGE_BYTES));
}

struct Server(Arc<dyn Maintenance>);

#[async_trait]
impl MaintenanceService for Server {
    async fn delete_shop(&self, request: Request<pb::DeleteShopRequest>) -> Reply<pb::DeleteShopResponse> {
        self.0.delete_shop(&argument(request.into_inner().shop)?).await.map_err(to_status)?;
        Ok(Response::new(pb::DeleteShopResponse {}))
    }

    type BackUpStream = Replies<pb::BackUpResponse>;

    async fn back_up(&self, request: Request<pb::BackUpRequest>) -> Reply<Self::BackUpStream> {
        let chunks = self.0.back_up(argument(request.into_inner().contents)?).await.map_err(to_status)?;
        let messages = chunks.map_ok(|chunk| pb::BackUpResponse { chunk: chunk.into() });
        Ok(Response::new(messages.map_err(to_status).boxed()))
    }
}
