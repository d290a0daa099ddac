//! The ranking service, in another process.

use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::Ranking;
use vitrine_api::ranking::AudienceInterest;
use vitrine_directory::Directory;
use vitrine_domain::signals::Signals;
use vitrine_domain::{Result, ShopId};
use vitrine_log::Snapshots;
use vitrine_rpc::{Peer, Routes};

use crate::Snapshot;
use crate::download::Downloads;
use crate::upload::Uploads;

pub const ROLE: &str = "ranking";

pub struct RemoteRanking {
    peer: Peer,
    signals: Downloads<Signals>,
}

impl RemoteRanking {
    pub fn new(peer: Peer, published: Snapshots, directory: &Directory) -> Self {
        Self { signals: Downloads::new(&peer, published, directory), peer }
    }
}

#[async_trait]
impl Ranking for RemoteRanking {
    async fn signals(&self, shop: &ShopId, held: Option<u64>) -> Result<Option<Arc<Signals>>> {
        self.signals.newer(shop, held).await
    }

    async fn audience(&self, shop: &ShopId, limit: usize) -> Result<Vec<AudienceInterest>> {
        self.peer.read("audience", (shop, limit)).await
    }

    async fn catch_up(&self, shop: &ShopId) -> Result<()> {
        self.peer.read_each::<()>("catch_up", shop).await.map(drop)
    }
}

pub fn serve(routes: &mut Routes, ranking: Arc<dyn Ranking>, directory: &Directory) {
    let uploads = Uploads::new(directory);
    routes
        .role(ROLE, ranking)
        .unary("audience", async |ranking, (shop, limit)| ranking.audience(&shop, limit).await)
        .unary("catch_up", async |ranking, shop| ranking.catch_up(&shop).await)
        .stream(Signals::NAME, move |ranking, (shop, held)| {
            let uploads = uploads.clone();
            async move { uploads.send(&shop, ranking.signals(&shop, held).await) }
        });
}
