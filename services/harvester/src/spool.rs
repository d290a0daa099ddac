//! Validated records, waiting on disk.

use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use vitrine_domain::event::Event;
use vitrine_domain::product::CatalogRow;
use vitrine_domain::{Error, Result, Time, limits};

use crate::report::Rows;
use crate::send::{self, Destination};
use crate::sort::disk_error;
use crate::{Options, Report, catalog, dry_run, events, progress};

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Kind {
    Catalog,
    Events,
}

/// A record that is ready to be sent.
pub(crate) struct Entry<T> {
    pub value: T,
    pub rows: Rows,
    pub bytes: usize,
    /// When a catalogue row was true. A batch has one such time.
    pub observed_at: Time,
}

pub(crate) type Entries<T> = Box<dyn Iterator<Item = Result<Entry<T>>> + Send>;

enum Content {
    Catalog(Entries<CatalogRow>),
    Events(Entries<Event>),
}

/// Dropping it removes its files.
pub struct Spool {
    content: Content,
    report: Report,
    folder: TempDir,
}

impl Spool {
    /// Reads and validates every file into a new folder inside `temporary`. It blocks.
    pub fn read(kind: Kind, files: &[PathBuf], options: &Options, temporary: &Path) -> Result<Self> {
        let folder = TempDir::with_prefix_in("vitrine-import-", temporary).map_err(disk_error)?;
        let other_columns_are = if kind == Kind::Catalog { "kept as attributes" } else { "not used" };
        let mut report = Report::new(files, other_columns_are);
        let content = match kind {
            Kind::Catalog => Content::Catalog(catalog::spool(files, options, folder.path(), &mut report)?),
            Kind::Events => Content::Events(events::spool(files, options, folder.path(), &mut report)?),
        };
        Ok(Self { content, report, folder })
    }

    /// Stores the records, and returns once pages reflect them.
    pub async fn send(self, destination: &dyn Destination) -> Result<Report> {
        let Self { content, mut report, folder: _kept_until_sent } = self;
        let sent = match content {
            Content::Catalog(rows) => {
                let upsert = |rows, observed_at| destination.upsert(rows, observed_at);
                send::in_batches(rows, limits::ROWS_PER_BATCH, &mut report, upsert).await
            }
            Content::Events(events) => {
                let record = |events, _| destination.record(events);
                send::in_batches(events, limits::IMPORTED_EVENTS_PER_BATCH, &mut report, record).await
            }
        };
        let stopped = |error: Error| {
            let advice = "run the same import again to finish it: nothing is counted twice";
            Error::new(error.kind, format!("{error} (after {} rows were stored; {advice})", report.stored))
        };
        sent.map_err(stopped)?;
        let _spinner = progress::waiting("Updating pages");
        destination.settle().await.map_err(stopped)?;
        Ok(report)
    }

    /// What `--dry-run` does instead of [`Self::send`]: writes a line of JSON for each record.
    pub fn print(self, output: impl Write) -> Result<Report> {
        let Self { content, mut report, folder: _kept_until_printed } = self;
        report.dry_run = true;
        match content {
            Content::Catalog(rows) => dry_run::print(rows, dry_run::catalog_row, output)?,
            Content::Events(events) => dry_run::print(events, dry_run::event, output)?,
        }
        report.stored = report.read - report.skipped;
        Ok(report)
    }
}
