//! Roles that keep running, and keep their way to Kafka, while the network between them drops everything.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Runtime;
use tokio::sync::watch;
use vitrine_testing::needs;

use super::cluster::Cluster;
use super::load::{Load, await_degraded};
use crate::harness::eventually;

/// The way to one role. While it is cut, bytes wait and no connection is reset, as when packets are lost.
struct Link {
    address: String,
    is_up: watch::Sender<bool>,
}

impl Link {
    fn to(runtime: &Runtime, replica: String) -> Self {
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let (is_up, state) = watch::channel(true);
        runtime.spawn(async move {
            while let Ok((caller, _)) = listener.accept().await {
                let Ok(callee) = TcpStream::connect(&replica).await else { continue };
                let (from_caller, to_caller) = caller.into_split();
                let (from_callee, to_callee) = callee.into_split();
                tokio::spawn(carry(from_caller, to_callee, state.clone()));
                tokio::spawn(carry(from_callee, to_caller, state.clone()));
            }
        });
        Self { address, is_up }
    }
}

async fn carry(
    mut from: OwnedReadHalf,
    mut to: OwnedWriteHalf,
    mut state: watch::Receiver<bool>,
) -> Option<()> {
    to.as_ref().set_nodelay(true).ok()?;
    let mut buffer = vec![0; 16 << 10];
    loop {
        let length = from.read(&mut buffer).await.unwrap_or(0);
        state.wait_for(|is_up| *is_up).await.ok()?;
        to.write_all(buffer.get(..length).filter(|bytes| !bytes.is_empty())?).await.ok()?;
    }
}

#[needs("VITRINE_TEST_KAFKA")]
#[test]
fn roles_that_are_cut_off_and_joined_again_count_each_event_once() {
    let runtime = Runtime::new().unwrap();
    let mut cluster = Cluster::small();
    let [profile, ranking, cards, ingest] = ["profile", "ranking", "cards", "ingest"].map(|role| {
        let link = Link::to(&runtime, cluster.mesh_address(role, 0));
        let setting = format!("VITRINE__MESH__PEERS__{}", role.to_uppercase());
        cluster.settings.push((setting.leak(), link.address.clone().leak()));
        link
    });
    let cluster = cluster.started();
    let load = Load::start(&cluster);

    // The links are cut one after another, until no role can call any other.
    for (link, legs) in [
        (&profile, &["profile"][..]),
        (&ranking, &["profile", "ranking"]),
        (&cards, &["profile", "cards", "ranking", "stock"]),
    ] {
        link.is_up.send_replace(false);
        await_degraded(&cluster, legs);
        load.await_more_traffic();
    }
    let refused = load.refusals().len();
    ingest.is_up.send_replace(false);
    eventually("events to be refused", || (load.refusals().len() > refused + 2).then_some(()));
    load.await_more_pages();

    for link in [&profile, &ranking, &cards, &ingest] {
        link.is_up.send_replace(true);
    }
    load.finish(&cluster);
}
