//! A deployment's stores, and the steps that a backup and a deletion share.

use std::path::PathBuf;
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

use super::ledger::{CopyingErasures, LedgerFile};

const FOLD_TIMEOUT: Duration = MINUTE.saturating_mul(5);

#[derive(Clone)]
pub struct Stores {
    pub log: Arc<dyn Log>,
    pub profiles: Arc<dyn ProfileStore>,
    pub snapshots: Snapshots,
    /// The data folder that holds the profiles, unless Aerospike does.
    pub folder: Option<PathBuf>,
}

impl Stores {
    /// Keeps a copy of the ledger of erasures in the data folder. `deployment` is the directory's fingerprint.
    pub fn copying_erasures(mut self, deployment: [u8; 32]) -> Self {
        if let Some(folder) = &self.folder {
            let file = LedgerFile::in_folder(folder, deployment);
            self.profiles = Arc::new(CopyingErasures::new(self.profiles, file));
        }
        self
    }
}

#[derive(Clone)]
pub struct Deployment {
    pub(super) stores: Stores,
    pub(super) directory: Arc<Directory>,
    /// These are set if the process holds the catalogues anyway.
    catalogs: Option<Catalogs>,
    pub(super) deleting: Arc<tokio::sync::Mutex<()>>,
}

impl Deployment {
    pub fn new(stores: Stores, directory: Arc<Directory>, catalogs: Option<Catalogs>) -> Self {
        Self { stores, directory, catalogs, deleting: Arc::default() }
    }

    /// Returns the present end of the events log, once the profiles have reached it.
    pub(super) async fn folded_head(&self) -> Result<Positions> {
        let head = self.stores.log.head(Topic::Events).await?;
        let timed_out = |_| Error::unavailable("events are not being folded; is a profile replica running?");
        tokio::time::timeout(FOLD_TIMEOUT, self.stores.log.folded(&head)).await.map_err(timed_out)??;
        Ok(head)
    }

    /// Adds to `state` the facts up to `cut`. It must not be cancelled, since it may have tasks to stop.
    pub(super) async fn advance_counts(&self, state: State, cut: Option<&Positions>) -> Result<State> {
        let tasks = Tasks::default();
        let log = &self.stores.log;
        let catalogs = self.catalogs.clone().unwrap_or_else(|| Catalogs::follow(&tasks, log.clone(), None));
        let counted = async {
            catalogs.catch_up().await?;
            state.count_facts(log.as_ref(), &catalogs, cut).await
        };
        let counted = counted.await;
        tasks.stop().await;
        counted
    }
}
