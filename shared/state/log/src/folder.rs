//! The data folder around the store: its format, and how it comes to be.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;

use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_records::FORMAT;

use crate::integrity::{Damage, Remedy, refuse};

pub(crate) const STORE: &str = "store";
pub(crate) const SNAPSHOTS: &str = "snapshots";
pub(crate) const IN_USE: &str = "another process is using it. To reach a running server, use --to URL";
const MARKER: &str = "FORMAT";
const DRAFT: &str = "store.new";

pub(crate) fn refusal(folder: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::FailedPrecondition, format!("cannot open {}: {why}", folder.display()))
}

/// Whether there is a data folder. One that this release cannot read is an error.
pub fn is_data_folder(folder: &Path) -> Result<bool> {
    refuse(folder, damaged_marker(folder).as_slice())?;
    let marker = match fs::read(folder.join(MARKER)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        read => read.map_err(|error| refusal(folder, error))?,
    };
    match String::from_utf8_lossy(&marker).trim() {
        "" => Ok(false),
        found if found.parse::<u8>().is_ok_and(|format| (1..=FORMAT).contains(&format)) => Ok(true),
        found => {
            Err(refusal(folder, format!("its format is {found:.20}, and this release reads up to {FORMAT}")))
        }
    }
}

/// The marker is written before the store gets its name, so beside a store it must hold a number.
pub(crate) fn damaged_marker(folder: &Path) -> Option<Damage> {
    let marker = folder.join(MARKER);
    let is_damaged = || match fs::read(&marker) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).trim().parse::<NonZeroU32>().is_err(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    (folder.join(STORE).join("keyspaces").exists() && is_damaged())
        .then(|| Damage::of_file(marker, Remedy::Rewrite))
}

/// Marks the folder with this release's format, whole or not at all.
pub(crate) fn write_marker(folder: &Path) -> io::Result<()> {
    let draft = folder.join(MARKER).with_extension("new");
    let mut file = File::create(&draft)?;
    write!(file, "{FORMAT}")?;
    file.sync_all()?;
    fs::rename(draft, folder.join(MARKER))?;
    sync_folder(folder)
}

/// Keeps an earlier release from opening a folder that is about to get records of this one. The digit is
/// overwritten where it is, which a kill cannot tear and which needs no room on the disk.
pub(crate) fn raise_marker(folder: &Path) -> io::Result<()> {
    let path = folder.join(MARKER);
    let current = FORMAT.to_string();
    if fs::read_to_string(&path)?.trim() == current {
        return Ok(());
    }
    let mut marker = File::options().write(true).open(path)?;
    marker.write_all(current.as_bytes())?;
    marker.sync_all()
}

/// Whether the folder has yet to get its store. A marker with neither a store nor a draft has lost it.
pub(crate) fn is_new(folder: &Path) -> Result<bool> {
    Ok(!is_data_folder(folder)? || folder.join(DRAFT).exists())
}

/// fjall cannot open a store whose creation was cut short, so `make` works under another name.
pub(crate) fn create(folder: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    create_private(folder)?;
    // The store's own lock does not exist yet.
    let lock = File::create(folder.join("creation.lock"))?;
    lock.lock()?;
    if folder.join(STORE).exists() {
        return Ok(());
    }
    let draft = folder.join(DRAFT);
    if draft.exists() {
        File::create(folder.join(MARKER))?;
        fs::remove_dir_all(&draft)?;
    }
    make(&draft)?;
    write_marker(folder)?;
    fs::rename(draft, folder.join(STORE))?;
    sync_folder(folder)
}

/// Makes its list of files durable, where the system can.
pub(crate) fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Removes what a process left of the snapshots that it was writing when it died. Listings hide those.
pub fn remove_unfinished_snapshots(snapshots: &Path) {
    for entry in fs::read_dir(snapshots).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_unfinished_snapshots(&entry.path());
        } else if entry.file_name().as_encoded_bytes().contains(&b'#')
            && let Err(error) = fs::remove_file(entry.path())
        {
            tracing::warn!(%error, "cannot remove an unfinished snapshot");
        }
    }
}
