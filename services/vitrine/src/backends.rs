//! Where a process keeps its logs, snapshots and profiles.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use vitrine_catalog::Storage;
use vitrine_directory::Directory;
use vitrine_directory::restore::check_restored;
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_log::{
    EmbeddedLog, Log, RequiredSnapshots, Snapshots, Store, Topic, remove_unfinished_snapshots, store_error,
};
use vitrine_profile::store::{EmbeddedProfiles, ProfileStore};
use vitrine_runtime::{Tasks, retry_forever};

use crate::cluster;
use crate::config::Config;
use crate::mesh::Role;
use crate::operator::Stores;
use crate::upkeep;

pub struct Backends {
    pub log: Arc<dyn Log>,
    /// Without Kafka, the store that holds the log.
    store: Option<Store>,
}

impl Backends {
    /// Waits for Kafka.
    pub async fn open(config: &Config, tasks: &Tasks) -> Result<Self> {
        if let Some(kafka) = &config.kafka {
            return Ok(Self { log: cluster::kafka_log(kafka).await?, store: None });
        }
        check_snapshots(config, &config.storage.data)?;
        let store = open_store(config).await?;
        let log = EmbeddedLog::open(store.clone())?;
        remove_unfinished_snapshots(&own_snapshots(config));
        upkeep::start(tasks, store.clone(), Some(log.clone()), config.storage.event_retention);
        Ok(Self { log: Arc::new(log), store: Some(store) })
    }

    /// Opens the directory. A mesh waits for a restore to end, or for its log to take writes. One process would wait
    /// for ever, so it fails instead.
    pub async fn directory(&self, config: &Config, tasks: &Tasks) -> Result<Arc<Directory>> {
        if self.store.is_some() {
            check_restored(self.log.as_ref()).await?;
            if self.log.head(Topic::Settings).await?.total() == 0 {
                self.log.check_writable().await?;
            }
        }
        Ok(Directory::open(tasks, self.log.clone(), &config.shops).await)
    }

    pub fn snapshots(config: &Config) -> Result<Snapshots> {
        match (&config.snapshots.bucket, &config.snapshots.folder) {
            (Some(bucket), _) => cluster::bucket_snapshots(bucket),
            (None, Some(folder)) => Snapshots::in_folder(folder),
            (None, None) if has_own_snapshots(config) => Snapshots::in_data_folder(&config.storage.data),
            (None, None) => Snapshots::in_folder(&own_snapshots(config)),
        }
    }

    /// In a mesh, a cards replica makes the checkpoints from which every role starts.
    pub fn catalog_storage(config: &Config, snapshots: &Snapshots) -> Result<Storage> {
        let buffer_bytes = config.storage.catalog_buffer_kib as usize * 1_024;
        if config.kafka.is_none() {
            return Storage::in_data_folder(&config.storage.data, buffer_bytes);
        }
        Storage::shared(snapshots.clone(), config.mesh.runs(Role::Cards), buffer_bytes)
    }

    /// Opens the stores. In a mesh it also returns the location of the profiles, for [`claim_profiles`].
    pub async fn stores(&self, config: &Config, tasks: &Tasks) -> Result<(Stores, Option<String>)> {
        let (profiles, location): (Arc<dyn ProfileStore>, _) = match (&self.store, &config.aerospike) {
            (Some(store), _) => (Arc::new(EmbeddedProfiles::open(store)?), None),
            (None, Some(aerospike)) => {
                (cluster::aerospike_profiles(aerospike).await?, Some("Aerospike".into()))
            }
            (None, None) => {
                let store = open_store(config).await?;
                upkeep::start(tasks, store.clone(), None, config.storage.event_retention);
                let location = format!("the data folder with the id {}", identity(&store)?);
                (Arc::new(EmbeddedProfiles::open(&store)?.durable()), Some(location))
            }
        };
        let is_embedded = self.store.is_some() || config.aerospike.is_none();
        let folder = std::path::absolute(&config.storage.data).ok().filter(|_| is_embedded);
        Ok((
            Stores { log: self.log.clone(), profiles, snapshots: Self::snapshots(config)?, folder },
            location,
        ))
    }
}

/// The store's compaction thread inherits the priority of the background thread that opens it.
async fn open_store(config: &Config) -> Result<Store> {
    let folder = config.storage.data.clone();
    let reserve = u64::from(config.storage.reserve_mib) << 20;
    vitrine_runtime::blocking(move || Store::with_reserve(&folder, reserve)).await
}

/// Whether one process keeps its snapshots in its data folder.
pub fn has_own_snapshots(config: &Config) -> bool {
    config.kafka.is_none() && config.snapshots.folder.is_none() && config.snapshots.bucket.is_none()
}

/// Fails if a required snapshot is damaged. It changes nothing, so call it before the store is opened.
pub fn check_snapshots(config: &Config, data: &Path) -> Result<()> {
    if has_own_snapshots(config) { RequiredSnapshots::of(data).refuse_damage() } else { Ok(()) }
}

fn own_snapshots(config: &Config) -> PathBuf {
    config.storage.data.join("snapshots")
}

/// Fails unless all replicas keep profiles in one location. A replica with a store of its own would take some of the
/// group's partitions, and split the profiles.
pub async fn claim_profiles(directory: &Directory, location: &str) -> Result<()> {
    let first = retry_forever("reading the settings log", || directory.claim_profiles(location)).await;
    if first != location {
        let why = format!(
            "this deployment keeps its profiles in {first}, and this replica would keep them in {location}. \
             Several profile replicas need [aerospike], and moving there takes a backup and a restore"
        );
        return Err(Error::new(ErrorKind::FailedPrecondition, why));
    }
    Ok(())
}

fn identity(store: &Store) -> Result<String> {
    let upkeep = store.keyspace("upkeep")?;
    if let Some(id) = upkeep.get("id").map_err(store_error)? {
        return Ok(String::from_utf8_lossy(&id).into());
    }
    let id = format!("{:016x}", rand::random::<u64>());
    upkeep.insert("id", &id).map_err(store_error)?;
    store.sync().map(|()| id)
}
