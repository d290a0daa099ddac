//! A deployment's stores, and the steps that a backup and a deletion share.

use std::sync::Arc;
use std::time::Duration;

use vitrine_catalog::Catalogs;
use vitrine_directory::Directory;
use vitrine_domain::time::MINUTE;
use vitrine_domain::{Error, Result};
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
    pub(super) stores: Stores,
    pub(super) directory: Arc<Directory>,
    /// If the process holds them anyway.
    catalogs: Option<Catalogs>,
    pub(super) deleting: Arc<tokio::sync::Mutex<()>>,
}

impl Operator {
    pub fn new(stores: Stores, directory: Arc<Directory>, catalogs: Option<Catalogs>) -> Self {
        Self { stores, directory, catalogs, deleting: Arc::default() }
    }

    /// Returns the present end of the events log, once the profiles have reached it.
    pub(super) async fn folded_head(&self) -> Result<Positions> {
        let head = self.stores.log.head(Topic::Events).await?;
        let late = |_| Error::unavailable("events are not being folded; is a profile replica running?");
        tokio::time::timeout(FOLD_PATIENCE, self.stores.log.folded(&head)).await.map_err(late)??;
        Ok(head)
    }

    /// Must not be cancelled, since it may have tasks to stop.
    pub(super) async fn count_on(&self, state: State, cut: Option<&Positions>) -> Result<State> {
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
