//! Certificate files, which may be replaced at any time.

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use arc_swap::ArcSwap;
use serde::Deserialize;
use vitrine_domain::{Error, Result};

use crate::{Tasks, blocking};

const PERIOD: Duration = Duration::from_secs(1);

type BoxError = Box<dyn std::error::Error + Send + Sync>;

/// The PEM files of `[mesh.tls]`.
#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct MutualTlsSettings {
    /// A role shows this both as a server and as a client.
    pub certificate: PathBuf,
    pub key: PathBuf,
    /// Whoever has a certificate from these authorities is a member of the mesh.
    pub ca: PathBuf,
}

/// Parses the files now, and again whenever they change.
/// Files that turn bad later are reported, and what the last good ones gave stays in use.
pub fn reloading<T: Send + Sync + 'static, const N: usize>(
    tasks: &Tasks,
    setting: &'static str,
    paths: [&PathBuf; N],
    parse: fn([&[u8]; N]) -> Result<T, BoxError>,
) -> Result<Arc<ArcSwap<T>>> {
    let paths = paths.map(PathBuf::clone);
    let unusable =
        move |why: &dyn Display| Error::invalid(format!("the files of {setting} cannot be used: {why}"));
    let read = move || -> Result<Vec<Vec<u8>>> {
        let failed = |path: &PathBuf, error| unusable(&format!("{}: {error}", path.display()));
        paths.iter().map(|path| std::fs::read(path).map_err(|error| failed(path, error))).collect()
    };
    let make = move |files: &[Vec<u8>]| {
        parse(std::array::from_fn(|index| files[index].as_slice())).map_err(|error| unusable(&error))
    };
    let files = read()?;
    let current = Arc::new(ArcSwap::from_pointee(make(&files)?));
    let watched = Arc::new((current.clone(), ArcSwap::from_pointee(files), read));
    tasks.every("reloading certificates", PERIOD, move || {
        let watched = watched.clone();
        blocking(move || {
            let (current, in_use, read) = watched.as_ref();
            let files = read()?;
            if files != **in_use.load() {
                current.store(Arc::new(make(&files)?));
                in_use.store(Arc::new(files));
                tracing::info!("reloaded the certificates of {setting}");
            }
            Ok(())
        })
    });
    Ok(current)
}
