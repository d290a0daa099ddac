//! Holds an import's validated records on disk until they are sent.

use std::io::Write;
use std::path::{Path, PathBuf};

use vitrine_domain::shopper::traits::TraitUpdate;
use vitrine_domain::{Currency, Error, Result, limits};
use vitrine_runtime::scratch::Scratch;

use crate::catalog::Feed;
use crate::currencies::Currencies;
use crate::destination::{Destination, default_if_not_found};
use crate::entry::Entries;
use crate::events::History;
use crate::send;
use crate::sort::disk_error;
use crate::source::Schema;
use crate::{Kind, Options, Report, catalog, dry_run, events, progress, traits};

enum Content {
    Catalog(Feed),
    Events(History),
    Traits(Entries<TraitUpdate>),
}

/// An import that has been read and validated. Dropping it removes its files.
pub struct Spool {
    content: Content,
    currencies: Currencies,
    /// The shop's currency, which a dry run knows only after [`Self::compare`].
    shop_currency: Option<Currency>,
    report: Report,
    folder: Scratch,
}

impl Spool {
    /// Reads and validates every file into a new folder inside `temporary`. It blocks.
    pub fn read(kind: Kind, files: &[PathBuf], options: &Options, temporary: &Path) -> Result<Self> {
        let schema = Schema::of(kind, options)?;
        let other_columns_are = if kind == Kind::Catalog { "kept as attributes" } else { "not used" };
        let folder = Scratch::inside(temporary).map_err(disk_error)?;
        let mut currencies = Currencies::new(options);
        let mut report = Report::new(files, other_columns_are);
        let path = folder.path();
        let content = match kind {
            Kind::Catalog => {
                Content::Catalog(catalog::spool(files, &schema, options, path, &mut currencies, &mut report)?)
            }
            Kind::Events => {
                Content::Events(events::spool(files, &schema, options, path, &mut currencies, &mut report)?)
            }
        };
        Ok(Self { content, currencies, shop_currency: None, report, folder })
    }

    /// Works as [`Self::read`] does, for files of shoppers' traits. `lists` names the columns that hold lists.
    pub fn read_traits(
        files: &[PathBuf],
        options: &Options,
        lists: &[String],
        temporary: &Path,
    ) -> Result<Self> {
        let folder = Scratch::inside(temporary).map_err(disk_error)?;
        let mut report = Report::new(files, "read as traits");
        let content = Content::Traits(traits::spool(files, options, lists, folder.path(), &mut report)?);
        Ok(Self { content, currencies: Currencies::default(), shop_currency: None, report, folder })
    }

    /// Stores the records, and returns once pages reflect them.
    pub async fn send(self, destination: &dyn Destination) -> Result<Report> {
        let Self { content, currencies, mut report, folder: _kept_until_sent, .. } = self;
        currencies.check(default_if_not_found(destination.currency().await)?, &mut report)?;
        let sent = match content {
            Content::Catalog(Feed { rows, full }) => {
                let missing_variants = match full {
                    Some(full) => full.loss(destination).await?.variant_ids,
                    None => Vec::new(),
                };
                send::send_catalog(rows, &missing_variants, &currencies, destination, &mut report).await
            }
            Content::Events(history) => {
                send::send_history(history, &currencies, destination, &mut report).await
            }
            Content::Traits(rows) => {
                let write = |updates, _| destination.write_traits(updates);
                send::in_batches(rows, limits::ROWS_PER_BATCH, &mut report, write).await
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

    /// Makes the checks that [`Self::send`] would, and stores nothing. Returns what the shop's owner should know
    /// before the import.
    pub async fn compare(&mut self, destination: &dyn Destination) -> Result<Vec<String>> {
        self.shop_currency = default_if_not_found(destination.currency().await)?;
        let mut warnings = Report::default();
        self.currencies.check(self.shop_currency, &mut warnings)?;
        let mut warnings = warnings.into_notes();
        if let Content::Catalog(Feed { full: Some(full), .. }) = &mut self.content
            && let Some(warning) = full.loss(destination).await?.warning()
        {
            self.report.note(warning.clone());
            warnings.insert(0, warning);
        }
        Ok(warnings)
    }

    /// Writes a line of JSON for each record. `--dry-run` calls this instead of [`Self::send`].
    pub fn print(self, output: impl Write) -> Result<Report> {
        let Self { content, currencies, shop_currency, mut report, folder: _kept_until_printed } = self;
        report.dry_run = true;
        match content {
            Content::Catalog(feed) => {
                currencies.check(shop_currency, &mut report)?;
                dry_run::print(feed.rows, dry_run::catalog_row, output, &mut report)?;
            }
            Content::Events(history) => dry_run::print(history.events, dry_run::event, output, &mut report)?,
            Content::Traits(rows) => dry_run::print(rows, traits::describe, output, &mut report)?,
        }
        report.stored = report.read - report.skipped;
        Ok(report)
    }
}
