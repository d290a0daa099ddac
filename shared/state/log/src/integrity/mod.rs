//! Finding damage in a data folder before anything is written to it.
//!
//! fjall takes any bad byte in a journal for a torn last write, and cuts the journal there. It also deletes a
//! keyspace whose manifest is missing. So the store's files are read here first, by the layout of fjall 3.

mod inspection;
mod journal;
mod keyspace;
mod mark;
mod required;
mod salvage;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use vitrine_domain::{Error, ErrorKind};

pub use self::inspection::Inspection;
pub(crate) use self::journal::JOURNAL_BYTES;
pub(crate) use self::mark::Tracker;
pub use self::required::{RequiredSnapshot, RequiredSnapshots};
pub use self::salvage::Salvage;

#[derive(Debug)]
pub struct Damage {
    path: PathBuf,
    problem: String,
    pub remedy: Remedy,
}

/// What makes the folder usable again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remedy {
    /// The file's content is known, so nothing is lost.
    Rewrite,
    /// Keeping only the journals' whole batches.
    DropBatches,
    DropTable {
        keyspace: u64,
        table: u64,
    },
    /// Nothing but a backup.
    Restore,
}

impl Damage {
    pub(crate) fn of_file(path: PathBuf, remedy: Remedy) -> Self {
        let problem = if path.exists() { "is damaged" } else { "is missing" };
        Self { path, problem: problem.into(), remedy }
    }
}

impl Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.path.display(), self.problem)
    }
}

/// Fails if there is any damage, and names the ways out.
pub(crate) fn refuse(folder: &Path, damage: &[impl Display]) -> Result<(), Error> {
    if damage.is_empty() {
        return Ok(());
    }
    let folder = folder.display();
    let list: String = damage.iter().map(|damage| format!("\n  {damage}")).collect();
    let why = format!(
        "the data folder {folder} is damaged, and has been left as it is:{list}\n\
         Restore a backup into a new folder with `vitrine restore`, or see what a repair would lose with \
         `vitrine repair --data {folder}`"
    );
    Err(Error::new(ErrorKind::Damaged, why))
}

fn take<const N: usize>(from: &mut impl Read) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    from.read_exact(&mut bytes).map(|()| bytes)
}

/// A folder that is missing has none.
fn names_in(folder: &Path) -> io::Result<Vec<String>> {
    let entries = if_found(fs::read_dir(folder))?.into_iter().flatten();
    entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
}

fn if_found<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        result => result.map(Some),
    }
}
