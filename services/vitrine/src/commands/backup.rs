//! `vitrine backup` and `vitrine restore`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use futures::TryStreamExt;
use vitrine_api::administration::Contents;

use super::draft::Draft;
use super::target::{Target, open_stores};
use crate::config::Config;
use crate::operator::file::BackupFile;
use crate::operator::restore::Restore;

#[derive(Debug, clap::Args)]
pub struct BackupArguments {
    /// The file to create
    file: PathBuf,

    /// Write only the ledger of erased shoppers, for `restore --erasures`
    #[arg(long)]
    erasures_only: bool,

    #[command(flatten)]
    target: Target,
}

#[derive(Debug, clap::Args)]
pub struct RestoreArguments {
    /// A file from `vitrine backup`
    file: PathBuf,

    /// A later backup, or the deployment's old data folder, whose erasures are applied as well
    #[arg(long, value_name = "PATH")]
    erasures: Option<PathBuf>,

    /// The data folder to create [default: vitrine-data, or the cluster in the settings]
    #[arg(long, value_name = "DIR")]
    data: Option<PathBuf>,
}

/// The file appears only when it is whole, and only its owner can read it.
pub async fn back_up(
    BackupArguments { file, erasures_only, target }: BackupArguments,
    config: Config,
) -> Result<()> {
    ensure!(!file.exists(), "{} exists, and a backup replaces no file", file.display());
    let unwritable = || format!("cannot write {}", file.display());
    let mut draft = Draft::beside(&file).with_context(unwritable)?;
    let contents = if erasures_only { Contents::ErasuresOnly } else { Contents::Everything };
    let deployment = target.open(config).await?;
    let mut chunks = deployment.back_up(contents).await?;
    while let Some(chunk) = chunks.try_next().await? {
        draft.file.write_all(&chunk).with_context(unwritable)?;
    }
    draft.file.as_file().sync_all().with_context(unwritable)?;
    let backup = BackupFile::check(draft.file.reopen()?).context("the backup did not arrive whole")?;
    draft.file.persist_noclobber(&file).with_context(unwritable)?;
    println!("Backed up {backup}");
    Ok(())
}

pub async fn restore(
    RestoreArguments { file, erasures, data }: RestoreArguments,
    config: Config,
) -> Result<()> {
    let mut restore = Restore::new(BackupFile::open(&file)?, erasures.as_deref(), &config.storage.data)?;
    let stores = open_stores(config, data).await?;
    // A ledger in the new folder is from an earlier try at this restore.
    let sources =
        Vec::from_iter(restore.ledgers.keys().filter(|it| Some(*it) != stores.folder.as_ref()).cloned());
    let has_later_erasures = restore.run(stores).await?;
    println!("Restored {}", restore.backup);
    for folder in &sources {
        println!("Applied the erasures in {}", folder.display());
    }
    if !has_later_erasures {
        eprintln!(
            "No whole ledger of later erasures was found, so shoppers who were erased after this backup are back. \
             Repeat those erasures, or restore into a new folder with --erasures and a later backup or the old folder."
        );
    }
    for folder in restore.lost_successors() {
        eprintln!(
            "An earlier restore filled {}, which is gone. If the shop ran from there, repeat the erasures of that time.",
            folder.display()
        );
    }
    Ok(())
}
