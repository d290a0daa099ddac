//! Receives uploaded files, a part at a time.

use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::Instant;
use vitrine_api::feeds::{FILE_BYTES, UPLOADS, Upload};
use vitrine_domain::{Error, ErrorKind, Result, ShopId, limits};
use vitrine_runtime::blocking;

use super::active_run::Scratch;
use super::options::parse_options;
use crate::Options;
use crate::sort::disk_error;

const MAX_UPLOADS: usize = 4;
const NAME_BYTES: usize = 200;
const STALL_TIMEOUT: Duration = Duration::from_secs(120);

pub struct Uploads {
    /// The unfinished uploads by id, each with the time of its latest part.
    open: Mutex<HashMap<u64, (PendingUpload, Instant)>>,
    permits: Arc<Semaphore>,
}

pub struct PendingUpload {
    pub shop: ShopId,
    pub upload: Upload,
    pub options: Options,
    pub file: File,
    pub scratch: Scratch,
    bytes: u64,
    _permit: OwnedSemaphorePermit,
}

impl Uploads {
    pub fn new() -> Self {
        Self { open: Mutex::default(), permits: Arc::new(Semaphore::new(MAX_UPLOADS)) }
    }

    pub fn begin(&self, shop: &ShopId, mut upload: Upload) -> Result<u64> {
        limits::text("name", &upload.name, NAME_BYTES)?;
        upload.name = plain_name(&upload.name);
        let options = parse_options(upload.kind, &upload.options)?;
        let busy =
            |_| Error::new(ErrorKind::Overloaded, format!("{MAX_UPLOADS} uploads are under way already"));
        let permit = self.permits.clone().try_acquire_owned().map_err(busy)?;
        let scratch = Scratch::new()?;
        let file = File::create(scratch.path(&upload.name)).map_err(disk_error)?;
        let pending =
            PendingUpload { shop: shop.clone(), upload, options, file, scratch, bytes: 0, _permit: permit };
        let id = rand::random();
        self.open.lock().insert(id, (pending, Instant::now()));
        Ok(id)
    }

    pub async fn add(&self, id: u64, part: Vec<u8>) -> Result<()> {
        let mut pending = self.take(id)?;
        pending.bytes += part.len() as u64;
        limits::at_most("the file, in bytes,", pending.bytes as usize, FILE_BYTES as usize)?;
        let written = blocking(move || pending.file.write_all(&part).map(|()| pending).map_err(disk_error));
        let pending = written.await?;
        self.open.lock().insert(id, (pending, Instant::now()));
        Ok(())
    }

    pub fn take(&self, id: u64) -> Result<PendingUpload> {
        let lost =
            || Error::unavailable("the upload has stalled, or the harvester has restarted; send it again");
        self.open.lock().remove(&id).map(|(pending, _)| pending).ok_or_else(lost)
    }

    pub fn drop_stalled(&self) {
        self.open.lock().retain(|_, (_, touched)| touched.elapsed() < STALL_TIMEOUT);
    }
}

/// Strips folders and control characters from a file's name, so that the file stays in the scratch folder.
fn plain_name(given: &str) -> String {
    let name = given.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "");
    if name.trim_matches(['.', ' ']).is_empty() { UPLOADS.into() } else { name }
}
