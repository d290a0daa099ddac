//! Names the folders that hold a data folder's store.
//!
//! Each scrub copies the store to a new folder, its next *generation*, since fjall cannot follow a folder that is
//! renamed while it is open. The first generation is `store`, and the later ones are `store-gen-N`. While one is
//! being written, an empty file `store-gen-N.unfinished` lies beside it. The current generation is the highest
//! that has no such file, so removing that file switches the data folder over atomically.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use crate::files::{if_found, names_in, sync_folder};

pub(crate) const FIRST_STORE: &str = "store";
const PREFIX: &str = "store-gen-";
const UNFINISHED: &str = ".unfinished";

/// Returns the folder that holds the current store of the data folder `data`, whether or not it exists.
pub fn store_folder(data: &Path) -> io::Result<PathBuf> {
    Ok(path(data, current(data)?))
}

/// Reserves the folder of the next generation, which counts for nothing until [`finish`] is called.
pub(crate) fn begin(data: &Path) -> io::Result<PathBuf> {
    let store = path(data, current(data)? + 1);
    File::create(unfinished_marker(&store))?;
    sync_folder(data)?;
    Ok(store)
}

/// Makes `store` the current generation. After an error, either generation may be current after a restart.
pub(crate) fn finish(data: &Path, store: &Path) -> io::Result<()> {
    fs::remove_file(unfinished_marker(store))?;
    sync_folder(data)
}

/// Removes every generation but the current one. The caller must hold the lock of the current one.
pub(crate) fn remove_stale(data: &Path) -> io::Result<()> {
    let current = current(data)?;
    let names = names_in(data)?;
    let generations = names.iter().filter_map(|name| parse(name.trim_end_matches(UNFINISHED)));
    for stale in generations.filter(|generation| *generation != current) {
        let store = path(data, stale);
        // The switch must be durable before the old store goes, and a process may have died before it was.
        sync_folder(data)?;
        if_found(fs::remove_dir_all(&store))?;
        // A partial copy must be gone for good before its marker goes, or it could become current.
        sync_folder(data)?;
        if_found(fs::remove_file(unfinished_marker(&store)))?;
    }
    Ok(())
}

fn current(data: &Path) -> io::Result<u64> {
    let mut current = 0;
    for generation in names_in(data)?.iter().filter_map(|name| parse(name)) {
        if !unfinished_marker(&path(data, generation)).try_exists()? {
            current = current.max(generation);
        }
    }
    Ok(current)
}

fn path(data: &Path, generation: u64) -> PathBuf {
    if generation == 0 { data.join(FIRST_STORE) } else { data.join(format!("{PREFIX}{generation}")) }
}

fn parse(name: &str) -> Option<u64> {
    if name == FIRST_STORE { Some(0) } else { name.strip_prefix(PREFIX)?.parse().ok() }
}

fn unfinished_marker(store: &Path) -> PathBuf {
    let mut marker = store.as_os_str().to_owned();
    marker.push(UNFINISHED);
    marker.into()
}
