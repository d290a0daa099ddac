//! Downloads a feed that is one file at a URL.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::Path;

use serde::{Deserialize, Serialize};
use vitrine_domain::{Error, ErrorKind, Result, Time};
use vitrine_fetch::{FetchSettings, Fetcher, Request, StatusCode, Url, Validators};
use vitrine_runtime::blocking;
use xxhash_rust::xxh3::Xxh3;

use super::folder::set_modified_time;
use super::settings::{FeedSettings, read};
use crate::sort::disk_error;

/// Tells one version of the file from the next. It includes a hash, since many servers give no validators.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct DownloadVersion {
    pub validators: Validators,
    pub content: Option<u64>,
}

pub fn request(url: Url, feed: &FeedSettings) -> Result<Request> {
    let mut request = Request { max_bytes: feed.max_bytes, timeout: feed.timeout, ..Request::new(url) };
    let password = read(feed.password.as_ref(), "password")?;
    if let Some(user) = &feed.username {
        request = request.with_basic_auth(user.clone(), password.unwrap_or_default())?;
    }
    request.with_headers(&feed.headers)
}

/// Downloads the file to `path`, unless the server says that it is still the `previous` version.
pub async fn download(
    fetcher: &Fetcher,
    shop: &FetchSettings,
    mut request: Request,
    previous: &DownloadVersion,
    path: &Path,
) -> Result<DownloadVersion> {
    request.validators = previous.validators.clone();
    let asked_at = Time::now();
    let response = fetcher.download(shop, &request, File::create(path).map_err(disk_error)?).await?;
    match response.status {
        StatusCode::OK => {}
        StatusCode::NOT_MODIFIED if previous.content.is_some() => return Ok(previous.clone()),
        status => {
            let is_transient = status.is_server_error() || response.retry_after.is_some();
            let kind = if is_transient { ErrorKind::Unavailable } else { ErrorKind::FailedPrecondition };
            return Err(Error::new(kind, format!("{} answered {status}", response.url.authority())));
        }
    }
    let modified = response.validators.modified().and_then(|time| jiff::Timestamp::try_from(time).ok());
    set_modified_time(&response.body, modified.map_or(asked_at, Time::from)).map_err(disk_error)?;
    let path = path.to_owned();
    let content = blocking(move || hash(&path).map_err(disk_error)).await?;
    Ok(DownloadVersion { validators: response.validators, content: Some(content) })
}

fn hash(path: &Path) -> io::Result<u64> {
    let mut file = BufReader::with_capacity(64 << 10, File::open(path)?);
    let mut hasher = Xxh3::new();
    while !file.fill_buf()?.is_empty() {
        hasher.update(file.buffer());
        file.consume(file.buffer().len());
    }
    Ok(hasher.digest())
}
