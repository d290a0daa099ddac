//! Records the snapshots that a data folder cannot do without, so that their loss is noticed before the store
//! opens.
//!
//! Each requirement is an empty file named `SERIES@VERSION`, which has no bytes to be damaged.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use vitrine_domain::Result;

use crate::compression::is_intact;
use crate::damage::fail_if_damaged;
use crate::files::{if_found, names_in, sync_folder};
use crate::folder::{SNAPSHOTS, cannot_open, is_data_folder};

#[derive(Clone)]
pub struct RequiredSnapshots {
    data: PathBuf,
}

/// Says that the series needs an intact snapshot of this version or a later one.
#[derive(Debug)]
pub struct RequiredSnapshot {
    pub series: String,
    pub version: u64,
}

impl Display for RequiredSnapshot {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { series, version } = self;
        write!(
            f,
            "{SNAPSHOTS}/{series} has no whole snapshot from version {version} on. \
             Put the snapshots back, if you have a copy"
        )
    }
}

impl RequiredSnapshots {
    pub fn of(data: &Path) -> Self {
        Self { data: data.into() }
    }

    pub fn refuse_damage(&self) -> Result<()> {
        if is_data_folder(&self.data)? { fail_if_damaged(&self.data, &self.lost()?) } else { Ok(()) }
    }

    pub fn lost(&self) -> Result<Vec<RequiredSnapshot>> {
        let mut lost = Vec::new();
        let unreadable = |error| cannot_open(&self.data, error);
        for required in self.list().map_err(unreadable)? {
            if !self.is_present(&required).map_err(unreadable)? {
                lost.push(required);
            }
        }
        Ok(lost)
    }

    /// Replaces the series' requirement. `None` ends it.
    pub(crate) fn set(&self, series: &str, version: Option<u64>) -> io::Result<()> {
        fs::create_dir_all(self.folder())?;
        if let Some(version) = version {
            File::create(self.path(series, version))?;
        }
        for earlier in self.list()? {
            if earlier.series == series && Some(earlier.version) != version {
                if_found(fs::remove_file(self.path(series, earlier.version)))?;
            }
        }
        sync_folder(&self.folder())
    }

    fn folder(&self) -> PathBuf {
        self.data.join("required-snapshots")
    }

    fn path(&self, series: &str, version: u64) -> PathBuf {
        self.folder().join(format!("{}@{version}", series.replace('/', ".")))
    }

    fn list(&self) -> io::Result<Vec<RequiredSnapshot>> {
        let parse = |name: &String| {
            let (series, version) = name.split_once('@')?;
            Some(RequiredSnapshot { series: series.replace('.', "/"), version: version.parse().ok()? })
        };
        Ok(names_in(&self.folder())?.iter().filter_map(parse).collect())
    }

    fn is_present(&self, required: &RequiredSnapshot) -> io::Result<bool> {
        let series = self.data.join(SNAPSHOTS).join(&required.series);
        for name in names_in(&series)? {
            if name.parse().is_ok_and(|version: u64| version >= required.version)
                && if_found(fs::read(series.join(name)))?.is_some_and(|compressed| is_intact(&compressed))
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
