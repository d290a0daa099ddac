//! The feeds service: scheduled feeds and uploaded files.

use std::collections::BTreeMap;
use std::time::Duration;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};
use vitrine_domain::{Result, ShopId, Time};

/// The largest size of a fetched or an uploaded file.
pub const FILE_BYTES: u64 = 4 << 30;
/// The feed name under which uploads are listed among the runs.
pub const UPLOADS: &str = "upload";

/// A run goes on if its caller leaves, and a failed run is returned as a `Run`, not as an error.
#[async_trait]
pub trait Feeds: Send + Sync {
    async fn list(&self, shop: &ShopId) -> Result<Vec<FeedStatus>>;

    /// Lists runs, newest first. An empty `feed` stands for all.
    async fn runs(&self, shop: &ShopId, feed: &str, limit: usize) -> Result<Vec<Run>>;

    async fn run(&self, shop: &ShopId, feed: &str, all_files: bool) -> Result<Run>;

    /// Checks the options, and returns the id under which to send the file's parts, in order.
    async fn begin_upload(&self, shop: &ShopId, upload: Upload) -> Result<u64>;

    async fn add_to_upload(&self, id: u64, part: Vec<u8>) -> Result<()>;

    /// Imports the file. A dry run also returns its first records.
    async fn finish_upload(&self, id: u64) -> Result<(Run, Vec<String>)>;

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
}

/// What became of one file, or of a full feed's files.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Import {
    pub files: String,
    pub failed: bool,
    pub report: String,
}
