//! Receiving a snapshot from a replica, or from the snapshot store while no replica answers.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use vitrine_api::Deadline;
use vitrine_directory::Directory;
use vitrine_domain::changes::{Changes, Cursor};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, ErrorKind, Result, ShopId};
use vitrine_log::{Snapshots, unseal};
use vitrine_rpc::{Messages, Peer, Tried};
use vitrine_tasks::blocking;

use crate::publish::series;
use crate::{PerShop, Snapshot, per_shop};

/// How long a replica may take to say whether it has a newer one. A shop's first may have to be built.
const NOTICE: Duration = Duration::from_secs(10);
const FIRST_NOTICE: Duration = Duration::from_secs(10 * MINUTE.as_secs());
/// The first chunk waits for the whole to be packed.
const CHUNK: Duration = MINUTE;

pub struct Downloads<T> {
    /// Pinned, since each replica numbers its own versions, and would pass off an equal one as newer.
    peer: Peer,
    published: Snapshots,
    shops: PerShop<Arc<Slot<T>>>,
}

struct Slot<T> {
    /// Locked for as long as a transfer lasts.
    latest: Arc<tokio::sync::Mutex<Option<Arc<T>>>>,
    /// Why the last try left it with nothing at all.
    failure: Mutex<Option<Error>>,
}

impl<T: Snapshot> Downloads<T> {
    pub fn new(peer: &Peer, published: Snapshots, directory: &Directory) -> Self {
        Self { peer: peer.pinned(rand::random::<u64>()), published, shops: per_shop(directory) }
    }

    /// From the replica that sends the snapshots.
    pub async fn changes(&self, cursor: Cursor) -> Result<Changes> {
        self.peer.read("changes", cursor).await
    }

    /// A transfer goes on if its caller gives up, and the next caller has the benefit.
    pub async fn newer(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<T>>> {
        let empty = || Arc::new(Slot { latest: Arc::default(), failure: Mutex::default() });
        let slot = self.shops.lock().entry(shop.clone()).or_insert_with(empty).clone();
        // A page does not wait for what has just failed.
        let is_hurried = Deadline::inherited().is_some_and(|deadline| deadline.remaining() < NOTICE);
        if let Some(failure) = slot.failure.lock().clone().filter(|_| is_hurried) {
            return Err(failure);
        }
        let mut latest = slot.latest.clone().lock_owned().await;
        let (peer, published, owned) = (self.peer.clone(), self.published.clone(), shop.clone());
        let transfer = tokio::spawn(async move {
            let result = refresh(&peer, &published, &owned, &mut latest).await;
            *slot.failure.lock() = result.clone().err().filter(|_| latest.is_none());
            (latest.clone(), result)
        });
        let (latest, result) = transfer.await.map_err(Error::internal)?;
        match (latest.filter(|latest| Some(latest.version()) > held), result) {
            (None, Err(error)) => Err(error),
            (newer, _) => Ok(newer),
        }
    }
}

async fn refresh<T: Snapshot>(
    peer: &Peer,
    published: &Snapshots,
    shop: &ShopId,
    latest: &mut Option<Arc<T>>,
) -> Result<()> {
    match fetch(peer, shop, latest.as_ref().map(|latest| latest.version())).await {
        Ok(newer) => *latest = newer.or(latest.take()),
        Err(error) => {
            if latest.is_none() && error.kind != ErrorKind::NotFound {
                *latest = published.load(&series(T::NAME, shop)).await.ok().flatten().map(Arc::new);
            }
            return Err(error);
        }
    }
    Ok(())
}

/// A transfer that breaks off is tried once more, at another replica if there is one.
async fn fetch<T: Snapshot>(peer: &Peer, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<T>>> {
    let (tried, patience) = (Tried::default(), if held.is_some() { NOTICE } else { FIRST_NOTICE });
    let ask = || peer.stream(T::NAME, (shop, held), Deadline::after(patience), &tried);
    match receive(ask().await?).await {
        Err(_) => receive(ask().await?).await,
        received => received,
    }
}

async fn receive<T: Snapshot>(mut messages: Messages) -> Result<Option<Arc<T>>> {
    let (is_newer, mut chunks): (bool, _) = (messages.next_value(CHUNK).await?, Vec::new());
    while let Some(chunk) = messages.next(CHUNK).await? {
        chunks.push(chunk);
    }
    if !is_newer {
        return Ok(None);
    }
    blocking(move || {
        let packed = chunks.concat();
        drop(chunks);
        unseal(packed).map(Arc::new)
    })
    .await
    .map(Some)
}
