//! Tables as CSV and as JSON Lines.

use std::borrow::Cow;
use std::fs::File;
use std::io::{BufWriter, Write};

use anyhow::Result;
use vitrine_api::export::{ColumnType, Row};
use vitrine_domain::spreadsheet::inert;

use super::{Columns, TableWriter};

struct Csv {
    out: csv::Writer<File>,
    types: Vec<ColumnType>,
}

/// Text is always quoted, so that a spreadsheet which splits at semicolons finds no new cell in it.
pub fn csv(file: File, columns: &Columns) -> Result<Box<dyn TableWriter>> {
    let mut out = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::NonNumeric).from_writer(file);
    out.write_record(columns.iter().map(|(name, _)| name))?;
    Ok(Box::new(Csv { out, types: columns.iter().map(|(_, it)| *it).collect() }))
}

impl TableWriter for Csv {
    fn write(&mut self, rows: Vec<Row>) -> Result<()> {
        for Row { cells } in &rows {
            for (cell, column) in cells.iter().zip(&self.types) {
                let text = if *column == ColumnType::Text { inert(cell) } else { Cow::from(cell) };
                self.out.write_field(text.as_bytes())?;
            }
            self.out.write_record(None::<&[u8]>)?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.out.flush()?)
    }
}

struct JsonLines {
    out: BufWriter<File>,
    /// Each column's name as JSON, with what comes before and after it.
    keys: Vec<(String, ColumnType)>,
}

pub fn json_lines(file: File, columns: &Columns) -> Result<Box<dyn TableWriter>> {
    let key = |(index, (name, column)): (usize, &(String, ColumnType))| {
        (format!("{}{}:", if index == 0 { '{' } else { ',' }, serde_json::Value::from(&name[..])), *column)
    };
    Ok(Box::new(JsonLines { out: BufWriter::new(file), keys: columns.iter().enumerate().map(key).collect() }))
}

impl TableWriter for JsonLines {
    fn write(&mut self, rows: Vec<Row>) -> Result<()> {
        for Row { cells } in &rows {
            for (cell, (key, column)) in cells.iter().zip(&self.keys) {
                self.out.write_all(key.as_bytes())?;
                match column {
                    _ if cell.is_empty() => self.out.write_all(b"null")?,
                    // Their text is JSON already, and a decimal keeps all its digits this way.
                    ColumnType::Integer | ColumnType::Decimal | ColumnType::Boolean => {
                        self.out.write_all(cell.as_bytes())?
                    }
                    ColumnType::Text | ColumnType::Date | ColumnType::Timestamp => {
                        serde_json::to_writer(&mut self.out, cell)?
                    }
                }
            }
            self.out.write_all(b"}\n")?;
        }
        Ok(())
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        Ok(self.out.flush()?)
    }
}
