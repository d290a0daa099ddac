//! Manages shops and keys, and passes on backups and deletions.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use vitrine_api::Administration;
use vitrine_api::administration::{Chunks, Contents, Maintenance};
use vitrine_directory::Directory;
use vitrine_domain::shop::access::{IssuedKey, Key, Role, Scope};
use vitrine_domain::{Error, ErrorKind, Result, ShopId};

/// Shops and keys need only the settings log, so they can be changed whichever roles are down.
pub struct Administrator {
    pub directory: Arc<Directory>,
    /// It is `None` for a command that cannot reach the profiles.
    pub maintenance: Option<Arc<dyn Maintenance>>,
}

impl Administrator {
    fn maintenance(&self) -> Result<&dyn Maintenance> {
        let why = "without [aerospike] only the profile replica reaches the profiles, so use --to URL";
        self.maintenance.as_deref().ok_or_else(|| Error::new(ErrorKind::FailedPrecondition, why))
    }
}

#[async_trait]
impl Administration for Administrator {
    async fn shops(&self) -> Result<Vec<ShopId>> {
        self.directory.catch_up().await.map(|()| self.directory.shops())
    }

    async fn create_shop(&self, shop: &ShopId) -> Result<()> {
        if self.shops().await?.contains(shop) {
            return Err(Error::new(ErrorKind::FailedPrecondition, format!("the shop \"{shop}\" exists")));
        }
        self.directory.create_if_new(shop).await
    }

    async fn delete_shop(&self, shop: &ShopId) -> Result<()> {
        self.maintenance()?.delete_shop(shop).await?;
        self.directory.catch_up().await
    }

    async fn keys(&self) -> Result<Vec<Key>> {
        self.directory.keys().await
    }

    async fn issue_key(&self, name: &str, role: Role, scope: Scope) -> Result<IssuedKey> {
        self.directory.issue_key(name, role, scope).await
    }

    async fn rotate_key(&self, id: &str, overlap: Duration) -> Result<IssuedKey> {
        self.directory.rotate_key(id, overlap).await
    }

    async fn revoke_key(&self, id: &str) -> Result<()> {
        self.directory.revoke_key(id).await
    }

    async fn back_up(&self, contents: Contents) -> Result<Chunks> {
        self.maintenance()?.back_up(contents).await
    }
}
