//! Versioned snapshots in a folder or a bucket.

use std::sync::Arc;

use futures::TryStreamExt;
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use serde::de::DeserializeOwned;
use vitrine_domain::{Error, ErrorKind, Result, format};
use vitrine_tasks::blocking;
use xxhash_rust::xxh3::xxh3_64;

const KEPT: usize = 3;

#[derive(Clone)]
pub struct Snapshots(Arc<dyn ObjectStore>);

fn unreachable(error: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("snapshots cannot be read or written: {error}"))
}

fn path(series: &str, version: u64) -> Path {
    format!("{series}/{version:020}").into()
}

impl Snapshots {
    pub fn in_folder(folder: &std::path::Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(unreachable)?;
        Ok(Self(Arc::new(LocalFileSystem::new_with_prefix(folder).map_err(unreachable)?.with_fsync(true))))
    }

    /// Stores bytes from [`format::encode`], and deletes all but the newest few of the series.
    /// Returns the oldest version that could still be needed: 0 while there is none to fall back on.
    pub async fn save(&self, series: &str, version: u64, encoded: Vec<u8>) -> Result<u64> {
        let sealed = blocking(move || {
            let mut sealed = lz4_flex::block::compress_prepend_size(&encoded);
            sealed.extend(xxh3_64(&sealed).to_le_bytes());
            Ok(sealed)
        });
        self.0.put(&path(series, version), sealed.await?.into()).await.map_err(unreachable)?;
        let versions = self.versions(series).await?;
        for old in versions.iter().skip(KEPT) {
            match self.0.delete(&path(series, *old)).await {
                Ok(()) | Err(object_store::Error::NotFound { .. }) => {}
                Err(error) => return Err(unreachable(error)),
            }
        }
        Ok(versions.get(KEPT - 1).copied().unwrap_or(0))
    }

    /// The newest snapshot that is whole.
    pub async fn load<T: DeserializeOwned + Send + 'static>(&self, series: &str) -> Result<Option<T>> {
        for version in self.versions(series).await? {
            let object = self.0.get(&path(series, version)).await.map_err(unreachable)?;
            let sealed = object.bytes().await.map_err(unreachable)?;
            match blocking(move || unseal(&sealed)).await {
                Err(error) if error.kind == ErrorKind::Damaged => {
                    tracing::error!(%error, series, version, "passing over a snapshot");
                }
                result => return result.map(Some),
            }
        }
        Ok(None)
    }

    /// Newest first.
    async fn versions(&self, series: &str) -> Result<Vec<u64>> {
        let objects: Vec<_> = self.0.list(Some(&series.into())).try_collect().await.map_err(unreachable)?;
        let mut versions: Vec<u64> =
            objects.iter().filter_map(|object| object.location.filename()?.parse().ok()).collect();
        versions.sort_unstable_by(|a, b| b.cmp(a));
        Ok(versions)
    }
}

fn unseal<T: DeserializeOwned>(sealed: &[u8]) -> Result<T> {
    let whole = sealed.split_last_chunk().filter(|(body, sum)| xxh3_64(body) == u64::from_le_bytes(**sum));
    let encoded = whole.and_then(|(body, _)| lz4_flex::block::decompress_size_prepended(body).ok());
    format::decode(&encoded.ok_or_else(|| Error::new(ErrorKind::Damaged, "its checksum is wrong"))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn keeps_three_and_falls_back_past_a_damaged_one() {
        let folder = tempfile::tempdir().unwrap();
        let snapshots = Snapshots::in_folder(folder.path()).unwrap();
        assert_eq!(snapshots.load::<u64>("ranking").await, Ok(None));
        let mut oldest = Vec::new();
        for version in [8, 9, 10, 11] {
            oldest.push(snapshots.save("ranking", version, format::encode(&version)).await.unwrap());
        }
        assert_eq!(oldest, [0, 0, 8, 9]);
        assert_eq!(snapshots.versions("ranking").await.unwrap(), [11, 10, 9]);

        std::fs::write(folder.path().join(path("ranking", 11).as_ref()), "cut sho").unwrap();
        assert_eq!(snapshots.load::<u64>("ranking").await, Ok(Some(10)));
    }
}
