//! Shops, keys and backups of a running server.

use std::time::Duration;

use async_trait::async_trait;
use futures::{StreamExt, TryStreamExt};
use tonic::transport::Channel;
use vitrine_api::Administration;
use vitrine_api::administration::{Chunks, Contents};
use vitrine_domain::shop::access::{IssuedKey, Key, Role, Scope};
use vitrine_domain::{Error, Result, ShopId, limits};
use vitrine_gateway::convert::keys;
use vitrine_proto::v1 as pb;
use vitrine_proto::v1::admin_service_client::AdminServiceClient;

use super::{AdminClient, failure};

impl AdminClient {
    fn admin(&self) -> AdminServiceClient<Channel> {
        AdminServiceClient::new(self.channel.clone()).max_decoding_message_size(limits::MESSAGE_BYTES)
    }
}

fn issued(key: Option<pb::Key>, secret: String) -> Result<IssuedKey> {
    Ok(IssuedKey {
        key: keys::read_key(key.ok_or_else(|| Error::internal("the answer has no key"))?)?,
        secret,
    })
}

#[async_trait]
impl Administration for AdminClient {
    async fn shops(&self) -> Result<Vec<ShopId>> {
        let reply = self.admin().list_shops(self.request(pb::ListShopsRequest {})).await.map_err(failure)?;
        reply.into_inner().shops.iter().map(|shop| shop.parse()).collect()
    }

    async fn create_shop(&self, shop: &ShopId) -> Result<()> {
        let request = self.request(pb::CreateShopRequest { shop: shop.to_string() });
        self.admin().create_shop(request).await.map(drop).map_err(failure)
    }

    async fn delete_shop(&self, shop: &ShopId) -> Result<()> {
        let request = self.request(pb::DeleteShopRequest { shop: shop.to_string() });
        self.admin().delete_shop(request).await.map(drop).map_err(failure)
    }

    async fn keys(&self) -> Result<Vec<Key>> {
        let reply = self.admin().list_keys(self.request(pb::ListKeysRequest {})).await.map_err(failure)?;
        reply.into_inner().keys.into_iter().map(keys::read_key).collect()
    }

    async fn issue_key(&self, name: &str, role: Role, scope: Scope) -> Result<IssuedKey> {
        let (shop, all_shops) = keys::scope(&scope);
        let request = pb::IssueKeyRequest { name: name.into(), role: keys::role(role), shop, all_shops };
        let reply = self.admin().issue_key(self.request(request)).await.map_err(failure)?.into_inner();
        issued(reply.key, reply.secret)
    }

    async fn rotate_key(&self, id: &str, overlap: Duration) -> Result<IssuedKey> {
        let request = self.request(pb::RotateKeyRequest { id: id.into(), overlap: Some(overlap.into()) });
        let reply = self.admin().rotate_key(request).await.map_err(failure)?.into_inner();
        issued(reply.key, reply.secret)
    }

    async fn revoke_key(&self, id: &str) -> Result<()> {
        let request = self.request(pb::RevokeKeyRequest { id: id.into() });
        self.admin().revoke_key(request).await.map(drop).map_err(failure)
    }

    async fn back_up(&self, contents: Contents) -> Result<Chunks> {
        let request = self.request(pb::BackUpRequest { erasures_only: contents == Contents::ErasuresOnly });
        let replies = self.admin().back_up(request).await.map_err(failure)?.into_inner();
        Ok(replies.map_ok(|reply| reply.chunk).map_err(failure).boxed())
    }
}
