//! Receives a snapshot from a replica, or from the snapshot store while no replica answers.

use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use parking_lot::Mutex;
use tonic::Streaming;
use vitrine_api::Deadline;
use vitrine_directory::Directory;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, ErrorKind, Result, ShopId};
use vitrine_log::{Snapshots, decompress};
use vitrine_runtime::blocking;

use super::publish::series;
use super::{ChunkStream, PerShop, Snapshot, per_shop};
use crate::client::{Peer, Tried, next_message};

/// How long a replica may take to say whether it has a newer snapshot. A shop's first snapshot may have to be built,
/// and gets longer.
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);
const FIRST_REPLY_TIMEOUT: Duration = Duration::from_secs(10 * MINUTE.as_secs());
/// The timeout is long because the first chunk waits for the whole snapshot to be packed.
const CHUNK_TIMEOUT: Duration = MINUTE;

pub struct Downloads<T> {
    /// The peer is pinned to one replica. Each replica numbers its own versions, so another's equal snapshot could
    /// pass for a newer one.
    peer: Peer,
    published: Snapshots,
    shops: PerShop<Arc<Slot<T>>>,
}

struct Slot<T> {
    /// It is locked for as long as a transfer lasts.
    latest: Arc<tokio::sync::Mutex<Option<Arc<T>>>>,
    /// Why the last attempt failed, if the slot is still empty.
    failure: Mutex<Option<Error>>,
}

impl<T: Snapshot> Downloads<T> {
    pub fn new(peer: &Peer, published: Snapshots, directory: &Directory) -> Self {
        Self { peer: peer.pinned(rand::random::<u64>()), published, shops: per_shop(directory) }
    }

    /// Returns the replica that sends the snapshots, which is also the one to ask what has changed.
    pub fn source(&self) -> Peer {
        self.peer.clone()
    }

    /// Returns a snapshot that is newer than `known_version`. A transfer goes on if its caller gives up, and the
    /// next caller gets its result.
    pub async fn newer(&self, shop: &ShopId, known_version: Option<u64>) -> Result<Option<Arc<T>>> {
        let empty = || Arc::new(Slot { latest: Arc::default(), failure: Mutex::default() });
        let slot = self.shops.lock().entry(shop.clone()).or_insert_with(empty).clone();
        // A page does not wait for what has just failed.
        let has_short_deadline =
            Deadline::inherited().is_some_and(|deadline| deadline.remaining() < REPLY_TIMEOUT);
        if let Some(failure) = slot.failure.lock().clone().filter(|_| has_short_deadline) {
            return Err(failure);
        }
        let mut latest = slot.latest.clone().lock_owned().await;
        let peer = self.peer.clone();
        let published = self.published.clone();
        let owned = shop.clone();
        let transfer = tokio::spawn(async move {
            let result = refresh(&peer, &published, &owned, &mut latest).await;
            *slot.failure.lock() = result.clone().err().filter(|_| latest.is_none());
            (latest.clone(), result)
        });
        let (latest, result) = transfer.await.map_err(Error::internal)?;
        match (latest.filter(|latest| Some(latest.version()) > known_version), result) {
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
async fn fetch<T: Snapshot>(
    peer: &Peer,
    shop: &ShopId,
    known_version: Option<u64>,
) -> Result<Option<Arc<T>>> {
    let tried = Tried::default();
    let limit = if known_version.is_some() { REPLY_TIMEOUT } else { FIRST_REPLY_TIMEOUT };
    let request = || {
        T::request(peer.clone().with_deadline(Deadline::after(limit)).avoiding(&tried), shop, known_version)
    };
    match unpack(request().await?).await {
        Err(_) => unpack(request().await?).await,
        unpacked => unpacked,
    }
}

pub fn chunks_of<M: Send + 'static>(messages: Streaming<M>, chunk: fn(M) -> Bytes) -> ChunkStream {
    let chunks = stream::try_unfold(messages, move |mut messages| async move {
        let message = next_message(&mut messages, CHUNK_TIMEOUT).await?;
        Ok(message.map(|message| (chunk(message), messages)))
    });
    chunks.boxed()
}

pub async fn unpack<T: Snapshot>(chunks: ChunkStream) -> Result<Option<Arc<T>>> {
    let chunks: Vec<Bytes> = chunks.try_collect().await?;
    if chunks.is_empty() {
        return Ok(None);
    }
    blocking(move || {
        let packed = chunks.concat();
        drop(chunks);
        decompress(packed).map(Arc::new)
    })
    .await
    .map(Some)
}
