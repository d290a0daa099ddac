//! Versioned snapshots in a folder or a bucket.

use std::io;
use std::sync::Arc;

use bytes::Bytes;
use futures::TryStreamExt;
use object_store::buffered::{BufReader, BufWriter};
use object_store::local::LocalFileSystem;
use object_store::path::Path;
use object_store::{ObjectStore, ObjectStoreExt};
use tokio::io::AsyncWriteExt;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use vitrine_domain::{Error, ErrorKind, Result};
use vitrine_records::Durable;
use vitrine_runtime::blocking;

use crate::folder::SNAPSHOTS;
use crate::{RequiredSnapshots, compress, decompress};

const VERSIONS_KEPT: usize = 3;
const FILE_BUFFER_BYTES: usize = 8 << 20;

#[derive(Clone)]
pub struct Snapshots {
    objects: Arc<dyn ObjectStore>,
    /// Only the snapshots inside a data folder can be required.
    required: Option<RequiredSnapshots>,
}

fn storage_error(error: impl std::fmt::Display) -> Error {
    Error::unavailable(format!("snapshots cannot be read or written: {error}"))
}

fn path(series: &str, version: u64) -> Path {
    file_path(series, &format!("{version:020}"))
}

fn file_path(series: &str, name: &str) -> Path {
    format!("{series}/{name}").into()
}

impl Snapshots {
    pub fn in_folder(folder: &std::path::Path) -> Result<Self> {
        std::fs::create_dir_all(folder).map_err(storage_error)?;
        let objects = LocalFileSystem::new_with_prefix(folder).map_err(storage_error)?.with_fsync(true);
        Ok(Self { objects: Arc::new(objects), required: None })
    }

    /// Opens the snapshots of a single process, which lie beside its store.
    pub fn in_data_folder(data: &std::path::Path) -> Result<Self> {
        Ok(Self { required: Some(RequiredSnapshots::of(data)), ..Self::in_folder(&data.join(SNAPSHOTS))? })
    }

    /// Makes no request, so the bucket need not be reachable yet.
    #[cfg(feature = "cluster")]
    pub fn in_bucket(settings: &crate::BucketSettings) -> Result<Self> {
        Ok(Self { objects: Arc::new(settings.open()?), required: None })
    }

