//! The folders that a restore took its erasures from. Their server may go on erasing until the restored one replaces
//! it, so the first start reads them once more.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use vitrine_domain::{Error, Result, ShopId};
use vitrine_profile::bulk;

use super::Stores;
use super::ledger::LedgerFile;

const FILE: &str = "restored-from.json";

#[derive(Serialize, Deserialize)]
pub struct Predecessors {
    pub folders: Vec<PathBuf>,
    /// Those of the backup.
    pub shops: Vec<ShopId>,
}

impl Predecessors {
    pub fn note_in(&self, restored: &Path) -> io::Result<()> {
        let file = fs::File::create(restored.join(FILE))?;
        serde_json::to_writer(&file, self)?;
        file.sync_all()
    }

    /// Call it before any event is folded. `deployment` is the directory's fingerprint.
    pub async fn apply_their_erasures(stores: &Stores, deployment: [u8; 32]) -> Result<()> {
        let note = stores.folder.as_ref().map(|folder| folder.join(FILE));
        let Some(note) = note.filter(|note| note.exists()) else { return Ok(()) };
        let failure = |error: io::Error| Error::internal(format!("{}: {error}", note.display()));
        let read = fs::read(&note).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
        let Self { folders, shops } = read.map_err(failure)?;
        for folder in folders {
            let ledger = LedgerFile::in_folder(&folder, deployment).read().unwrap_or_else(|error| {
                tracing::warn!(%error, ?folder, "cannot read the erasures that came after the restore");
                None
            });
            let erasures = ledger.unwrap_or_default().erasures;
            for (shop, erasures) in erasures.into_iter().filter(|(shop, _)| shops.contains(shop)) {
                bulk::erase(stores.profiles.as_ref(), stores.log.as_ref(), &shop, erasures).await?;
            }
        }
        fs::remove_file(&note).map_err(failure)
    }
}
