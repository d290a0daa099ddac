//! Manages a deployment's shops, keys and backups.

use std::time::Duration;

use async_trait::async_trait;
use futures::stream::BoxStream;
use serde::{Deserialize, Serialize};
use vitrine_domain::shop::access::{IssuedKey, Key, Role, Scope};
use vitrine_domain::{Result, ShopId};

/// No method checks permissions. Its caller must.
#[async_trait]
pub trait Administration: Send + Sync {
    async fn shops(&self) -> Result<Vec<ShopId>>;

    /// Refuses a shop that exists.
    async fn create_shop(&self, shop: &ShopId) -> Result<()>;

    /// Returns once the shop's data is gone. After an error, calling it again finishes the work.
    async fn delete_shop(&self, shop: &ShopId) -> Result<()>;

    /// Lists the keys that are valid now, oldest first.
    async fn keys(&self) -> Result<Vec<Key>>;

    async fn issue_key(&self, name: &str, role: Role, scope: Scope) -> Result<IssuedKey>;

    /// Issues a key like this one, which goes on working for `overlap`.
    async fn rotate_key(&self, id: &str, overlap: Duration) -> Result<IssuedKey>;

    async fn revoke_key(&self, id: &str) -> Result<()>;

    /// Streams a backup file, which is produced as it is read.
    async fn back_up(&self, contents: Contents) -> Result<Chunks>;
}

/// The part of [`Administration`] that needs the profile store.
#[async_trait]
pub trait Maintenance: Send + Sync {
    async fn delete_shop(&self, shop: &ShopId) -> Result<()>;

    async fn back_up(&self, contents: Contents) -> Result<Chunks>;
}

pub type Chunks = BoxStream<'static, Result<Vec<u8>>>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Contents {
    Everything,
    ErasuresOnly,
}
