//! `vitrine export`.

mod parquet;
mod source;
mod text;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use vitrine_api::export::{ColumnType, Row, Table};

use vitrine_domain::engagement::Day;

pub use self::source::{Origin, Source};
use super::draft::Draft;
use crate::config::Config;

#[derive(Debug, clap::Args)]
pub struct Arguments {
    /// events, profiles, engagement or experiments
    #[arg(value_parser = Table::named)]
    table: Table,

    /// The file to create. Its extension gives the format: .csv, .jsonl or .parquet
    file: PathBuf,

    #[command(flatten)]
    origin: Origin,

    /// The first of the shop's days, such as 2026-03-01 [default: the oldest that is kept]
    #[arg(long, value_name = "DATE", visible_alias = "since")]
    from: Option<Day>,

    /// The last day [default: the newest]
    #[arg(long, value_name = "DATE")]
    until: Option<Day>,

    /// Export only this market's events or engagement. '' is the shop's own [default: all markets]
    #[arg(long, value_name = "NAME")]
    market: Option<String>,

    /// Export only what has changed since the run that wrote this file, and then write it anew
    #[arg(long, value_name = "FILE")]
    resume: Option<PathBuf>,
}

type Columns = [(String, ColumnType)];

pub trait TableWriter {
    fn write(&mut self, rows: Vec<Row>) -> Result<()>;

    fn finish(self: Box<Self>) -> Result<()>;
}

type NewWriter = fn(File, &Columns) -> Result<Box<dyn TableWriter>>;

pub fn format_of(file: &Path) -> Result<NewWriter> {
    Ok(match file.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
        Some("csv") => text::csv,
        Some("jsonl" | "ndjson") => text::json_lines,
        Some("parquet") => parquet::writer,
        _ => bail!("{} must end in .csv, .jsonl or .parquet", file.display()),
    })
}

/// The file appears only when it is whole, and only its owner can read it.
pub async fn run(arguments: Arguments, config: Config) -> Result<()> {
    let Arguments { file, resume, .. } = &arguments;
    let new_writer = format_of(file)?;
    anyhow::ensure!(!file.exists(), "{} exists, and an export replaces no file", file.display());
    let token = resume.as_deref().map(read_token).transpose()?.unwrap_or_default();
    let unwritable = |path: &Path| format!("cannot write {}", path.display());
    let table = Draft::beside(file).with_context(|| unwritable(file))?;
    let state = resume.as_deref().map(|it| Draft::beside(it).with_context(|| unwritable(it))).transpose()?;
    let source = arguments.origin.open(config).await?;
    let copied = copy(&source, &arguments, token, |columns| new_writer(table.file.reopen()?, columns)).await;
    source.close().await;
    let (rows, token) = copied?;
    table.file.as_file().sync_all().with_context(|| unwritable(file))?;
    table.file.persist_noclobber(file).with_context(|| unwritable(file))?;
    // A run that stops before this step is repeated whole, so no row is ever missed.
    if let Some((mut state, path)) = state.zip(resume.as_deref()) {
        writeln!(state.file, "{token}").and_then(|()| state.file.as_file().sync_all())?;
        state.file.persist(path).with_context(|| unwritable(path))?;
    }
    println!("Exported {rows} rows to {}", file.display());
    Ok(())
}

/// Returns the number of rows, and the token that resumes after them.
async fn copy(
    source: &Source,
    arguments: &Arguments,
    token: String,
    new_writer: impl FnOnce(&Columns) -> Result<Box<dyn TableWriter>>,
) -> Result<(usize, String)> {
    let mut page = source.page(arguments, token).await?;
    let mut writer = new_writer(&page.columns)?;
    let mut count = 0;
    loop {
        count += page.rows.len();
        writer.write(page.rows)?;
        if page.is_last {
            return writer.finish().map(|()| (count, page.token));
        }
        page = source.page(arguments, page.token).await?;
    }
}

fn read_token(path: &Path) -> Result<String> {
    match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
        read => Ok(read.with_context(|| format!("cannot read {}", path.display()))?.trim().into()),
    }
}
