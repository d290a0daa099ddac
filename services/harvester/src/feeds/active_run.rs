//! Performs the imports of one run, and adds up their results.

use std::io::{self, Write};
use std::path::{MAIN_SEPARATOR, PathBuf};

use vitrine_api::feeds::{Import, Kind, Preview, Run, RunOutcome};
use vitrine_domain::{ErrorKind, Result, Time};
use vitrine_runtime::blocking;

use crate::sort::disk_error;
use crate::{Local, Options, Report, Spool};

const IMPORTS_KEPT: usize = 10;
const REPORT_CHARS: usize = 8_000;
const SENTENCE_CHARS: usize = 500;
const SAMPLE_RECORDS: usize = 20;

/// Holds copies of files while they are imported. Dropping it removes them.
pub struct Scratch(vitrine_runtime::scratch::Scratch);

impl Scratch {
    pub fn new() -> Result<Self> {
        vitrine_runtime::scratch::Scratch::new().map(Self).map_err(disk_error)
    }

    /// Returns the path for a file's bare name.
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }
}

pub struct ActiveRun {
    run: Run,
    destination: Local,
    imported: usize,
    failed: usize,
    /// Whether any import has skipped over a tenth of its rows.
    is_incomplete: bool,
    /// The number of files that may still be being written.
    pub waiting: usize,
    pub preview: Preview,
}

impl ActiveRun {
    pub fn begin(feed: &str, kind: Kind, destination: Local) -> Self {
        let run = Run {
            feed: feed.into(),
            kind,
            outcome: RunOutcome::Unchanged,
            message: String::new(),
            started_at: Time::now(),
            ended_at: Time::now(),
            dry_run: false,
            read: 0,
            stored: 0,
            skipped: 0,
            imports: Vec::new(),
        };
        Self {
            run,
            destination,
            imported: 0,
            failed: 0,
            is_incomplete: false,
            waiting: 0,
            preview: Preview::default(),
        }
    }

    /// Imports the files, and returns false if they are faulty and must be tried again. An error means that
    /// something else has failed, and ends the run.
    pub async fn import(&mut self, scratch: &Scratch, names: &[&str], options: &Options) -> Result<bool> {
        self.run.dry_run = options.dry_run;
        let (is_done, text) = match self.read_and_send(scratch, names, options).await {
            Ok(report) => {
                self.run.read += report.read;
                self.run.stored += report.stored;
                self.run.skipped += report.skipped;
                match report.failure() {
                    Some(failure) => {
                        self.is_incomplete = true;
                        (report.stored > 0, format!("{failure}. {report}"))
                    }
                    None => (true, report.to_string()),
                }
            }
            // The export of a day without orders has only a header, which is no failure.
            Err(error) if error.kind == ErrorKind::NotFound && !options.full => (true, error.message),
            Err(error) if matches!(error.kind, ErrorKind::InvalidArgument | ErrorKind::NotFound) => {
                (false, error.message)
            }
            Err(error) => return Err(error),
        };
        let folder = format!("{}{MAIN_SEPARATOR}", scratch.0.path().display());
        self.add_report(names, is_done, &text.replace(&folder, ""));
        Ok(is_done)
    }

    pub fn add_report(&mut self, names: &[&str], is_done: bool, report: &str) {
        *(if is_done { &mut self.imported } else { &mut self.failed }) += names.len();
        let files = format!("{:.SENTENCE_CHARS$}", names.join(", "));
        let imports = &mut self.run.imports;
        imports.push(Import { files, failed: !is_done, report: format!("{report:.REPORT_CHARS$}") });
        imports.sort_by_key(|import| !import.failed);
        imports.truncate(IMPORTS_KEPT);
    }

    async fn read_and_send(
        &mut self,
        scratch: &Scratch,
        names: &[&str],
        options: &Options,
    ) -> Result<Report> {
        let files: Vec<_> = names.iter().map(|name| scratch.path(name)).collect();
        let kind = self.run.kind;
        let folder = scratch.0.path().to_owned();
        let settings = options.clone();
        let mut spool = blocking(move || Spool::read(kind, &files, &settings, &folder)).await?;
        if !options.dry_run {
            return spool.send(&self.destination).await;
        }
        let warnings = spool.compare(&self.destination).await?;
        let mut sample = Sample::default();
        let (report, sample) = blocking(move || Ok((spool.print(&mut sample)?, sample))).await?;
        let records =
            String::from_utf8_lossy(&sample.0).lines().take(SAMPLE_RECORDS).map(Into::into).collect();
        self.preview = Preview { records, warnings };
        Ok(report)
    }

    pub fn end(self, result: Result<()>) -> Run {
        let Self { run, imported, failed, is_incomplete, waiting, .. } = self;
        let files = |count: usize| format!("{count} {}", if count == 1 { "file" } else { "files" });
        let (outcome, mut message) = match result {
            Err(error) => (RunOutcome::Failed, format!("{error}.")),
            Ok(()) if failed > 0 => {
                let cause =
                    run.imports[0].report.lines().take(2).map(str::trim).collect::<Vec<_>>().join(" ");
                (RunOutcome::Failed, format!("{} failed: {cause:.SENTENCE_CHARS$}.", files(failed)))
            }
            Ok(()) if imported > 0 => {
                let (verb, stored) =
                    if run.dry_run { ("Tried", "would be stored") } else { ("Imported", "stored") };
                let noun = if run.stored == 1 { "row" } else { "rows" };
                let rows = format!("{} {noun} {stored}, {} skipped", run.stored, run.skipped);
                let summary = format!("{verb} {}: {rows}.", files(imported));
                if is_incomplete {
                    (
                        RunOutcome::Incomplete,
                        format!("{summary} Over a tenth of a file's rows cannot be used."),
                    )
                } else {
                    (RunOutcome::Imported, summary)
                }
            }
            Ok(()) => (RunOutcome::Unchanged, "Nothing is new.".into()),
        };
        if waiting > 0 {
            message += &format!(" Waiting for {} that may still be being written.", files(waiting));
        }
        Run { outcome, message, ended_at: Time::now(), ..run }
    }
}

/// Keeps a dry run's first lines, and then reports a broken pipe, as `head` would.
#[derive(Default)]
struct Sample(Vec<u8>);

impl Write for Sample {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if memchr::memchr_iter(b'\n', &self.0).count() >= SAMPLE_RECORDS {
            return Err(io::ErrorKind::BrokenPipe.into());
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
