//! Where a process keeps its segments, and how checkpoints pass through the snapshot store.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashSet;
use vitrine_domain::{Error, Result};
use vitrine_log::{Snapshots, remove_unfinished_snapshots};
use vitrine_runtime::blocking;
use vitrine_runtime::scratch::Scratch;

use crate::checkpoint::Manifest;
use crate::segment::{Folder, disk_error};

/// The folder, within a data folder, that has the checkpoint. All that it holds can be rebuilt.
const FOLDER: &str = "catalog-index";
const MANIFESTS: &str = "catalog/manifest";
const SEGMENTS: &str = "catalog/segments";
/// Reading the log is better than waiting longer for a store that does not answer.
const MANIFEST_TIMEOUT: Duration = Duration::from_secs(10);
/// A checkpoint is worth making once the log has a record for each this many bytes of the buffer.
const BUFFER_BYTES_PER_RECORD: usize = 512;

pub struct Storage {
    pub(crate) folder: Folder,
    store: Snapshots,
    /// The id under which this process makes checkpoints, if it does.
    pub(crate) builder: Option<u64>,
    /// How much of a shop's changes stay in memory.
    pub(crate) buffer_bytes: usize,
    _scratch: Option<Scratch>,
}

impl Storage {
    /// One process maps the very files that its checkpoints list, so nothing is ever copied.
    pub fn in_data_folder(data: &Path, buffer_bytes: usize) -> Result<Self> {
        let own = data.join(FOLDER);
        remove_unfinished_snapshots(&own);
        let store = Snapshots::in_folder(&own)?;
        Ok(Self { folder: Folder(own.join(SEGMENTS)), store, builder: Some(0), buffer_bytes, _scratch: None })
    }

    /// A role keeps its segments in a temporary folder, and starts from those that a builder has published.
    pub fn shared(store: Snapshots, may_build: bool, buffer_bytes: usize) -> Result<Self> {
        let scratch = Scratch::new().map_err(disk_error)?;
        let folder = Folder(scratch.path().into());
        Ok(Self {
            folder,
            store,
            builder: may_build.then(rand::random),
            buffer_bytes,
            _scratch: Some(scratch),
        })
    }

    /// Call it before a data folder's log is rewritten.
    pub fn discard_in_data_folder(data: &Path) -> Result<()> {
        let own = data.join(FOLDER);
        if own.exists() { std::fs::remove_dir_all(own).map_err(disk_error) } else { Ok(()) }
    }

    /// Call it before the log that a store's checkpoint was made from is replaced.
    pub async fn discard_published(store: &Snapshots) -> Result<()> {
        store.delete_before(MANIFESTS, u64::MAX).await
    }

    /// Fewer records than this are read about as quickly as a checkpoint.
    pub(crate) fn records_per_checkpoint(&self) -> u64 {
        (self.buffer_bytes / BUFFER_BYTES_PER_RECORD).max(1) as u64
    }

    pub(crate) async fn manifest(&self) -> Result<Option<Manifest>> {
        let loaded = tokio::time::timeout(MANIFEST_TIMEOUT, self.store.load(MANIFESTS)).await;
        loaded.map_err(|_| Error::unavailable("the snapshot store does not answer"))?
    }

    /// Gets the segments that the folder lacks, and checks them all.
    pub(crate) async fn fetch(&self, manifest: &Manifest) -> Result<()> {
        for name in manifest.segments() {
            let path = self.folder.path(name);
            let fetch = async {
                if !path.exists() {
                    self.store.get_file(SEGMENTS, name, &path).await?;
                }
                let folder = self.folder.clone();
                let name = name.clone();
                blocking(move || folder.check(&name)).await
            };
            fetch.await.inspect_err(|_| drop(std::fs::remove_file(&path)))?;
        }
        Ok(())
    }

    /// The manifest goes last, so a kill at any moment leaves a whole checkpoint.
    pub(crate) async fn publish(&self, manifest: &Manifest) -> Result<()> {
        let needed: HashSet<&str> = manifest.segments().map(AsRef::as_ref).collect();
        let stored: HashSet<String> = self.store.files(SEGMENTS).await?.into_iter().collect();
        for name in needed.iter().filter(|name| !stored.contains(**name)) {
            self.store.put_file(SEGMENTS, name, &self.folder.path(name)).await?;
        }
        let latest = self.store.versions(MANIFESTS).await?.first().copied().unwrap_or(0);
        let version = (latest + 1).max(manifest.saved_at.0 as u64);
        self.store.save(MANIFESTS, version, Arc::new(manifest.clone())).await?;
        self.store.delete_before(MANIFESTS, version).await?;
        for name in stored.iter().filter(|name| !needed.contains(name.as_str())) {
            self.store.delete_file(SEGMENTS, name).await?;
        }
        Ok(())
    }

    /// Withdraws a checkpoint with the segment that [`Self::fetch`] found damaged, so that a builder sends both again.
    pub(crate) async fn withdraw(&self, manifest: &Manifest) -> Result<()> {
        Self::discard_published(&self.store).await?;
        for name in manifest.segments().filter(|name| !self.folder.path(name).exists()).take(1) {
            self.store.delete_file(SEGMENTS, name).await?;
        }
        Ok(())
    }
}
