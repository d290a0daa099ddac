//! `vitrine rejects`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;
use vitrine_log::{is_data_folder, list_rejects, replay_rejects};
use vitrine_runtime::Tasks;

use crate::backends::Backends;
use crate::config::Config;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The data folder of a stopped server. A mesh is reached through [kafka] instead
    #[arg(long, global = true, value_name = "DIR")]
    data: Option<PathBuf>,

    #[command(subcommand)]
    action: Action,
}

#[derive(Debug, clap::Subcommand)]
enum Action {
    /// Print a JSON line for each
    List,
    /// Append them to their logs again. One that still cannot be read is set aside anew
    Replay {
        /// As listed [default: all]
        ids: Vec<String>,
    },
}

pub async fn run(arguments: Arguments, mut config: Config) -> Result<()> {
    config.storage.data = arguments.data.unwrap_or(config.storage.data);
    if config.kafka.is_none() && !is_data_folder(&config.storage.data)? {
        bail!("there is no data folder at {}", config.storage.data.display());
    }
    let log = Backends::open(&config, &Tasks::default()).await?.log;
    let mut rejects = list_rejects(log.as_ref()).await?;
    let Action::Replay { ids } = arguments.action else {
        for reject in rejects {
            let id = reject.reject_key();
            let bytes = reject.payload.len();
            println!("{}", json!({ "id": id, "bytes": bytes, "reason": reject.reason }));
        }
        return Ok(());
    };
    if let Some(id) = ids.iter().find(|id| rejects.iter().all(|reject| reject.reject_key() != **id)) {
        bail!("no record is set aside as {id:?}");
    }
    rejects.retain(|reject| ids.is_empty() || ids.contains(&reject.reject_key()));
    let count = rejects.len();
    replay_rejects(log.as_ref(), rejects).await?;
    println!("replayed {count}");
    Ok(())
}
