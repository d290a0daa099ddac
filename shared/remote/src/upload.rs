//! Sending a snapshot: whether there is a newer one, and then its compressed bytes in chunks.

use std::sync::Arc;

use bytes::Bytes;
use futures::future::{BoxFuture, Shared};
use futures::stream::{self, BoxStream};
use futures::{FutureExt, StreamExt, TryFutureExt};
use vitrine_directory::Directory;
use vitrine_domain::{Error, Result, ShopId, format};
use vitrine_log::seal;
use vitrine_tasks::blocking;

use crate::{PerShop, Snapshot, per_shop};

const CHUNK_BYTES: usize = 256 << 10;

type Packed = Shared<BoxFuture<'static, Result<Bytes>>>;

/// Each shop's latest version, which is packed once however many ask for it.
#[derive(Clone)]
pub struct Uploads(PerShop<(u64, Packed)>);

impl Uploads {
    pub fn new(directory: &Directory) -> Self {
        Self(per_shop(directory))
    }

    pub fn send<T: Snapshot>(
        &self,
        shop: &ShopId,
        newer: Result<Option<Arc<T>>>,
    ) -> Result<BoxStream<'static, Result<Bytes>>> {
        let newer = newer?;
        let notice = stream::iter([Ok(format::encode(&newer.is_some()).into())]);
        let Some(snapshot) = newer else { return Ok(notice.boxed()) };
        Ok(notice.chain(self.packed(shop, snapshot).map_ok(chunks).try_flatten_stream()).boxed())
    }

    fn packed<T: Snapshot>(&self, shop: &ShopId, snapshot: Arc<T>) -> Packed {
        let (mut latest, version) = (self.0.lock(), snapshot.version());
        if let Some((_, packed)) = latest.get(shop).filter(|(packed, _)| *packed >= version) {
            return packed.clone();
        }
        let pack = move || seal(snapshot.as_ref(), Vec::new()).map(Bytes::from).map_err(Error::internal);
        let packed = blocking(pack).boxed().shared();
        latest.insert(shop.clone(), (version, packed.clone()));
        packed
    }
}

fn chunks(bytes: Bytes) -> BoxStream<'static, Result<Bytes>> {
    let starts = (0..bytes.len()).step_by(CHUNK_BYTES);
    stream::iter(starts.map(move |start| Ok(bytes.slice(start..bytes.len().min(start + CHUNK_BYTES)))))
        .boxed()
}
