//! The settings of a feed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;
use vitrine_api::feeds::{FILE_BYTES, ImportOptions, Kind, UPLOADS};
use vitrine_domain::time::{HOUR, MINUTE};
use vitrine_domain::{Error, Result, ShopId};
use vitrine_fetch::Url;
use vitrine_runtime::Secret;

use super::sftp::Login;
use super::web;
use crate::Options;

const NAME_BYTES: usize = 64;

/// Every configured feed, by shop and by name.
pub type Schedule = BTreeMap<ShopId, BTreeMap<String, FeedSettings>>;

#[derive(Debug, Clone, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FeedSettings {
    pub kind: Kind,
    /// A folder, a file's `https` URL or a folder's `sftp` URL. It is secret because a URL can hold a token.
    pub source: Secret,
    /// A wildcard for the names in a folder.
    #[serde(default = "any_name")]
    pub files: String,
    #[serde(default)]
    pub newest_only: bool,
    #[serde(default = "an_hour", with = "humantime_serde")]
    pub every: Duration,
    /// A file is taken to be whole once it has not changed for this long.
    #[serde(default = "a_minute", with = "humantime_serde")]
    pub quiet: Duration,
    /// The time allowed for fetching one file.
    #[serde(default = "an_hour", with = "humantime_serde")]
    pub timeout: Duration,
    #[serde(default = "largest_file")]
    pub max_bytes: u64,
    pub username: Option<String>,
    /// The password or, if there is a private key, that key's passphrase.
    pub password: Option<Secret>,
    pub private_key: Option<Secret>,
    pub host_key: Option<String>,
    #[serde(default)]
    pub headers: BTreeMap<String, Secret>,
    #[serde(default)]
    pub options: ImportOptions,
}

fn any_name() -> String {
    "*".into()
}

fn an_hour() -> Duration {
    HOUR
}

fn a_minute() -> Duration {
    MINUTE
}

fn largest_file() -> u64 {
    FILE_BYTES
}

/// Where a feed's files come from, with its secrets resolved. Each run resolves them again.
pub enum Source {
    Folder(PathBuf),
    Sftp(Box<Login>),
    Web(Box<vitrine_fetch::Request>),
}

impl FeedSettings {
    pub(super) fn check(&self, name: &str) -> Result<()> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        if !is_plain || !(1..=NAME_BYTES).contains(&name.len()) || name == UPLOADS {
            let rule =
                format!("a feed's name is up to {NAME_BYTES} letters, digits, - and _, and not {UPLOADS}");
            return Err(Error::invalid(rule));
        }
        if self.every < Duration::from_secs(1) {
            return Err(Error::invalid("every must be 1s or more"));
        }
        if self.files.contains('/') {
            return Err(Error::invalid("files is a wildcard for names; the folder goes in source"));
        }
        Options::checked(self.kind, &self.options).and(self.source()).map(drop)
    }

    pub(super) fn source(&self) -> Result<Source> {
        let text = self.source.read("source")?;
        if !text.contains("://") {
            return Ok(Source::Folder(text.into()));
        }
        let url =
            Url::parse(&text).map_err(|error| Error::invalid(format!("source is not a URL: {error}")))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid("source must not name a user; set username and password instead"));
        }
        match url.scheme() {
            "sftp" => Ok(Source::Sftp(Login::new(url, self)?.into())),
            "https" | "http" => Ok(Source::Web(web::request(url, self)?.into())),
            _ => Err(Error::invalid("source must be a folder, or an https, http or sftp URL")),
        }
    }
}

impl Source {
    pub fn without_secrets(&self) -> String {
        let url = match self {
            Self::Folder(path) => return path.display().to_string(),
            Self::Sftp(login) => &login.url,
            Self::Web(request) => &request.url,
        };
        format!("{}://{}", url.scheme(), url.authority())
    }
}

pub fn read(secret: Option<&Secret>, setting: &str) -> Result<Option<String>> {
    secret.map(|secret| secret.read(setting)).transpose()
}
