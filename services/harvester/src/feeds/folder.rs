//! Lists and copies the files of a local or an SFTP folder. Every function here blocks.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, UNIX_EPOCH};

use russh_sftp::client::fs::Metadata;
use serde::{Deserialize, Serialize};
use vitrine_domain::{Error, Result, Time, limits};

use super::settings::FeedSettings;
use super::sftp::RemoteFolder;

const MAX_FILES: usize = 10_000;
/// A copy checks its deadline after each step of this many bytes.
const STEP_BYTES: usize = 1 << 20;

pub enum Folder {
    Local(PathBuf),
    Remote(Box<RemoteFolder>),
}

/// Tells one version of a file from the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct FileVersion {
    pub modified_at: Time,
    pub bytes: u64,
}

pub type ListedFile = (String, FileVersion);

impl Folder {
    /// Lists the wanted files, oldest first.
    pub fn list(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Vec<ListedFile>> {
        let unreadable = |error| Error::unavailable(format!("the folder cannot be read: {error}"));
        let mut files = Vec::new();
        for (path, known) in self.entries().map_err(unreadable)? {
            let name = path.file_name().and_then(|name| name.to_str());
            if let Some(name) = name.filter(|name| is_wanted(name)) {
                let version = known.map_or_else(|| self.version(name), |version| Ok(Some(version)));
                files.extend(version.map_err(unreadable)?.map(|version| (name.to_owned(), version)));
            }
        }
        limits::at_most("the list of matching files", files.len(), MAX_FILES)?;
        files.sort_by(|a, b| (a.1.modified_at, &a.0).cmp(&(b.1.modified_at, &b.0)));
        Ok(files)
    }

    /// Copies a file to `to`, since an import reads it more than once and it must not change in between.
    /// Returns false if the file has changed since it was listed.
    pub fn copy(&self, (name, version): &ListedFile, to: &Path, feed: &FeedSettings) -> Result<bool> {
        if version.bytes > feed.max_bytes {
            return Err(Error::invalid(format!(
                "{name} is larger than max_bytes, which is {}",
                feed.max_bytes
            )));
        }
        let copy = || {
            let source = BufReader::with_capacity(STEP_BYTES, self.open(name)?);
            let mut source = source.take(version.bytes);
            let mut copy = File::create(to)?;
            let start = Instant::now();
            while io::copy(&mut source.by_ref().take(STEP_BYTES as u64), &mut copy)? > 0 {
                if start.elapsed() > feed.timeout {
                    return Err(io::ErrorKind::TimedOut.into());
                }
            }
            set_modified_time(&copy, version.modified_at)?;
            Ok(source.limit() == 0 && self.version(name)? == Some(*version))
        };
        copy().map_err(|error: io::Error| Error::unavailable(format!("{name} cannot be fetched: {error}")))
    }

    /// Returns each entry's path, with its version if the listing itself gives one.
    fn entries(&self) -> io::Result<Vec<(PathBuf, Option<FileVersion>)>> {
        match self {
            Self::Local(folder) => fs::read_dir(folder)?.map(|entry| Ok((entry?.path(), None))).collect(),
            Self::Remote(folder) => Ok(folder
                .entries()?
                .map(|entry| (entry.file_name().into(), remote_version(&entry.metadata())))
                .collect()),
        }
    }

    /// Returns `None` if the entry is not a file, or no longer exists.
    fn version(&self, name: &str) -> io::Result<Option<FileVersion>> {
        let version = match self {
            Self::Local(folder) => fs::metadata(folder.join(name)).and_then(|metadata| {
                let modified_at =
                    Time(0) + metadata.modified()?.duration_since(UNIX_EPOCH).unwrap_or_default();
                Ok(metadata.is_file().then_some(FileVersion { modified_at, bytes: metadata.len() }))
            }),
            Self::Remote(folder) => folder.metadata(name).map(|metadata| remote_version(&metadata)),
        };
        version.or_else(|error| if error.kind() == io::ErrorKind::NotFound { Ok(None) } else { Err(error) })
    }

    fn open(&self, name: &str) -> io::Result<Box<dyn Read + '_>> {
        Ok(match self {
            Self::Local(folder) => Box::new(File::open(folder.join(name))?),
            Self::Remote(folder) => Box::new(folder.open(name)?),
        })
    }
}

fn remote_version(metadata: &Metadata) -> Option<FileVersion> {
    let modified_at = Time(0) + Duration::from_secs(metadata.mtime?.into());
    metadata.file_type().is_file().then_some(FileVersion { modified_at, bytes: metadata.size? })
}

/// Sets a copy's modification time, which an import takes for the time at which its stock was observed.
pub fn set_modified_time(file: &File, modified_at: Time) -> io::Result<()> {
    file.set_modified(UNIX_EPOCH + modified_at.since(Time(0)))
}
