//! The settings of a feed.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use vitrine_api::feeds::{DEFAULT_FILES, DEFAULT_PERIOD, DEFAULT_QUIET, FILE_BYTES, ImportOptions, Kind};
use vitrine_domain::time::HOUR;
use vitrine_domain::{Result, ShopId};
use vitrine_runtime::{ReadSecret, Secret};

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
    #[serde(default = "default_period", with = "humantime_serde")]
    pub every: Duration,
    /// A file is taken to be whole once it has not changed for this long.
    #[serde(default = "default_quiet", with = "humantime_serde")]
    pub quiet: Duration,
    /// The time allowed for fetching one file.
    #[serde(default = "default_timeout", with = "humantime_serde")]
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
    DEFAULT_FILES.into()
}

fn default_period() -> Duration {
    DEFAULT_PERIOD
}

pub fn default_timeout() -> Duration {
    HOUR
}

fn default_quiet() -> Duration {
    DEFAULT_QUIET
}

fn largest_file() -> u64 {
    FILE_BYTES
}

pub fn read(secret: Option<&Secret>, setting: &str) -> Result<Option<String>> {
    secret.map(|secret| secret.read(setting)).transpose()
}
