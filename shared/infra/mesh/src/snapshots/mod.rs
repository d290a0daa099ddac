//! Moves the shelf and the signals between roles. They are large and can be rebuilt, so they travel as
//! packed bytes under a version of their own.

mod download;
mod publish;
mod upload;

use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use foldhash::HashMap;
use futures::stream::BoxStream;
use parking_lot::Mutex;
use vitrine_directory::Directory;
use vitrine_domain::{Result, ShopId};
use vitrine_records::Durable;

pub use self::download::{Downloads, chunks_of, unpack};
pub use self::publish::{Publisher, STOCK_SERIES, withdraw};
pub use self::upload::{Uploads, into_replies, pack};
use crate::Peer;

/// A packed snapshot in chunks. There are none if the receiver already has the latest.
pub type ChunkStream = BoxStream<'static, Result<Bytes>>;

/// A large, immutable value that a role builds for each shop.
#[async_trait]
pub trait Snapshot: Durable + Send + Sync + 'static {
    /// The name of its series in the snapshot store.
    const NAME: &'static str;

    fn version(&self) -> u64;

    /// Asks a replica for a version that is newer than `known_version`.
    async fn request(peer: Peer, shop: &ShopId, known_version: Option<u64>) -> Result<ChunkStream>;
}

type PerShop<T> = Arc<Mutex<HashMap<ShopId, T>>>;

/// A map that forgets a shop when it is deleted.
fn per_shop<T: Send + 'static>(directory: &Directory) -> PerShop<T> {
    let map = PerShop::default();
    let watched = map.clone();
    directory.on_deletion(move |shop| drop(watched.lock().remove(shop)));
    map
}
