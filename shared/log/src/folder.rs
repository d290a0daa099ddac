//! The data folder around the store: its format, and how it comes to be.

use std::fmt::Display;
use std::fs::{self, File};
use std::io;
use std::path::Path;

use vitrine_domain::{Error, ErrorKind, Result, format};

const MARKER: &str = "FORMAT";

pub(crate) fn refusal(folder: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::FailedPrecondition, format!("cannot open {}: {why}", folder.display()))
}

/// Whether there is a data folder. One that this release cannot read is an error.
pub fn is_data_folder(folder: &Path) -> Result<bool> {
    let marker = match fs::read(folder.join(MARKER)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        read => read.map_err(|error| refusal(folder, error))?,
    };
    let current = format::VERSION.to_string();
    match String::from_utf8_lossy(&marker).trim() {
        "" => Ok(false),
        found if found == current => Ok(true),
        found => Err(refusal(folder, format!("its format is {found:.20}, and this release reads {current}"))),
    }
}

/// fjall cannot open a store whose creation was cut short, so `make` works under another name.
pub(crate) fn create(
    folder: &Path,
    store: &Path,
    make: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    create_private(folder)?;
    // The store's own lock does not exist yet.
    let lock = File::create(folder.join("creation.lock"))?;
    lock.lock()?;
    fs::write(folder.join(MARKER), format::VERSION.to_string())?;
    if !store.exists() {
        let draft = store.with_extension("new");
        if draft.exists() {
            fs::remove_dir_all(&draft)?;
        }
        make(&draft)?;
        fs::rename(draft, store)?;
    }
    #[cfg(unix)]
    File::open(folder)?.sync_all()?;
    Ok(())
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Removes what a process left of the snapshots that it was writing when it died. Listings hide those.
pub fn remove_unfinished_snapshots(snapshots: &Path) {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    for file in entries(snapshots).flat_map(|series| entries(&series.path())) {
        if file.file_name().as_encoded_bytes().contains(&b'#')
            && let Err(error) = fs::remove_file(file.path())
        {
            tracing::warn!(%error, "cannot remove an unfinished snapshot");
        }
    }
}
