//! Immutable files that are mapped into memory. A file's name is the hash of its bytes.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};
use tantivy::directory::{Directory, MmapDirectory, OwnedBytes};
use tempfile::NamedTempFile;
use vitrine_domain::{Error, Result};
use vitrine_records::damaged;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

const BUFFER_BYTES: usize = 1 << 20;

/// Only the name is serialised. [`Folder::map`] gives a deserialised segment its bytes.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Segment {
    pub name: Arc<str>,
    #[serde(skip, default = "OwnedBytes::empty")]
    pub bytes: OwnedBytes,
}

impl Segment {
    /// A merge calls this first, so that damage never gets a checksum of its own.
    pub fn check(&self) -> Result<()> {
        check(&self.name, xxh3_128(&self.bytes))
    }
}

impl fmt::Debug for Segment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)
    }
}

fn name_of(hash: u128) -> String {
    format!("{hash:032x}")
}

fn check(name: &str, hash: u128) -> Result<()> {
    if name == name_of(hash) { Ok(()) } else { Err(damaged(format!("the segment {name} has changed"))) }
}

pub(crate) fn disk_error(error: impl Display) -> Error {
    Error::unavailable(format!("the catalogue's segments cannot be read or written: {error}"))
}

/// A process's segments. None is synced to the disk, since one that a power cut tears fails its check.
#[derive(Clone)]
pub(crate) struct Folder(pub PathBuf);

impl Folder {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn create(&self) -> Result<SegmentWriter> {
        fs::create_dir_all(&self.0).map_err(disk_error)?;
        let file = NamedTempFile::new_in(&self.0).map_err(disk_error)?;
        let hashed = Hashed { to: file, hasher: Xxh3::new() };
        let buffer = BufWriter::with_capacity(BUFFER_BYTES, hashed);
        Ok(SegmentWriter { folder: self.clone(), buffer, length: 0 })
    }

    pub fn write(&self, bytes: &[u8]) -> Result<Segment> {
        let mut writer = self.create()?;
        writer.put(bytes)?;
        writer.finish()
    }

    /// Reads the file rather than mapping it, so that a process maps only the pages that it uses.
    pub fn check(&self, name: &str) -> Result<()> {
        let file = File::open(self.path(name)).map_err(disk_error)?;
        let mut hashed = Hashed { to: io::sink(), hasher: Xxh3::new() };
        io::copy(&mut BufReader::with_capacity(BUFFER_BYTES, file), &mut hashed).map_err(disk_error)?;
        check(name, hashed.hasher.digest128())
    }

    /// Checks the files that have been written to since a time. A kill may have left one whose name is no hash.
    pub fn check_changed(&self, since: SystemTime) -> Result<()> {
        for file in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let modified = file.metadata().and_then(|metadata| metadata.modified());
            if u128::from_str_radix(&name, 16).is_ok() && modified.is_ok_and(|modified| modified >= since) {
                self.check(&name)?;
            }
        }
        Ok(())
    }

    pub fn map(&self, name: &str) -> Result<Segment> {
        let file = MmapDirectory::open(&self.0).map_err(disk_error)?.open_read(Path::new(name));
        Ok(Segment { name: name.into(), bytes: file.map_err(disk_error)?.read_bytes().map_err(disk_error)? })
    }

    /// Removes every other file. A segment that is still mapped stays readable.
    pub fn keep_only(&self, names: &HashSet<Arc<str>>) -> Result<()> {
        for file in fs::read_dir(&self.0).into_iter().flatten().flatten() {
            if !names.contains(file.file_name().to_string_lossy().as_ref()) {
                fs::remove_file(file.path()).map_err(disk_error)?;
            }
        }
        Ok(())
    }
}

/// A segment that is dropped unfinished leaves no file.
pub(crate) struct SegmentWriter {
    folder: Folder,
    buffer: BufWriter<Hashed<NamedTempFile>>,
    pub length: usize,
}

impl SegmentWriter {
    #[inline]
    pub fn put(&mut self, bytes: &[u8]) -> Result<()> {
        self.length += bytes.len();
        self.buffer.write_all(bytes).map_err(disk_error)
    }

    pub fn finish(self) -> Result<Segment> {
        let Hashed { to: file, hasher } = self.buffer.into_inner().map_err(disk_error)?;
        let name = name_of(hasher.digest128());
        file.persist(self.folder.path(&name)).map_err(disk_error)?;
        self.folder.map(&name)
    }
}

struct Hashed<W> {
    to: W,
    hasher: Xxh3,
}

impl<W: Write> Write for Hashed<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.to.write(bytes)?;
        self.hasher.update(&bytes[..written]);
        Ok(written)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.to.flush()
    }
}
