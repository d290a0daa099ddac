//! Sends a snapshot's compressed bytes in chunks.

use std::sync::Arc;

use bytes::Bytes;
use futures::future::{BoxFuture, Shared};
use futures::{FutureExt, StreamExt, TryFutureExt, TryStreamExt, stream};
use tonic::Response;
use vitrine_directory::Directory;
use vitrine_domain::{Error, Result, ShopId};
use vitrine_log::compress;
use vitrine_runtime::blocking;

use super::{ChunkStream, PerShop, Snapshot, per_shop};
use crate::protocol::{Replies, to_status};

const CHUNK_BYTES: usize = 256 << 10;

type Packed = Shared<BoxFuture<'static, Result<Bytes>>>;

/// Each shop's latest version, which is packed once however many ask for it.
#[derive(Clone)]
pub struct Uploads(PerShop<(u64, Packed)>);

impl Uploads {
    pub fn new(directory: &Directory) -> Self {
        Self(per_shop(directory))
    }

    pub fn send<T: Snapshot>(&self, shop: &ShopId, newer: Option<Arc<T>>) -> ChunkStream {
        match newer {
            Some(snapshot) => self.packed(shop, snapshot).map_ok(chunks).try_flatten_stream().boxed(),
            None => stream::empty().boxed(),
        }
    }

    fn packed<T: Snapshot>(&self, shop: &ShopId, snapshot: Arc<T>) -> Packed {
        let mut latest = self.0.lock();
        let version = snapshot.version();
        if let Some((_, packed)) = latest.get(shop).filter(|(packed, _)| *packed >= version) {
            return packed.clone();
        }
        let packed = seal_off_thread(snapshot).boxed().shared();
        latest.insert(shop.clone(), (version, packed.clone()));
        packed
    }
}

/// Packs a snapshot that only one caller wants.
pub fn pack<T: Snapshot>(snapshot: Arc<T>) -> ChunkStream {
    seal_off_thread(snapshot).map_ok(chunks).try_flatten_stream().boxed()
}

pub fn into_replies<M: 'static>(chunks: ChunkStream, message: fn(Bytes) -> M) -> Response<Replies<M>> {
    Response::new(chunks.map_ok(message).map_err(to_status).boxed())
}

async fn seal_off_thread<T: Snapshot>(snapshot: Arc<T>) -> Result<Bytes> {
    blocking(move || compress(snapshot.as_ref(), Vec::new()).map(Bytes::from).map_err(Error::internal)).await
}

fn chunks(bytes: Bytes) -> ChunkStream {
    let starts = (0..bytes.len()).step_by(CHUNK_BYTES);
    stream::iter(starts.map(move |start| Ok(bytes.slice(start..bytes.len().min(start + CHUNK_BYTES)))))
        .boxed()
}