    /// Stores the value, and deletes all but the newest few of the series. Returns the oldest
    /// version that could still be needed: 0 while there is none to fall back on.
    pub async fn save<T: Durable + Send + Sync + 'static>(
        &self,
        series: &str,
        version: u64,
        value: Arc<T>,
    ) -> Result<u64> {
        self.upload(path(series, version), value).await?;
        let versions = self.versions(series).await?;
        self.delete(series, versions.iter().skip(VERSIONS_KEPT)).await?;
        Ok(versions.get(VERSIONS_KEPT - 1).copied().unwrap_or(0))
    }

    /// Records that from now on the data folder is damaged unless it has an intact snapshot of this version
    /// or a later one.
    pub async fn require(&self, series: &str, version: u64) -> Result<()> {
        self.set_required(series, Some(version)).await
    }

    async fn set_required(&self, series: &str, version: Option<u64>) -> Result<()> {
        let Some(required) = self.required.clone() else { return Ok(()) };
        let series = series.to_owned();
        blocking(move || required.set(&series, version).map_err(storage_error)).await
    }

    /// Deletes the versions before `version`. A series that loses all of its versions is no longer required.
    pub async fn delete_before(&self, series: &str, version: u64) -> Result<()> {
        let mut versions = self.versions(series).await?;
        if versions.iter().all(|old| *old < version) {
            self.set_required(series, None).await?;
        }
        versions.retain(|old| *old < version);
        self.delete(series, versions.iter()).await
    }

    async fn delete(&self, series: &str, versions: impl Iterator<Item = &u64>) -> Result<()> {
        for version in versions {
            self.delete_file(series, &format!("{version:020}")).await?;
        }
        Ok(())
    }

    /// Loads the newest snapshot that is intact.
    pub async fn load<T: Durable + Send + 'static>(&self, series: &str) -> Result<Option<T>> {
        for version in self.versions(series).await? {
            let object = self.objects.get(&path(series, version)).await.map_err(storage_error)?;
            let compressed = object.bytes().await.map_err(storage_error)?;
            match blocking(move || decompress(compressed)).await {
                Err(error) if error.kind == ErrorKind::Damaged => {
                    tracing::error!(%error, series, version, "passing over a snapshot");
                }
                Err(error) if error.kind == ErrorKind::NewerFormat && T::IS_REBUILDABLE => {
                    tracing::info!(series, version, "another release's snapshot is left out, to be rebuilt");
                }
                result => return result.map(Some),
            }
        }
        Ok(None)
    }

    /// Uploads the value in parts, as they are encoded. The snapshot appears whole or not at all.
    async fn upload<T: Durable + Send + Sync + 'static>(&self, path: Path, value: Arc<T>) -> Result<()> {
        // The channel is unbounded, since encoding may hold a lock, which a slow bucket must not prolong.
        let (parts, mut encoded) = unbounded_channel();
        let encode =
            blocking(move || compress(value.as_ref(), PartSender(parts)).map(drop).map_err(storage_error));
        let mut writer = BufWriter::new(self.objects.clone(), path).with_max_concurrency(2);
        let send = async {
            while let Some(part) = encoded.recv().await {
                writer.put(part).await.map_err(storage_error)?;
            }
            Ok(())
        };
        if let Err(error) = tokio::try_join!(encode, send) {
            let _ = writer.abort().await;
            return Err(error);
        }
        writer.shutdown().await.map_err(storage_error)
    }

    /// Lists the names of the plain files in a series.
    pub async fn files(&self, series: &str) -> Result<Vec<String>> {
        let objects: Vec<_> =
            self.objects.list(Some(&series.into())).try_collect().await.map_err(storage_error)?;
        Ok(objects.iter().filter_map(|object| object.location.filename().map(String::from)).collect())
    }

    /// Stores a file as it is. It appears whole or not at all.
    pub async fn put_file(&self, series: &str, name: &str, from: &std::path::Path) -> Result<()> {
        let file = tokio::fs::File::open(from).await.map_err(storage_error)?;

        let mut writer =
            BufWriter::new(self.objects.clone(), file_path(series, name)).with_max_concurrency(2);
        let mut file = tokio::io::BufReader::with_capacity(FILE_BUFFER_BYTES, file);
        if let Err(error) = tokio::io::copy_buf(&mut file, &mut writer).await {
            let _ = writer.abort().await;
            return Err(storage_error(error));
        }
        writer.shutdown().await.map_err(storage_error)
    }

    pub async fn get_file(&self, series: &str, name: &str, to: &std::path::Path) -> Result<()> {
        let object = self.objects.head(&file_path(series, name)).await.map_err(storage_error)?;
        let mut reader = BufReader::with_capacity(self.objects.clone(), &object, FILE_BUFFER_BYTES);
        let mut file = tokio::fs::File::create(to).await.map_err(storage_error)?;
        tokio::io::copy_buf(&mut reader, &mut file).await.map_err(storage_error)?;
        file.flush().await.map_err(storage_error)
    }

    pub async fn delete_file(&self, series: &str, name: &str) -> Result<()> {
        match self.objects.delete(&file_path(series, name)).await {
            Ok(()) | Err(object_store::Error::NotFound { .. }) => Ok(()),
            Err(error) => Err(storage_error(error)),
        }
    }

    /// Lists the versions of a series, newest first.
    pub async fn versions(&self, series: &str) -> Result<Vec<u64>> {
        let mut versions: Vec<u64> =
            self.files(series).await?.iter().filter_map(|name| name.parse().ok()).collect();
        versions.sort_unstable_by(|a, b| b.cmp(a));
        Ok(versions)
    }
}

