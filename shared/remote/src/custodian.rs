//! Backups and deletions, which a profile replica carries out, since it reaches every store.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};
use vitrine_api::Deadline;
use vitrine_api::administration::{Chunks, Contents, Custodian};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Result, ShopId};
use vitrine_rpc::{Messages, Peer, Routes, Tried};

use crate::profiles::ROLE;

const FIRST_CHUNK: Duration = Duration::from_secs(600);

pub struct RemoteCustodian(pub Peer);

#[async_trait]
impl Custodian for RemoteCustodian {
    async fn delete_shop(&self, shop: &ShopId) -> Result<()> {
        Deadline::after(HOUR).scope(self.0.pinned(shop).write("delete_shop", shop)).await
    }

    async fn back_up(&self, contents: Contents) -> Result<Chunks> {
        let messages =
            self.0.stream("back_up", contents, Deadline::after(FIRST_CHUNK), &Tried::default()).await?;
        let next = async |mut messages: Messages| {
            Ok(messages.next(HOUR).await?.map(|chunk| (chunk.into(), messages)))
        };
        Ok(stream::try_unfold(messages, next).boxed())
    }
}

pub fn serve(routes: &mut Routes, custodian: Arc<dyn Custodian>) {
    routes
        .role(ROLE, custodian)
        .unary("delete_shop", async |custodian, shop| custodian.delete_shop(&shop).await)
        .stream("back_up", async |custodian, contents| {
            Ok(custodian.back_up(contents).await?.map_ok(Bytes::from))
        });
}
