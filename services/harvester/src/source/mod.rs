//! Reads files of every format as rows of text in Vitrine's columns.
//!
//! Each format fills the same [`Row`], and a [`Schema`] says which headings stand for which field.
//! Nothing past this module knows how a file was laid out.

mod bytes;
mod clean;
mod clean_action;
mod delimited;
mod errors;
mod ga4;
mod json_lines;
mod limits;
mod lines;
mod parquet;
mod rules;
mod schema;
mod splitter;
mod xml;

use std::io::BufRead;
use std::path::Path;

use vitrine_domain::{Error, Result};

use crate::Options;
use crate::layouts::{Export, Translator};
use crate::row::{Column, Row};
use clean::Cleaning;
use delimited::Delimited;
use ga4::Ga4;
use json_lines::JsonLines;
use lines::Lines;
pub use schema::Schema;
use xml::Xml;

pub struct Source {
    format: Format,
    schema: Schema,
    cleaning: Cleaning,
    /// The translator of a platform's export, and a buffer for the row as it was exported.
    translation: Option<(Box<dyn Translator>, Row)>,
}

impl Source {
    /// Opens a file. `activity` labels the progress bar.
    pub fn open(path: &Path, base_schema: &Schema, options: &Options, activity: &str) -> Result<Self> {
        let (format, schema) = Format::open(path, base_schema, options, activity)?;
        let scan = |visit: &mut dyn FnMut(&Row)| {
            let mut format = Format::open(path, base_schema, options, "Surveying")?.0;
            let mut row = Row::default();
            while format.read(&mut row)? {
                if row.defect.is_none() {
                    visit(&row);
                }
            }
            Ok(())
        };
        let columns = if let Format::Delimited(file) = &format { file.columns() } else { &[] };
        let translator =
            schema.layout.translator.map(|new| new(Export { columns, scan: &scan })).transpose()?;
        let cleaning = Cleaning::new(&schema.rules.clean, &schema, base_schema.layout.fields, columns)?;
        let translation = translator.map(|translator| (translator, Row::default()));
        Ok(Self { format, schema, cleaning, translation })
    }

    /// Returns the header's columns, if the format has a header.
    pub fn header(&self) -> Option<&[Column]> {
        if let Format::Delimited(file) = &self.format { Some(file.columns()) } else { None }
    }

    /// Fills `row` with the next one that is not empty, or returns false at the end.
    pub fn read(&mut self, row: &mut Row) -> Result<bool> {
        let as_read = self.translation.as_mut().map_or(&mut *row, |(_, exported)| exported);
        if !self.format.read(as_read)? {
            return Ok(false);
        }
        self.cleaning.before_translation(as_read);
        if let Some((translator, exported)) = &mut self.translation {
            row.start_from(exported);
            if row.defect.is_none() {
                row.defect = translator.translate(exported, row).err();
            }
        }
        self.cleaning.after_translation(row);
        self.schema.rules.apply(row);
        Ok(true)
    }
}

enum Format {
    Delimited(Box<Delimited>),
    JsonLines(Box<JsonLines>),
    Ga4(Box<Ga4>),
    Xml(Box<Xml>),
}

impl Format {
    /// Detects the format and the platform from the file's content.
    fn open(path: &Path, base_schema: &Schema, options: &Options, activity: &str) -> Result<(Self, Schema)> {
        let mut text = bytes::open(path, activity)?;
        if text.fill_buf().map_err(errors::unreadable)?.trim_ascii_start().starts_with(b"<") {
            let schema = base_schema.with(base_schema.layout.in_xml.unwrap_or(base_schema.layout));
            return Ok((Self::Xml(Xml::new(text, schema.clone()).into()), schema));
        }
        let mut lines = Lines::new(text);
        let first = lines.peek(1)?.next().ok_or_else(|| Error::invalid("the file is empty"))?.trim();
        if first == "[" || first == "{" || first.starts_with("[{") {
            return Err(Error::invalid(
                "this is one JSON document; save it as JSON Lines, with one object on each line",
            ));
        }
        // A comment may stand above the first object.
        let is_object = |line: &&str| {
            line.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"'))
        };
        let is_ga4 = lines.peek(3)?.find(is_object).map(json_lines::is_from_ga4);
        Ok(match is_ga4 {
            Some(true) => (Self::Ga4(Ga4::new(lines).into()), base_schema.clone()),
            Some(false) => {
                (Self::JsonLines(JsonLines::new(lines, base_schema.clone()).into()), base_schema.clone())
            }
            None => {
                let (file, schema) = Delimited::new(lines, base_schema, options)?;
                (Self::Delimited(file.into()), schema)
            }
        })
    }

    fn read(&mut self, row: &mut Row) -> Result<bool> {
        match self {
            Self::Delimited(file) => file.read(row),
            Self::JsonLines(file) => file.read(row),
            Self::Ga4(file) => file.read(row),
            Self::Xml(file) => file.read(row),
        }
    }
}
