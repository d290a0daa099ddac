//! Checks the folders and the snapshot store, by writing a small file to each and removing it.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use tempfile::NamedTempFile;
use vitrine_log::is_data_folder;

use super::report::Report;
use crate::backends::Backends;
use crate::config::Config;

/// The series of the file that is written to the snapshot store.
const SERIES: &str = "doctor";

pub async fn check(config: &Config, report: &mut Report) {
    let reserve_mib = config.storage.reserve_mib.into();
    if config.kafka.is_none() {
        let folder = &config.storage.data;
        let fix = "Run this as the server's user. docs/faults.md says how to mend a damaged folder.";
        if let Some(has_data) = report.attempt("data", fix, async { Ok(is_data_folder(folder)?) }).await {
            let fix = "Run this as the server's user. Give that user the folder, and its disk more room than storage.reserve_mib.";
            report.check("data", fix, async { data_folder(folder, has_data, reserve_mib) }).await;
        }
    }
    let fix = "Point TMPDIR at a disk with room for feeds' files and, in a mesh, the catalogue.";
    report.check("TMPDIR", fix, async { room_in(&std::env::temp_dir(), reserve_mib) }).await;
    if config.snapshots.folder.is_some() || config.snapshots.bucket.is_some() {
        let fix = "Check [snapshots]. Its folder or bucket must exist, and let Vitrine list, read, write and delete.";
        report.check("snapshots", fix, snapshots(config)).await;
    }
}

fn data_folder(folder: &Path, has_data: bool, reserve_mib: u64) -> Result<String> {
    if has_data {
        return room_in(folder, reserve_mib);
    }
    let folder = std::path::absolute(folder)?;
    let parent = folder.ancestors().find(|path| path.exists()).unwrap_or(&folder);
    Ok(format!("{} holds no data yet, and {}", folder.display(), room_in(parent, reserve_mib)?))
}

fn room_in(folder: &Path, reserve_mib: u64) -> Result<String> {
    let name = folder.display();
    tempfile::tempfile_in(folder).with_context(|| format!("cannot write to {name}"))?;
    let free_mib = fs4::available_space(folder)? >> 20;
    ensure!(free_mib >= reserve_mib, "{name} has only {free_mib} MiB free");
    Ok(format!("{name} has {free_mib} MiB free"))
}

async fn snapshots(config: &Config) -> Result<String> {
    if let Some(folder) = config.snapshots.folder.as_ref().filter(|folder| !folder.exists()) {
        // Opening the store would make the folder, which hides a share that is not mounted.
        anyhow::bail!("there is no folder {}", folder.display());
    }
    let store = Backends::snapshots(config)?;
    let file = NamedTempFile::new()?;
    let name = format!("{:016x}", rand::random::<u64>());
    std::fs::write(&file, &name)?;
    store.put_file(SERIES, &name, file.path()).await?;
    let read = tokio::try_join!(store.files(SERIES), store.get_file(SERIES, &name, file.path()));
    store.delete_file(SERIES, &name).await?;
    read?;
    Ok("a file was written, listed, read and deleted".into())
}
