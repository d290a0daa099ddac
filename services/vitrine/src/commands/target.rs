//! The deployment that a command works on: a running server, a data folder, or a cluster's stores.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use vitrine_api::Administration;
use vitrine_log::is_data_folder;
use vitrine_runtime::Tasks;

use crate::admin_client::AdminClient;
use crate::backends::Backends;
use crate::config::Config;
use crate::operator::{Administrator, Deployment, Stores};

#[derive(Debug, clap::Args)]
pub struct Target {
    /// The data folder of a stopped server [default: vitrine-data, or the cluster in the settings]
    #[arg(long, global = true, value_name = "DIR", conflicts_with = "to")]
    data: Option<PathBuf>,

    /// A running server's admin listener. The key comes from VITRINE_KEY
    #[arg(long, global = true, value_name = "URL")]
    to: Option<String>,
}

impl Target {
    /// A mistyped folder must not pass for an empty deployment.
    pub async fn open(self, config: Config) -> Result<Box<dyn Administration>> {
        let folder = self.data.as_ref().unwrap_or(&config.storage.data);
        ensure!(
            self.to.is_some() || (self.data.is_none() && config.kafka.is_some()) || is_data_folder(folder)?,
            "{} is not a data folder",
            folder.display()
        );
        self.open_or_create(config).await
    }

    pub async fn open_or_create(self, mut config: Config) -> Result<Box<dyn Administration>> {
        if let Some(url) = self.to {
            return Ok(Box::new(connect(&url).await?));
        }
        if let Some(data) = self.data {
            config.leave_mesh();
            config.storage.data = data;
        }
        let tasks = Tasks::default();
        let backends = Backends::open(&config, &tasks).await?;
        let directory = backends.directory(&config, &tasks).await?;
        let mut administrator = Administrator { directory: directory.clone(), maintenance: None };
        if config.kafka.is_none() || config.aerospike.is_some() {
            let stores = backends.stores(&config, &tasks).await?.0.copying_erasures(directory.fingerprint());
            if config.kafka.is_none() {
                tasks.spawn(vitrine_profile::fold_events(stores.log.clone(), stores.profiles.clone()));
            }
            administrator.maintenance = Some(Arc::new(Deployment::new(stores, directory, None)));
        }
        Ok(Box::new(administrator))
    }
}

pub async fn connect(url: &str) -> Result<AdminClient> {
    Ok(AdminClient::connect(url, std::env::var("VITRINE_KEY").ok().as_deref()).await?)
}

/// On Kafka without Aerospike, `data` is the profile replica's folder.
pub async fn open_stores(mut config: Config, data: Option<PathBuf>) -> Result<Stores> {
    let is_shared = config.snapshots.folder.is_some() || config.snapshots.bucket.is_some();
    ensure!(
        config.kafka.is_none() || is_shared,
        "ranking must find the restored counts, so name a folder or a bucket under [snapshots]"
    );
    config.storage.data = data.unwrap_or(config.storage.data);
    let tasks = Tasks::default();
    Ok(Backends::open(&config, &tasks).await?.stores(&config, &tasks).await?.0)
}
