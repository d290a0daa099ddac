//! Makes a sound store out of what is intact in a damaged one.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};

use vitrine_domain::{Error, Result};

use super::inspection::Inspection;
use super::journal::{self, MAGIC, SEQNO_BYTES, SEQNO_LIMIT};
use super::keyspace::Keyspace;
use crate::damage::{Damage, Remedy};
use crate::files::{if_found, sync_folder, sync_tree};
use crate::folder::{IN_USE, cannot_open, write_marker};
use crate::generations::{self, FIRST_STORE, store_folder};

const WORK_FOLDER: &str = "repair";
const REPLACED: &str = "replaced";

/// A data folder inside the damaged one, whose store replaces the damaged store once it is ready.
pub struct Salvage {
    inspection: Inspection,
    folder: PathBuf,
}

fn repair_error(error: io::Error) -> Error {
    Error::unavailable(format!("the repair has failed, and can be run again: {error}"))
}

impl Inspection {
    /// Returns the name of the keyspace that a damaged table is part of.
    pub fn keyspace_of(&self, damage: &Damage) -> Option<String> {
        let Remedy::DropTable { keyspace, .. } = damage.remedy else { return None };
        Keyspace::new(&self.store, keyspace).name(&self.store)
    }

    /// Rewrites the damaged files whose content is known.
    pub fn rewrite(&self) -> Result<()> {
        for damage in self.damage.iter().filter(|damage| damage.remedy == Remedy::Rewrite) {
            if damage.path.starts_with(&self.store) {
                fs::write(&damage.path, MAGIC)
                    .and_then(|()| sync_tree(&damage.path))
                    .map_err(repair_error)?;
            } else {
                write_marker(&self.folder).map_err(repair_error)?;
            }
        }
        Ok(())
    }

    /// Copies what is intact to a new store, and leaves the damaged store as it is.
    pub fn salvage(self) -> Result<Salvage> {
        if self.lock.as_ref().is_some_and(|lock| lock.unlock().is_err() || lock.try_lock().is_err()) {
            return Err(cannot_open(&self.folder, IN_USE));
        }
        let salvage = Salvage { folder: self.folder.join(WORK_FOLDER), inspection: self };
        salvage.fill().map_err(repair_error)?;
        Ok(salvage)
    }
}

impl Salvage {
    /// Puts back the store of a repair that was killed between its two renames.
    pub fn undo_unfinished(data: &Path) -> Result<()> {
        let replaced = data.join(WORK_FOLDER).join(REPLACED);
        if replaced.exists() && !store_folder(data).map_err(repair_error)?.exists() {
            fs::rename(replaced, data.join(FIRST_STORE)).map_err(repair_error)?;
        }
        Ok(())
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// Replaces the damaged store. The new one must not be open.
    pub fn install(self) -> Result<()> {
        let _closed_and_sound = Inspection::of(&self.folder)?.refuse_damage()?;
        let Inspection { folder: data, store, .. } = &self.inspection;
        let install = || {
            sync_tree(&self.folder)?;
            // An older generation would become current between the two renames.
            generations::remove_stale(data)?;
            fs::rename(store, self.folder.join(REPLACED))?;
            fs::rename(self.folder.join(FIRST_STORE), store)?;
            sync_folder(data)?;
            fs::remove_dir_all(&self.folder)
        };
        install().map_err(repair_error)
    }

    fn fill(&self) -> io::Result<()> {
        let Inspection { store, damage, .. } = &self.inspection;
        let copy = self.folder.join(FIRST_STORE);
        if_found(fs::remove_dir_all(&self.folder))?;
        fs::create_dir_all(&copy)?;
        write_marker(&self.folder)?;
        fs::write(copy.join("version"), MAGIC)?;
        for keyspace in self.inspection.keyspaces()? {
            let is_dropped =
                |table| damage.iter().any(|it| it.remedy == Remedy::DropTable { keyspace, table });
            Keyspace::new(store, keyspace).copy_without(&Keyspace::new(&copy, keyspace), is_dropped)?;
        }
        self.join_journals(&journal::path(&copy, 0))
    }

    /// Joins the journals into one, which keeps every intact batch, those after the damage too.
    fn join_journals(&self, to: &Path) -> io::Result<()> {
        let Inspection { store, expected, found, .. } = &self.inspection;
        let first_seqno =
            expected.as_ref().and_then(|watermark| watermark.journals.values().next()?.first_seqno);
        let mut least = first_seqno.unwrap_or(0);
        let mut joined = BufWriter::new(File::create(to)?);
        for &id in found.journals.keys() {
            let mut bytes = fs::read(journal::path(store, id))?;
            let batches: Vec<(Range<usize>, u64)> = journal::find_batches(&bytes).collect();
            for (index, (place, seqno)) in batches.iter().enumerate() {
                // A sequence number that is out of order is itself what was damaged.
                let next = batches.get(index + 1).map(|(_, next)| *next).filter(|next| *next > least);
                let is_in_order = (least..next.unwrap_or(SEQNO_LIMIT)).contains(seqno);
                let seqno = if is_in_order { *seqno } else { least };
                let batch = &mut bytes[place.clone()];
                batch[SEQNO_BYTES].copy_from_slice(&seqno.to_le_bytes());
                joined.write_all(batch)?;
                least = seqno + 1;
            }
        }
        joined.flush()
    }
}
