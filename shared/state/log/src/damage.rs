//! Describes damage to a data folder, and what would repair it.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};

use vitrine_domain::{Error, ErrorKind};

#[derive(Debug)]
pub struct Damage {
    pub(crate) path: PathBuf,
    pub(crate) problem: String,
    pub remedy: Remedy,
}

/// What makes the folder usable again.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Remedy {
    /// The file is written again. Its content is known, so nothing is lost.
    Rewrite,
    /// The journals are rebuilt from their intact batches.
    DropBatches,
    /// The table is left out of its keyspace.
    DropTable { keyspace: u64, table: u64 },
    /// Only a backup helps.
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

/// Fails if there is any damage, with an error that says how to restore or repair the folder.
pub(crate) fn fail_if_damaged(folder: &Path, damage: &[impl Display]) -> Result<(), Error> {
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
