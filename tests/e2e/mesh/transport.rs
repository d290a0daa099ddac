//! The mesh's listener and client, with a fake service in place of a role.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use futures::future::join_all;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use tonic::Code;
use vitrine_api::ingest::EventBatch;
use vitrine_api::shopify::OrderWebhook;
use vitrine_api::{Deadline, Ingest, Outcome};
use vitrine_domain::engagement::Context;
use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Error, ErrorKind, Result, ShopId, ShopperId};
use vitrine_mesh::pb::ingest_service_client::IngestServiceClient;
use vitrine_mesh::services::ingest::{self, RemoteIngest};
use vitrine_mesh::{Listener, Peer, RoutesBuilder, Tls, pb};
use vitrine_runtime::Tasks;

use crate::authority::Authority;
use crate::harness::Folder;

const LONG: Duration = Duration::from_secs(60);

/// A fake ingest service. Its token is its port or, for a preview, the seconds that the call has left. An
/// erasure waits for a permit.
struct FakeIngest {
    port: u16,
    permits: Arc<Semaphore>,
}

#[async_trait]
impl Ingest for FakeIngest {
    async fn record(&self, _: EventBatch) -> Result<Outcome> {
        Ok(Outcome::default())
    }

    async fn follow_shopify(&self, _: &ShopId, _: OrderWebhook) -> Result<Outcome> {
        Ok(Outcome::default())
    }

    async fn write_traits(&self, _: &ShopId, _: Vec<TraitUpdate>) -> Result<()> {
        Ok(())
    }

    async fn erase(&self, _: &ShopId, _: &ShopperId) -> Result<()> {
        self.permits.acquire().await.map(|permit| permit.forget()).map_err(Error::internal)
    }

    async fn attribution_token(&self, _: &ShopId, _: Context, preview: bool) -> Result<String> {
        let seconds = Deadline::inherited().unwrap().remaining().as_secs();
        Ok(if preview { seconds.to_string() } else { self.port.to_string() })
    }

    async fn rotate_attribution_key(&self, _: &ShopId) -> Result<()> {
        Err(Error::not_found("nothing für 100%"))
    }
}

/// Starts a replica that takes two calls at once.
async fn replica(tls: &Tls, permits: &Arc<Semaphore>) -> String {
    let listener = Listener::bind(([127, 0, 0, 1], 0).into(), tls).await.unwrap();
    let address = listener.address();
    let mut routes = RoutesBuilder::default();
    ingest::serve(&mut routes, Arc::new(FakeIngest { port: address.port(), permits: permits.clone() }));
    let routes = watch::channel(Some(routes.build().await.unwrap())).1;
    tokio::spawn(listener.serve(routes, 2, LONG, CancellationToken::new()));
    address.to_string()
}

async fn port(peer: &Peer) -> Result<String> {
    RemoteIngest(peer.clone()).attribution_token(&ShopId::default(), Context::All, false).await
}

async fn wait(peer: &Peer) -> Result<()> {
    RemoteIngest(peer.clone()).erase(&ShopId::default(), &ShopperId::User("u1".into())).await
}

/// Waits until that many replicas refuse an empty request, as gRPC says that they should.
async fn reach(peer: &Peer, replicas: usize) {
    let call = |peer| async move {
        IngestServiceClient::new(peer).erase_shopper(pb::EraseShopperRequest::default()).await.or_else(
            |status| {
                let has_arrived = status.code() == Code::InvalidArgument;
                if has_arrived { Ok(tonic::Response::new(pb::EraseShopperResponse {})) } else { Err(status) }
            },
        )
    };
    let all = async {
        while peer.call_each(call).await.map_or(0, |responses| responses.len()) < replicas {
            sleep(Duration::from_millis(20)).await;
        }
    };
    timeout(LONG, all).await.unwrap();
}

#[tokio::test]
async fn mutual_tls_refuses_a_stranger_and_follows_its_files() {
    let (folder, tasks) = (Folder::new(), Tasks::default());
    let (ours, theirs) = (Authority::new("ours"), Authority::new("theirs"));
    let tls = |name, issuer: &Authority, trusted| {
        Tls::load(&tasks, Some(&issuer.issue(&folder.path(name), trusted))).unwrap()
    };
    let names = [replica(&tls("server", &ours, &ours), &Arc::new(Semaphore::new(0))).await];
    let peer = |tls| Peer::new(&tasks, "ingest", &names, &tls);
    reach(&peer(tls("member", &ours, &ours)), 1).await;

    let strangers =
        [tls("stranger", &theirs, &ours), tls("doubter", &ours, &theirs), Tls::default()].map(peer);
    for answer in join_all(strangers.iter().map(port)).await {
        assert_eq!(answer.unwrap_err().kind, ErrorKind::Unavailable);
    }

    ours.issue(&folder.path("server"), &theirs);
    reach(&strangers[0], 1).await;
}

#[tokio::test]
async fn deadlines_and_errors_cross_unchanged() {
    let names = [replica(&Tls::default(), &Arc::new(Semaphore::new(0))).await];
    let peer = Peer::new(&Tasks::default(), "ingest", &names, &Tls::default());
    reach(&peer, 1).await;
    let ingest = RemoteIngest(peer.clone());
    let shop = ShopId::default();
    let seconds = Deadline::after(10 * LONG).scope(ingest.attribution_token(&shop, Context::All, true)).await;
    assert!((9 * LONG..=10 * LONG).contains(&Duration::from_secs(seconds.unwrap().parse().unwrap())));
    assert_eq!(ingest.rotate_attribution_key(&shop).await, Err(Error::not_found("nothing für 100%")));
    let late = Deadline::after(Duration::from_millis(20)).scope(wait(&peer)).await;
    assert_eq!(late.unwrap_err().kind, ErrorKind::DeadlineExceeded);
}

#[tokio::test]
async fn calls_spread_over_replicas_and_the_excess_is_shed() {
    let (tls, permits) = (Tls::default(), Arc::new(Semaphore::new(0)));
    let names = [replica(&tls, &permits).await, replica(&tls, &permits).await];
    let peer = Peer::new(&Tasks::default(), "ingest", &names, &tls);
    reach(&peer, 2).await;
    let pinned = peer.pinned("key");
    let first = port(&pinned).await;
    for _ in 0..20 {
        assert_eq!(port(&pinned).await, first);
    }

    // Four calls are admitted. They are released only once the fifth has been refused.
    let write = async || wait(&peer).await.inspect_err(|_| permits.add_permits(4));
    let refused = join_all((0..5).map(|_| write())).await.into_iter().filter_map(Result::err);
    assert_eq!(refused.map(|error| error.kind).collect::<Vec<_>>(), [ErrorKind::Overloaded]);
}
