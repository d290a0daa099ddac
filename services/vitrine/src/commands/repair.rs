//! `vitrine repair`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use vitrine_log::{Inspection, Remedy, RequiredSnapshot, RequiredSnapshots, Salvage};
use vitrine_ranking::CHECKPOINTS;

use crate::backends::has_own_snapshots;
use crate::config::Config;
use crate::operator::repair::{repair_store, replace_snapshot};

const AFTER_LOST_WRITES: &str = "\
With writes lost:
  An erased shopper or a deleted shop may return. Repeat erasures and deletions from your own records.
  A revoked key may work again. Check `vitrine keys list`.
  The admin listener needs a key from then on, even if it had none. Get one from `vitrine keys issue`.
  Orders, products, stock and merchandising may be missing or out of date. Import the first three again.
  If the deployment's secret is lost, every shopper starts anew.";

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// The data folder of a stopped server [default: vitrine-data]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,

    /// Repair it, and give up what is damaged for good. Without this, nothing is changed
    #[arg(long)]
    accept_loss: bool,
}

pub async fn run(Arguments { data, accept_loss }: Arguments, config: Config) -> Result<()> {
    let data = data.as_ref().unwrap_or(&config.storage.data);
    if accept_loss {
        Salvage::undo_unfinished(data)?;
    }
    let inspection = Inspection::of(data)?;
    let snapshots = if has_own_snapshots(&config) { RequiredSnapshots::of(data).lost()? } else { Vec::new() };
    if inspection.damage.is_empty() && snapshots.is_empty() {
        println!("{} is not damaged.", data.display());
        return Ok(());
    }
    describe(&inspection, &snapshots, data);
    let remedies = || inspection.damage.iter().map(|damage| damage.remedy);
    ensure!(
        remedies().all(|remedy| remedy != Remedy::Restore),
        "this cannot be repaired. Restore a backup into a new folder with `vitrine restore`"
    );
    let loses_writes = remedies().any(|remedy| remedy != Remedy::Rewrite);
    if loses_writes {
        println!("{AFTER_LOST_WRITES}");
    }
    ensure!(
        accept_loss,
        "nothing has been changed. Restore a backup, or copy the folder and run this again with --accept-loss"
    );
    inspection.rewrite()?;
    for snapshot in &snapshots {
        replace_snapshot(data, snapshot).await?;
    }
    if loses_writes {
        vitrine_catalog::Storage::discard_in_data_folder(data)?;
        repair_store(inspection.salvage()?, &config).await?;
    }
    println!("Repaired {}.", data.display());
    Ok(())
}

fn describe(inspection: &Inspection, snapshots: &[RequiredSnapshot], data: &Path) {
    for damage in &inspection.damage {
        let loss = match damage.remedy {
            Remedy::Rewrite => "A repair writes it again, and loses nothing.".into(),
            Remedy::DropBatches => {
                "A repair loses the writes that are damaged or missing, of whatever kind, and \
                 keeps the whole ones before and after them."
                    .into()
            }
            Remedy::DropTable { .. } => format!(
                "A repair loses the whole file, which holds part of the store's `{}`.",
                inspection.keyspace_of(damage).as_deref().unwrap_or("data")
            ),
            Remedy::Restore => "The store cannot be read without it.".into(),
        };
        println!("{damage}.\n  {loss}");
    }
    for RequiredSnapshot { series, .. } in snapshots {
        let loss = if series == CHECKPOINTS {
            "all counts but those of the latest events, for rankings and reports alike"
        } else {
            "the shop's list of feed runs, and its feeds import their files again"
        };
        let folder = data.join("snapshots").join(series);
        println!("{} lacks a whole snapshot.\n  A repair loses {loss}.", folder.display());
    }
}
