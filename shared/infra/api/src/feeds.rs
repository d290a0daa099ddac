//! The feeds service: scheduled feeds and uploaded files.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::time::{HOUR, MINUTE};
use vitrine_domain::{Result, ShopId, Time};
use vitrine_records::{enumeration, message};

/// The largest size of a fetched or an uploaded file.
pub const FILE_BYTES: u64 = 4 << 30;
/// The feed name under which uploads are listed among the runs.
pub const UPLOADS: &str = "upload";
pub const DEFAULT_FILES: &str = "*";
pub const DEFAULT_PERIOD: Duration = HOUR;
pub const DEFAULT_QUIET: Duration = MINUTE;

/// A run goes on if its caller leaves, and a failed run is returned as a `Run`, not as an error.
#[async_trait]
pub trait Feeds: Send + Sync {
    async fn list(&self, shop: &ShopId) -> Result<Vec<FeedStatus>>;

    /// Lists runs, newest first. An empty `feed` stands for all.
    async fn runs(&self, shop: &ShopId, feed: &str, limit: usize) -> Result<Vec<Run>>;

    async fn run(&self, shop: &ShopId, feed: &str, all_files: bool) -> Result<Run>;

    /// Sets up a feed, in place of any of that name that an admin has set up.
    async fn put(&self, shop: &ShopId, feed: &str, setup: FeedSetup) -> Result<()>;

    /// Deletes a feed that an admin has set up, with its runs. What it has imported stays.
    async fn delete(&self, shop: &ShopId, feed: &str) -> Result<()>;

    /// Checks the options, and returns the id under which to send the file's parts, in order.
    async fn begin_upload(&self, shop: &ShopId, upload: Upload) -> Result<u64>;

    async fn add_to_upload(&self, id: u64, part: Vec<u8>) -> Result<()>;

    /// Imports the file.
    async fn finish_upload(&self, id: u64) -> Result<(Run, Preview)>;

    async fn abandon_upload(&self, id: u64) -> Result<()>;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Catalog,
    Events,
}

/// The options of `vitrine import`, as yet unchecked. An empty string is one left out.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ImportOptions {
    pub dry_run: bool,
    pub map: BTreeMap<String, String>,
    pub set: BTreeMap<String, String>,
    pub types: BTreeMap<String, String>,
    pub clean: Vec<CleanRule>,
    /// The mapping is a path on the harvester's machine, so only the settings may give it.
    pub mapping: String,
    pub category_separator: String,
    pub locale: String,
    pub market: String,
    pub full: bool,
    pub max_loss: Option<u32>,
    pub no_final_newline: bool,
    pub fill_catalog: bool,
    pub currency: String,
    pub timezone: String,
    pub date_order: String,
    pub decimal: String,
    pub short_rows: bool,
    pub encoding: String,
    pub ignore: Vec<String>,
}

/// A rule names a column, and one action: `replace` with `with`, `default`, `drop` or `keep`.
#[derive(Debug, Clone, PartialEq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CleanRule {
    pub column: String,
    pub replace: Option<String>,
    pub with: Option<String>,
    pub default: Option<String>,
    pub drop: Option<String>,
    pub keep: Option<String>,
}

/// A feed as an admin sets it up. Each secret is a name among the shop's `fetch.secrets`, or empty.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FeedSetup {
    pub kind: Kind,
    pub source: String,
    /// The secret that holds the source's URL, in place of `source`.
    pub source_secret: String,
    pub files: String,
    pub newest_only: bool,
    pub every: Duration,
    pub quiet: Duration,
    pub username: String,
    pub password_secret: String,
    pub private_key_secret: String,
    pub host_key: String,
    pub header_secrets: BTreeMap<String, String>,
    pub options: ImportOptions,
}

message!(FeedSetup => FeedSetup {
    kind, source, source_secret, files, newest_only, every, quiet, username, password_secret, private_key_secret,
    host_key, header_secrets, options,
});
enumeration!(Kind => FeedKind { Catalog, Events });
message!(ImportOptions => ImportOptions {
    dry_run, map, set, types, clean, mapping, category_separator, locale, full, max_loss, no_final_newline,
    fill_catalog, currency, timezone, date_order, decimal, short_rows, encoding, ignore, market,
});
message!(CleanRule => CleanRule { column, replace, with, default, drop, keep });

/// What a dry run shows of its file. It is empty for any other run.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Preview {
    /// The first records, as JSON.
    pub records: Vec<String>,
    /// What the import would do that its owner may not expect.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub kind: Kind,
    pub name: String,
    pub modified_at: Option<Time>,
    pub options: ImportOptions,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct FeedStatus {
    pub name: String,
    pub kind: Kind,
    /// Where the feed comes from, with any secrets removed.
    pub source: String,
    pub period: Duration,
    pub is_running: bool,
    pub last_run: Option<Run>,
    pub succeeded_at: Option<Time>,
    pub imported_at: Option<Time>,
    pub due_at: Time,
    /// The latest run that imported anything, if it was [`RunOutcome::Incomplete`].
    pub incomplete_run: Option<Run>,
    /// It is `None` for a feed of the settings file.
    pub setup: Option<FeedSetup>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub feed: String,
    pub kind: Kind,
    pub outcome: RunOutcome,
    pub message: String,
    pub started_at: Time,
    pub ended_at: Time,
    pub dry_run: bool,
    pub read: u64,
    pub stored: u64,
    pub skipped: u64,
    /// A few of the run's imports, with the failed ones first.
    pub imports: Vec<Import>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum RunOutcome {
    Imported,
    Unchanged,
    Failed,
    /// Every new file was imported, but one had too many of its rows skipped.
    Incomplete,
}

/// What became of one file, or of a full feed's files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub files: String,
    pub failed: bool,
    pub report: String,
}
