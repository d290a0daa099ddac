//! Creates the data folder, and keeps the `FORMAT` file that marks it.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Write};
use std::num::NonZeroU32;
use std::path::Path;

use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_records::FORMAT;

use crate::damage::{Damage, Remedy, fail_if_damaged};
use crate::files::sync_folder;
use crate::generations::{FIRST_STORE, store_folder};

pub(crate) const SNAPSHOTS: &str = "snapshots";
pub(crate) const IN_USE: &str = "another process is using it. To reach a running server, use --to URL";
const MARKER: &str = "FORMAT";
const DRAFT: &str = "store.new";

pub(crate) fn cannot_open(folder: &Path, why: impl Display) -> Error {
    Error::new(ErrorKind::FailedPrecondition, format!("cannot open {}: {why}", folder.display()))
}

/// Whether `folder` is a data folder. One that this release cannot read is an error.
pub fn is_data_folder(folder: &Path) -> Result<bool> {
    fail_if_damaged(folder, damaged_marker(folder).as_slice())?;
    let marker = match fs::read(folder.join(MARKER)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(false),
        read => read.map_err(|error| cannot_open(folder, error))?,
    };
    match String::from_utf8_lossy(&marker).trim() {
        "" => Ok(false),
        found if found.parse::<u8>().is_ok_and(|format| (1..=FORMAT).contains(&format)) => Ok(true),
        found => Err(cannot_open(
            folder,
            format!("its format is {found:.20}, and this release reads up to {FORMAT}"),
        )),
    }
}

/// Reports a format marker that is missing or holds no number. The marker is written before the store gets
/// its name, so a folder with a store must have one.
pub(crate) fn damaged_marker(folder: &Path) -> Option<Damage> {
    let marker = folder.join(MARKER);
    let is_damaged = || match fs::read(&marker) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).trim().parse::<NonZeroU32>().is_err(),
        Err(error) => error.kind() == io::ErrorKind::NotFound,
    };
    let has_store = store_folder(folder).is_ok_and(|store| store.join("keyspaces").exists());
    (has_store && is_damaged()).then(|| Damage::of_file(marker, Remedy::Rewrite))
}

/// Marks the folder with this release's format, atomically.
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

/// Whether the folder's store has yet to be created. A folder that has a marker, but neither a store nor a
/// draft of one, is not new: it has lost its store.
pub(crate) fn is_new(folder: &Path) -> Result<bool> {
    Ok(!is_data_folder(folder)? || folder.join(DRAFT).exists())
}

/// Creates the folder and its store. fjall cannot open a store whose creation was interrupted, so `make`
/// writes a draft under another name.
pub(crate) fn create(folder: &Path, make: impl FnOnce(&Path) -> io::Result<()>) -> io::Result<()> {
    create_private(folder)?;
    // The store's own lock does not exist yet.
    let lock = File::create(folder.join("creation.lock"))?;
    lock.lock()?;
    if store_folder(folder)?.exists() {
        return Ok(());
    }
    let draft = folder.join(DRAFT);
    if draft.exists() {
        File::create(folder.join(MARKER))?;
        fs::remove_dir_all(&draft)?;
    }
    make(&draft)?;
    write_marker(folder)?;
    fs::rename(draft, folder.join(FIRST_STORE))?;
    sync_folder(folder)
}

fn create_private(folder: &Path) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}
