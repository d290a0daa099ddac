//! The mesh's listener and client, with no services behind them.

use std::sync::Arc;
use std::time::Duration;

use futures::future::join_all;
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;
use vitrine_api::Deadline;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_rpc::{Listener, Peer, Routes, Tls};
use vitrine_tasks::Tasks;

use crate::authority::Authority;
use crate::harness::Folder;

const LONG: Duration = Duration::from_secs(60);

/// A replica that takes two calls at once. Its method `wait` takes one of `turns`.
async fn replica(tls: &Tls, turns: &Arc<Semaphore>) -> String {
    let listener = Listener::bind(([127, 0, 0, 1], 0).into(), tls).await.unwrap();
    let (address, mut routes) = (listener.address(), Routes::default());
    routes
        .role("test", turns.clone())
        .unary("port", move |_, ()| async move { Ok(address.port()) })
        .unary("budget", async |_, ()| Ok(Deadline::inherited().map(Deadline::remaining)))
        .unary("fail", async |_, ()| Err::<(), _>(Error::not_found("nothing")))
        .unary("wait", async |turns, ()| {
            turns.acquire().await.map(|turn| turn.forget()).map_err(Error::internal)
        });
    tokio::spawn(listener.serve(watch::channel(Some(routes)).1, 2, LONG, CancellationToken::new()));
    address.to_string()
}

async fn port(peer: &Peer) -> Result<u16> {
    peer.read("port", ()).await
}

async fn reach(peer: &Peer, replicas: usize) {
    let all = async {
        while peer.read_each::<u16>("port", ()).await.map_or(0, |ports| ports.len()) < replicas {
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
    let peer = |tls| Peer::new(&tasks, "test", &names, &tls);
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
    let peer = Peer::new(&Tasks::default(), "test", &names, &Tls::default());
    reach(&peer, 1).await;
    let budget: Option<Duration> = Deadline::after(10 * LONG).scope(peer.read("budget", ())).await.unwrap();
    assert!((9 * LONG..=10 * LONG).contains(&budget.unwrap()));
    assert_eq!(peer.write::<()>("fail", ()).await, Err(Error::not_found("nothing")));
    let late = Deadline::after(Duration::from_millis(20)).scope(peer.write::<()>("wait", ())).await;
    assert_eq!(late.unwrap_err().kind, ErrorKind::DeadlineExceeded);
}

#[tokio::test]
async fn calls_spread_over_replicas_and_the_excess_is_shed() {
    let (tls, turns) = (Tls::default(), Arc::new(Semaphore::new(0)));
    let names = [replica(&tls, &turns).await, replica(&tls, &turns).await];
    let peer = Peer::new(&Tasks::default(), "test", &names, &tls);
    reach(&peer, 2).await;
    let pinned = peer.pinned("key");
    let first = port(&pinned).await;
    for _ in 0..20 {
        assert_eq!(port(&pinned).await, first);
    }

    // Four find a place. They are let go only once the fifth has been refused.
    let write = async || peer.write::<()>("wait", ()).await.inspect_err(|_| turns.add_permits(4));
    let refused = join_all((0..5).map(|_| write())).await.into_iter().filter_map(Result::err);
    assert_eq!(refused.map(|error| error.kind).collect::<Vec<_>>(), [ErrorKind::Overloaded]);
}
