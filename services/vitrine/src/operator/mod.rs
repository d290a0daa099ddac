//! What an operator does to a whole deployment. It works on the stores, so it needs no particular role.

mod backup;
mod deletion;
pub mod file;
pub mod repair;
pub mod restore;

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use vitrine_api::Administration;
use vitrine_api::administration::{Chunks, Contents, Maintenance};
use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::shop::access::{IssuedKey, Key, Role, Scope};
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, ErrorKind, Result, ShopId};
use vitrine_log::{Log, Positions, Snapshots, Topic};
use vitrine_profile::store::ProfileStore;
use vitrine_ranking::State;
use vitrine_runtime::Tasks;

const FOLD_PATIENCE: Duration = MINUTE.saturating_mul(5);

#[derive(Clone)]
pub struct Stores {
    pub log: Arc<dyn Log>,
    pub profiles: Arc<dyn ProfileStore>,
    pub snapshots: Snapshots,
}

#[derive(Clone)]
pub struct Operator {
    stores: Stores,
    directory: Arc<Directory>,
    /// If the process holds them anyway.
    catalogs: Option<Catalogs>,
    deleting: Arc<tokio::sync::Mutex<()>>,
}

impl Operator {
    pub fn new(stores: Stores, directory: Arc<Directory>, catalogs: Option<Catalogs>) -> Self {
        Self { stores, directory, catalogs, deleting: Arc::default() }
    }

    /// Returns the present end of the events log, once the profiles have reached it.
    async fn folded_head(&self) -> Result<Positions> {
        let head = self.stores.log.head(Topic::Events).await?;
        let late = |_| Error::unavailable("events are not being folded; is a profile replica running?");
        tokio::time::timeout(FOLD_PATIENCE, self.stores.log.folded(&head)).await.map_err(late)??;
        Ok(head)
    }

    /// Must not be cancelled, since it may have tasks to stop.
    async fn count_on(&self, state: State, cut: Option<&Positions>) -> Result<State> {
        let (tasks, log) = (Tasks::default(), &self.stores.log);
        let catalogs = self
            .catalogs
            .clone()
            .unwrap_or_else(|| Catalogs::follow(&tasks, log.clone(), &Default::default()));
        let counted = async {
            catalogs.catch_up().await?;
            state.count_on(log.as_ref(), &catalogs, cut).await
        };
        let counted = counted.await;
        tasks.stop().await;
        counted
    }
}

#[async_trait]
impl Maintenance for Operator {
    /// Goes on to the end even if the caller gives up.
    async fn delete_shop(&self, shop: &ShopId) -> Result<()> {
        vitrine_runtime::background::spawn(deletion::delete(self.clone(), shop.clone()))
            .await
            .map_err(Error::internal)?
    }

    async fn back_up(&self, contents: Contents) -> Result<Chunks> {
        Ok(backup::start(self.clone(), contents))
    }
}

/// Shops and keys need only the settings log, so they can be changed whichever roles are down.
pub struct Administrator {
    pub directory: Arc<Directory>,
    /// `None` for a command that cannot reach the profiles.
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
