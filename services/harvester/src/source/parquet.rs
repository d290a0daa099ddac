//! Converts a Parquet file to JSON Lines, so that both formats share one reader and its limits.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::panic::{AssertUnwindSafe, catch_unwind};

use indicatif::ProgressBar;
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::ColumnChunkMetaData;
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::reader::RowIter;
use parquet::schema::types::Type;
use vitrine_domain::Result;

use super::errors::unreadable;
use super::ga4;
use super::limits::{MAX_ROW_BYTES, check_compression_ratio};

/// Few rows are decoded at a time, since each may be large.
const ROWS_PER_BATCH: usize = 64;

pub struct ParquetLines {
    rows: RowIter<'static>,
    line: Cursor<Vec<u8>>,
    bar: ProgressBar,
    bytes_per_row: u64,
}

impl ParquetLines {
    pub fn new(file: File, bar: ProgressBar) -> Result<Self> {
        Self::open(file, bar).map_err(unreadable)
    }

    fn open(file: File, bar: ProgressBar) -> io::Result<Self> {
        let reader = catch_panics(|| SerializedFileReader::new(file))?;
        reader.metadata().row_groups().iter().flat_map(|group| group.columns()).try_for_each(check)?;
        let metadata = reader.metadata().file_metadata();
        let bytes_per_row = bar.length().unwrap_or_default() / metadata.num_rows().max(1) as u64;
        let wanted = ga4_columns(metadata.schema());
        let rows = catch_panics(|| RowIter::from_file_into(Box::new(reader)).project(wanted))?;
        Ok(Self { rows: rows.with_batch_size(ROWS_PER_BATCH), line: Cursor::default(), bar, bytes_per_row })
    }
}

fn check(column: &ColumnChunkMetaData) -> io::Result<()> {
    if !matches!(column.compression(), Compression::UNCOMPRESSED | Compression::SNAPPY | Compression::GZIP(_))
    {
        return Err(io::Error::other("export the Parquet file with Snappy, gzip or no compression"));
    }
    if column.uncompressed_size() / column.num_values().max(1) > MAX_ROW_BYTES as i64 {
        return Err(io::Error::other(format!("{} has values over the limit of 1 MiB", column.column_path())));
    }
    check_compression_ratio(column.compressed_size() as u64, column.uncompressed_size() as u64)
}

/// Selects the needed columns of a GA4 export, so that the many others are never decompressed.
fn ga4_columns(schema: &Type) -> Option<Type> {
    let mut fields = schema.get_fields().to_vec();
    ga4::is_export(fields.iter().map(|field| field.name())).then_some(())?;
    fields.retain(|field| ga4::COLUMNS.contains(&field.name()));
    Type::group_type_builder(schema.name()).with_fields(fields).build().ok()
}

/// Turns a panic into an error. The library panics on some damaged files, and on types that it does not know.
fn catch_panics<T>(step: impl FnOnce() -> Result<T, ParquetError>) -> io::Result<T> {
    match catch_unwind(AssertUnwindSafe(step)) {
        Ok(Ok(value)) => Ok(value),
        Ok(Err(error)) => Err(io::Error::other(format!("the file is damaged or cut short ({error})"))),
        Err(_) => Err(io::Error::other("the Parquet file is damaged, or has a column of an unusual type")),
    }
}

impl Read for ParquetLines {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.line.position() == self.line.get_ref().len() as u64
            && let Some(row) = catch_panics(|| self.rows.next().transpose())?
        {
            self.line = Cursor::new(serde_json::to_vec(&row.to_json_value())?);
            self.line.get_mut().push(b'\n');
            self.bar.inc(self.bytes_per_row);
        }
        self.line.read(buffer)
    }
}
