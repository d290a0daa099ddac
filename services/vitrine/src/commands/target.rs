//! The deployment that a command works on: a running server, a data folder, or a cluster's stores.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use vitrine_api::Administration;
use vitrine_directory::Directory;
use vitrine_gateway::AdminClient;
use vitrine_log::{EmbeddedLog, Snapshots, Store};
use vitrine_profile::store::EmbeddedProfiles;
use vitrine_tasks::Tasks;

use crate::config::Config;
use crate::operator::{Operator, Stores};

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
            self.to.is_some() || folder.join("FORMAT").exists(),
            "{} is not a data folder",
            folder.display()
        );
        self.open_or_create(config).await
    }

    pub async fn open_or_create(self, config: Config) -> Result<Box<dyn Administration>> {
        if let Some(url) = self.to {
            return Ok(Box::new(connect(&url).await?));
        }
        let (tasks, shops) = (Tasks::default(), config.shops.clone());
        let stores = open_stores(config, self.data).await?;
        let directory = Directory::open(&tasks, stores.log.clone(), &shops).await;
        tasks.spawn(vitrine_profile::fold_events(stores.log.clone(), stores.profiles.clone()));
        Ok(Box::new(Operator::new(stores, directory, None)))
    }
}

pub async fn connect(url: &str) -> Result<AdminClient> {
    Ok(AdminClient::connect(url, std::env::var("VITRINE_KEY").ok().as_deref()).await?)
}

pub async fn open_stores(config: Config, data: Option<PathBuf>) -> Result<Stores> {
    let data = data.unwrap_or(config.storage.data);
    let store = Store::open(&data)?;
    Ok(Stores {
        log: Arc::new(EmbeddedLog::open(store.clone())?),
        profiles: Arc::new(EmbeddedProfiles::open(&store)?),
        snapshots: Snapshots::in_folder(&data.join("snapshots"))?,
    })
}
