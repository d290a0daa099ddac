//! Private temporary folders for shoppers' data. A process holds a lock on each of its own, so that the next
//! run can remove those of a process that was killed, and no others.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

const PREFIX: &str = "vitrine-scratch-";
const LOCK: &str = "lock";
const FILES: &str = "files";

/// A private temporary folder. Dropping it removes its files.
pub struct Scratch {
    files: PathBuf,
    // Fields are dropped in order, so the lock is held until the folder has gone.
    _folder: TempDir,
    _lock: File,
}

impl Scratch {
    /// Makes one in the system's temporary folder.
    pub fn new() -> io::Result<Self> {
        Self::inside(&std::env::temp_dir())
    }

    /// Makes one in `parent`, and removes the abandoned ones there.
    pub fn inside(parent: &Path) -> io::Result<Self> {
        remove_abandoned(parent);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(PREFIX).tempdir_in(parent)?;
        let lock = File::create(folder.path().join(LOCK))?;
        // Where the file system has no locks, no later run can take this one either.
        let _ = lock.lock();
        // The inner folder is made after the lock is taken, since a scratch folder without it is never removed as
        // abandoned.
        let files = folder.path().join(FILES);
        fs::create_dir(&files)?;
        Ok(Self { files, _lock: lock, _folder: folder })
    }

    pub fn path(&self) -> &Path {
        &self.files
    }
}

/// Removes the scratch folders in `parent` whose process has ended.
pub fn remove_abandoned(parent: &Path) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        let folder = entry.path();
        if entry.file_name().as_encoded_bytes().starts_with(PREFIX.as_bytes())
            && entry.file_type().is_ok_and(|kind| kind.is_dir())
            && folder.join(FILES).exists()
            && let Some(_lock) = take_lock(&folder)
            && let Err(error) = fs::remove_dir_all(&folder)
            && error.kind() != io::ErrorKind::NotFound
        {
            tracing::warn!(%error, folder = %folder.display(), "cannot remove the files of an earlier run");
        }
    }
}

/// The lock file is missing if its process was killed while it removed the folder.
fn take_lock(folder: &Path) -> Option<File> {
    let path = folder.join(LOCK);
    let is_plain = fs::symlink_metadata(&path).map_or(true, |metadata| metadata.is_file());
    let open = || File::options().write(true).open(&path).or_else(|_| File::create_new(&path)).ok();
    is_plain.then(open)?.filter(|lock| lock.try_lock().is_ok())
}
