//! The embedded store in the data folder, which holds one process's logs and profiles.

use std::fs;
use std::path::Path;

use fjall::{CompressionType, Database, Keyspace, KeyspaceCreateOptions};
use vitrine_domain::{Error, ErrorKind, Result, format};

/// The operating system caches the files too, so this need hold little more than their indexes.
const CACHE_BYTES: u64 = 48 << 20;
const MEMTABLE_BYTES: u64 = 16 << 20;
/// fjall starts a new journal only once the current one is longer than this.
const JOURNAL_BYTES: usize = 64_000_000;

pub fn store_error(error: fjall::Error) -> Error {
    Error::unavailable(format!("the data folder cannot be read or written: {error}"))
}

#[derive(Clone)]
pub struct Store {
    pub database: Database,
}

impl Store {
    /// Creates the folder if need be. One of a newer format, or in use, is refused and left as it is.
    pub fn open(folder: &Path) -> Result<Self> {
        let refuse = |why: &dyn std::fmt::Display| {
            Error::new(ErrorKind::FailedPrecondition, format!("cannot open {}: {why}", folder.display()))
        };
        create_private(folder).map_err(|error| refuse(&error))?;
        let marker = folder.join("FORMAT");
        let current = format::VERSION.to_string();
        match fs::read_to_string(&marker).unwrap_or_default().trim() {
            "" => fs::write(&marker, current).map_err(|error| refuse(&error))?,
            found if found == current => {}
            found => {
                return Err(refuse(&format!("its format is {found:.20}, and this release reads {current}")));
            }
        }
        let opened = Database::builder(folder.join("store"))
            .cache_size(CACHE_BYTES)
            .journal_compression(CompressionType::None)
            .max_journaling_size(128 << 20)
            .open();
        match opened {
            Ok(database) => Ok(Self { database }),
            Err(fjall::Error::Locked) => {
                Err(refuse(&"another process is using it. To reach a running server, use --to URL"))
            }
            Err(error) => Err(refuse(&error)),
        }
    }

    pub fn keyspace(&self, name: &str) -> Result<Keyspace> {
        let options = || KeyspaceCreateOptions::default().max_memtable_size(MEMTABLE_BYTES);
        self.database.keyspace(name, options).map_err(store_error)
    }

    pub fn sync(&self) -> Result<()> {
        self.database.persist(fjall::PersistMode::SyncAll).map_err(store_error)
    }

    /// Rewrites the files, so that they hold no trace of what has been deleted or replaced.
    pub fn scrub(&self) -> Result<()> {
        // Nothing else makes fjall let go of a quiet store's journal.
        let padding = self.keyspace("padding")?;
        for _ in 0..=JOURNAL_BYTES >> 20 {
            padding.insert("padding", vec![0; 1 << 20]).map_err(store_error)?;
        }
        let names = self.database.list_keyspace_names();
        let keyspaces = names.iter().map(|name| self.keyspace(name)).collect::<Result<Vec<_>>>()?;
        let flush = || {
            padding.remove("padding")?;
            keyspaces.iter().try_for_each(Keyspace::rotate_memtable_and_wait)
        };
        // The second flush lets go of the files that compaction has replaced.
        flush()
            .and_then(|()| keyspaces.iter().try_for_each(Keyspace::major_compact))
            .and_then(|()| flush())
            .map_err(store_error)
    }
}

fn create_private(folder: &Path) -> std::io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn holds(folder: &Path, needle: &[u8]) -> bool {
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match fs::read(&path) {
            Ok(bytes) => {
                bytes.split(|byte| *byte == 0).any(|run| run.windows(needle.len()).any(|w| w == needle))
            }
            Err(_) => path.is_dir() && holds(&path, needle),
        })
    }

    #[test]
    fn scrubbing_leaves_no_trace_of_replaced_or_deleted_values() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let profiles = store.keyspace("profiles").unwrap();
        profiles.insert("flushed", "q7Zk1-first-secret").unwrap();
        profiles.rotate_memtable_and_wait().unwrap();
        profiles.insert("journalled", "Wm3x9-other-SECRET").unwrap();
        profiles.insert("kept", "Jd82p-still-wanted").unwrap();
        assert!(holds(folder.path(), b"Wm3x9"));
        profiles.insert("flushed", "erased").unwrap();
        profiles.remove("journalled").unwrap();

        store.scrub().unwrap();

        assert_eq!(
            [b"q7Zk1", b"Wm3x9", b"Jd82p"].map(|text| holds(folder.path(), text)),
            [false, false, true]
        );
    }

    #[test]
    fn refuses_a_folder_in_use_or_of_a_newer_format() {
        let folder = tempfile::tempdir().unwrap();
        let first = Store::open(folder.path()).unwrap();
        assert!(Store::open(folder.path()).err().unwrap().message.contains("another process"));
        drop(first);
        fs::write(folder.path().join("FORMAT"), "99").unwrap();
        assert!(Store::open(folder.path()).err().unwrap().message.contains("format is 99"));
    }
}