/// Removes the partial files of the snapshots that a process was writing when it died. The object store's
/// listings hide those files.
pub fn remove_unfinished_snapshots(snapshots: &std::path::Path) {
    for entry in std::fs::read_dir(snapshots).into_iter().flatten().flatten() {
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            remove_unfinished_snapshots(&entry.path());
        } else if entry.file_name().as_encoded_bytes().contains(&b'#')
            && let Err(error) = std::fs::remove_file(entry.path())
        {
            tracing::warn!(%error, "cannot remove an unfinished snapshot");
        }
    }
}

/// Passes the bytes that are written to it on to the upload.
struct PartSender(UnboundedSender<Bytes>);

impl io::Write for PartSender {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send(Bytes::copy_from_slice(bytes)).map(|()| bytes.len()).map_err(io::Error::other)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use xxhash_rust::xxh3::xxh3_64;

    use super::*;
    use crate::contract::Number;

    #[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
    struct Large(serde_bytes::ByteBuf);

    vitrine_records::rebuildable!(Large, version 7);

    #[tokio::test]
    async fn a_rebuildable_snapshot_of_another_version_is_left_out() {
        let folder = tempfile::tempdir().unwrap();
        let snapshots = Snapshots::in_folder(folder.path()).unwrap();
        snapshots.save("shelf", 1, Arc::new(Large(vec![1].into()))).await.unwrap();
        assert_eq!(snapshots.load::<Number>("shelf").await, Ok(None));
    }

    #[tokio::test]
    async fn a_folder_keeps_the_contract() {
        let folder = tempfile::tempdir().unwrap();
        check(&Snapshots::in_folder(folder.path()).unwrap()).await;
    }

    #[cfg(feature = "cluster")]
    #[vitrine_testing::needs("VITRINE_TEST_S3")]
    #[tokio::test]
    async fn a_bucket_keeps_the_contract_and_needs_the_right_key() {
        let bucket = |secret: &str| {
            Snapshots::in_bucket(&crate::BucketSettings {
                bucket: "vitrine".into(),
                prefix: format!("test/{}", vitrine_domain::Time::now().0),
                endpoint: Some(std::env::var("VITRINE_TEST_S3").unwrap()),
                region: Some("us-east-1".into()),
                access_key_id: Some("vitrine".into()),
                secret_access_key: Some(vitrine_runtime::Secret::Value(secret.into())),
            })
        };
        check(&bucket("only-for-tests").unwrap()).await;
        assert!(
            bucket("mistyped").unwrap().load::<Number>("ranking").await.unwrap_err().message.contains("403")
        );
    }

    async fn check(snapshots: &Snapshots) {
        keeps_three_and_falls_back_past_a_damaged_one(snapshots).await;
        holds_one_of_several_parts(snapshots).await;
    }

    async fn holds_one_of_several_parts(snapshots: &Snapshots) {
        // The noise repeats too seldom for LZ4 to compress it.
        let noise: Vec<u8> = (0..1u64 << 14).flat_map(|n| xxh3_64(&n.to_le_bytes()).to_le_bytes()).collect();
        let large = Large(noise.repeat(96).into());
        snapshots.save("cards", 1, Arc::new(large.clone())).await.unwrap();
        assert!(snapshots.objects.head(&path("cards", 1)).await.unwrap().size > 11 << 20);
        assert!(snapshots.load("cards").await == Ok(Some(large)));
    }

    async fn keeps_three_and_falls_back_past_a_damaged_one(snapshots: &Snapshots) {
        assert_eq!(snapshots.load::<Number>("ranking").await, Ok(None));
        let mut oldest = Vec::new();
        for version in [8, 9, 10, 11] {
            oldest.push(snapshots.save("ranking", version, Arc::new(Number(version as u32))).await.unwrap());
        }
        assert_eq!(oldest, [0, 0, 8, 9]);
        assert_eq!(snapshots.versions("ranking").await.unwrap(), [11, 10, 9]);

        snapshots.objects.put(&path("ranking", 11), "cut sho".into()).await.unwrap();
        assert_eq!(snapshots.load::<Number>("ranking").await, Ok(Some(Number(10))));
    }
}
