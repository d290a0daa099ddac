//! Tables as Parquet.

use std::fs::File;
use std::sync::Arc;

use anyhow::Result;
use parquet::basic::Compression;
use parquet::data_type::{BoolType, ByteArrayType, DataType, Int32Type, Int64Type};
use parquet::file::properties::WriterProperties;
use parquet::file::writer::{SerializedColumnWriter, SerializedFileWriter};
use parquet::schema::parser::parse_message_type;
use rust_decimal::Decimal;
use vitrine_api::export::{ColumnType, Row};
use vitrine_domain::Amount;
use vitrine_domain::engagement::Day;

use super::{Columns, TableWriter};

/// A row group is held in memory until it is written.
const GROUP_ROWS: usize = 100_000;

struct Parquet {
    out: SerializedFileWriter<File>,
    types: Vec<ColumnType>,
    rows: Vec<Row>,
}

pub fn writer(file: File, columns: &Columns) -> Result<Box<dyn TableWriter>> {
    let field = |(name, column): &(String, ColumnType)| match column {
        ColumnType::Text => format!("optional binary {name} (STRING);"),
        ColumnType::Integer => format!("optional int64 {name};"),
        ColumnType::Decimal => format!("optional int64 {name} (DECIMAL(18, {}));", Amount::DECIMALS),
        ColumnType::Boolean => format!("optional boolean {name};"),
        ColumnType::Date => format!("optional int32 {name} (DATE);"),
        ColumnType::Timestamp => format!("optional int64 {name} (TIMESTAMP(MILLIS, true));"),
    };
    let schema =
        parse_message_type(&format!("message rows {{ {} }}", String::from_iter(columns.iter().map(field))))?;
    let properties = WriterProperties::builder().set_compression(Compression::SNAPPY).build();
    let out = SerializedFileWriter::new(file, Arc::new(schema), Arc::new(properties))?;
    Ok(Box::new(Parquet { out, types: columns.iter().map(|(_, it)| *it).collect(), rows: Vec::new() }))
}

impl TableWriter for Parquet {
    fn write(&mut self, rows: Vec<Row>) -> Result<()> {
        self.rows.extend(rows);
        if self.rows.len() >= GROUP_ROWS { self.write_group() } else { Ok(()) }
    }

    fn finish(mut self: Box<Self>) -> Result<()> {
        if !self.rows.is_empty() {
            self.write_group()?;
        }
        Ok(self.out.close().map(drop)?)
    }
}

impl Parquet {
    fn write_group(&mut self) -> Result<()> {
        let mut group = self.out.next_row_group()?;
        for (index, column) in self.types.iter().enumerate() {
            let Some(out) = group.next_column()? else { break };
            let cells = self.rows.iter_mut().map(|row| std::mem::take(&mut row.cells[index]));
            match column {
                ColumnType::Text => write::<ByteArrayType>(out, cells, |text| Ok(text.into_bytes().into())),
                ColumnType::Integer => write::<Int64Type>(out, cells, |text| Ok(text.parse()?)),
                ColumnType::Decimal => write::<Int64Type>(out, cells, |text| scaled(&text)),
                ColumnType::Boolean => write::<BoolType>(out, cells, |text| Ok(text.parse()?)),
                ColumnType::Date => write::<Int32Type>(out, cells, |text| Ok(text.parse::<Day>()?.0)),
                ColumnType::Timestamp => write::<Int64Type>(out, cells, |text| {
                    Ok(text.parse::<jiff::Timestamp>()?.as_millisecond())
                }),
            }?;
        }
        self.rows.clear();
        Ok(group.close().map(drop)?)
    }
}

fn scaled(text: &str) -> Result<i64> {
    let mut decimal: Decimal = text.parse().map_err(anyhow::Error::msg)?;
    decimal.rescale(Amount::DECIMALS);
    Ok(decimal.mantissa().try_into()?)
}

fn write<T: DataType>(
    mut out: SerializedColumnWriter,
    cells: impl Iterator<Item = String>,
    read: impl Fn(String) -> Result<T::T>,
) -> Result<()> {
    let mut values = Vec::new();
    let mut are_present = Vec::new();
    for cell in cells {
        are_present.push(i16::from(!cell.is_empty()));
        if !cell.is_empty() {
            values.push(read(cell)?);
        }
    }
    out.typed::<T>().write_batch(&values, Some(&are_present), None)?;
    Ok(out.close()?)
}
