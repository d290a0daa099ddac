//! The profile service, in another process.

use std::sync::Arc;

use async_trait::async_trait;
use vitrine_api::Profiles;
use vitrine_api::profiles::{ProfileExport, ProfileView, Sample};
use vitrine_domain::profile::History;
use vitrine_domain::{Result, ShopId, ShopperId};
use vitrine_rpc::{Peer, Routes};

pub const ROLE: &str = "profile";

pub struct RemoteProfiles(pub Peer);

#[async_trait]
impl Profiles for RemoteProfiles {
    async fn history(&self, shop: &ShopId, shopper: &ShopperId) -> Result<History> {
        self.0.read("history", (shop, shopper)).await
    }

    async fn get(&self, shop: &ShopId, shoppers: &[ShopperId]) -> Result<Vec<Option<ProfileView>>> {
        self.0.read("get", (shop, shoppers)).await
    }

    async fn export(&self, shop: &ShopId, shopper: &ShopperId) -> Result<Option<ProfileExport>> {
        self.0.read("export", (shop, shopper)).await
    }

    async fn sample(&self, shop: &ShopId, from_part: u16) -> Result<Sample> {
        self.0.read("sample", (shop, from_part)).await
    }

    async fn catch_up(&self) -> Result<()> {
        self.0.read("catch_up", ()).await
    }
}

pub fn serve(routes: &mut Routes, profiles: Arc<dyn Profiles>) {
    routes
        .role(ROLE, profiles)
        .unary("history", async |profiles, (shop, shopper)| profiles.history(&shop, &shopper).await)
        .unary("get", async |profiles, (shop, shoppers): (_, Vec<_>)| profiles.get(&shop, &shoppers).await)
        .unary("export", async |profiles, (shop, shopper)| profiles.export(&shop, &shopper).await)
        .unary("sample", async |profiles, (shop, from_part)| profiles.sample(&shop, from_part).await)
        .unary("catch_up", async |profiles, ()| profiles.catch_up().await);
}
